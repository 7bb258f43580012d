"""The recordings that benchmarks run on. Each is a folder, made when it is first needed."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The arguments of make_recording.py. A name such as `slice+jpeg` is one of these, altered by alter_recording.py.
MADE = {
    **{preset: preset for preset in ("small", "slice", "slice-png", "slice-16bit", "large", "long")},
    "narrow-400": "long --size 512x768",
    "narrow-4000": "long --size 512x768 --event-frames 4000",
    "frames-10000": "small --size 96x128 --events 1 --rest-frames 4970",
    "pages-10000": "small --size 96x128 --events 1 --rest-frames 4970 --format multipage",
    "events-1000": "small --size 48x64 --events 1000 --event-frames 5 --rest-frames 1 --speed 200",
}
# The arguments of film_waves.py, which lies beside it. These are altered by alter_film.py.
FILMS = {"film": "anoxic --size 1104x1608", "film-small": "anoxic", "film-tiny": "anoxic --size 120x176"}


def base_of(name: str) -> str:
    return name.partition("+")[0]


def provide_recording(name: str, folder: Path, args: argparse.Namespace) -> int | None:
    """Makes the recording unless `folder` has it, and returns its seed if that is known."""
    source, _, alteration = name.rpartition("+")
    if source:
        provide_recording(source, folder.with_name(source), args)
    if not folder.exists():
        if not args.make_recording.is_file():
            sys.exit(f"{args.make_recording} is not there: name it with --make-recording")
        print(f"making {name}", file=sys.stderr, flush=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as unfinished:
            made = Path(unfinished) / name
            if source:
                script = Path(__file__).with_name("alter_film.py" if source in FILMS else "alter_recording.py")
                subprocess.run([sys.executable, script, alteration, folder.with_name(source), made], check=True)
            else:
                preset, *options = (MADE | FILMS)[name].split()
                script = args.make_recording.with_name("film_waves.py") if name in FILMS else args.make_recording
                subprocess.run([sys.executable, "-B", script, preset, made, "--seed", str(args.seed), *options], check=True)
                (made / "seed").write_text(str(args.seed))
            made.rename(folder)
    seed = folder.with_name(base_of(name)) / "seed"
    return int(seed.read_text()) if seed.exists() else None


def inputs_of(recording: Path) -> list[str]:
    """What names the recording on a command line."""
    if (recording / "projects").exists():
        return [str(recording / "projects")]
    frames = recording / "frames"
    if (recording / "truth.json").exists() and not (recording / "project.swell").exists():
        truth = json.loads((recording / "truth.json").read_text())
        return [str(frames), "--fps", str(truth["fps"]), "--px-per-mm", str(truth["px_per_mm"])]
    return [str(recording / "project.swell"), *(["--stack", str(frames)] if frames.exists() else [])]
