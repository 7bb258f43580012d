"""Time whole swellgrid commands on synthetic recordings, beside a peer or a floor.

    ./dev bench --rows small,slice --peer 'python3.12 ../shared/tools/desktop_export.py'

Ours is the run with the median time of three, and the peer runs once. Inputs are in the page cache for both, but in `cold` rows.
The table goes to standard output as Markdown.
"""

import argparse
import contextlib
import dataclasses
import fnmatch
import itertools
import json
import os
import random
import re
import shlex
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cluster import cluster_of
from floors import decoding, reading, seconds_to_encode
from measure import Cost, Failed, drop_from_cache, measure, read_into_cache
from recordings import ROOT, base_of, inputs_of, provide_recording
from rows import DETECT, ROWS, Floor, Row


@dataclasses.dataclass(frozen=True)
class Result:
    row: Row
    # None for a kept recording that this program did not make.
    seed: int | None
    runs: list[Cost]
    # Or why it failed.
    peer: Cost | str | None
    # The seconds of each of its parts.
    floor: dict[str, float]

    @property
    def median(self) -> Cost:
        return sorted(self.runs, key=lambda cost: cost.seconds)[len(self.runs) // 2]


def rows_named(names: str) -> list[Row]:
    """With the rows that they are held against."""
    named = {pattern: [row for row in ROWS if fnmatch.fnmatchcase(row.name, pattern)] for pattern in names.split(",")}
    if unknown := [pattern for pattern, rows in named.items() if not rows]:
        raise argparse.ArgumentTypeError(f"no such row: {', '.join(unknown)}")
    needed = {name for rows in named.values() for row in rows for name in (row.name, row.memory_like, *row.floor)}
    return [row for row in ROWS if row.name in needed]


def parse_arguments() -> argparse.Namespace:
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--rows", type=rows_named, default=ROWS, help=f"names, in which * stands for anything; default: all of {', '.join(row.name for row in ROWS)}")
    add("--submit", action="store_true", help="time each `run` through `submit --wait` too, on a cluster on this machine")
    add("--runs", type=int, metavar="N", help="of each command; default: three, or one for the longest")
    add("--peer", type=shlex.split, metavar="COMMAND", help="takes the arguments of desktop_export.py")
    add("--detect-peer", type=shlex.split, metavar="COMMAND", help="takes the arguments of desktop_detect.py")
    add("--peer-gib", type=float, default=0.75 * memory_gib, metavar="N",
        help="caps the peer's address space; default: three quarters of the memory")
    add("--seed", type=int, default=random.randrange(2**31), help="for new recordings; default: a fresh one")
    add("--recordings", type=Path, metavar="DIR", help="keep recordings here, and reuse those that are")
    add("--make-recording", type=Path, metavar="FILE", default=ROOT.parent / "shared/tools/make_recording.py")
    add("--scratch", type=Path, metavar="DIR", help="where exports are written; default: $TMPDIR")
    add("--swellgrid", type=Path, metavar="FILE", default=ROOT / "build/swellgrid")
    add("--options", type=shlex.split, default=[], help="added to `run`, as --options='--backend cpu --threads 4'")
    add("--json", type=Path, metavar="FILE", help="also write every run's figures here")
    return parser.parse_args()


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Bench:
    """Times the rows of one recording. Those that ask the same of the peer share its run."""

    def __init__(self, folder: Path | None, seed: int | None, scratch: Path, args: argparse.Namespace) -> None:
        self.folder, self.seed, self.scratch, self.args = folder, seed, scratch, args
        self.program, self.output, self.kept = args.swellgrid.resolve(), scratch / "export", scratch / "kept"
        self.inputs = inputs_of(folder) if folder else []
        self.peers: dict[str | None, Cost | str] = {}

    def cost(self, row: Row, command: list[str], keep_as: Path | None = None) -> Cost:
        if self.folder:
            (drop_from_cache if row.cold else read_into_cache)(self.folder)
        return measure(command, self.output, keep_as)

    def ours(self, row: Row, keep_as: Path | None = None) -> list[Cost]:
        words = [*row.arguments.split(), *(word.format(self.folder) for word in row.added.split())]
        with contextlib.ExitStack() as stack:
            command = [str(self.program), *words, *self.inputs]
            if words[0] == "run":
                command += ["-o", str(self.output), *self.args.options]
            elif words[0] == "submit" and self.folder:
                # An altered recording has links to its neighbours.
                cluster = stack.enter_context(cluster_of(self.program, [self.scratch, self.folder.parent], [len(os.sched_getaffinity(0))]))
                command += ["-o", str(self.output), *cluster.access]
            say(shlex.join(command))
            runs = [self.cost(row, command, keep_as if run + 1 == row.runs else None) for run in range(row.runs)]
        return runs

    def peer(self, row: Row) -> Cost | str | None:
        peer = self.args.detect_peer if row.peer_outputs == DETECT else self.args.peer
        if peer and row.peer_outputs and row.peer_outputs not in self.peers:
            work = ["--polarity", "both"] if row.peer_outputs == DETECT else ["--only", row.peer_outputs]
            command = [*peer, *self.inputs, "-o", str(self.output), *work]
            say(shlex.join(command))
            try:
                self.peers[row.peer_outputs] = self.cost(row, ["prlimit", f"--as={int(self.args.peer_gib * 2**30)}", *command])
            except Failed as failure:
                say(f"the peer failed with {failure}")
                self.peers[row.peer_outputs] = str(failure)
        return self.peers.get(row.peer_outputs)

    def floor_seconds(self, row: Row, floor: Floor) -> float:
        assert self.folder
        if floor is Floor.WITHOUT:
            return statistics.median(cost.seconds for cost in self.ours(dataclasses.replace(row, added="")))
        if floor is Floor.ENCODING:
            return sum(seconds_to_encode(movie, row.runs) for movie in list(self.kept.rglob("movie.mp4")))
        command = {Floor.READING: reading(self.folder), Floor.DECODING: decoding(self.folder),
                   Floor.COPYING: ["cp", "-r", str(self.kept), str(self.output)]}[floor]
        say(shlex.join(command))
        return statistics.median(self.cost(row, command).seconds for _ in range(row.runs))

    def result(self, row: Row, earlier: list[Result]) -> Result:
        runs = self.ours(row, self.kept if {Floor.COPYING, Floor.ENCODING} & set(row.floor) else None)
        floor = {result.row.name: result.median.seconds for result in earlier if result.row.name in row.floor}
        floor |= {part.value: self.floor_seconds(row, part) for part in row.floor if isinstance(part, Floor)}
        shutil.rmtree(self.kept, ignore_errors=True)
        return Result(row, self.seed, runs, self.peer(row), floor)


def through_submit(row: Row) -> Row:
    return Row(f"{row.name}, submitted", row.recording, row.arguments.replace("run", "submit --wait", 1), added=row.added,
               floor=(row.name,), cold=row.cold, runs=row.runs)


def run_all(scratch: Path, args: argparse.Namespace, results: list[Result]) -> None:
    chosen: list[Row] = args.rows
    for _, family in itertools.groupby(chosen, lambda row: base_of(row.recording or "")):
        with tempfile.TemporaryDirectory(dir=scratch) as unkept:
            for name, rows in itertools.groupby(family, lambda row: row.recording):
                folder = Path(args.recordings or unkept).resolve() / name if name else None
                bench = Bench(folder, provide_recording(name, folder, args) if name and folder else None, scratch, args)
                for row in (dataclasses.replace(row, runs=args.runs or row.runs) for row in rows):
                    results.append(bench.result(row, results))
                    if args.submit and row.arguments.startswith("run"):
                        results.append(bench.result(through_submit(row), results))


def targets_of(result: Result, results: list[Result]) -> Iterator[str]:
    row, ours, peer = result.row, result.median, result.peer

    def verdict(holds: bool) -> str:
        return "met" if holds else "**missed**"

    if row.least_ratio and isinstance(peer, Cost):
        yield f"{row.least_ratio:g}× {verdict(peer.seconds >= row.least_ratio * ours.seconds)}"
    if result.floor:
        yield f"{row.most_floors:g}× the floor {verdict(ours.seconds <= row.most_floors * sum(result.floor.values()))}"
    if row.most_seconds:
        yield f"{row.most_seconds:.3g} s {verdict(ours.seconds < row.most_seconds)}"
    if row.most_mib:
        yield f"{row.most_mib:.0f} MiB {verdict(max(run.peak_mib for run in result.runs) < row.most_mib)}"
    for other in results:
        if other.row.name == row.memory_like:
            yield f"1.2× the MiB of {row.memory_like} {verdict(ours.peak_mib <= 1.2 * other.median.peak_mib)}"
    if row.peer_outputs == "default" and isinstance(peer, Cost):
        yield f"no larger {verdict(ours.bytes_written <= peer.bytes_written)}"


def cells_of(result: Result, results: list[Result]) -> list[str]:
    ours, peer = result.median, result.peer
    times = [run.seconds for run in result.runs]
    beside = ["failed" if peer else "", "", "", ""]
    if isinstance(peer, Cost):
        beside = [f"{peer.seconds:.1f}", f"{peer.peak_mib:.0f}", f"{peer.bytes_written / 1e6:.1f}", f"{peer.seconds / ours.seconds:.1f}×"]
    # Those of `submit` would be the client's alone.
    used = ["", ""] if result.row.arguments.startswith("submit") else [f"{ours.cpu_seconds:.2f}", f"{ours.peak_mib:.0f}"]
    floor = [" + ".join(f"{seconds:.3f} ({name})" for name, seconds in result.floor.items()),
             f"{ours.seconds / sum(result.floor.values()):.2f}×" if result.floor else ""]
    return [result.row.name, "" if result.seed is None else str(result.seed),
            f"{ours.seconds:.3f} ({min(times):.3f}–{max(times):.3f})", *used,
            f"{ours.bytes_written / 1e6:.1f}", *floor, *beside, ", ".join(targets_of(result, results))]


def print_table(results: list[Result]) -> None:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else os.uname().machine}\n")
    head = ["row", "seed", "s (range)", "CPU s", "peak MiB", "written MB", "floor s", "over floor",
            "peer s", "peer MiB", "peer MB", "ratio", "targets"]
    columns = [column for column in zip(head, *(cells_of(result, results) for result in results)) if any(column[1:])]
    lines = [list(line) for line in zip(*columns)]
    widths = [max(map(len, column)) for column in columns]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |")


def main() -> None:
    args = parse_arguments()
    results: list[Result] = []
    try:
        with tempfile.TemporaryDirectory(prefix="swellgrid-bench-", dir=args.scratch) as scratch:
            run_all(Path(scratch).resolve(), args, results)
    except Failed as failure:
        sys.exit(f"the last command failed with {failure}")
    finally:
        # A long run that is interrupted still shows the rows that it finished.
        if results:
            print_table(results)
        if results and args.json:
            args.json.write_text(json.dumps([dataclasses.asdict(result) for result in results], indent=2, default=str) + "\n")


if __name__ == "__main__":
    main()
