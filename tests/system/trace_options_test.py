"""--trace-channel, --trace-offset and --stimulus, through the real program.

Usage: trace_options_test.py PROGRAM
"""

import csv
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

PROGRAM = sys.argv.pop(1)


class TraceOptions(unittest.TestCase):
    def setUp(self):
        self.lab = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with zipfile.ZipFile(Path(__file__).parent / "released/0.2.0.zip") as released:
            released.extractall(self.lab)
        # One sample to each of the film's frames. The second channel counts them.
        (self.lab / "dc.txt").write_text("Time (s)\tStimulus (V)\tDC (mV)\n" + "".join(f"{i / 2}\t5\t{i}\n" for i in range(40)))

    def export(self, *options):
        return subprocess.run([PROGRAM, "run", "slice.swell", "--stack", "frames", "-o", "out", "--only", "trace,arrival", "--trace", "dc.txt", *options],
                              cwd=self.lab, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def first_means(self):
        return [row["mean"] for row in csv.DictReader((self.lab / "out/trace_data.csv").read_text().splitlines())][:3]

    def test_a_channel_that_was_not_chosen_is_named(self):
        self.assertIn('channel 1 is read, of 1 "Stimulus", 2 "DC"', self.export().stdout)
        self.assertEqual(self.first_means(), ["5", "5", "5"])

    def test_a_channel_that_the_file_lacks_is_refused_with_those_that_it_has(self):
        ended = self.export("--trace-channel", "AC")
        self.assertEqual(ended.returncode, 2)
        self.assertIn('channels are 1 "Stimulus", 2 "DC"', ended.stdout)

    def test_channels_count_from_one(self):
        self.assertEqual(self.export("--trace-channel", "0").returncode, 2)
        self.assertEqual(self.export("--trace-channel", "2").returncode, 0)
        self.assertEqual(self.first_means(), ["0", "1", "2"])

    def test_a_stimulus_makes_the_nwb_file_stale_and_not_the_movie(self):
        for output, status in (("nwb", 1), ("movie", 0)):
            command = [PROGRAM, "run", "slice.swell", "--stack", "frames", "-o", output, "--only", output]
            subprocess.run(command, cwd=self.lab, capture_output=True, check=True)
            ended = subprocess.run([*command, "--stimulus", "1"], cwd=self.lab, capture_output=True)
            self.assertEqual(ended.returncode, status, ended)

    def test_another_offset_or_channel_makes_the_results_stale(self):
        self.assertEqual(self.export("--trace-channel", "dc", "--trace-offset", "3").returncode, 0)
        self.assertEqual(self.first_means(), ["6", "7", "8"])
        for option, changed in (("--trace-channel", ["1", "--trace-offset", "3"]), ("--trace-offset", ["dc", "--trace-offset", "-0,5"])):
            ended = self.export("--trace-channel", *changed)
            self.assertEqual(ended.returncode, 1)
            self.assertIn(option, ended.stdout)
        self.assertEqual(self.export("--trace-channel", "dc", "--trace-offset", "-0,5", "--overwrite").returncode, 0)
        self.assertEqual(self.first_means(), ["", "0", "1"])


if __name__ == "__main__":
    unittest.main()
