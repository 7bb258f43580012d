"""Tiny recordings to export, a way to keep their jobs running, and a comparison of exports."""

import hashlib
import json
import re
import struct
import zipfile
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from sandbox import PROGRAM, ROOT, Argument, run

SIDE = 16
TIMES = re.compile(rb'"run_timestamp_utc": "[^"]*"|"stage_seconds": \{[^}]*\}')


def _tiff(level: int, damaged: bool) -> bytes:
    """A damaged one says that its pixels are deflated, which only decoding shows to be untrue."""
    pixels = bytes((level + i) % 256 for i in range(SIDE * SIDE))
    tags = {256: SIDE, 257: SIDE, 258: 8, 259: 8 if damaged else 1, 262: 1, 273: 8, 277: 1, 278: SIDE, 279: len(pixels)}
    directory = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return struct.pack("<2sHI", b"II", 42, 8 + len(pixels)) + pixels + struct.pack("<H", len(tags)) + directory + bytes(4)


def _masks(frames: int) -> bytes:
    """A front that crosses the frame from the left."""
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': ({frames}, {SIDE}, {SIDE}), }}".ljust(117) + "\n"
    array = b"".join(bytes(x <= frame * SIDE // frames for x in range(SIDE)) * SIDE for frame in range(frames))
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("masks.npy", b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + array)
    return packed.getvalue()


def write_project(path: Path, labels: Sequence[str] = ("SD 1",), frames: int = 6, damaged: Sequence[str] = ()) -> Path:
    """A project whose events cover the same frames. Those labelled as in `damaged` start a frame later, and their jobs fail."""
    stack = path.parent / f"frames-{hashlib.sha1(bytes(path)).hexdigest()[:8]}"
    stack.mkdir(parents=True)
    count = frames + bool(damaged)
    for frame in range(count):
        (stack / f"{frame:04}.tif").write_bytes(_tiff(frame + len(path.name), damaged=frame == frames))
    calibration = {"frames_per_sec": 1, "scale_px_per_mm": 10}
    documents = {
        "manifest.json": {"schema_version": 3, "metadata": {"global_metrics_defaults": calibration}},
        "stack.json": {"input_dir": stack.name, "frame_count": count, "frame_height": SIDE, "frame_width": SIDE},
        "events.json": [{"event_id": f"e{i}", "label": label, "global_start_idx": int(label in damaged),
                         "global_end_idx": frames - 1 + (label in damaged), "flags": {"baseline_pre_frames": 0}}
                        for i, label in enumerate(labels)],
    }
    with zipfile.ZipFile(path, "w") as project:
        for name, document in documents.items():
            project.writestr(name, json.dumps(document))
        masks = _masks(frames)
        for i in range(len(labels)):
            project.writestr(f"events/e{i}/masks.npz", masks)
    return path


class Brake:
    """While it is on, a process with this `environment` takes 100 ms to open a frame."""

    FRAMES = 1500  # An event of this length then outlasts any wait of a test's.

    def __init__(self, folder: Path) -> None:
        self._flag = folder / "brake"
        library = folder / "faults.so"
        run("c++", "-std=c++20", "-shared", "-fPIC", "-o", library, ROOT / "tests/system/cluster/faults.cc")
        self.environment = {"LD_PRELOAD": str(library), "FAULT_HOLD": str(self._flag)}

    def on(self) -> None:
        self._flag.touch()

    def off(self) -> None:
        self._flag.unlink(missing_ok=True)


def visible_files(export: Path) -> dict[str, str]:
    """A digest of each file that is not hidden, less the times in a manifest."""
    return {
        str(path.relative_to(export)): hashlib.sha1(TIMES.sub(b"", path.read_bytes())).hexdigest()
        for path in export.rglob("*") if path.is_file() and "/." not in f"/{path.relative_to(export)}"
    }


def differences_from_run(export: Path, *arguments: Argument, status: int = 0, cwd: Path | None = None) -> list[str]:
    """The files in which `export` differs from what `swellgrid run` writes in its place. It is moved aside for that."""
    found = visible_files(export.rename(export.with_name("moved aside")))
    run(PROGRAM, "run", *arguments, "-o", export, status=status, cwd=cwd)
    expected = visible_files(export)
    assert expected, "run wrote nothing"
    return sorted(name for name in found.keys() | expected.keys() if found.get(name) != expected.get(name))
