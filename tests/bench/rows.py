"""What the benchmark of whole commands times, and the target that each row is held against."""

from dataclasses import dataclass

# The arguments of make_recording.py for each recording.
RECORDINGS = {
    **{preset: [preset] for preset in ("small", "slice", "slice-png", "slice-16bit", "large", "long")},
    "narrow-400": ["long", "--size", "512x768"],
    "narrow-4000": ["long", "--size", "512x768", "--event-frames", "4000"],
    "frames-10000": ["small", "--size", "96x128", "--events", "1", "--rest-frames", "4970"],
}


@dataclass(frozen=True)
class Row:
    name: str
    recording: str | None
    arguments: str
    # The peer's `--only` for the same work, if it has any.
    peer_outputs: str | None = None
    least_ratio: float | None = None
    most_mib: float | None = None
    most_seconds: float | None = None


DESKTOP = "run --layout desktop"

ROWS = [
    Row("version", None, "--version", most_seconds=0.05),
    Row("small", "small", DESKTOP, "default", least_ratio=15),
    Row("slice-metrics", "slice", "run --only metrics", "metrics", least_ratio=100, most_mib=400),
    Row("slice", "slice", DESKTOP, "default", least_ratio=30, most_mib=400),
    Row("slice-reference", "slice", "run", "default", least_ratio=15, most_mib=400),
    Row("slice-png", "slice-png", DESKTOP, "default", least_ratio=35, most_mib=600),
    Row("slice-16bit", "slice-16bit", DESKTOP, "default", least_ratio=25),
    Row("large", "large", DESKTOP, "default", least_ratio=25),
    Row("long", "long", DESKTOP, "default", most_mib=1.2 * 1024),
    # These two show that memory does not follow an event's length.
    Row("narrow-400", "narrow-400", DESKTOP),
    Row("narrow-4000", "narrow-4000", DESKTOP),
    Row("check-10000", "frames-10000", "check", most_seconds=1),
]
