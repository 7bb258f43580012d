"""The lab's sheet through the real program. Usage: sheet_test.py SWELLGRID run | sheet_test.py SWELLGRID submit OPTION..."""

import json
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from season import read_table, write_frames, write_project

COMMAND = [Path(sys.argv[1]).resolve(), *sys.argv[2:]]


class SheetTest(unittest.TestCase):
    def setUp(self):
        self.lab = Path(self.enterContext(tempfile.TemporaryDirectory()))
        write_frames(self.lab / "frames")
        for day in ("2026-03-02", "2026-03-03"):
            write_project(self.lab / f"season/{day}/slice1.swell", self.lab / "frames", [("SD 1", 3)])

    def export(self, sheet, *options, status=0, projects="season"):
        if sheet is not None:
            (self.lab / "notes").mkdir(exist_ok=True)
            (self.lab / "notes/sheet.csv").write_text(sheet, encoding="utf-8")
            options += ("--metadata", "notes/sheet.csv")
        done = subprocess.run([*COMMAND, projects, "-o", "out", "--only", "report", *options], cwd=self.lab, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done)
        return " ".join((done.stdout + done.stderr).split())

    def column(self, name, table="cohort.csv"):
        return [row[name] for row in read_table(self.lab / "out" / table)]

    def speeds(self):
        return [round(float(speed)) for speed in self.column("wave_speed_mm_per_min")]

    def test_rate_and_scale_are_each_recordings_own_and_hold_in_later_runs(self):
        sheet = "date;slice;fps;px_per_mm\n02.03.2026;1;2,0;\n03.03.2026;1;;120\n"
        self.assertIn('"fps" sets the frame rate for 1 of 2 recordings', self.export(sheet, "--fps", "1"))
        self.assertEqual(self.speeds(), [6, 1])
        self.assertIn('"px_per_mm" sets the scale', self.export(None, "--fps", "1"))
        self.assertEqual(self.speeds(), [6, 1])
        self.export(sheet.replace("2,0", "3"), "--fps", "1", "--overwrite")
        self.assertEqual(self.speeds(), [9, 1])

    def test_column_with_a_meaning_of_its_own_changes_nothing_and_says_so(self):
        said = self.export("project,trace,fps,exclude\n2026-03-02,good,fast,no\n2026-03-03,noisy,slow,FALSE\n")
        self.assertIn('"trace" does not set', said)
        self.assertEqual(self.speeds(), [3, 3])
        self.assertEqual(self.column("n_waves", "by_recording.csv"), ["1", "1"])

    def test_what_could_give_a_wrong_number_is_refused_before_any_work(self):
        for sheet, cause in [("project,fps\n2026-03-02,2\n2026-03-03,fast\n", 'line 3: "fast" under "fps" is not a number'),
                             ("project;px_per_mm\n2026-03-02;1,250\n", "decimals or thousands"),
                             ("project,event,fps\n2026-03-02,SD 1,2\n2026-03-02,SD 2,3\n", "holds for a whole recording"),
                             ("project,group\nslice9,drug\n", "matches no project")]:
            self.assertIn(cause, self.export(sheet, status=2))
            self.assertFalse((self.lab / "out").exists())

    def test_trace_is_found_from_the_sheets_folder_with_its_channel_and_offset(self):
        lines = [f"{tenth / 10}\t0\t{-15 * (1100 <= tenth < 1300)}" for tenth in range(3000)]
        (self.lab / "dc.txt").write_text("\n".join(["Time (s)\tBath (mV)\tDC (mV)", *lines]))
        self.export("project,trace,trace_channel,trace_offset\n2026-03-02,..\\dc.txt,DC,100\n2026-03-03,,,\n")
        self.assertEqual([round(float(self.column(name)[0])) for name in ("dc_shift_amplitude_mv", "dc_shift_delay_sec")], [-15, 6])
        self.assertEqual(self.column("dc_shift_amplitude_mv")[1], "")

    def test_regions_stimulus_and_electrode_are_each_recordings_own(self):
        # A rectangle as Fiji saves it: top, left, bottom and right.
        (self.lab / "layer.roi").write_bytes(struct.pack(">4shBx4h48x", b"Iout", 228, 1, 16, 24, 32, 40))
        self.export('project,regions,stimulus time (s),electrode\n2026-03-02,../layer.roi,"1,5; 40","31,24"\n2026-03-03,none,0.5,"20; 5,0"\n')
        self.assertEqual([self.column(name, "regions.csv") for name in ("project", "region")], [["2026-03-02/slice1.swell"], ["layer"]])
        # The first mask is in frame 4, and has a radius of 2 pixels. It grows by 2 in each second.
        self.assertEqual([float(sec) for sec in self.column("latency_sec")], [2.5, 3.5])
        for sec, expected in zip(self.column("electrode_arrival_sec"), (4.5, 8.5), strict=True):
            self.assertAlmostEqual(float(sec), expected, delta=0.75)

    def test_check_says_which_projects_the_sheet_speaks_of(self):
        (self.lab / "sheet.csv").write_text("project,animal\n2026-03-03,m2\n")
        said = subprocess.check_output([COMMAND[0], "check", "season", "--json", "--metadata", "sheet.csv"], cwd=self.lab)
        self.assertEqual({Path(project["project"]).parent.name: project["in_sheet"] for project in json.loads(said)["projects"]},
                         {"2026-03-02": False, "2026-03-03": True})

    def test_folder_around_the_study_that_is_named_like_an_animal_changes_nothing(self):
        self.lab /= "m2_pilot"
        for number in (1, 2):
            write_project(self.lab / f"season/slice{number}.swell", self.lab.parent / "frames", [("SD 1", 3)])
        self.export("slice,animal,fps\n1,m1,2\n2,m2,3\n")
        self.assertEqual(self.column("animal"), ["m1", "m2"])
        self.assertEqual(self.speeds(), [6, 9])

    def test_project_that_is_gone_is_in_no_statistic(self):
        self.export("project,animal,group\n2026-03-02,m1,control\n2026-03-03,m2,drug\n")
        self.assertEqual(self.column("animal", "by_animal.csv"), ["m1", "m2"])
        (self.lab / "season/2026-03-03/slice1.swell").unlink()
        self.export(None)
        self.assertEqual(self.column("animal", "by_animal.csv"), ["m1"])
        self.assertEqual(self.column("animal", "by_recording.csv"), ["m1"])

    def test_kept_sheet_that_no_longer_matches_costs_only_its_columns(self):
        self.export("project,animal\n2026-03-02,m1\n")
        (self.lab / "season/2026-03-02/slice1.swell").unlink()
        self.assertIn("matches no project", self.export(None))
        self.assertEqual(self.column("n_waves", "by_recording.csv"), ["1"])
        self.assertFalse((self.lab / "out/by_animal.csv").exists())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
