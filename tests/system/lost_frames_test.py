"""A recording that has lost frames, through the real program: every table must follow the frames' numbers.

Usage: lost_frames_test.py PROGRAM
"""

import csv
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

PROGRAM = sys.argv.pop(1)
# The project has 2 frames/s, and an event from its frame 5 to its frame 8.
NUMBERS = [0, 1, 2, 3, 4, 5, 6, 10, 11, 12, 13, 14]


class LostFrames(unittest.TestCase):
    def setUp(self):
        self.lab = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with zipfile.ZipFile(Path(__file__).parent / "released/0.2.0.zip") as released:
            released.extract("slice.swell", self.lab)
            (self.lab / "frames").mkdir()
            for frame, number in enumerate(NUMBERS):
                (self.lab / f"frames/f{number}.tif").write_bytes(released.read(f"frames/f{frame}.tif"))
        # Its value is its time.
        (self.lab / "ramp.txt").write_text("Time (s)\tDC (mV)\n" + "".join(f"{i / 100}\t{i / 100}\n" for i in range(1000)))

    def export(self, *options):
        words = [PROGRAM, "run", "slice.swell", "-o", "out", "--stack", "frames", "--trust-stack", "--trace", "ramp.txt"]
        done = subprocess.run([*words, *options], cwd=self.lab, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout + done.stderr

    def column(self, table, name):
        with (self.lab / "out" / table).open(encoding="utf-8-sig", newline="") as file:
            return [float(row[name]) for row in csv.DictReader(file)]

    def test_the_reference_layout_follows_the_numbers(self):
        self.assertIn("3 of 15 are missing", self.export("--only", "frames,metrics,trace"))
        seconds = [number / 2 for number in NUMBERS]
        self.assertEqual(self.column("events_manifest.csv", "timestamp_sec"), seconds[5:9])
        self.assertEqual(self.column("SD 1/metrics/frame_metrics.csv", "time_sec"), seconds[5:9])
        self.assertEqual(self.column("trace_data.csv", "time_sec"), seconds)
        self.assertEqual(self.column("trace_data.csv", "min"), seconds)

    def test_the_desktop_layout_keeps_the_desktops_times_and_says_so(self):
        self.assertIn("times and speeds are wrong", self.export("--layout", "desktop", "--only", "frames"))
        self.assertEqual(self.column("events_manifest.csv", "timestamp_sec"), [2.5, 3, 3.5, 4])


if __name__ == "__main__":
    unittest.main()
