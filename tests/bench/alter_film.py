"""Makes, from a film of film_waves.py, one of another length, size, rate or storage. That is far quicker than simulating it.

    alter_film.py ALTERATION SOURCE_DIR NEW_DIR
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile  # type: ignore[import]
from PIL import Image  # type: ignore


class Film:
    def __init__(self, source: Path, folder: Path) -> None:
        self.frames = tifffile.memmap(source / "frames/film.tif", mode="r")
        truth = json.loads((source / "truth.json").read_text())
        self.fps, self.px_per_mm = truth["fps"], truth["px_per_mm"]
        self.out = folder / "frames"
        self.out.mkdir(parents=True)

    def write(self, frames: Iterable[Any]) -> None:
        with tifffile.TiffWriter(self.out / "film.tif", bigtiff=True) as pages:
            for frame in frames:
                pages.write(frame, contiguous=True)


def repeat(film: Film) -> None:
    film.write(film.frames[index % len(film.frames)] for index in range(10_000))


def refilm(film: Film, *, size: tuple[int, int], fps: float, gain: int = 1) -> None:
    """As another camera would have seen it, with noise of its own. With a gain, it has 16 bits."""
    random, depth = np.random.default_rng(0), np.uint8 if gain == 1 else np.uint16
    pixels, most_noise = size[0] * size[1], 4 * gain
    noise = random.integers(0, most_noise, 2 * pixels).astype(depth)

    def frames() -> Iterable[Any]:
        shown, light = -1, np.zeros(size, depth)
        for index in (np.arange(round(len(film.frames) / film.fps * fps)) * film.fps / fps).astype(int):
            if index != shown:
                resized = np.asarray(Image.fromarray(film.frames[index]).resize(size[::-1], Image.BILINEAR))
                shown, light = index, np.minimum(resized, 250).astype(depth) * depth(gain)
            yield light + noise[random.integers(pixels) :][:pixels].reshape(size)

    film.write(frames())
    film.fps, film.px_per_mm = fps, film.px_per_mm * size[1] / film.frames.shape[2]


def save_as_png(film: Film) -> None:
    def save(index: int) -> None:
        Image.fromarray(film.frames[index]).save(film.out / f"{index:06}.png", compress_level=1)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        list(threads.map(save, range(len(film.frames))))


def save_as_video(film: Film) -> None:
    _, height, width = film.frames.shape
    subprocess.run(["ffmpeg", "-v", "error", "-f", "rawvideo", "-pixel_format", "gray", "-video_size", f"{width}x{height}", "-i", "-",
                    "-c:v", "libx264", "-preset", "veryfast", "-crf", "18", "-pix_fmt", "yuv420p", film.out / "film.mp4"],
                   input=film.frames.data.cast("B"), check=True)


def copy(film: Film, count: int) -> None:
    """The copies are hard links, which take no room."""
    film.write(film.frames)
    for number in range(count):
        (film.out / f"mouse{number}").mkdir()
        os.link(film.out / "film.tif", film.out / f"mouse{number}/film.tif")
    (film.out / "film.tif").unlink()


ALTERATIONS: dict[str, Callable[[Film], None]] = {
    "repeated": repeat,
    "png": save_as_png,
    "video": save_as_video,
    "16bit": partial(refilm, size=(240, 352), fps=1, gain=64),
    "16bit-large": partial(refilm, size=(2048, 3072), fps=0.5, gain=64),
    "50fps-tiny": partial(refilm, size=(96, 140), fps=50),
    "50fps": partial(refilm, size=(240, 352), fps=50),
    "10": partial(copy, count=10),
    "100": partial(copy, count=100),
}


def main() -> None:
    alteration, source, folder = sys.argv[1:]
    film = Film(Path(source), Path(folder))
    ALTERATIONS[alteration](film)
    (Path(folder) / "truth.json").write_text(json.dumps({"fps": film.fps, "px_per_mm": film.px_per_mm}))


if __name__ == "__main__":
    main()
