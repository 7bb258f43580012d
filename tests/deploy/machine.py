"""A throw-away copy of this machine, booted with a real systemd in a container that shares the sandbox's network."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from packages import copy_of_this_machine
from sandbox import HEAD_NODE, Argument, run, wait_for

# systemd gets a control group of its own, below the caller's, and sees no other.
BOOT = """
mount -t cgroup2 cgroup2 /sys/fs/cgroup
group=$(mktemp -d /sys/fs/cgroup/swellgrid-test-XXXXXX)
(echo $BASHPID >"$group/cgroup.procs" && exec systemd-nspawn "$@")
find "$group" -depth -type d -delete
"""


class Machine:
    def __init__(self, root: Path, init: int) -> None:
        self.root = root
        self._init = init

    def command(self, *command: Argument, user: str = "root") -> list[Argument]:
        return ["nsenter", "--all", f"--target={self._init}", "setpriv", f"--reuid={user}", f"--regid={user}",
                "--init-groups", "--reset-env", *command]

    def run(self, *command: Argument, user: str = "root", status: int | None = 0) -> str:
        return run(*self.command(*command, user=user), status=status).stdout.strip()

    def property(self, unit: str, name: str) -> str:
        return self.run("systemctl", "show", "--value", f"--property={name}", unit)


@contextmanager
def booted(folder: Path) -> Iterator[Machine]:
    with copy_of_this_machine(folder) as root, open(folder / "console", "w") as console:
        # None of this machine's own services and timers.
        run("rm", "-rf", root / "etc/systemd/system", root / "usr/local/bin", root / "usr/sbin/policy-rc.d")
        # Or each install would index the manual pages.
        (root / "var/lib/man-db/auto-update").unlink(missing_ok=True)
        (root / "etc/hostname").write_text("head\n")
        (root / "etc/hosts").write_text(f"127.0.0.1 localhost\n{HEAD_NODE} head\n")
        container = subprocess.Popen(
            ["unshare", "--mount", "--cgroup", "bash", "-c", BOOT, "bash", f"--directory={root}", "--boot", "--keep-unit",
             "--register=no", "--link-journal=no", "--", "systemd.unit=sysinit.target"],
            stdin=subprocess.DEVNULL, stdout=console, stderr=console)

        def find_init() -> str:
            assert container.poll() is None, (folder / "console").read_text()
            # While it boots, its forks have its name too.
            return run("pgrep", "--oldest", "--exact", "systemd", status=None).stdout

        init = int(wait_for("systemd", find_init))
        machine = Machine(root, init)
        try:
            wait_for("the boot", lambda: machine.run("systemctl", "is-active", "sysinit.target", status=None) == "active")
            yield machine
        finally:
            os.kill(init, signal.SIGKILL)
            container.wait(timeout=120)
