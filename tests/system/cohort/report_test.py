"""report.html in headless Chromium. Usage: report_test.py SWELLGRID"""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from browser import Browser
from season import FRAMES, read_table, write_frames, write_project

HOSTILE_LABEL = "<img src=x onerror=alert(1)>"
HOSTILE_GROUP = "</script><script>alert(2)</script><!--"
LONG_GROUPS = [f"memantine in low magnesium {dose} µM, for thirty minutes beforehand" for dose in (10, 30)]
SPEED = "Wave speed (mm/min)"
PHONE_WIDTH, PAPER_WIDTH = 390, 700
SKIPPED = 77


class PageTest(unittest.TestCase):
    """Of the report of the season that a subclass writes."""

    status = 0

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        write_frames(cls.folder / "frames")
        (cls.folder / "sheet.csv").write_text(cls.write_season(cls.folder / "season", cls.folder / "frames"), encoding="utf-8")
        command = [PROGRAM, "run", "season", "-o", "out", "--only", "report", "--metadata", "sheet.csv"]
        done = subprocess.run(command, cwd=cls.folder, capture_output=True, check=False)
        assert done.returncode == cls.status, done
        cls.report = cls.folder / "out/report.html"
        cls.browser = Browser(cls.folder / "profile")
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.browser.open(self.report)

    def tearDown(self):
        self.assertEqual(self.browser.reported("Runtime.exceptionThrown") + self.browser.reported("Log.entryAdded"), [])

    def column(self, heading):
        return self.browser.texts(f"#cohort td:nth-child({self.browser.texts('#cohort th').index(heading) + 1})")

    def sort_by(self, heading):
        self.browser.click("#cohort th button", self.browser.texts("#cohort th").index(heading))
        return self.column(heading)

    def open_event(self):
        return self.browser.texts("#event h2")[0]

    def group_names(self):
        return self.browser.each(".group", "[...e.querySelectorAll('.name')].map((line) => line.textContent).join('')")

    def assert_within(self, selector, count, width):
        boxes = self.browser.boxes(selector)
        self.assertEqual(len(boxes), count)
        self.assertEqual([box for box in boxes if box["width"] == 0 or box["left"] < 0 or box["right"] > width], [])


class EventsTest(PageTest):
    status = 1

    @staticmethod
    def write_season(season, frames):
        write_project(season / "fast.swell", frames, [(HOSTILE_LABEL, 3), ("SD 10", 3)], fps=4)
        write_project(season / "quiet.swell", frames, [])
        write_project(season / "usual.swell", frames, [("SD 2", 3), ("SD 3", 3), ("SD 4", 3), ("SD 5", 3)])
        return f"project,animal,group\nfast,m1,{HOSTILE_GROUP}\nquiet,m1,control\nusual,m1,control\n"

    def test_sorts_numbers_both_ways_with_empty_cells_last(self):
        for speeds in ([3, 3, 3, 12, 12, "", ""], [12, 12, 3, 3, 3, "", ""]):
            self.assertEqual([text and round(float(text)) for text in self.sort_by(SPEED)], speeds)

    def test_sorts_labels_as_people_count(self):
        self.assertEqual(self.sort_by("Event"), [HOSTILE_LABEL, "SD 2", "SD 3", "SD 4", "SD 5", "SD 10", ""])

    def test_slider_moves_through_the_frames(self):
        shown = "overlay.decode().then(() => [overlay.src, document.querySelector('.cursor').getAttribute('x1')])"
        picture, cursor = self.browser.value(shown)
        self.browser.value("slider.focus()")
        self.browser.call("Input.dispatchKeyEvent", type="keyDown", key="ArrowRight", windowsVirtualKeyCode=39)
        next_picture, next_cursor = self.browser.value(shown)
        self.assertNotEqual(next_picture, picture)
        self.assertGreater(float(next_cursor), float(cursor))

    def test_speed_curve_says_that_it_is_the_contours(self):
        self.assertIn("Contour speed (µm/s)", "".join(self.browser.texts("#curves text")))

    def test_plot_groups_by_any_column_of_the_sheet(self):
        self.assertEqual(self.group_names(), ["control", HOSTILE_GROUP])
        self.browser.enter("grouping", "animal")
        self.assertEqual(self.group_names(), ["m1"])
        self.assertEqual(len(self.browser.texts(".dot")), 5)

    def test_one_animal_gives_a_reason_and_no_p(self):
        self.assertIn("no p: a paired test takes at least two animals", self.browser.texts("#comparisons li")[0])

    def test_flags_and_failures_show_with_their_event(self):
        self.assertIn("outside 1 to 10", " ".join(self.browser.texts("#event .flag")))
        self.browser.click("#cohort td:first-child", 6)
        self.assertRegex(self.browser.texts("#event .fault")[0], "^failed: ")

    def test_recording_without_waves_is_a_result_and_no_fault(self):
        self.assertRegex(self.browser.texts("#overview")[0], "^6 events in 3 recordings of 1 animal: 5 measured.* 1 recording had no wave")
        self.browser.click("#only-troubled")
        self.assertNotIn("quiet.swell", self.column("Project"))
        self.assertIn("failed", self.column("State"))

    def test_users_text_stays_text(self):
        self.assertIn(HOSTILE_LABEL, self.open_event())
        self.assertIn(HOSTILE_GROUP, self.column("group"))
        self.assertEqual(self.browser.value("[...document.images].map((image) => image.id)"), ["arrival-map", "overlay"])

    def test_requests_nothing_but_itself(self):
        for row in range(5):
            self.browser.click("#cohort td:first-child", row)
            self.browser.value("Promise.all([...document.images].map((image) => image.decode()))")
        addresses = [sent["request"]["url"] for sent in self.browser.reported("Network.requestWillBeSent")]
        self.assertEqual([address for address in addresses if not address.startswith("data:")], [self.report.as_uri()])


class StudyTest(PageTest):
    """Fifteen mice in three groups. Mouse 1 has a second slice, and a third that is excluded."""

    @staticmethod
    def write_season(season, frames):
        lines = ["project,animal,group,sex,exclude,age,weight,cage,operator,bath temperature"]
        slices = [(f"m{mouse}", mouse, [2 + mouse / 8], "") for mouse in range(1, 16)]
        for name, mouse, speeds, reason in [*slices, ("m1_second", 1, [3, 3.5, 4], ""), ("m1_third", 1, [5], "bubble")]:
            write_project(season / f"{name}.swell", frames, [(f"SD {i + 1}", speed) for i, speed in enumerate(speeds)])
            group = ["control", *LONG_GROUPS][(mouse - 1) // 5]
            lines.append(f'{name},m{mouse},"{group}",{"FM"[mouse % 2]},{reason},P60,24.5,east wing,Dominika,34')
        return "\n".join(lines)

    def found(self, query):
        self.browser.enter("filter", query)
        return sorted(self.column("animal"))

    def controls_and_data(self):
        controls = self.browser.value("[measure.value, grouping.value, filter.value]")
        return controls, self.group_names(), self.column("Project"), self.open_event(), self.browser.texts("#dot-plot text")

    def test_plot_and_p_are_over_animals_as_in_the_tables(self):
        animals = read_table(self.folder / "out/by_animal.csv")
        self.assertAlmostEqual(float(animals[0]["wave_speed_mm_per_min"]), (2.125 + 3.5) / 2, delta=0.08)
        self.assertEqual(self.browser.each(".unit", "e.ariaLabel"), [f"{row['animal']}, {float(row['wave_speed_mm_per_min']):.2f}" for row in animals])
        self.assertEqual(self.browser.texts(".group .about")[1:3], ["5 animals", "8 waves"])
        self.assertIn("1 excluded wave", self.browser.texts("#plot-key")[0])
        tests = [row for row in read_table(self.folder / "out/comparisons.csv") if row["figure"] == "wave_speed_mm_per_min"]
        self.assertEqual(len(tests), 3)
        for text, row in zip(self.browser.texts("#comparisons strong"), tests, strict=True):
            self.assertAlmostEqual(float(text.removeprefix("p = ")) / float(row["p"]), 1, delta=0.05)

    def test_waves_have_the_colour_of_their_animal(self):
        colours = self.browser.each(".dot", "[e.textContent.match(/^m\\d+/)[0], e.getAttribute('fill')]")
        of_animals = dict(self.browser.each(".unit", "[e.ariaLabel.split(',')[0], e.getAttribute('fill')]"))
        self.assertEqual(colours, [[animal, of_animals[animal]] for animal, _ in colours])
        self.assertEqual(len({of_animals[f"m{mouse}"] for mouse in range(1, 6)}), 5)

    def test_long_group_names_are_whole_even_on_a_phone(self):
        for width in (1300, PHONE_WIDTH):
            self.browser.open(self.report, width)
            self.assertEqual(self.group_names(), ["control", *LONG_GROUPS])
            self.assert_within(".name", len(self.browser.texts(".name")), width)

    def test_phone_shows_every_animal_and_keeps_the_tables_names_in_sight(self):
        self.browser.open(self.report, PHONE_WIDTH)
        self.browser.enter("grouping", "animal")
        self.assert_within(".group", 15, PHONE_WIDTH)
        self.assertEqual(self.browser.value("document.documentElement.scrollWidth"), PHONE_WIDTH)
        self.assertGreater(self.browser.value("(document.querySelector('.scroller').scrollLeft = 5000, document.querySelector('.scroller').scrollLeft)"), 500)
        self.assert_within("#cohort td:nth-child(-n + 2)", 2 * 19, PHONE_WIDTH * 0.6)

    def test_paper_has_every_animal_every_column_and_the_colour_bar(self):
        self.browser.enter("grouping", "animal")
        headings = self.browser.texts("#cohort th")
        self.browser.call("Emulation.setDeviceMetricsOverride", width=PAPER_WIDTH, height=1000, deviceScaleFactor=1, mobile=False)
        self.browser.call("Emulation.setEmulatedMedia", media="print")
        self.browser.value("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.assert_within(".group", 15, PAPER_WIDTH)
        printed = self.browser.texts("#printed-tables th")
        self.assertEqual(list(dict.fromkeys(printed)), headings)
        self.assert_within("#printed-tables td", 19 * len(printed), PAPER_WIDTH)
        self.assert_within("svg.colour-bar rect", 1, PAPER_WIDTH)

    def test_printing_fills_the_tables_and_then_restores_the_page(self):
        self.browser.value("addEventListener('beforeprint', () => window.rowsPrinted = document.querySelector('#printed-tables tbody').rows.length)")
        self.browser.call("Page.printToPDF")
        self.assertEqual(self.browser.value("rowsPrinted"), 19)
        self.assertEqual(self.browser.texts("#printed-tables table"), [])

    def test_plot_is_saved_whole(self):
        self.browser.open(self.report, PHONE_WIDTH)
        self.browser.enter("grouping", "animal")
        self.browser.call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(self.folder))
        for kind in ("svg", "png"):
            self.browser.click(f"#save-{kind}")
            self.browser.wait_for(lambda message: message.get("method") == "Page.downloadProgress" and message["params"]["state"] == "completed")
        picture = ElementTree.parse(self.folder / "wave_speed_mm_per_min by animal.svg")
        self.assertEqual([text.text for text in picture.iterfind(".//{*}text[@class='name']")], [f"m{mouse}" for mouse in range(1, 16)])
        self.assertEqual((self.folder / "wave_speed_mm_per_min by animal.png").read_bytes()[:4], b"\x89PNG")

    def test_reload_back_and_forward_keep_controls_and_data_together(self):
        views = [self.controls_and_data()]
        for step in (lambda: self.browser.enter("measure", "recruited_area_mm2"), lambda: self.browser.enter("grouping", "sex"),
                     lambda: self.found("control"), lambda: self.sort_by(SPEED), lambda: self.browser.click("#cohort td:first-child", 3)):
            step()
            views.append(self.controls_and_data())
            self.assertNotEqual(views[-1], views[-2])
        self.browser.load("Page.reload")
        self.assertEqual(self.controls_and_data(), views[-1])
        self.assertEqual(len(self.browser.texts("#event img")), 2)
        for view in reversed(views[:-1]):
            self.browser.go(-1)
            self.assertEqual(self.controls_and_data(), view)
        self.browser.go(3)
        self.assertEqual(self.controls_and_data(), views[3])

    def test_double_click_opens_the_row_that_was_clicked(self):
        for row in (2, 7, 12):
            self.browser.open(self.report, height=1200)
            self.browser.click("#cohort td:first-child", row, times=2)
            self.assertEqual(self.open_event(), f"{self.column('Project')[row]}: {self.column('Event')[row]}")

    def test_dot_under_its_mean_takes_the_click(self):
        self.browser.enter("grouping", "animal")
        self.browser.click(".dot", 17)
        self.assertEqual(self.open_event(), "m15.swell: SD 1")

    def test_next_and_previous_follow_the_table_and_back_returns_to_it(self):
        self.found("control F")
        self.browser.click("#cohort td:first-child")
        self.assertEqual(self.browser.value("[previous.disabled, next.disabled]"), [True, False])
        self.browser.click("#next")
        self.assertEqual((self.open_event(), self.browser.value("next.disabled")), ("m4.swell: SD 1", True))
        self.browser.click("#previous")
        self.browser.click("#back")
        self.assertEqual(self.browser.value("document.activeElement.cells[0].textContent"), "m2.swell")

    def test_find_takes_several_words_or_one_column_and_the_plot_says_that_it_follows(self):
        self.assertEqual(self.found("animal:m1"), ["m1"] * 5)
        self.assertEqual(self.found("SD 2"), ["m1"])
        self.assertEqual(self.found('"30 µM" sex: m'), ["m11", "m13", "m15"])
        self.assertEqual(self.found("meman F"), ["m10", "m12", "m14", "m6", "m8"])
        self.assertEqual(self.browser.texts("#count"), ["5 of 19 rows with “meman F”."])
        self.assertEqual(len(self.browser.texts(".dot")), 5)
        self.assertIn("only the 5 rows", self.browser.texts("#plot-scope")[0])
        self.assertIn("in the whole cohort", self.browser.texts("#comparisons p")[0])


class TimelineTest(PageTest):
    """Projects as the search for waves leaves them. A person has deleted the second wave of one."""

    @staticmethod
    def write_season(season, frames):
        waves = [{"event_id": f"e{i}", "label": f"SD {i + 1}", "start_idx": start, "end_idx": start + 11, "change": -0.08, "confidence": confidence}
                 for i, (start, confidence) in enumerate([(4, 0.97), (20, 0.6)])]
        doubtful = [{"start_idx": 36, "end_idx": 40, "confidence": 0.2, "reason": HOSTILE_GROUP}, {"start_idx": "x"}, {"start_idx": 5, "end_idx": 10**9}]
        lines = ["frame_idx,frame_name,time_sec,mean_intensity,shift_x_px,shift_y_px,arriving_area_px,arriving_area_mm2"]
        lines += [f'{frame},"a,b {frame}",{2 * frame},{1000 + frame},3,4,{1600 * (frame == 10)},{1 * (frame == 10)}' for frame in range(FRAMES)]
        write_project(season / "a_marked.swell", frames, [("SD 1", 3)])
        for name, events, candidates in (("found", [("SD 1", 3)], {"waves": waves, "doubtful": doubtful}), ("quiet", [], {"waves": []})):
            write_project(season / f"{name}.swell", frames, events)
            with zipfile.ZipFile(season / f"{name}.swell", "a") as project:
                project.writestr("finding/timeline.csv", "\r\n".join(lines))
                project.writestr("finding/candidates.json", json.dumps(candidates))
        return "project,group\nfound,drug\n"

    def test_lists_waves_with_their_confidence_and_candidates_with_their_reason(self):
        self.assertEqual(self.browser.texts("summary"), ["found.swell: 2 waves, 1 doubtful candidate", "quiet.swell: no wave"])
        self.assertEqual(self.browser.texts("#recordings li"), [
            "SD 1: frames 4-15, confidence 0.97, change -8%", "SD 2: frames 20-31, confidence 0.60, change -8%; no longer in the project",
            f"Left out: frames 36-40, confidence 0.20. Why: {HOSTILE_GROUP}"])
        self.assertEqual(self.column("State"), ["current", "current", "no wave"])

    def test_bands_lie_over_their_frames(self):
        curve, band = self.browser.boxes("#recordings .curve")[0], self.browser.boxes(".doubtful")[0]
        for edge, frame in (("left", 36), ("right", 40)):
            self.assertAlmostEqual((band[edge] - curve["left"]) / curve["width"], frame / (FRAMES - 1), delta=0.005)
        self.assertIn("80", self.browser.texts("#recordings text"))

    def test_wave_opens_its_event_and_fits_a_phone(self):
        self.browser.open(self.report, PHONE_WIDTH)
        self.assert_within("#recordings svg", 2, PHONE_WIDTH)
        self.browser.click(".wave", 1)
        self.assertEqual(self.open_event(), "found.swell: SD 1")


if __name__ == "__main__":
    if not shutil.which("chromium"):
        print("skipped: chromium is not on PATH")
        sys.exit(SKIPPED)
    PROGRAM = Path(sys.argv.pop(1)).resolve()
    unittest.main()
