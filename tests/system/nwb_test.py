"""`--only nwb` through the real program, validated and read by PyNWB. Without PyNWB it is skipped.

Usage: nwb_test.py PROGRAM
"""

import csv
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

try:
    import numpy as np
    import pynwb
except ImportError:
    print("skipped: PyNWB is not installed; ./dev test gets it from conda-forge if micromamba is on the path")
    sys.exit(77)

PROGRAM = sys.argv.pop(1)


class Nwb(unittest.TestCase):
    def setUp(self):
        self.lab = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with zipfile.ZipFile(Path(__file__).parent / "released/0.2.0.zip") as released:
            released.extractall(self.lab)

    def export(self, *options, out="out"):
        subprocess.run([PROGRAM, "run", "slice.swell", "--stack", "frames", "-o", out, *options], cwd=self.lab, check=True, stdout=subprocess.DEVNULL)
        return self.lab / out / "slice.nwb"

    def read(self, path):
        self.assertEqual(pynwb.validate(path=str(path)), [])
        return self.enterContext(pynwb.NWBHDF5IO(path)).read()

    def test_it_holds_the_wave_its_map_its_curves_the_trace_and_the_subject(self):
        # The electrode reads its own time, and started a second before the camera.
        (self.lab / "dc.txt").write_text("Time (s)\tDC (mV)\n" + "".join(f"{i / 100}\t{i / 100}\n" for i in range(900)))
        (self.lab / "lab.csv").write_text("project,Mouse,sex,Age (weeks),date,genotype\nslice,m14 ü,female,12,2026-03-14,WT\n")
        options = "--only nwb,report --metadata lab.csv --trace dc.txt --trace-offset 1".split()
        path = self.export(*options)
        nwb = self.read(path)

        subject = nwb.subject
        self.assertEqual((subject.subject_id, subject.species, subject.sex, subject.age, subject.genotype),
                         ("m14 ü", "Mus musculus", "F", "P12W", "WT"))
        self.assertEqual(nwb.session_start_time.isoformat(), "2026-03-14T00:00:00+00:00")

        # Frames 5 to 8 at 2 a second and 20 pixels a millimetre, with masks of 20, 36, 54 and 68 pixels that grow rightwards.
        (wave,) = nwb.intervals["waves"].to_dataframe().to_dict("records")
        self.assertEqual((wave["start_time"], wave["stop_time"], wave["label"], wave["max_area_mm2"]), (2.5, 4.5, "SD 1", 68 / 400))
        (row,) = csv.DictReader((path.parent / "cohort.csv").read_text().splitlines())
        self.assertEqual(wave["recruited_area_mm2"], float(row["recruited_area_mm2"]))
        module = nwb.processing[wave["module"]]
        np.testing.assert_array_equal(module["area_px"].data, [20, 36, 54, 68])
        np.testing.assert_allclose(module["area_px"].get_timestamps(), [2.5, 3, 3.5, 4])
        np.testing.assert_allclose(module["intensity"].get_timestamps(), np.arange(3, 9) / 2)
        arrival = module["arrival_map"]["arrival_map"]
        self.assertEqual((arrival.data.shape, arrival.resolution), ((12, 16), 200))
        np.testing.assert_array_equal(arrival.data[5], [np.nan] * 2 + [0] * 3 + [0.5] * 3 + [1] * 3 + [1.5] * 3 + [np.nan] * 2)

        trace = nwb.acquisition["dc_trace"]
        self.assertEqual((trace.unit, trace.starting_time, len(trace.data)), ("mV", 0, 800))
        np.testing.assert_allclose(trace.data, np.asarray(trace.get_timestamps()) + 1)

        self.assertEqual(self.export(*options, out="again").read_bytes(), path.read_bytes())

    def test_a_changed_sheet_changes_the_subject(self):
        for animal in ("m1", "m2"):
            (self.lab / "lab.csv").write_text(f"project,animal\nslice,{animal}\n")
            path = self.export("--only", "nwb", "--metadata", "lab.csv")
        self.assertEqual(self.read(path).subject.subject_id, "m2")
        self.assertEqual(self.read(self.export("--only", "nwb,area")).subject.subject_id, "m2", "the export keeps its sheet")

    def test_it_is_valid_with_no_sheet_no_trace_and_no_wave(self):
        with zipfile.ZipFile(self.lab / "slice.swell") as project:
            entries = {name: project.read(name) for name in project.namelist()}
        with zipfile.ZipFile(self.lab / "slice.swell", "w") as project:
            for name, contents in {**entries, "events.json": "[]"}.items():
                project.writestr(name, contents)
        nwb = self.read(self.export("--only", "nwb"))
        self.assertEqual((len(nwb.intervals["waves"]), nwb.subject, len(nwb.acquisition)), (0, None, 0))

    def test_it_is_not_in_default(self):
        self.assertFalse(self.export().exists())


if __name__ == "__main__":
    unittest.main()
