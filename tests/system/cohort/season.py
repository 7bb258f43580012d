"""Tiny projects of round waves whose speeds are known, written with the standard library alone."""

import csv
import io
import json
import math
import struct
import zipfile
from collections.abc import Sequence
from pathlib import Path

HEIGHT, WIDTH, PX_PER_MM = 48, 64, 40
BASELINE_FRAMES, WAVE_FRAMES, MOST_WAVES = 4, 12, 3
FRAMES = MOST_WAVES * (BASELINE_FRAMES + WAVE_FRAMES)


def write_frames(folder: Path) -> None:
    """As 24-bit BMP files."""
    folder.mkdir(parents=True)
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + 3 * HEIGHT * WIDTH, 54, 40, WIDTH, HEIGHT, 1, 24)
    for frame in range(FRAMES):
        (folder / f"{frame:03}.bmp").write_bytes(header + bytes([100 + frame % 3]) * (3 * HEIGHT * WIDTH))


def masks_npz(mm_per_min: float) -> bytes:
    """At 1 frame a second."""
    distances = [math.hypot(x - 20, y - 24) for y in range(HEIGHT) for x in range(WIDTH)]
    pixels = bytes(d <= (frame + 1) * mm_per_min / 60 * PX_PER_MM for frame in range(WAVE_FRAMES) for d in distances)
    header = repr({"descr": "|u1", "fortran_order": False, "shape": (WAVE_FRAMES, HEIGHT, WIDTH)}).encode() + b"\n"
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("masks.npy", b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + pixels)
    return buffer.getvalue()


def write_project(path: Path, frames: Path, waves: Sequence[tuple[str, float]], fps: float = 1) -> None:
    """Each wave is a label and a speed. Any beyond MOST_WAVES lies past the stack's end, and so fails."""
    starts = [BASELINE_FRAMES + i * (BASELINE_FRAMES + WAVE_FRAMES) for i in range(len(waves))]
    calibration = {"frames_per_sec": fps, "scale_px_per_mm": PX_PER_MM, "scale_unit": "px_per_mm"}
    documents = {
        "manifest.json": {"schema_version": 3, "metadata": {"global_metrics_defaults": calibration}},
        "stack.json": {"input_dir": str(frames), "frame_count": FRAMES, "frame_height": HEIGHT, "frame_width": WIDTH},
        "events.json": [{"event_id": f"e{i}", "label": label, "global_start_idx": start, "global_end_idx": start + WAVE_FRAMES - 1}
                        for i, ((label, _), start) in enumerate(zip(waves, starts))],
        "analysis_sidecar.json": {f"e{i}": {"masks_committed_ref": f"events/e{i}/masks.npz", "masks_committed_frame_origin": "event_local"}
                                  for i in range(len(waves))},
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as project:
        for name, document in documents.items():
            project.writestr(name, json.dumps(document))
        for i, (_, speed) in enumerate(waves):
            project.writestr(f"events/e{i}/masks.npz", masks_npz(speed))


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
