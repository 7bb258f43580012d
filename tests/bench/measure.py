"""Runs one command and says what it cost."""

import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    bytes_written: int


class Failed(Exception):
    """The command's exit status and the last line that it printed."""


def files_under(folder: Path) -> list[Path]:
    return [path for parent, _, names in os.walk(folder, followlinks=True) for path in map(Path(parent).joinpath, names)]


def read_into_cache(folder: Path) -> None:
    piece = bytearray(1 << 20)
    for path in files_under(folder):
        with path.open("rb", buffering=0) as file:
            while file.readinto(piece):
                pass


def drop_from_cache(folder: Path) -> None:
    # Pages that wait to be written would stay.
    os.sync()
    for path in files_under(folder):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measure(command: list[str], output: Path, keep_as: Path | None = None) -> Cost:
    """Earlier writes are flushed before the clock starts, and `output` is removed or renamed after it stops."""
    os.sync()
    try:
        with tempfile.TemporaryFile() as said, tempfile.NamedTemporaryFile("r") as peak:
            started = time.perf_counter()
            # A child of this process would count its memory too.
            process = subprocess.Popen(["time", "--format=%M", f"--output={peak.name}", *command],
                                       stdin=subprocess.DEVNULL, stdout=said, stderr=said)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                said.seek(0)
                last_line = said.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise Failed(f"exit status {process.returncode}: {last_line}")
            peak_mib = int(peak.read()) / 1024
        # A file with two names was written once.
        sizes = {info.st_ino: info.st_size for info in map(Path.stat, files_under(output))}
        if keep_as:
            output.rename(keep_as)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, peak_mib, sum(sizes.values()))
    finally:
        shutil.rmtree(output, ignore_errors=True)
