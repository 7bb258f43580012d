"""Runs the commands of docs/tutorial.md, and holds what it says to what they give. Usage: tutorial_test.py SWELLGRID"""

import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from season import read_table

PROGRAM = Path(sys.argv.pop(1)).resolve()
DOCS = Path(__file__).resolve().parents[3] / "docs"
TUTORIAL = (DOCS / "tutorial.md").read_text(encoding="utf-8")
SPEED = "wave_speed_mm_per_min"


def blocks(language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, re.DOTALL | re.MULTILINE))


def stated(pattern):
    return [float(number.replace("−", "-")) for number in re.search(pattern.replace("#", r"(−?\d+\.\d+)"), " ".join(TUTORIAL.split())).groups()]


class TutorialTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (home / "docs").symlink_to(DOCS)
        (home / "swellgrid").symlink_to(PROGRAM)
        done = subprocess.run(["bash", "-ec", blocks("sh")], cwd=home, env={**os.environ, "PATH": f"{home}:{os.environ['PATH']}"},
                              capture_output=True, text=True, check=False)
        assert done.returncode == 0, done
        cls.folder = home / "practice"

    def output_of(self, *command):
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True).stdout

    def assert_mixed_model(self, printed):
        self.assertAlmostEqual(float(re.search(r"^group\S*drug\]? +(\S+)", printed, re.MULTILINE)[1]), stated("estimate of #")[0], delta=0.05)

    def test_finds_each_films_wave_at_the_speed_that_it_was_drawn_with(self):
        mice = runpy.run_path(str(DOCS / "practice_season.py"))["MICE"]
        rows = read_table(self.folder / "results/cohort.csv")
        self.assertEqual(len(rows), 12)
        for row in rows:
            speed = mice[row["animal"]][2][int(row["slice"]) - 1]
            if speed is None:
                self.assertEqual([row["state"], row["start_frame"], row["end_frame"]], ["no wave", "", ""])
            else:
                self.assertAlmostEqual(float(row[SPEED]) / speed, 1, delta=0.03)
                self.assertEqual(row["segmented_by"], "swellgrid")
                self.assertGreater(float(row["confidence"]), 0.5)

    def test_comparison_is_the_one_stated(self):
        row = next(row for row in read_table(self.folder / "results/comparisons.csv") if row["figure"] == SPEED)
        self.assertEqual([row["group_a"], row["n_a"], row["n_b"]], ["control", "3", "3"])
        difference, low, high, p = stated(r"was # mm/min \(95% interval # to #; .*? p = #")
        for column, value in (("difference", difference), ("ci_low", low), ("ci_high", high)):
            self.assertAlmostEqual(float(row[column]), value, delta=0.05)
        self.assertAlmostEqual(float(row["p"]), p, delta=0.003)

    def test_every_file_and_picture_that_it_names_is_there(self):
        named = [self.folder / name for name in re.findall(r"`(results/[^`]+)`", TUTORIAL)]
        linked = [DOCS / name for name in re.findall(r"\]\(([^)#]+)", TUTORIAL)]
        self.assertTrue(named and linked)
        self.assertEqual([path for path in named + linked if not path.exists()], [])

    def test_python_fits_the_mixed_model(self):
        if subprocess.run(["/usr/bin/python3", "-c", "import statsmodels"], capture_output=True, check=False).returncode:
            self.skipTest("/usr/bin/python3 lacks statsmodels")
        self.assert_mixed_model(self.output_of("/usr/bin/python3", "-c", blocks("python")))

    @unittest.skipUnless(shutil.which("Rscript"), "Rscript is not on PATH")
    def test_r_fits_the_mixed_model(self):
        (self.folder / "model.R").write_text(blocks("r"))
        self.assert_mixed_model(self.output_of("Rscript", "model.R"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
