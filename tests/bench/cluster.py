"""Time the cluster service, with its daemons as real processes on loopback.

    ./dev bench cluster

Times are medians. The table goes to standard output as Markdown.
"""

import argparse
import contextlib
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

import tifffile  # type: ignore[import]

from measure import measure, read_into_cache
from recordings import ROOT, inputs_of, provide_recording

RUNS = 3
CORES = len(os.sched_getaffinity(0))
ROWS = ["first-job", "queue", "slice", "upload", "scan", "film", "films-100"]
# What was measured, its value, the target, and whether that is met.
Line = tuple[str, str, str, bool]


class Cluster:
    def __init__(self, program: Path, folder: Path, stack: contextlib.ExitStack, flushing: bool) -> None:
        self.program, self.folder, self.stack = str(program), folder, stack
        self.launcher = [] if flushing else ["eatmydata"]
        self.access = ["--access", str(folder / "state/admin.json")]

    def start(self, log: str, *arguments: str | Path) -> None:
        with (self.folder / log).open("a") as file:
            process = self.stack.enter_context(subprocess.Popen([*self.launcher, self.program, *arguments], stderr=file))
        self.stack.callback(process.terminate)

    def times_of(self, log: str, words: str) -> list[datetime]:
        lines = (self.folder / log).read_text().splitlines()
        return [datetime.fromisoformat(line.split()[0]) for line in lines if words in line]

    def await_lines(self, words: str, count: int) -> None:
        deadline = time.monotonic() + 60
        while len(self.times_of("coordinator.log", words)) < count:
            if time.monotonic() > deadline:
                raise TimeoutError((self.folder / "coordinator.log").read_text())
            time.sleep(0.01)

    def submit(self, recording: Path, output: Path, *options: str) -> list[str]:
        return [self.program, "submit", "--wait", *self.access, *inputs_of(recording), "-o", str(output), *options]


@contextlib.contextmanager
def cluster_of(program: Path, roots: list[Path], threads: list[int], *, flushing: bool = True) -> Iterator[Cluster]:
    """It has a worker for each of `threads`. Without `flushing`, eatmydata makes their flushes return at once."""
    with tempfile.TemporaryDirectory(dir=roots[0]) as folder, contextlib.ExitStack() as stack:
        cluster = Cluster(program, Path(folder), stack, flushing)
        cluster.start("coordinator.log", "coordinator", "--state", cluster.folder / "state", "--listen", "127.0.0.1:0",
                      *(f"--data-root={root}" for root in roots))
        cluster.await_lines("is serving", 1)
        for count in threads:
            cluster.start("workers.log", "worker", "--access", cluster.folder / "state/worker.json", "--backend", "cpu",
                          "--threads", str(count), "--scratch", cluster.folder)
        cluster.await_lines("has joined", len(threads))
        yield cluster


def first_job(program: Path, recording: Path, scratch: Path) -> Iterator[Line]:
    with cluster_of(program, [scratch, recording], [1]) as cluster:
        for _ in range(9):
            measure(cluster.submit(recording, scratch / "export", "--only", "area", "--event", "SD 1"), scratch / "export")
        pairs = zip(cluster.times_of("coordinator.log", "is admitted"), cluster.times_of("workers.log", "begins"), strict=True)
        ms = statistics.median(1000 * (begun - admitted).total_seconds() for admitted, begun in pairs)
    yield "from the end of admission to the first job's start", f"{ms:.0f} ms", "under 50 ms", ms < 50


def long_queue(program: Path, scratch: Path) -> Iterator[Line]:
    said = subprocess.run([program], check=True, stdout=subprocess.PIPE, env={**os.environ, "TMPDIR": str(scratch)})
    found = json.loads(said.stdout)
    rate, mib, ms, restart = (found[key] for key in ("completions_per_sec", "peak_mib", "status_median_ms", "restart_sec"))
    yield "durable completions, with 200 workers and over 100,000 jobs queued", f"{rate:.0f} a second", "2,000", rate >= 2000
    yield "the coordinator's peak memory then", f"{mib:.0f} MiB", "under 300 MiB", mib < 300
    yield "the call of `status` then", f"{ms:.0f} ms (at worst {found['status_worst_ms']:.0f})", "under 50 ms", ms < 50
    yield f"restart with {found['queued_at_restart']:,} jobs queued", f"{restart:.2f} s", "within 2 s", restart < 2


def run_seconds(program: Path, recording: Path, scratch: Path) -> float:
    output = scratch / "export"
    read_into_cache(recording)
    command = [str(program), "run", *inputs_of(recording), "-o", str(output), "--backend", "cpu"]
    return statistics.median(measure(command, output).seconds for _ in range(RUNS))


def submit_seconds(program: Path, recording: Path, scratch: Path, threads: list[int], *, flushing: bool) -> float:
    output = scratch / "export"
    read_into_cache(recording)
    with cluster_of(program, [scratch, recording], threads, flushing=flushing) as cluster:
        return statistics.median(measure(cluster.submit(recording, output), output).seconds for _ in range(RUNS))


def upload_seconds(program: Path, recording: Path, scratch: Path) -> tuple[float, float]:
    """With a new coordinator, which must be sent the inputs; and then again, when it has them."""
    output, times = scratch / "export", []
    read_into_cache(recording)
    for _ in range(RUNS):
        with cluster_of(program, [scratch], [CORES]) as cluster:
            times.append([measure(cluster.submit(recording, output, "--upload"), output).seconds for _ in range(2)])
    return statistics.median(first for first, _ in times), statistics.median(again for _, again in times)


def ratio(numerator: float, denominator: float) -> str:
    return f"{numerator / denominator:.2f}× ({numerator:.2f} s, {denominator:.2f} s)"


def whole_submissions(program: Path, recording: Path, scratch: Path) -> Iterator[Line]:
    one, two = (submit_seconds(program, recording, scratch, threads, flushing=False) for threads in ([1], [1, 1]))
    yield "`slice`: one one-thread worker against two", ratio(one, two), "1.8×", one >= 1.8 * two
    run = run_seconds(program, recording, scratch)
    submit = submit_seconds(program, recording, scratch, [CORES], flushing=False)
    yield "`slice`: `submit --wait` against `run`, without flushing", ratio(submit, run), "at most 1.1×", submit <= 1.1 * run


def uploads(program: Path, recording: Path, scratch: Path) -> Iterator[Line]:
    shared = submit_seconds(program, recording, scratch, [CORES], flushing=True)
    first, again = upload_seconds(program, recording, scratch)
    yield "`slice`: `submit --wait --upload` against a shared disk", ratio(first, shared), "at most 2×", first <= 2 * shared
    yield "the same again, when the coordinator has the inputs", ratio(again, shared), "", True


def shared_scan(program: Path, film: Path, scratch: Path) -> Iterator[Line]:
    output = scratch / "export"
    read_into_cache(film)

    def seconds(threads: list[int]) -> tuple[float, float]:
        with cluster_of(program, [scratch, film], threads, flushing=False) as cluster:
            whole = [measure(cluster.submit(film, output), output).seconds for _ in range(RUNS)]
            spans = zip(*(cluster.times_of("coordinator.log", words) for words in ("is admitted", "is scanned")), strict=True)
            return statistics.median((end - start).total_seconds() for start, end in spans), statistics.median(whole)

    (scan_one, whole_one), (scan_two, whole_two) = seconds([1]), seconds([1, 1])
    yield "one long film: one one-thread worker against two, scanning", ratio(scan_one, scan_two), "1.8×", scan_one >= 1.8 * scan_two
    yield "the same for the whole submission, of which finding the waves is one job", ratio(whole_one, whole_two), "", True


def finding(name: str, program: Path, recording: Path, scratch: Path) -> Iterator[Line]:
    run = run_seconds(program, recording, scratch)
    shared = submit_seconds(program, recording, scratch, [CORES], flushing=True)
    yield f"{name}: `submit --wait` against `run`", ratio(shared, run), "", True
    yield f"{name}: `submit --wait --upload` against `run`", ratio(upload_seconds(program, recording, scratch)[0], run), "", True


def copies_of(film: Path, count: int, folder: Path) -> Path:
    """Each has its number in a corner of every frame, since equal films would be uploaded only once."""
    frames = tifffile.imread(film / "frames/film.tif")
    (folder / "frames").mkdir(parents=True)
    shutil.copy(film / "truth.json", folder)
    for number in range(count):
        frames[:, 0, 0] = number
        (folder / f"frames/slice{number}").mkdir()
        tifffile.imwrite(folder / f"frames/slice{number}/film.tif", frames, photometric="minisblack")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench cluster", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--rows", nargs="+", choices=ROWS, default=ROWS)
    add("--program", type=Path, metavar="FILE", default=ROOT / "build/swellgrid")
    add("--seed", type=int, default=random.randrange(2**31), help="for a new recording; default: a fresh one")
    add("--recordings", type=Path, metavar="DIR", help="keep the recordings here, or reuse those that are")
    add("--make-recording", type=Path, metavar="FILE", default=ROOT.parent / "shared/tools/make_recording.py")
    add("--scratch", type=Path, metavar="DIR", help="where state and exports are written; default: $TMPDIR")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="swellgrid-bench-", dir=args.scratch) as folder:
        scratch = Path(folder).resolve()

        def recording(name: str) -> Path:
            place: Path = (args.recordings or scratch).resolve() / name
            provide_recording(name, place, args)
            return place

        program = args.program.resolve()
        rows: dict[str, Callable[[], Iterator[Line]]] = {
            "first-job": lambda: first_job(program, recording("slice"), scratch),
            "queue": lambda: long_queue(ROOT / "build/tests/cluster_bench", scratch),
            "slice": lambda: whole_submissions(program, recording("slice"), scratch),
            "upload": lambda: uploads(program, recording("slice"), scratch),
            "scan": lambda: shared_scan(program, recording("film-small+repeated"), scratch),
            "film": lambda: finding("one film", program, recording("film"), scratch),
            "films-100": lambda: finding("100 small films", program,
                                         copies_of(recording("film-tiny"), 100, scratch / "films"), scratch),
        }
        print("| | measured | target |\n|---|---|---|", flush=True)
        for name in args.rows:
            for what, value, target, met in rows[name]():
                print(f"| {what} | {value} | {target}{'' if met else ': **missed**'} |", flush=True)


if __name__ == "__main__":
    main()
