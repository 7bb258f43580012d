"""The packages of the build that holds the program, and throw-away copies of this machine to install them on."""

import csv
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sandbox import PROGRAM, ROOT, run

BUILD = PROGRAM.parent


def version() -> str:
    return run(PROGRAM, "--version").stdout.split()[1]


def make_tarball(kind: str, folder: Path) -> Path:
    """With the quickest compression."""
    made = run(ROOT / "deploy/package/make_tarball.sh", kind, BUILD, folder, "-0", "--threads=0")
    return Path(made.stdout.rstrip("\n").split("\t")[1])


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
