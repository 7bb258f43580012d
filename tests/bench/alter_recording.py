"""Makes, from a synthetic recording, one with another storage, other switches or other masks.

    alter_recording.py ALTERATION SOURCE_DIR NEW_DIR

It is a program of its own so that NumPy does not count in the peak memory of the commands that are timed.
"""

import io
import json
import shutil
import sys
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import h5py  # type: ignore
import numpy as np
from PIL import Image  # type: ignore


class Recording:
    def __init__(self, source: Path, folder: Path) -> None:
        self.frames, self.folder = source.resolve() / "frames", folder
        with zipfile.ZipFile(source / "project.swell") as project:
            self.entries = {name: project.read(name) for name in project.namelist()}
        folder.mkdir()
        (folder / "frames").symlink_to(self.frames)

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


def attach_trace(recording: Recording) -> None:
    """Three hours of two channels at 20 kHz. The frames are spread over all of it."""
    rate, seconds, path = 20_000, 3 * 3600, recording.folder / "trace.h5"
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
    metadata = manifest["metadata"]
    metadata["dc_trace_attachment"] = {"source_path": path.name, "channel_index": 1, "alignment": {"offset_s": 0}}
    metadata["global_metrics_defaults"]["frames_per_sec"] = recording.document("stack.json")["frame_count"] / seconds
    recording.put("manifest.json", manifest)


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
