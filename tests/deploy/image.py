"""A stand-in for a container engine. It follows the Containerfile on a copy of this machine, in place of Debian's
image, and runs containers from that with bubblewrap. They all share the sandbox's network."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from packages import copy_of_this_machine, make_tarball
from sandbox import ROOT, Argument, run


@dataclass
class Image:
    root: Path
    user: str = "0:0"
    entrypoint: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=lambda: {"PATH": "/usr/local/bin:/usr/bin"})

    def container(self, command: Sequence[str], *, hostname: str, mounts: Sequence[tuple[Path, str, bool]],
                  environment: Mapping[str, str], user: str = "", groups: Sequence[int] = ()) -> list[Argument]:
        """The command that runs one, with a read-only root. A mount is its source, its target and whether it is read-only."""
        words: list[Argument] = ["bwrap", "--ro-bind", self.root, "/", "--dev", "/dev", "--proc", "/proc", "--chdir", "/",
                                 "--unshare-uts", "--hostname", hostname, "--unshare-pid", "--as-pid-1", "--die-with-parent"]
        for source, target, read_only in mounts:
            run("chroot", self.root, "sh", "-c", 'test -e "$0" || mkdir -p "$0"', target)
            words += ["--ro-bind" if read_only else "--bind", source, target]
        uid, gid = (user or self.user).split(":")
        return [*words, "setpriv", f"--reuid={uid}", f"--regid={gid}", f"--groups={','.join(map(str, [gid, *groups]))}",
                "--no-new-privs", "env", "-i", *(f"{k}={v}" for k, v in {**self.environment, **environment}.items()), *command]


@contextmanager
def built_image(folder: Path, hosts: str) -> Iterator[Image]:
    """`hosts` is its /etc/hosts."""
    context = make_tarball("program", folder).parent
    text = (ROOT / "deploy/container/Containerfile").read_text().replace("\\\n", "")
    with copy_of_this_machine(folder / "image") as root:
        image = Image(root)
        (root / "etc/hosts").write_text(hosts)
        arguments: dict[str, str] = {}
        for instruction, rest in re.findall(r"^([A-Z]+) (.*)", text, re.M):
            if instruction in ("ARG", "ENV"):
                name, value = rest.split("=", 1)
                (arguments if instruction == "ARG" else image.environment)[name] = value
            elif instruction == "ADD":
                source, target = rest.split()
                [tarball] = context.glob(arguments[source.strip("${}")])
                os.makedirs(f"{root}{target}")
                run("tar", "-C", f"{root}{target}", "-xf", tarball)
            elif instruction == "RUN" and not rest.startswith("apt-get"):
                run("chroot", f"--userspec={image.user}", root, "env", f"PATH={image.environment['PATH']}:/usr/sbin",
                    "sh", "-c", rest)
            elif instruction == "USER":
                image.user = rest
            elif instruction == "ENTRYPOINT":
                image.entrypoint = json.loads(rest)
        yield image


@contextmanager
def shared_folder(group: int) -> Iterator[Path]:
    """One that containers can mount at its own path, as it is not under their /tmp."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.chown(folder, 0, group)
        os.chmod(folder, 0o2770)
        yield Path(folder)
