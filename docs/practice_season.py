#!/usr/bin/env python3
"""Writes the made-up films and the sheet of docs/tutorial.md into a new folder. Usage: practice_season.py FOLDER"""

import math
import random
import struct
import sys
from pathlib import Path

HEIGHT, WIDTH, FRAMES = 72, 96, 80
FPS, PX_PER_MM = 0.5, 25
WAVE_STARTS_SEC, RISE_SEC, BRIGHTENING = 40, 4, 0.12

# For each mouse: its day, its group, and the speed in mm/min in each of its slices. One slice has no wave.
MICE: dict[str, tuple[str, str, list[float | None]]] = {
    "m1": ("2026-03-02", "control", [3.5, 3.7]),
    "m2": ("2026-03-03", "drug", [2.3, 2.5]),
    "m3": ("2026-03-04", "control", [4.1, 3.9]),
    "m4": ("2026-03-05", "drug", [2.9, None]),
    "m5": ("2026-03-09", "control", [3.2, 3.4]),
    "m6": ("2026-03-10", "drug", [2.6, 4.6]),
}
EXCLUDED = {("m6", 2): "perfusion stopped"}


def film(mm_per_min: float | None, rng: random.Random) -> list[bytes]:
    """A round wave that brightens a mottled slice, in 8-bit frames."""
    places = [(x, y) for y in range(HEIGHT) for x in range(WIDTH)]
    origin = (rng.uniform(5, 25), rng.uniform(15, 55))
    tissue = [150 + 25 * math.sin(x / 9 + origin[0]) * math.cos(y / 7) + rng.gauss(0, 6) for x, y in places]
    arrival = [WAVE_STARTS_SEC + math.dist(place, origin) / PX_PER_MM / mm_per_min * 60 if mm_per_min else math.inf for place in places]
    frames = []
    for frame in range(FRAMES):
        risen = [min(max((frame / FPS - sec) / RISE_SEC + 0.5, 0), 1) for sec in arrival]
        noise = rng.randbytes(len(places))
        frames.append(bytes(int(light * (1 + BRIGHTENING * share) + byte / 64) for light, share, byte in zip(tissue, risen, noise)))
    return frames


def write_tiff(path: Path, frames: list[bytes]) -> None:
    contents = bytearray(b"II*\0")
    for frame in frames:
        pixels_at = len(contents) + 4
        tags = {256: WIDTH, 257: HEIGHT, 258: 8, 259: 1, 262: 1, 273: pixels_at, 278: HEIGHT, 279: len(frame)}
        contents += struct.pack("<I", pixels_at + len(frame)) + frame + struct.pack("<H", len(tags))
        contents += b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents + bytes(4))


def main() -> None:
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("Name one folder that does not exist yet.")
    folder, rng, lines = Path(sys.argv[1]), random.Random(1), ["date,slice,animal,group,exclude"]
    for mouse, (day, group, speeds) in MICE.items():
        for number, speed in enumerate(speeds, 1):
            write_tiff(folder / "films" / day / f"slice{number}.tif", film(speed, rng))
            lines.append(f"{day},{number},{mouse},{group},{EXCLUDED.get((mouse, number), '')}")
    (folder / "animals.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
