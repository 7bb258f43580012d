"""Where the tests of real servers run: namespaces of their own, which end every process when the test file ends."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SWELLGRID", ROOT / "build/swellgrid")).resolve()
PATIENCE_SECONDS = int(os.environ.get("SWELLGRID_PATIENCE_SECONDS", 120))
HEAD_NODE = "192.0.2.1"  # A second address of the sandbox's own, which does not count as loopback.
INSIDE = "SWELLGRID_TEST_SANDBOX"

Argument = str | Path
Found = TypeVar("Found")


def main() -> None:
    """`unittest.main`, with a network that has only loopback, so that fixed ports are free and nothing gets out."""
    if INSIDE not in os.environ:
        os.environ[INSIDE] = "1"
        # The shell stays as process 1, to reap what daemons leave.
        start = f'ip link set lo up && ip address add {HEAD_NODE} dev lo && "$@"; exit $?'
        os.execvp("unshare", ["unshare", "--net", "--pid", "--mount-proc", "--kill-child",
                              "bash", "-c", start, "bash", sys.executable, "-B", *sys.argv])
    unittest.main()


def wait_for(what: str, look: Callable[[], Found | None]) -> Found:
    """The first true value of `look`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, f"waited {PATIENCE_SECONDS} s for {what}"
        time.sleep(0.2)
    return found


def run(*command: Argument, status: int | None = 0, cwd: Path | None = None,
        stdin: str = "") -> subprocess.CompletedProcess[str]:
    """Runs a command to its end, which must be with `status` unless that is None."""
    ended = subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace", cwd=cwd,
                           timeout=2 * PATIENCE_SECONDS)
    assert status in (None, ended.returncode), f"{command} ended with {ended.returncode}:\n{ended.stdout}{ended.stderr}"
    return ended


def command_lines() -> dict[int, list[str]]:
    """By process id. The namespace holds only what this test file started."""
    lines = {}
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            lines[int(path.parent.name)] = os.fsdecode(path.read_bytes()).split("\0")[:-1]
    return lines


class Sandbox:
    """A scratch folder, and the daemons that log into it."""

    def __init__(self) -> None:
        assert INSIDE in os.environ, "run this file as a script, so that it gets its own network"
        self.folder = Path(tempfile.mkdtemp(prefix="swellgrid-test-"))
        self._daemons: list[subprocess.Popen[bytes]] = []

    def start(self, name: str, *command: Argument, env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
        with open(self.folder / f"{name}.log", "ab") as log:
            self._daemons.append(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                                  cwd=self.folder, env={**os.environ, **(env or {})}))
        return self._daemons[-1]

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def print_logs(self) -> None:
        for path in sorted([*self.folder.rglob("*.log"), *self.folder.rglob("*.out")]):
            print(f"\n--- {path}", *path.read_text(errors="replace").splitlines()[-25:], sep="\n", file=sys.stderr)

    def close(self) -> None:
        for daemon in reversed(self._daemons):
            daemon.kill()
            daemon.wait()
        shutil.rmtree(self.folder, ignore_errors=True)


class SandboxTest(unittest.TestCase):
    """Gives each test a sandbox, and prints the ends of its logs if the test fails."""

    def run(self, result: unittest.TestResult | None = None) -> unittest.TestResult | None:
        assert result is not None
        faults = len(result.failures) + len(result.errors)
        self.sandbox = Sandbox()
        self.folder = self.sandbox.folder
        try:
            return super().run(result)
        finally:
            if len(result.failures) + len(result.errors) > faults:
                self.sandbox.print_logs()
            self.sandbox.close()
