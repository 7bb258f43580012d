"""The commands that a row is held against. docs/development.md says why each is a floor."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from measure import measure

FFMPEG = ["ffmpeg", "-v", "error", "-nostdin"]


def reading(recording: Path) -> list[str]:
    return ["sh", "-c", 'find -L "$0" -type f -exec cat {} + >/dev/null', str(recording)]


def decoding(recording: Path) -> list[str]:
    """To grey frames that go nowhere, on all cores."""
    video = recording / "frames/film.mp4"
    return [*FFMPEG, "-i", str(video if video.exists() else recording / "frames/%06d.png"), "-pix_fmt", "gray", "-f", "null", "-"]


def seconds_to_encode(movie: Path, runs: int) -> float:
    """From its own frames, decoded beforehand, with the settings of core/formats/video/mp4_writer.cc."""
    probed = subprocess.run(["ffprobe", "-v", "error", "-show_streams", "-of", "json", movie], check=True, stdout=subprocess.PIPE)
    stream = json.loads(probed.stdout)["streams"][0]
    with tempfile.TemporaryDirectory(dir=movie.parent) as folder:
        raw = f"{folder}/frames"
        subprocess.run([*FFMPEG, "-i", str(movie), "-pix_fmt", "bgr0", "-f", "rawvideo", raw], check=True)
        command = [*FFMPEG, "-f", "rawvideo", "-pixel_format", "bgr0", "-video_size", f"{stream['width']}x{stream['height']}",
                   "-framerate", stream["r_frame_rate"], "-i", raw, "-pix_fmt", "yuv420p", "-c:v", "libx264", "-preset", "veryfast",
                   "-crf", "20", "-f", "null", "-"]
        return statistics.median(measure(command, Path(folder) / "nothing").seconds for _ in range(runs))
