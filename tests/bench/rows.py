"""What the benchmark of whole commands times, and the target that each row is held against."""

from dataclasses import dataclass
from enum import Enum


class Floor(Enum):
    READING = "cat"
    DECODING = "ffmpeg"
    COPYING = "cp -r"
    ENCODING = "ffmpeg's encoding"
    # The row's command without its `added` options.
    WITHOUT = "without it"


@dataclass(frozen=True)
class Row:
    name: str
    recording: str | None
    arguments: str
    # The peer's `--only` for the same work, if it has any; or DETECT, for its search for frame ranges.
    peer_outputs: str | None = None
    least_ratio: float | None = None
    most_mib: float | None = None
    most_seconds: float | None = None
    # An earlier row, whose peak memory this one's may pass by a fifth at most.
    memory_like: str | None = None
    # The options that are being timed. `{}` stands for the recording's folder.
    added: str = ""
    # The floor is the sum of these. A name is that of an earlier row.
    floor: tuple[Floor | str, ...] = ()
    most_floors: float = 3
    # Whether the recording is dropped from the page cache before each run.
    cold: bool = False
    runs: int = 3


DETECT = "detect"
DESKTOP = "run --layout desktop"
OUTPUTS = ("baseline frames analysis analysis-overlays masks cropped-masks overlays contour-map speed area intensity "
           "lineage lineage-images workbook project arrival report").split()

READING, DECODING = (Floor.READING,), (Floor.DECODING,)


def with_options(name: str, recording: str, arguments: str, added: str) -> Row:
    return Row(name, recording, arguments, added=added, floor=(Floor.WITHOUT, Floor.READING))


def additions_to(recording: str) -> list[Row]:
    """All of these show what `arrival` measures."""
    return [
        with_options(f"regions-{recording}", f"{recording}+regions", "run --only arrival", "--regions {}/RoiSet.zip"),
        with_options(f"figures-{recording}", recording, "run --only arrival", "--only figures"),
        with_options(f"nwb-{recording}", recording, "run --only arrival", "--only nwb"),
        Row(f"movie-{recording}", recording, "run --only movie", floor=(Floor.ENCODING,)),
    ]


# The rows of one made recording stand together, so that it is made once.
ROWS = [
    Row("version", None, "--version", most_seconds=0.05),
    Row("small", "small", DESKTOP, "default", least_ratio=15),
    Row("trace", "small+trace", "run"),
    *(with_options(name, f"small+{name}", "run", "--trace {}/trace.txt") for name in ("text-100hz", "text-1khz")),
    *additions_to("small"),
    *(with_options(f"sheet-{kind}", f"small+{kind}", "run --only report", f"--metadata {{}}/sheet.{kind}") for kind in ("csv", "xlsx")),
    Row("projects-200", "small+cohort", "run --only metrics,report", most_seconds=14 / 3),
    *(Row(f"sheet-{kind}-200", f"small+cohort+{kind}", "run --only metrics,report", added=f"--metadata {{}}/sheet.{kind}",
          floor=("projects-200",), runs=1) for kind in ("csv", "xlsx")),
    Row("slice-metrics", "slice", "run --only metrics", "metrics", least_ratio=100, most_mib=400),
    Row("slice", "slice", DESKTOP, "default", least_ratio=30, most_mib=400),
    Row("slice-reference", "slice", "run", "default", least_ratio=15, most_mib=400),
    Row("slice-submit", "slice", "submit --wait"),
    Row("slice-upload", "slice", "submit --wait --upload", floor=("slice-submit",), most_floors=2),
    *(Row(f"only-{output}", "slice", f"run --only {output}", most_seconds=2.3 / 2 if output == "lineage-images" else None)
      for output in OUTPUTS),
    *additions_to("slice"),
    *(Row(name, f"slice+{name}", DESKTOP, "default") for name in ("stabilized", "bars", "lzw", "deflate")),
    Row("jpeg", "slice+jpeg", DESKTOP, "default", most_mib=300),
    Row("embedded", "slice+embedded", DESKTOP, floor=("slice",), most_floors=1.2),
    Row("specks", "slice+specks", "run --only metrics", most_seconds=7, most_mib=500),
    Row("slice-png", "slice-png", DESKTOP, "default", least_ratio=35, most_mib=600),
    Row("slice-16bit", "slice-16bit", DESKTOP, "default", least_ratio=25),
    Row("large", "large", DESKTOP, "default", least_ratio=25),
    Row("long", "long", DESKTOP, "default", most_mib=1.2 * 1024),
    # These two show how memory follows an event's length.
    Row("narrow-400", "narrow-400", DESKTOP),
    Row("narrow-4000", "narrow-4000", DESKTOP, memory_like="narrow-400"),
    Row("check-10000", "frames-10000", "check", most_seconds=1),
    Row("pages-10000", "pages-10000", "run"),
    Row("events-1000", "events-1000", "run", floor=(Floor.COPYING,), most_floors=1.2),
    Row("find-project", "film", "run --only project", DETECT, least_ratio=10, most_mib=400),
    Row("find", "film", "run", DETECT, least_ratio=4, most_mib=400, floor=READING),
    Row("find-cold", "film", "run", floor=READING, cold=True),
    Row("find-png", "film+png", "run", floor=DECODING),
    Row("find-video", "film+video", "run", floor=DECODING),
    # These two show how time and memory follow a film's length.
    Row("find-600", "film-small", "run --only project"),
    Row("find-10000", "film-small+repeated", "run --only project", memory_like="find-600"),
    Row("find-cold-small", "film-small", "run", floor=READING, cold=True),
    Row("find-png-small", "film-small+png", "run", floor=DECODING),
    Row("find-video-small", "film-small+video", "run", floor=DECODING),
    Row("find-16bit-small", "film-small+16bit", "run", floor=READING),
    Row("find-16bit", "film-small+16bit-large", "run", floor=READING),
    Row("find-50fps-small", "film-small+50fps-tiny", "run", floor=READING),
    Row("find-50fps", "film-small+50fps", "run", floor=READING),
    Row("find-10-films", "film-small+10", "run", floor=READING),
    Row("find-100-films", "film-small+100", "run", floor=READING, runs=1),
]
