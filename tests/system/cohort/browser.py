"""Headless Chromium, driven through its DevTools pipe."""

import json
import os
import select
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]
PATIENCE_SEC = 60


class Browser:
    """One page. `events` gathers all that the browser reports of it."""

    def __init__(self, profile: Path):
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
                 "--remote-debugging-pipe", f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # It will not start as root without.
        self.process = subprocess.Popen(["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null', "sh", *flags],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.unread, self.calls = b"", 0
        self.events: list[Message] = []
        self.session: Message = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def send(self, method: str, **params: Any) -> None:
        assert self.process.stdin
        self.calls += 1
        self.process.stdin.write(json.dumps({"id": self.calls, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.process.stdin.flush()

    def wait_for(self, wanted: Callable[[Message], bool]) -> Message:
        assert self.process.stdout
        while True:
            while b"\0" not in self.unread:
                assert select.select([self.process.stdout], [], [], PATIENCE_SEC)[0], "Chromium has fallen silent"
                piece = os.read(self.process.stdout.fileno(), 1 << 20)
                assert piece, "Chromium has exited"
                self.unread += piece
            text, self.unread = self.unread.split(b"\0", 1)
            message: Message = json.loads(text)
            assert message.get("method") != "Page.javascriptDialogOpening", "a user's text ran as a script"
            self.events.append(message)
            if wanted(message):
                return message

    def call(self, method: str, **params: Any) -> Any:
        self.send(method, **params)
        return self.wait_for(lambda message: message.get("id") == self.calls)["result"]

    def load(self, method: str, **params: Any) -> None:
        self.send(method, **params)
        self.wait_for(lambda message: message.get("method") == "Page.loadEventFired")

    def open(self, path: Path, width: int = 1300, height: int = 800) -> None:
        self.events.clear()
        self.call("Emulation.setEmulatedMedia", media="")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=width < 600)
        self.load("Page.navigate", url=path.as_uri())

    def value(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector: str, expression: str) -> Any:
        """`expression` of each element `e`."""
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})")

    def texts(self, selector: str) -> Any:
        return self.each(selector, "e.textContent")

    def boxes(self, selector: str) -> Any:
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def click(self, selector: str, index: int = 0, times: int = 1) -> None:
        """With the mouse, which stays where it is if the page moves."""
        self.value(f"document.querySelectorAll({json.dumps(selector)})[{index}].scrollIntoView({{block: 'center', inline: 'end'}})")
        box = self.boxes(selector)[index]
        place = {"x": (box["left"] + box["right"]) / 2, "y": (box["top"] + box["bottom"]) / 2, "button": "left"}
        for count in range(1, times + 1):
            for kind in ("mousePressed", "mouseReleased"):
                self.call("Input.dispatchMouseEvent", type=kind, clickCount=count, **place)

    def enter(self, element: str, value: str) -> None:
        """Into the field or the menu with this id."""
        self.value(f"{element}.value = {json.dumps(value)}; for (const type of ['input', 'change']) {element}.dispatchEvent(new Event(type))")

    def go(self, steps: int) -> None:
        """Through the history of one page."""
        self.value(f"""new Promise((done) => setTimeout(() => {{
            addEventListener('hashchange', () => setTimeout(done, 100), {{once: true}}); history.go({steps}); }}, 100))""")

    def reported(self, method: str) -> list[Any]:
        return [message["params"] for message in self.events if message.get("method") == method]

    def close(self) -> None:
        self.session = {}
        self.send("Browser.close")
        self.process.communicate(timeout=30)
