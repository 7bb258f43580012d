"""Time the cluster service, with its daemons as real processes on loopback.

    ./dev bench cluster

Times are medians. The table goes to standard output as Markdown.
"""

import argparse
import contextlib
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from measure import measure, read_into_cache
from recordings import ROOT, inputs_of, provide_recording

RUNS = 3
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
                          "--threads", str(count))
        cluster.await_lines("has joined", len(threads))
        yield cluster


def median_seconds(command: list[str], recording: Path, output: Path) -> float:
    read_into_cache(recording)
    return statistics.median(measure(command, output).seconds for _ in range(RUNS))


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


def whole_submissions(program: Path, recording: Path, scratch: Path) -> Iterator[Line]:
    output, cores = scratch / "export", len(os.sched_getaffinity(0))

    def seconds(threads: list[int], flushing: bool, *options: str) -> float:
        with cluster_of(program, [scratch, recording], threads, flushing=flushing) as cluster:
            return median_seconds(cluster.submit(recording, output, *options), recording, output)

    one, two = seconds([1], False), seconds([1, 1], False)
    yield "two one-thread workers against one", f"{one / two:.2f}× ({two:.2f} s, {one:.2f} s)", "1.8×", one >= 1.8 * two
    run = median_seconds([str(program), "run", *inputs_of(recording), "-o", str(output), "--backend", "cpu"], recording, output)
    submit = seconds([cores], False)
    yield ("`submit --wait` against `run`, without flushing", f"{submit / run - 1:+.0%} ({submit:.2f} s, {run:.2f} s)",
           "within 10%", submit <= 1.1 * run)
    yield "`submit --wait`, flushing", f"{seconds([cores], True):.2f} s", "", True
    yield "`submit --wait --upload`, flushing", f"{seconds([cores], True, '--upload'):.2f} s", "", True


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench cluster", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--rows", nargs="+", choices=["first-job", "queue", "slice"], default=["first-job", "queue", "slice"])
    add("--seed", type=int, default=random.randrange(2**31), help="for a new recording; default: a fresh one")
    add("--recordings", type=Path, metavar="DIR", help="keep the recording here, or reuse the one that is")
    add("--make-recording", type=Path, metavar="FILE", default=ROOT.parent / "shared/tools/make_recording.py")
    add("--scratch", type=Path, metavar="DIR", help="where state and exports are written; default: $TMPDIR")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="swellgrid-bench-", dir=args.scratch) as folder:
        scratch = Path(folder).resolve()
        recording = (args.recordings or scratch).resolve() / "slice"
        if args.rows != ["queue"]:
            provide_recording("slice", recording, args)
        rows = {"first-job": first_job(ROOT / "build/swellgrid", recording, scratch),
                "queue": long_queue(ROOT / "build/tests/cluster_bench", scratch),
                "slice": whole_submissions(ROOT / "build/swellgrid", recording, scratch)}
        print("| | measured | target |\n|---|---|---|", flush=True)
        for name in args.rows:
            for what, value, target, met in rows[name]:
                print(f"| {what} | {value} | {target}{'' if met else ': **missed**'} |", flush=True)


if __name__ == "__main__":
    main()
