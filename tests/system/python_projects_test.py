"""One project, saved in each way that Python's zipfile and json can, through the real program.

Usage: python_projects_test.py PROGRAM
"""

import csv
import io
import json
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path
from unittest import mock

PROGRAM = sys.argv.pop(1)
# The masks are 6 rows of 3, 6, 9 and 12 pixels; 2 are painted on the first, and 4 cut from the last.
AREAS = ["20", "36", "54", "68"]


class Pipe(io.RawIOBase):
    """zipfile cannot seek in it, so each entry's sizes follow its data."""

    def __init__(self, file):
        self.write = file.write


def with_numbers_as(kind, value):
    if isinstance(value, dict):
        return {key: with_numbers_as(kind, item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_numbers_as(kind, item) for item in value]
    return kind(value) if type(value) is int else value


class PythonProjects(unittest.TestCase):
    def setUp(self):
        self.lab = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with zipfile.ZipFile(Path(__file__).parent / "released/0.1.0.zip") as released:
            released.extractall(self.lab)
        self.project = self.lab / "slice.swell"
        with zipfile.ZipFile(self.project) as project:
            self.entries = {name: project.read(name) for name in project.namelist()}
        self.entries["notes/波.txt"] = b"kept"

    def save(self, file, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(file, "w", method) as project:
            for name, contents in self.entries.items():
                project.writestr(name, contents)

    def edit(self, change, **options):
        for name in [name for name in self.entries if name.endswith(".json")]:
            self.entries[name] = json.dumps(change(json.loads(self.entries[name])), **options)
        self.save(self.project)

    def export(self):
        self.out = Path(tempfile.mkdtemp(dir=self.lab))
        return subprocess.run([PROGRAM, "run", self.project, "-o", self.out, "--only", "project"],
                              capture_output=True, text=True, check=False)

    def expect_the_drawn_areas(self, folder="SD 1"):
        ended = self.export()
        self.assertEqual(ended.returncode, 0, ended.stderr)
        with zipfile.ZipFile(self.out / "slice.swell") as written:
            self.assertIsNone(written.testzip())
            self.assertEqual(written.read("notes/波.txt"), b"kept")
            rows = list(csv.DictReader(io.StringIO(written.read(f"results/{folder}/frame_metrics.csv").decode())))
        self.assertEqual([row["area_px"] for row in rows], AREAS)
        self.assertEqual([row["time_sec"] for row in rows], ["2.5", "3", "3.5", "4"])

    def test_stored_deflated_and_bzip2_entries_are_read(self):
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2):
            with self.subTest(method):
                self.save(self.project, method)
                self.expect_the_drawn_areas()

    def test_lzma_is_refused_with_the_remedy(self):
        self.save(self.project, zipfile.ZIP_LZMA)
        ended = self.export()
        self.assertEqual(ended.returncode, 2)
        self.assertRegex(ended.stderr, "slice.swell: manifest.json: .*with plain deflate")

    def test_zip64_is_read(self):
        with mock.patch("zipfile.ZIP64_LIMIT", 10):
            self.save(self.project)
        self.assertIn(b"PK\x06\x06", self.project.read_bytes())
        self.expect_the_drawn_areas()

    def test_one_written_to_a_pipe_is_read(self):
        with self.project.open("wb") as file:
            self.save(Pipe(file))
        self.assertIn(b"PK\x07\x08", self.project.read_bytes())
        self.expect_the_drawn_areas()

    def test_whole_numbers_may_be_floats(self):
        self.edit(lambda value: with_numbers_as(float, value))
        self.expect_the_drawn_areas()

    def test_numbers_may_be_text(self):
        self.edit(lambda value: with_numbers_as(str, value))
        self.expect_the_drawn_areas()

    def test_a_label_in_any_script_is_read_escaped_or_not(self):
        self.entries["events.json"] = self.entries["events.json"].replace(b"SD 1", "波 é 🐁".encode())
        for escaped in (True, False):
            with self.subTest(escaped):
                self.edit(lambda value: value, ensure_ascii=escaped, indent="\t", sort_keys=True)
                self.expect_the_drawn_areas("波 é 🐁")


if __name__ == "__main__":
    unittest.main()
