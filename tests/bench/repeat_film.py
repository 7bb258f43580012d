"""repeat_film.py FILM OUT FRAMES: a film of film_waves.py, played again and again until it has so many frames."""

import json
import sys
from pathlib import Path

import tifffile  # type: ignore[import]

source, out, count = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
frames = tifffile.imread(source / "frames/film.tif")
(out / "frames").mkdir(parents=True)
with tifffile.TiffWriter(out / "frames/film.tif", bigtiff=True) as pages:
    for index in range(count):
        pages.write(frames[index % len(frames)], contiguous=True)
truth = json.loads((source / "truth.json").read_text())
(out / "truth.json").write_text(json.dumps({key: truth[key] for key in ("fps", "px_per_mm")}))
