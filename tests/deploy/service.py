"""A coordinator in the sandbox, and its administrator's commands."""

import json
import urllib.request
from typing import Any

from sandbox import HEAD_NODE, PROGRAM, Argument, Sandbox, run, wait_for

METRICS_PORT = 7371  # The default.


def get(url: str) -> str:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60) as response:
        return str(response.read().decode())


class Coordinator:
    def __init__(self, sandbox: Sandbox, *options: Argument) -> None:
        self.state = sandbox.folder / "state"
        self.data = sandbox.folder / "data"
        self.data.mkdir()
        self._sandbox = sandbox
        self._options: list[Argument] = ["--state", self.state, "--listen", f"{HEAD_NODE}:7370", "--data-root", self.data,
                                         *options]
        self._starts = 0
        self.start()

    def start(self) -> None:
        self._process = self._sandbox.start("coordinator", PROGRAM, "coordinator", *self._options)
        self._starts += 1
        wait_for("the coordinator", lambda: self._process.poll() is not None
                 or self._sandbox.log("coordinator").count("is serving") == self._starts)
        assert self._process.poll() is None, "the coordinator has exited"

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def text(self, *command: Argument, status: int | None = 0) -> str:
        return run(PROGRAM, *command, "--access", self.state / "admin.json", status=status).stdout

    def ask(self, *command: Argument, status: int | None = 0) -> Any:
        return json.loads(self.text(*command, "--json", status=status))

    def submit(self, *arguments: Argument) -> str:
        return str(self.ask("submit", *arguments)["submission"])

    def workers(self) -> Any:
        return self.ask("workers")["workers"]

    def metric(self, series: str) -> float:
        lines = get(f"http://127.0.0.1:{METRICS_PORT}/metrics").splitlines()
        (value,) = [line.split()[-1] for line in lines if line.startswith(f"swellgrid_{series} ")]
        return float(value)
