"""The packages of the build that holds the program, and throw-away copies of this machine to install them on."""

import csv
import fcntl
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sandbox import PROGRAM, ROOT, run

BUILD = PROGRAM.parent


def version() -> str:
    return run(PROGRAM, "--version").stdout.split()[1]


def make_tarball(kind: str, folder: Path) -> Path:
    """As it is released. Where $SWELLGRID_TARBALLS names a folder, it is made once, there, for all test files."""
    folder = Path(os.environ.get("SWELLGRID_TARBALLS", folder)) / f"{kind}-tarball"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "made", "a+") as made:
        fcntl.flock(made, fcntl.LOCK_EX)
        if made.seek(0, os.SEEK_END) == 0:
            made.write(run(ROOT / "deploy/package/make_tarball.sh", kind, BUILD, folder).stdout)
    [tarball] = folder.glob("*.tar.xz")
    return tarball


def make_deb(folder: Path, release: int = 1) -> Path:
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd",
        "-D", f"CPACK_DEBIAN_PACKAGE_RELEASE={release}")
    [deb] = folder.glob(f"swellgrid_{version()}-{release}_*.deb")
    return deb


@contextmanager
def copy_of_this_machine(folder: Path) -> Iterator[Path]:
    """A root file system that starts out as this one. What is written to it stays in memory."""
    folder.mkdir()
    run("mount", "-t", "tmpfs", "tmpfs", folder)
    try:
        for name in ("changes", "work", "root"):
            (folder / name).mkdir()
        run("mount", "-t", "overlay", "overlay", "-o", f"lowerdir=/,upperdir={folder}/changes,workdir={folder}/work",
            folder / "root")
        yield folder / "root"
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def assert_is_the_demos_export(export: Path) -> None:
    """The demo's two waves are drawn to travel at 3 mm/min."""
    with open(export / "cohort.csv", encoding="utf-8-sig") as table:
        speeds = [round(float(row["wave_speed_mm_per_min"]), 1) for row in csv.DictReader(table)]
    assert speeds == [3.0, 3.0], speeds
    assert list(export.glob("SD 1/plots/*.png")), "there are no plots"
