"""Time whole swellgrid commands on synthetic recordings, beside a peer.

    ./dev bench --rows small,slice --peer 'python3.12 ../shared/tools/desktop_export.py'

Ours is the run with the median time of three, and the peer runs once. Inputs are in the page cache for both.
The table goes to standard output as Markdown.
"""

import argparse
import dataclasses
import itertools
import json
import os
import random
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Cost, Failed, measure, read_into_cache
from recordings import base_of, inputs_of, provide_recording
from rows import DETECT, ROWS, Row

ROOT = Path(__file__).resolve().parents[2]
RUNS = 3


@dataclasses.dataclass(frozen=True)
class Result:
    row: Row
    # None for a kept recording that this program did not make.
    seed: int | None
    runs: list[Cost]
    # Or why it failed.
    peer: Cost | str | None

    @property
    def median(self) -> Cost:
        return sorted(self.runs, key=lambda cost: cost.seconds)[len(self.runs) // 2]


def rows_named(names: str) -> list[Row]:
    if unknown := set(names.split(",")) - {row.name for row in ROWS}:
        raise argparse.ArgumentTypeError(f"no such row: {', '.join(sorted(unknown))}")
    return [row for row in ROWS if row.name in names.split(",")]


def parse_arguments() -> argparse.Namespace:
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--rows", type=rows_named, default=ROWS, help=f"default: all of {', '.join(row.name for row in ROWS)}")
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


def run_rows(rows: list[Row], folder: Path | None, seed: int | None, scratch: Path, args: argparse.Namespace) -> Iterator[Result]:
    """The rows of one recording. Those that ask the same of the peer share its run."""
    output = scratch / "export"
    inputs = inputs_of(folder) if folder else []

    def cached(command: list[str]) -> Cost:
        if folder:
            read_into_cache(folder)
        return measure(command, output)

    peers: dict[str | None, Cost | str] = {}
    for row in rows:
        command = [str(args.swellgrid.resolve()), *row.arguments.split(), *inputs]
        if command[1] == "run":
            command += ["-o", str(output), *args.options]
        say(shlex.join(command))
        runs = [cached(command) for _ in range(RUNS)]
        peer = args.detect_peer if row.peer_outputs == DETECT else args.peer
        if peer and row.peer_outputs and row.peer_outputs not in peers:
            work = ["--polarity", "both"] if row.peer_outputs == DETECT else ["--only", row.peer_outputs]
            command = [*peer, *inputs, "-o", str(output), *work]
            say(shlex.join(command))
            try:
                peers[row.peer_outputs] = cached(["prlimit", f"--as={int(args.peer_gib * 2**30)}", *command])
            except Failed as failure:
                say(f"the peer failed with {failure}")
                peers[row.peer_outputs] = str(failure)
        yield Result(row, seed, runs, peers.get(row.peer_outputs))


def run_all(scratch: Path, args: argparse.Namespace) -> Iterator[Result]:
    chosen: list[Row] = args.rows
    for _, family in itertools.groupby(chosen, lambda row: base_of(row.recording or "")):
        with tempfile.TemporaryDirectory(dir=scratch) as unkept:
            for name, rows in itertools.groupby(family, lambda row: row.recording):
                folder = Path(args.recordings or unkept) / name if name else None
                seed = provide_recording(name, folder, args) if name and folder else None
                yield from run_rows(list(rows), folder, seed, scratch, args)


def targets_of(result: Result, results: list[Result]) -> Iterator[str]:
    row, ours, peer = result.row, result.median, result.peer

    def verdict(holds: bool) -> str:
        return "met" if holds else "**missed**"

    if row.least_ratio and isinstance(peer, Cost):
        yield f"{row.least_ratio:g}× {verdict(peer.seconds >= row.least_ratio * ours.seconds)}"
    if row.most_seconds:
        yield f"{row.most_seconds:g} s {verdict(ours.seconds < row.most_seconds)}"
    if row.most_mib:
        yield f"{row.most_mib:.0f} MiB {verdict(max(run.peak_mib for run in result.runs) < row.most_mib)}"
    for other in results:
        if other.row.name == row.memory_like:
            yield f"1.5× the MiB of {row.memory_like} {verdict(ours.peak_mib <= 1.5 * other.median.peak_mib)}"
    if row.peer_outputs == "default" and isinstance(peer, Cost):
        yield f"no larger {verdict(ours.bytes_written <= peer.bytes_written)}"


def cells_of(result: Result, results: list[Result]) -> list[str]:
    ours, peer = result.median, result.peer
    times = [run.seconds for run in result.runs]
    beside = ["failed" if peer else "", "", "", ""]
    if isinstance(peer, Cost):
        beside = [f"{peer.seconds:.1f}", f"{peer.peak_mib:.0f}", f"{peer.bytes_written / 1e6:.1f}", f"{peer.seconds / ours.seconds:.1f}×"]
    return [result.row.name, "" if result.seed is None else str(result.seed),
            f"{ours.seconds:.3f} ({min(times):.3f}–{max(times):.3f})", f"{ours.cpu_seconds:.2f}", f"{ours.peak_mib:.0f}",
            f"{ours.bytes_written / 1e6:.1f}", *beside, ", ".join(targets_of(result, results))]


def print_table(results: list[Result]) -> None:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else os.uname().machine}\n")
    head = ["row", "seed", "s (range)", "CPU s", "peak MiB", "written MB", "peer s", "peer MiB", "peer MB", "ratio", "targets"]
    lines = [head, *(cells_of(result, results) for result in results)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |")


def main() -> None:
    args = parse_arguments()
    results = []
    try:
        with tempfile.TemporaryDirectory(prefix="swellgrid-bench-", dir=args.scratch) as scratch:
            for result in run_all(Path(scratch), args):
                results.append(result)
    except Failed as failure:
        sys.exit(f"swellgrid failed with {failure}")
    finally:
        # A long run that is interrupted still shows the rows that it finished.
        if results:
            print_table(results)
        if results and args.json:
            args.json.write_text(json.dumps([dataclasses.asdict(result) for result in results], indent=2) + "\n")


if __name__ == "__main__":
    main()
