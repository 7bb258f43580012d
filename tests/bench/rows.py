"""What the benchmark of whole commands times, and the target that each row is held against."""

from dataclasses import dataclass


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
    # An earlier row, whose peak memory this one's may pass by a half at most.
    memory_like: str | None = None


DETECT = "detect"
DESKTOP = "run --layout desktop"
OUTPUTS = ("baseline frames analysis analysis-overlays masks cropped-masks overlays contour-map speed area intensity "
           "lineage lineage-images workbook project arrival report").split()

ROWS = [
    Row("version", None, "--version", most_seconds=0.05),
    Row("small", "small", DESKTOP, "default", least_ratio=15),
    Row("trace", "small+trace", "run"),
    Row("projects-200", "small+cohort", "run --only metrics,report"),
    Row("slice-metrics", "slice", "run --only metrics", "metrics", least_ratio=100, most_mib=400),
    Row("slice", "slice", DESKTOP, "default", least_ratio=30, most_mib=400),
    Row("slice-reference", "slice", "run", "default", least_ratio=15, most_mib=400),
    *(Row(f"only-{output}", "slice", f"run --only {output}") for output in OUTPUTS),
    *(Row(name, f"slice+{name}", DESKTOP, "default") for name in ("stabilized", "bars", "jpeg", "lzw", "deflate")),
    Row("embedded", "slice+embedded", DESKTOP),
    Row("specks", "slice+specks", "run --only metrics"),
    Row("slice-png", "slice-png", DESKTOP, "default", least_ratio=35, most_mib=600),
    Row("slice-16bit", "slice-16bit", DESKTOP, "default", least_ratio=25),
    Row("large", "large", DESKTOP, "default", least_ratio=25),
    Row("long", "long", DESKTOP, "default", most_mib=1.2 * 1024),
    # These two show how memory follows an event's length.
    Row("narrow-400", "narrow-400", DESKTOP),
    Row("narrow-4000", "narrow-4000", DESKTOP),
    Row("check-10000", "frames-10000", "check", most_seconds=1),
    Row("pages-10000", "pages-10000", "run"),
    Row("events-1000", "events-1000", "run"),
    Row("find-project", "film", "run --only project", DETECT, least_ratio=10, most_mib=400),
    Row("find", "film", "run", DETECT, least_ratio=4, most_mib=400),
    # These two show how time and memory follow a film's length.
    Row("find-600", "film-small", "run --only project"),
    Row("find-10000", "film-small+repeated", "run --only project", memory_like="find-600"),
]
