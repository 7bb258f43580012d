"""Makes, from a synthetic recording, one with another storage, other switches or other masks.

    alter_recording.py ALTERATION SOURCE_DIR NEW_DIR

It is a program of its own so that NumPy does not count in the peak memory of the commands that are timed.
"""

import csv
import io
import json
import shutil
import struct
import sys
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import h5py  # type: ignore
import numpy as np
import openpyxl  # type: ignore
from PIL import Image  # type: ignore


class Recording:
    def __init__(self, source: Path, folder: Path) -> None:
        self.frames, self.folder = source.resolve() / "frames", folder
        with zipfile.ZipFile(source / "project.swell") as project:
            self.entries = {name: project.read(name) for name in project.namelist()}
        folder.mkdir()
        (folder / "frames").symlink_to(self.frames)
        if (source / "projects").exists():
            shutil.copytree(source / "projects", folder / "projects")

    def document(self, name: str) -> Any:
        return json.loads(self.entries[name])

    def put(self, name: str, document: Any) -> None:
        self.entries[name] = json.dumps(document).encode()

    def save(self) -> None:
        with zipfile.ZipFile(self.folder / "project.swell", "w", zipfile.ZIP_DEFLATED) as project:
            for name, data in self.entries.items():
                project.writestr(name, data)


def switch_on(switch: str, recording: Recording) -> None:
    events = recording.document("events.json")
    for event in events:
        event["flags"]["analysis_processing"] = {switch: True}
    recording.put("events.json", events)


def save_frames_as(suffix: str, recording: Recording, **options: str | int) -> None:
    frames = recording.folder / "frames"
    frames.unlink()
    frames.mkdir()
    for path in recording.frames.iterdir():
        with Image.open(path) as frame:
            frame.save(frames / path.with_suffix(suffix).name, **options)


def embed_frames(recording: Recording) -> None:
    (recording.folder / "frames").unlink()
    listed = {path.name: f"images/{path.name}" for path in recording.frames.iterdir()}
    recording.entries.update({entry: (recording.frames / name).read_bytes() for name, entry in listed.items()})
    recording.put("images_embedded.json", {"embedded": listed})
    recording.put("stack.json", {**recording.document("stack.json"), "input_dir": "/gone/recording"})


def spread_frames_over(seconds: int, recording: Recording) -> None:
    manifest = recording.document("manifest.json")
    manifest["metadata"]["global_metrics_defaults"]["frames_per_sec"] = recording.document("stack.json")["frame_count"] / seconds
    recording.put("manifest.json", manifest)


def attach_trace(recording: Recording) -> None:
    """Three hours of two channels at 20 kHz. The frames are spread over all of it."""
    rate, seconds, path = 20_000, 3 * 3600, recording.folder / "trace.h5"
    spread_frames_over(seconds, recording)
    random = np.random.default_rng()
    with h5py.File(path, "w") as file:
        file["header/AcquisitionSampleRate"] = float(rate)
        file["header/VersionString"] = np.bytes_(b"1.0.6")
        file["header/AIChannelScales"] = [0.1, 0.1]
        file["header/AIScalingCoefficients"] = [[0, 10 / 2**15]] * 2
        counts = file.create_dataset("sweep_0001/analogScans", (2, rate * seconds), np.int16, chunks=(2, rate))
        for start in range(0, seconds, 60):
            counts[:, start * rate : (start + 60) * rate] = random.integers(-50, 50, (2, 60 * rate), np.int16)
    manifest = recording.document("manifest.json")
    manifest["metadata"]["dc_trace_attachment"] = {"source_path": path.name, "channel_index": 1, "alignment": {"offset_s": 0}}
    recording.put("manifest.json", manifest)


def add_text_trace(rate: int, recording: Recording) -> None:
    """Three hours of two channels. The frames are spread over all of it."""
    seconds, random = 3 * 3600, np.random.default_rng()
    spread_frames_over(seconds, recording)
    # A second's rows, each without the whole seconds of its time. There are too many for the processor to learn their lengths.
    endings = [[f".{1000 * row // rate:03}\t{dc:.4f}\t{other:.4f}\n" for row, (dc, other) in enumerate(random.normal(0, 0.5, (rate, 2)))]
               for _ in range(101)]
    with (recording.folder / "trace.txt").open("w") as file:
        file.write("Time (s)\tDC (mV)\tStimulus (V)\n")
        for second in range(seconds):
            file.write(str(second).join(["", *endings[second % len(endings)]]))


def add_regions(recording: Recording) -> None:
    """Ten bands that together cover the frame, ten ovals and four lines across it, as Fiji saves them."""
    with Image.open(next(recording.frames.iterdir())) as frame:
        width, height = frame.size
    rectangle, oval, line = 1, 2, 3
    # The kind; top, left, bottom and right; and a line's ends.
    shapes = [(rectangle, height * i // 10, 0, height * (i + 1) // 10, width, 0, 0, 0, 0) for i in range(10)]
    shapes += [(oval, height * i // 10, width * i // 10, height * (i + 1) // 10, width * (i + 1) // 10, 0, 0, 0, 0) for i in range(10)]
    shapes += [(line, 0, 0, height, width, 0, height * i // 5, width - 1, height * (5 - i) // 5) for i in range(1, 5)]
    with zipfile.ZipFile(recording.folder / "RoiSet.zip", "w") as regions:
        for number, shape in enumerate(shapes):
            regions.writestr(f"region {number}.roi", struct.pack(">4sHBx4H2x4f30x", b"Iout", 228, *shape))


def add_sheet(suffix: str, recording: Recording) -> None:
    """A lab's whole record of 10,000 recordings, of which the first are these."""
    random = np.random.default_rng()
    names = [f"mouse{number}" if number > 0 or (recording.folder / "projects").exists() else "project" for number in range(10_000)]
    rows: list[list[Any]] = [["recording", "animal", "group", "date", "slice", "sex", "age (days)", "K (mM)", "exclude", "notes"]]
    rows += [[name, f"m{i // 4}", ("control", "drug")[i // 4 % 2], f"{2000 + i // 1344}-{i // 112 % 12 + 1:02}-{i // 4 % 28 + 1:02}", i % 4 + 1,
              "MF"[i // 8 % 2], 30 + i // 4 % 60, round(random.uniform(3, 30), 1), "air bubble" * (i % 50 == 49), f"cut at {random.integers(10**6)}"]
             for i, name in enumerate(names)]
    if suffix == "csv":
        with (recording.folder / "sheet.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(recording.folder / "sheet.xlsx")


def add_specks(recording: Recording) -> None:
    """50,000 specks of 2×2 pixels in each frame, and others in the next. The project keeps its first event."""
    event = recording.document("events.json")[0]
    recording.put("events.json", [event])
    entry = recording.document("analysis_sidecar.json")[event["event_id"]]["masks_committed_ref"]
    masks = np.load(io.BytesIO(recording.entries[entry]))["masks"]
    rows, columns = masks.shape[1] // 4, masks.shape[2] // 4
    random = np.random.default_rng()
    for mask in masks[event["flags"]["baseline_pre_frames"] :]:
        y, x = np.divmod(random.choice(rows * columns, 50_000, replace=False), columns)
        for down, across in np.ndindex(2, 2):
            mask[4 * y + down, 4 * x + across] = 1
    packed = io.BytesIO()
    np.savez_compressed(packed, masks=masks)
    recording.entries[entry] = packed.getvalue()


def make_cohort(recording: Recording) -> None:
    recording.put("stack.json", {**recording.document("stack.json"), "input_dir": str(recording.frames)})
    recording.save()
    (recording.folder / "projects").mkdir()
    for animal in range(200):
        shutil.copy(recording.folder / "project.swell", recording.folder / f"projects/mouse{animal}.swell")


ALTERATIONS: dict[str, Callable[[Recording], None]] = {
    "stabilized": partial(switch_on, "stabilization"),
    "bars": partial(switch_on, "horizontal_bar_denoise"),
    "jpeg": partial(save_frames_as, ".jpg", quality=95),
    "lzw": partial(save_frames_as, ".tif", compression="tiff_lzw"),
    "deflate": partial(save_frames_as, ".tif", compression="tiff_adobe_deflate"),
    "embedded": embed_frames,
    "trace": attach_trace,
    "text-100hz": partial(add_text_trace, 100),
    "text-1khz": partial(add_text_trace, 1000),
    "regions": add_regions,
    "csv": partial(add_sheet, "csv"),
    "xlsx": partial(add_sheet, "xlsx"),
    "specks": add_specks,
    "cohort": make_cohort,
}


def main() -> None:
    alteration, source, folder = sys.argv[1:]
    recording = Recording(Path(source), Path(folder))
    ALTERATIONS[alteration](recording)
    recording.save()


if __name__ == "__main__":
    main()
