#include <tbb/global_control.h>
#include <tiffio.h>

#include <cmath>
#include <map>

#include "core/base/digest.h"
#include "core/base/json.h"
#include "core/cohort/cohort.h"
#include "core/cohort/methods.h"
#include "core/outputs/event/event_writer.h"
#include "core/outputs/layout.h"
#include "core/outputs/top/manifests.h"
#include "core/results/quality_flags.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;

using Files = std::map<std::string, std::string>;

// Frames 10 to 12 after two of baseline, at 2 frames a second and 10 pixels a millimetre, with an ROI of 200
// pixels.
class EventFiles : public testing::Test {
 protected:
  EventFiles() {
    measured_.speeds.um_per_sec = {kEmpty, 30, 50};
    const Track wide{.id = 1,
                     .root_id = 1,
                     .points = {{FrameIndex(11), 30, 20},
                                {.frame = FrameIndex(12), .area_px = 30, .speed_um_per_sec = 10}}};
    const Track narrow{
        .id = 3, .root_id = 3, .points = {{.frame = FrameIndex(12), .area_px = 10, .speed_um_per_sec = 50}}};
    measured_.lineage = {{wide, narrow}, 3, 1};
    measured_.arrival_frame.assign(measured_.frame_size.pixels(), -1);
    measured_.arrival_frame[1] = 0;
    measured_.arrival_frame[22] = 1;
    findings_.spread = {.recruited_px = 2, .last_arrival = 1, .speed = {0.2, 0.25, 0.5}, .origins = {{1, 0}}};
  }

  Files Write(std::string_view only, v1::Layout layout = v1::LAYOUT_REFERENCE) {
    const Scratch scratch;
    StagedFolder folder(LocalFileSystem(), scratch.path(), false);
    settings_.set_layout(layout);
    const OutputChoice choice = Must(ParseOutputs(only, layout));
    EventResults results{.event = event_,
                         .settings = settings_,
                         .outputs = choice.outputs,
                         .measurements = measured_,
                         .notices = Must(CalibrationNotices(event_, true, choice)),
                         .findings = findings_};
    figures_ = Must(WriteEventFiles(results, folder));
    notices_ = results.notices;
    Files files;
    for (const v1::WrittenFile& file : folder.written())
      files[file.path()] = ContentsOf(scratch / file.path());
    return files;
  }

  std::vector<std::string_view> Flags() const {
    std::vector<std::string_view> names;
    for (const QualityFlag& flag : QualityFlags({event_, measured_, AreaKind::kPixels}, findings_))
      names.push_back(flag.name);
    return names;
  }

  Event event_{.id = "e1",
               .label = "SD/1",
               .frames = {FrameIndex(10), FrameIndex(12)},
               .baseline_count = 2,
               .baseline = {FrameIndex(8), FrameIndex(9)},
               .calibration = {2, 10}};
  Measurements measured_{.frame_size = {15, 20},
                         .roi_px = 200,
                         .has_masks = true,
                         .area_px = {25, 50, 100},
                         .mask_area_px = {25, 50, 101},
                         .outline_area_px = {kEmpty, 40, 90},
                         .intensity = {90, 110, 100, 125, 150}};
  Findings findings_;
  v1::Settings settings_;
  v1::EventFigures figures_;
  std::vector<std::string> notices_;
};

TEST_F(EventFiles, TablesHoldTheMeasurementsInTheirUnits) {
  Files files = Write("metrics");
  EXPECT_EQ(files["metrics/frame_metrics.csv"],
            "frame_idx,time_sec,area_px,area_mm2,speed_um_per_sec,relative_area_pct,mask_area_px,outline_"
            "area_px\r\n"
            "10,5,25,0.25,,12.5,25,\r\n11,5.5,50,0.5,30,25,50,40\r\n12,6,100,1,50,50,101,90\r\n");
  EXPECT_THAT(files["metrics/intensity.csv"], AllOf(HasSubstr("\n8,9,-1,baseline,90,100,-0.1\r"),
                                                    HasSubstr("\n12,13,1,event,150,100,0.5\r")));
  EXPECT_THAT(files["metrics/track_area_recruited.csv"], HasSubstr("\n1,1,11,12,0.5,0.2\r"));
  // (30 × 10 + 10 × 50) / 40.
  EXPECT_THAT(files["metrics/lineage_weighted_propagation_speed.csv"],
              HasSubstr("\n11,12,0.5,0,\r\n12,13,1,2,20\r"));
  EXPECT_EQ(files.at("plots/area_mm2.png"), files.at("metrics/area_recruited.png"));

  const Json summary = Json::parse(files["metrics/summary_metrics.json"]);
  EXPECT_EQ(summary["overall_avg_speed_um_per_sec"], 40);
  EXPECT_EQ(summary["object_lineage_summary"]["noise_filtered_track_count"], 1);
  // A quarter of a pixel a frame is 0.05 mm a second.
  EXPECT_EQ(summary["wave_speed_mm_per_min"], 3);
  EXPECT_EQ(figures_.wave_speed_mm_per_min(), 3);
  EXPECT_EQ(figures_.peak_area_px(), 100);
}

TEST_F(EventFiles, ArrivalMapOpensInLibtiffWithItsScale) {
  const Scratch scratch;
  event_.calibration.px_per_mm = 65.126299;
  PutFile(scratch / "map.tiff", Write("arrival").at("metrics/arrival_time_sec.tiff"));
  const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen((scratch / "map.tiff").c_str(), "r"), TIFFClose);
  ASSERT_NE(tiff, nullptr);
  float px_per_unit = 0;
  const char* description = "";
  TIFFGetField(tiff.get(), TIFFTAG_XRESOLUTION, &px_per_unit);
  TIFFGetField(tiff.get(), TIFFTAG_IMAGEDESCRIPTION, &description);
  EXPECT_FLOAT_EQ(px_per_unit, 65.126299);
  EXPECT_THAT(description, AllOf(testing::StartsWith("ImageJ="), HasSubstr("\nunit=mm\n")));
  std::vector<float> seconds(300);
  ASSERT_EQ(TIFFReadEncodedStrip(tiff.get(), 0, seconds.data(), -1), 1200);
  EXPECT_TRUE(std::isnan(seconds[0]));
  EXPECT_EQ(seconds[1], 0);
  EXPECT_EQ(seconds[22], 0.5);
}

TEST_F(EventFiles, DesktopLayoutReportsTheOutlineAndSaysWhenThatMisleads) {
  Files files = Write("metrics", v1::LAYOUT_DESKTOP);
  EXPECT_THAT(files["metrics/area_recruited_SD_1.csv"], HasSubstr("\n10,11,0,\r\n11,12,0.5,0.4\r"));
  EXPECT_THAT(files, AllOf(Not(Contains(Key("metrics/frame_metrics.csv"))),
                           Contains(Key("metrics/metrics_summary.md"))));
  EXPECT_THAT(notices_, IsEmpty());

  measured_.outline_area_px[2] = 45;
  measured_.speeds.needed_stride_frames = 8;
  Write("metrics", v1::LAYOUT_DESKTOP);
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("over 8 frames"), HasSubstr("45 px at frame 12")));
}

TEST_F(EventFiles, MissingCalibrationEmptiesCellsAndLeavesOutFilesWithNothingElse) {
  event_.calibration = {};
  measured_.speeds = {};
  measured_.lineage.reset();
  Files files = Write("metrics");
  EXPECT_THAT(files["metrics/frame_metrics.csv"], HasSubstr("\n11,,50,,,25,50,40\r"));
  for (const char* name :
       {"propagation_speed.csv", "area_recruited.png", "object_tracks.csv", "arrival_time_sec.tiff"}) {
    EXPECT_FALSE(files.contains(std::string("metrics/") + name)) << name;
  }
  EXPECT_THAT(files["event_summary.md"], AllOf(HasSubstr("--fps"), HasSubstr("--px-per-mm")));
  EXPECT_FALSE(figures_.has_peak_area_mm2() || figures_.has_wave_speed_mm_per_min());
}

TEST_F(EventFiles, EventSummaryIsTheSameWhicheverOutputsTheJobHad) {
  event_.calibration.fps.reset();
  Files few = Write("masks"), many = Write("all");
  EXPECT_THAT(few, ElementsAre(Key("event_summary.json"), Key("event_summary.md")));
  for (const auto& [path, contents] : few) EXPECT_EQ(contents, many[path]);
}

TEST_F(EventFiles, WorkbookAloneHoldsAllMetricsAndBesideOneOnlyThat) {
  const Scratch scratch;
  const auto sheets = [&](std::string_view only) {
    PutFile(scratch / "book.xlsx", Write(only).at("metrics/metrics_combined.xlsx"));
    return EntriesOf(scratch / "book.xlsx")["xl/workbook.xml"];
  };
  EXPECT_THAT(sheets("workbook"),
              AllOf(HasSubstr("Propagation Speed"), HasSubstr("Intensity"), HasSubstr("Object Lineage")));
  EXPECT_THAT(sheets("workbook,intensity"),
              AllOf(Not(HasSubstr("Propagation Speed")), HasSubstr("Intensity")));
}

TEST_F(EventFiles, StallsAndGapsAreReportedWithTheirActions) {
  measured_.speeds.stalls = {{FrameIndex(11), FrameIndex(11)}};
  settings_.set_stalls(v1::STALL_POLICY_STOP);
  const auto warning = [&] {
    return Json::parse(Write("speed").at("metrics/propagation_speed_warning.json"));
  };
  EXPECT_EQ(warning().dump(),
            R"({"metric":"propagation_speed","kind":"zero_growth","event_id":"e1","event_label":"SD/1",)"
            R"("frame_runs":[[11,11]],"actions":["stop"]})");
  measured_.speeds.gaps = measured_.speeds.stalls;
  EXPECT_EQ(warning()["warnings"][1]["actions"].dump(), R"(["ignore"])");
}

TEST_F(EventFiles, BytesAreTheSameFromOneThreadAndMany) {
  const Files many = Write("all");
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_TRUE(Write("all") == many);
}

TEST_F(EventFiles, EachQualityFlagIsRaisedByItsOwnFaultAlone) {
  event_.frames.last = FrameIndex(17);
  event_.baseline.first = FrameIndex(5);
  const auto flags_of = [&](const Series& area_px) {
    measured_.area_px = measured_.mask_area_px = area_px;
    measured_.mask_faults.clear();
    for (const double px : area_px)
      measured_.mask_faults.push_back(px > 0 ? MaskFault::kNone : MaskFault::kLost);
    return Flags();
  };
  measured_.intensity = {100, 102, 99, 101, 101};
  EXPECT_THAT(flags_of({45, 48, 51, 54, 57, 30, 33, 36}), ElementsAre("mask_shrinks"));
  EXPECT_THAT(flags_of({4, 16, 36, 48, 44, 32, 18, 6}), IsEmpty());
  EXPECT_THAT(flags_of({1, 4, 9, 16, 90, 95, 99, 104}), ElementsAre("mask_jumps"));
  EXPECT_THAT(flags_of({1, 4, 9, 0, 0, 36, 49, 64}), ElementsAre("gaps"));
  EXPECT_THAT(flags_of({0, 1, 4, 9, 16, 25, 36, 49}), IsEmpty());
  measured_.mask_area_px.back() = 60;
  EXPECT_THAT(Flags(), IsEmpty()) << "a mask beyond the ROI is normal";
  measured_.mask_faults[3] = MaskFault::kLeak, measured_.mask_faults[5] = MaskFault::kHeld;
  EXPECT_THAT(Flags(), ElementsAre("mask_leaks", "masks_held"));
  flags_of(measured_.area_px);
  measured_.intensity = {100, 101, 102, 103, 104};
  findings_.spread->speed.median = 1;
  EXPECT_THAT(Flags(), ElementsAre("baseline_drifts", "unusual_speed", "speeds_differ"));
  // The drift is small beside this wave, and the speeds are 3.6 and 2.4 mm/min, and then 3.3 and 2.4.
  findings_.signal.amplitude = -0.2;
  findings_.spread->speed.median = 0.3;
  EXPECT_THAT(Flags(), ElementsAre("speeds_differ"));
  findings_.spread->speed.median = 0.275;
  EXPECT_THAT(Flags(), IsEmpty());
}

TEST_F(EventFiles, CohortHasARowForEveryEventAndNumbersOnlyForCurrentOnes) {
  findings_.dc_shift = {.unit = "V", .amplitude = -0.015};
  const std::string part = Write("report").at(std::string(kReportPartName));
  const auto event = [](const std::string& label, EventState state, const std::string& contents) {
    return CohortEvent{
        .id = "e", .label = label, .state = state, .read_part = [contents] { return contents; }};
  };
  const std::vector<CohortProject> projects = {
      {.name = "a",
       .events = {event("</script>", EventState::kCurrent, part), event("old", EventState::kStale, part),
                  event("cut", EventState::kCurrent, part.substr(0, 99))}},
      {.name = "b", .error = "no stack"}};
  const JoinedMetadata metadata{{"animal", "State"},
                                {{{}, {{"007", "-2.5"}, {"", ""}, {"", ""}}}, {{"=8", ""}}}};
  const CohortFiles files = Must(MakeCohortFiles(projects, metadata));
  EXPECT_THAT(
      files.contents.at(kCohortCsvName),
      AllOf(testing::StartsWith("project,event_label,event_id,animal,State_2,state,start_"
                                "frame,end_frame,wave_speed_mm_per_min,"),
            HasSubstr("\na,</script>,e,007,-2.5,current,0,-1,3,2.4,6,1,0,1,"), HasSubstr(",-15,-0.015,V,"),
            HasSubstr("\na,old,e,,,stale,0,-1,,,,"), HasSubstr("\na,cut,e,,,failed,"),
            HasSubstr("is damaged"), HasSubstr("\nb,,,'=8,,failed,"), HasSubstr(",no stack,")));
  EXPECT_THAT(files.contents.at(kReportName),
              AllOf(HasSubstr(R"("\u003c/script>")"), HasSubstr("The frame rate was 2 frames/s.")));
}

TEST_F(EventFiles, MethodsDescribeOnlyWhatWasMeasuredAndLeaveNoPlaceholder) {
  const auto methods = [&] {
    const Json part = Json::parse(Write("report").at(std::string(kReportPartName)));
    return MethodsParagraph(std::array{&part}, {"1.2.3"});
  };
  findings_.dc_shift = {.unit = "V", .amplitude = -0.015};
  findings_.spread->tile_px = 7;
  EXPECT_THAT(methods(),
              AllOf(HasSubstr("2 frames/s."), HasSubstr(" 7 pixels wide"), HasSubstr("1 frame apart"),
                    HasSubstr("were set to zero"), HasSubstr("bins of 0.1 s"), HasSubstr("ΔI/I₀"),
                    Not(HasSubstr("<")), Not(HasSubstr("  "))));
  findings_.dc_shift.reset();
  event_.calibration.fps = 1;
  event_.baseline.first = event_.frames.first;
  EXPECT_THAT(methods(), AllOf(HasSubstr("1 frame/s."), Not(HasSubstr("DC")), Not(HasSubstr("ΔI/I₀"))));
}

TEST_F(EventFiles, FoundEventSaysSoInTheCohortTableAndTheMethods) {
  const std::string marked = Write("report").at(std::string(kReportPartName));
  event_.flags = std::make_shared<Json>(Json{{"swellgrid_found", {{"confidence", 0.75}}}});
  const std::string found = Write("report").at(std::string(kReportPartName));
  CohortProject project;
  for (const std::string& part : {marked, found})
    project.events.push_back({.state = EventState::kCurrent, .read_part = [part] { return part; }});
  const CohortFiles files = Must(MakeCohortFiles({&project, 1}, {}));
  EXPECT_THAT(files.contents.at(kCohortCsvName), AllOf(HasSubstr(",Swell,,"), HasSubstr(",swellgrid,0.75,")));
  EXPECT_THAT(files.contents.at(kReportName),
              HasSubstr("automatically (n = 1) or segmented in Swell (n = 1)"));
}

TEST_F(EventFiles, RegionsOfAllEventsMakeOneTableWithTheSheetsColumns) {
  Json part = Json::parse(Write("report").at(std::string(kReportPartName)));
  CohortProject project{.name = "p"};
  project.events.push_back(
      {"e", "SD", "", {}, EventState::kCurrent, "", "", {}, [&part] { return part.dump(); }});
  const JoinedMetadata metadata{{"region"}, {{{}, {{"cortex"}}}}};
  EXPECT_FALSE(Must(MakeCohortFiles({&project, 1}, metadata)).contents.contains(kCohortRegionsName));
  part["regions"] =
      Json::parse(R"([{"region": "L2", "onset_sec": 4.5}, {"region": "=L5", "onset_sec": null}])");
  EXPECT_EQ(Must(MakeCohortFiles({&project, 1}, metadata)).contents.at(kCohortRegionsName),
            "project,event_label,event_id,region_2,region,onset_sec\r\np,SD,e,cortex,L2,4.5\r\np,SD,e,cortex,"
            "'=L5,\r\n");
}

TEST(Cohort, OnlyAFinishedRecordingCountsAsOneWithNoWave) {
  const std::vector<CohortProject> projects = {
      {.name = "a.tif", .path = "/day1/a.tif", .wave_search = "{}"},
      {.name = "a.tif", .path = "/day2/a.tif", .state = EventState::kNotRun},
      {.name = "b.tif", .state = EventState::kGone}};
  const CohortFiles files = Must(MakeCohortFiles(projects, {}));
  EXPECT_THAT(files.contents.at(kCohortCsvName),
              AllOf(HasSubstr("\nday1/a.tif,,,no wave,,,,"), HasSubstr("\nday2/a.tif,,,not run,"),
                    HasSubstr("\nb.tif,,,gone,")));
  EXPECT_THAT(files.contents.at(kByRecordingName), testing::EndsWith("min\r\nday1/a.tif,,,0,0,\r\n"));
}

TEST(Cohort, StoresATypedValueAsANumberOnlyWhereThatLosesNothing) {
  const std::vector<std::string> typed = {
      "-2.50", "+1.20", "1.10", "-007", "+/-", "-inf", "0,5", "9001234567890123", "12"};
  const CohortProject project{.name = "p", .error = "no stack"};
  const CohortFiles files =
      Must(MakeCohortFiles({&project, 1}, {std::vector<std::string>(typed.size(), "c"), {{typed}}}));
  EXPECT_THAT(files.contents.at(kCohortCsvName),
              HasSubstr(R"(p,,,-2.5,1.2,1.10,'-007,'+/-,'-inf,"0,5",9001234567890123,12,failed)"));
  EXPECT_THAT(files.contents.at(kReportName), HasSubstr(R"("9001234567890123",12.0,)"));
}

TEST_F(EventFiles, ReportOfFiftyEventsStaysUnderTenMegabytesByThinningItsSliders) {
  for (int frame = 10; frame < 22; ++frame)
    findings_.small_frames.push_back({FrameIndex(frame), std::string(25'000, 'x')});
  std::string part = Write("report").at(std::string(kReportPartName));
  CohortProject project;
  project.events.assign(50, {.state = EventState::kCurrent, .read_part = [part] { return part; }});
  const std::string report = Must(MakeCohortFiles({&project, 1}, {})).contents.at(kReportName);
  EXPECT_LT(report.size(), 10'000'000);
  EXPECT_TRUE(report.find(R"("frame":10,)") != std::string::npos &&
              report.find(R"("frame":21,)") != std::string::npos);
}

TEST(Manifests, ListWrittenFramesAndShowNothingOfAStaleEvent) {
  ProjectDraft draft;
  draft.SetDefaults(R"("frames_per_sec": 2, "roi_points": [[0, 0], [69, 0], [69, 2], [0, 2]])");
  const auto project = Must(draft.Open());
  v1::FrameTable frames;
  frames.set_pixel_type("uint8");
  frames.add_files()->set_path("/data/run.tif");
  for (int i = 0; i < 60; ++i) frames.add_frames()->set_name("page " + std::to_string(i));
  ExportedEvent exported{
      .event = project->events().data(), .state = EventState::kCurrent, .notices = {"look"}, .files = {{}}};
  exported.figures.set_peak_area_px(1234);
  exported.files[0].set_path("event_extent/000041_event.png");
  exported.files[0].set_output(v1::OUTPUT_FRAMES);
  const v1::Settings settings;

  const Manifests current = MakeManifests({*project, settings, frames, "/data", {"abc"}, {&exported, 1}});
  EXPECT_THAT(current.csv,
              testing::EndsWith("timestamp_sec\r\ne,event,41,page 41,/data/run.tif," +
                                exported.event->folder + "/event_extent/000041_event.png,20.5\r\n"));
  EXPECT_THAT(current.markdown, AllOf(HasSubstr("1234"), HasSubstr("look")));
  const Json metadata = Json::parse(current.json)["export_metadata"];
  EXPECT_EQ(metadata["source_files"][0]["sha256"], "abc");
  EXPECT_EQ(metadata["roi_mask_sha256"],
            Sha256().Add("uint8[6, 70]" + std::string(210, '\1') + std::string(210, '\0')).Finish());

  exported.state = EventState::kStale;
  const Manifests stale = MakeManifests({*project, settings, frames, "/data", {}, {&exported, 1}});
  const Json entry = Json::parse(stale.json)["events"][0];
  EXPECT_EQ(entry["state"], "stale");
  EXPECT_TRUE(entry["peak_area_px"].is_null());
  EXPECT_THAT(stale.csv + stale.markdown, AllOf(Not(HasSubstr("1234")), Not(HasSubstr("000041"))));
}

}  // namespace
}  // namespace swellgrid
