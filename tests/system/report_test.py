"""report.html in headless Chromium, driven through its DevTools pipe. Usage: report_test.py SWELLGRID"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

HOSTILE_LABEL = "<img src=x onerror=alert(1)>"
HOSTILE_GROUP = "</script><script>alert(2)</script><!--"
SKIPPED = 77


class Browser:
    """One page. `events` gathers all that the browser reports of it."""

    def __init__(self, profile):
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
                 "--remote-debugging-pipe", "--window-size=1300,1400", f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # It will not start as root without.
        self.process = subprocess.Popen(["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null', "sh", *flags],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.unread, self.calls, self.events, self.session = b"", 0, [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def send(self, method, **params):
        self.calls += 1
        self.process.stdin.write(json.dumps({"id": self.calls, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.process.stdin.flush()

    def wait_for(self, wanted):
        while True:
            while b"\0" not in self.unread:
                piece = self.process.stdout.read1()
                assert piece, "Chromium has exited"
                self.unread += piece
            text, self.unread = self.unread.split(b"\0", 1)
            message = json.loads(text)
            assert message.get("method") != "Page.javascriptDialogOpening", "a user's text ran as a script"
            self.events.append(message)
            if wanted(message):
                return message

    def call(self, method, **params):
        self.send(method, **params)
        return self.wait_for(lambda message: message.get("id") == self.calls)["result"]

    def open(self, path):
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        self.wait_for(lambda message: message.get("method") == "Page.loadEventFired")

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => e.textContent)")

    def click(self, selector, index=0):
        self.value(f"document.querySelectorAll({json.dumps(selector)})[{index}].click()")

    def reported(self, method):
        return [message["params"] for message in self.events if message.get("method") == method]

    def close(self):
        self.session = {}
        self.send("Browser.close")
        self.process.communicate(timeout=30)


def copy_project(source, target, labels, fps):
    """With an event for each label; any beyond the source's end past the stack, and so fail."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        entries = {name: old.read(name) for name in old.namelist()}
        events, manifest = json.loads(entries["events.json"]), json.loads(entries["manifest.json"])
        events += [{"event_id": "late", "global_start_idx": 9000, "global_end_idx": 9001}]
        entries["events.json"] = json.dumps([{**event, "label": label} for event, label in zip(events, labels)])
        manifest["metadata"]["global_metrics_defaults"]["frames_per_sec"] = fps
        entries["manifest.json"] = json.dumps(manifest)
        for name, contents in entries.items():
            new.writestr(name, contents)


class ReportTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        subprocess.run([PROGRAM, "demo", folder / "demo"], check=True, stdout=subprocess.DEVNULL)
        # The demo's two waves travel 3 mm/min at 1 frame a second.
        recording = next((folder / "demo").rglob("frames")).with_name("recording.swell")
        projects = [recording.with_name(name) for name in ("fast.swell", "usual.swell")]
        copy_project(recording, projects[0], [HOSTILE_LABEL, "SD 10"], 4)
        copy_project(recording, projects[1], ["SD 2", "SD 3", "SD 4"], 1)
        (folder / "sheet.csv").write_text(f"project,animal,group\nfast,m1,{HOSTILE_GROUP}\nusual,m1,control\n")
        command = [PROGRAM, "run", *projects, "-o", folder / "out", "--only", "report", "--metadata", folder / "sheet.csv"]
        done = subprocess.run(command, capture_output=True, check=False)
        assert done.returncode == 1, done
        cls.report = folder / "out/report.html"
        cls.browser = Browser(folder / "profile")
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.browser.open(self.report)

    def tearDown(self):
        self.assertEqual(self.browser.reported("Runtime.exceptionThrown") + self.browser.reported("Log.entryAdded"), [])

    def column(self, heading):
        return self.browser.texts(f"tbody tr:not([hidden]) td:nth-child({self.browser.texts('th').index(heading) + 1})")

    def sort_by(self, heading):
        self.browser.click("th button", self.browser.texts("th").index(heading))
        return self.column(heading)

    def speeds_sorted(self):
        return [text and round(float(text)) for text in self.sort_by("Wave speed (mm/min)")]

    def test_sorts_numbers_both_ways_with_empty_cells_last(self):
        self.assertEqual(self.speeds_sorted(), [3, 3, 12, 12, ""])
        self.assertEqual(self.speeds_sorted(), [12, 12, 3, 3, ""])

    def test_sorts_labels_as_people_count(self):
        self.assertEqual(self.sort_by("Event"), [HOSTILE_LABEL, "SD 2", "SD 3", "SD 4", "SD 10"])

    def test_slider_moves_through_the_frames(self):
        shown = "overlay.decode().then(() => [overlay.src, document.querySelector('.cursor').getAttribute('x1')])"
        picture, cursor = self.browser.value(shown)
        self.browser.value("slider.focus()")
        self.browser.call("Input.dispatchKeyEvent", type="keyDown", key="ArrowRight", windowsVirtualKeyCode=39)
        next_picture, next_cursor = self.browser.value(shown)
        self.assertNotEqual(next_picture, picture)
        self.assertGreater(float(next_cursor), float(cursor))

    def test_dot_plot_groups_by_any_column_of_the_sheet(self):
        self.assertEqual(self.browser.texts(".group text title"), [HOSTILE_GROUP, "control"])
        self.browser.value("grouping.value = 'animal'; grouping.dispatchEvent(new Event('change'))")
        self.assertEqual(self.browser.texts(".group text title"), ["m1"])
        self.assertEqual(len(self.browser.texts(".dot")), 4)

    def test_flags_and_failures_show_with_their_event(self):
        self.assertIn("outside 1 to 10", " ".join(self.browser.texts("#event .flag")))
        self.browser.click("tbody tr", 4)
        self.assertRegex(self.browser.texts("#event .fault")[0], "^failed: .*900")

    def test_users_text_stays_text(self):
        self.assertIn(HOSTILE_LABEL, self.browser.texts("#event h2")[0])
        self.assertIn(HOSTILE_GROUP, self.column("group"))
        self.assertEqual(self.browser.value("[...document.images].map((image) => image.id)"), ["arrival-map", "overlay"])

    def test_requests_nothing_but_itself(self):
        for row in range(4):
            self.browser.click("tbody tr", row)
            self.browser.value("Promise.all([...document.images].map((image) => image.decode()))")
        addresses = [sent["request"]["url"] for sent in self.browser.reported("Network.requestWillBeSent")]
        self.assertEqual([address for address in addresses if not address.startswith("data:")], [self.report.as_uri()])


if __name__ == "__main__":
    if not shutil.which("chromium"):
        print("skipped: chromium is not on PATH")
        sys.exit(SKIPPED)
    PROGRAM = sys.argv.pop(1)
    unittest.main()
