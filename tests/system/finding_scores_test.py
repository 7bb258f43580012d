"""Holds the finding of waves to its scores on simulated films, and to the six beats of a real heart.

    finding_scores_test.py PROGRAM SHARED [SEED...]
"""

import json
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

PROGRAM, SHARED, SEEDS = sys.argv[1], Path(sys.argv[2]), sys.argv[3:] or ["1", "2"]
FIND = [PROGRAM, "run", "--only", "project"]
AT_LEAST = {"f1": 0.98, "area": 0.95, "area_worst_tenth": 0.88}
AT_MOST = {"front": 25, "front_worst_tenth": 60, "speed": 0.02, "speed_worst_tenth": 0.06}


class FindingTest(unittest.TestCase):
    def test_simulated_films_reach_the_scores(self):
        command = [sys.executable, "-B", SHARED / "tools/score_waves.py", "--seeds", *SEEDS, "--", *FIND]
        *kinds, total = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
        print(*kinds, total, sep="\n")
        scores = json.loads(total)
        for name, least in AT_LEAST.items():
            self.assertGreaterEqual(scores[name], least, name)
        for name, most in AT_MOST.items():
            self.assertLessEqual(scores[name], most, name)
        quiet = [line for line in kinds if " waves 0 " in line]
        self.assertTrue(quiet)
        for line in quiet:
            self.assertIn(" false 0 ", line)

    def test_a_heart_paced_every_150_frames_has_six_beats(self):
        with tempfile.TemporaryDirectory() as out:
            subprocess.run([*FIND, SHARED / "recordings/heart.tif", "-o", out, "--fps", "0.5", "--px-per-mm", "16"],
                           check=True, stdout=subprocess.DEVNULL)
            with zipfile.ZipFile(Path(out) / "heart.swell") as project:
                starts = [event["global_start_idx"] for event in json.loads(project.read("events.json"))]
        self.assertEqual([round((start - starts[0]) / 10) for start in starts], [0, 15, 30, 45, 60, 75])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
