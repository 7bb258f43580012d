#include "core/project/writing/project_writer.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/base/json.h"
#include "core/formats/zip/memory_file.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::HasSubstr;

// Whatever the order of its keys.
nlohmann::json Parsed(const std::string& text) { return nlohmann::json::parse(text); }

class ProjectWriterTest : public testing::Test {
 protected:
  Path written() const { return draft_.folder() / "written.swell"; }

  ZipEntries Write(const Project& project, const ProjectAdditions& additions = {}) {
    MemoryFile file;
    Must(WriteProject(LocalFileSystem(), project, additions, file));
    PutFile(written(), file.contents());
    return EntriesOf(written());
  }
  ZipEntries Write(const ProjectAdditions& additions = {}, const Overrides& overrides = {}) {
    return Write(*Must(draft_.Open(overrides)), additions);
  }
  std::shared_ptr<const Project> Reopen() { return Must(Project::Open(LocalFileSystem(), written())); }

  ProjectDraft draft_;
};

TEST_F(ProjectWriterTest, KeepsEveryEntryAndUnknownKey) {
  draft_.SetNumberedMasks(4);
  draft_["notes/r\u00e9sum\u00e9.txt"] = "mine";
  draft_["results/mine/frame_metrics.csv"] = "mine too";
  draft_["manifest.json"] =
      "\xEF\xBB\xBF"
      R"({"plugin": [NaN, -Infinity], "persistence": {"owner": "host_sdproj", "by": 1}})";
  ZipEntries entries = Write();
  for (const char* name : {"notes/r\u00e9sum\u00e9.txt", "results/mine/frame_metrics.csv",
                           "events/e/masks.npz", "events.json"}) {
    EXPECT_EQ(entries[name], draft_[name]) << name;
  }
  std::erase_if(entries["manifest.json"], [](char c) { return c == ' ' || c == '\n'; });
  EXPECT_EQ(entries["manifest.json"],
            R"({"plugin":[NaN,-Infinity],"persistence":{"owner":"swell_project","by":1},)"
            R"("schema_version":3,"metadata":{"global_metrics_defaults":{}}})");
}

TEST_F(ProjectWriterTest, StatesWhatTheDesktopWouldNotGuess) {
  draft_.SetNumberedMasks(44);
  draft_.SetDefaults(R"("scale_px_per_mm": 71.5)");
  draft_["events.json"] =
      R"([{"id": "e", "start_idx": "40.0", "end_idx": 43, "flags": {"baseline_pre_frames": null}}])";
  draft_["events/e/prompts.json"] = R"({"frames": {"41": {"box": [1, 2, 3, 4]}}})";
  ZipEntries entries = Write();
  EXPECT_EQ(Parsed(entries["manifest.json"])["metadata"]["global_metrics_defaults"]["scale_unit"],
            "px_per_mm");
  EXPECT_EQ(Parsed(entries["events.json"]),
            Parsed(R"([{"id": "e", "start_idx": "40.0", "end_idx": 43, "flags": {},
      "event_id": "e", "label": "e", "global_start_idx": 40, "global_end_idx": 43}])"));
  EXPECT_EQ(Parsed(entries["analysis_sidecar.json"]), Parsed(R"({"e": {"prompts_ref": "events/e/prompts.json",
      "masks_committed_ref": "events/e/masks.npz", "masks_committed_frame_origin": "global", "prompts_frame_origin": "global"}})"));
  EXPECT_EQ(entries["events/e/prompts.json"], draft_["events/e/prompts.json"]);
  EXPECT_FALSE(entries.contains("original/events/e/prompts.json"));
}

TEST_F(ProjectWriterTest, UpgradesTheReferencesPromptsAndKeepsTheOriginal) {
  draft_["events/e/prompts.json"] = R"({"schema_version": 6, "mine": 1, "ground_truth_frames": [3],
      "points": [{"frame": 0, "x": 4.5, "y": 1, "label": 1}, {"x": 1}],
      "boxes": [{"frame": 1, "box": [1, 2, 3, 4]}, {"frame": 1, "box": [5, 6, 7, 8]}],
      "paint_layers": [{"frame": 1, "paint_plus_rle": {"shape": [6, 70], "runs": [[0, 2]]}}],
      "persistent_regions": [{"id": "r", "mode": "exclude", "start_frame": 2, "end_frame": 99, "vertices": [[0, 0], [1, 0], [0, 1]]}]})";
  ZipEntries entries = Write();
  EXPECT_EQ(entries["original/events/e/prompts.json"], draft_["events/e/prompts.json"]);
  EXPECT_EQ(Parsed(entries["analysis_sidecar.json"])["e"]["prompts_frame_origin"], "global");
  EXPECT_EQ(Parsed(entries["events/e/prompts.json"]),
            Parsed(R"({"schema_version": 6, "mine": 1, "ground_truth_frames": [43],
      "points": [{"x": 1}], "boxes": [{"frame": 41, "box": [5, 6, 7, 8]}],
      "frames": {"40": {"points": [{"x": 4.5, "y": 1, "label": 1}]},
                 "41": {"box": [2, 1, 4, 3], "paint_plus_rle": {"shape": [6, 70], "runs": [[0, 2]]}}},
      "persistent_regions": [{"id": "r", "mode": "exclude", "enabled": true, "frame_start": 42, "frame_end": 43,
                              "polygon": [[0, 0], [1, 0], [0, 1]]}]})"));
}

TEST_F(ProjectWriterTest, PromptsThatEventsShareAreUpgradedForEach) {
  draft_["events.json"] =
      R"([{"id": "a", "start_idx": 1, "end_idx": 2}, {"id": "b", "start_idx": 5, "end_idx": 6}])";
  draft_["analysis_sidecar.json"] = R"({"a": {"prompts_ref": "p.json"}, "b": {"prompts_ref": "p.json"}})";
  draft_["p.json"] =
      R"({"schema_version": 6, "persistent_regions": [{"vertices": [[0, 0], [1, 0], [0, 1]]}]})";
  EXPECT_EQ(Write()["p.json"], draft_["p.json"]);
  const auto project = Reopen();
  for (const Event& event : project->events())
    EXPECT_EQ(ComposedMasks(*project, event, event.frames)[0].Count(), 3);
}

TEST_F(ProjectWriterTest, ABrokenEventIsKeptAsItIs) {
  draft_["events/e/prompts.json"] = "{not json";
  EXPECT_EQ(Write()["events/e/prompts.json"], "{not json");
}

TEST_F(ProjectWriterTest, SavesTheCommandLinesCalibrationButNotItsBaseline) {
  draft_.SetSidecar(
      R"("metrics_settings": {"frames_per_sec": 9, "scale_px_per_mm": 9, "scale_unit": "inch"})");
  Write({}, {.baseline_frames = 2, .fps = 0.5, .px_per_mm = 12});
  const auto project = Reopen();
  for (const Calibration& calibration : {project->calibration(), project->events()[0].calibration}) {
    EXPECT_EQ(calibration.fps, 0.5);
    EXPECT_EQ(calibration.px_per_mm, 12);
  }
  EXPECT_EQ(project->events()[0].baseline_count, 30);
}

TEST_F(ProjectWriterTest, OnlyRelativePathsChange) {
  draft_["manifest.json"] = R"({"metadata": {"dc_trace_attachment": {"source_path": "ephys\\a.h5"}}})";
  Write({.stack_folder = "/found"});
  EXPECT_EQ(Reopen()->stack().input_dir, "/found");
  EXPECT_EQ(Reopen()->trace()->source_path, draft_.folder() / "ephys/a.h5");
  for (const std::string path : {R"(D:\Imaging)", "C:/frames", R"(\\server\share)", "/Volumes/Gone"}) {
    draft_["stack.json"] =
        Json{{"input_dir", path}, {"frame_count", 60}, {"frame_height", 6}, {"frame_width", 70}}.dump();
    Write({.stack_folder = "/found"});
    EXPECT_EQ(Reopen()->stack().input_dir, path);
  }
}

TEST_F(ProjectWriterTest, EmbedsSourcesWithoutDeflating) {
  const std::string frame(600'000, 'x');
  PutFile(draft_.folder() / "frames/a_1.tif", frame);
  EXPECT_TRUE(Write({.sources_to_embed = {draft_.folder() / "frames/a_1.tif"}})["images/a_1.tif"] == frame);
  const auto project = Reopen();
  EXPECT_TRUE(project->embeds_sources());
  EXPECT_THAT(project->embedded_files(),
              testing::ElementsAre(testing::FieldsAre("a_1.tif", "images/a_1.tif")));
  EXPECT_EQ(project->archive().Find("images/a_1.tif")->method, ZipEntry::kStored);
  EXPECT_TRUE(Write(*project)["images/a_1.tif"] == frame);
}

TEST_F(ProjectWriterTest, ResultsReplaceThoseOfAnEarlierRun) {
  const Path table = draft_.folder() / "frame_metrics.csv";
  PutFile(table, "first");
  EXPECT_EQ(
      Write({.results = {{"old label", {table}}}, .run_json = "1"})["results/old label/frame_metrics.csv"],
      "first");
  PutFile(table, "second");
  ZipEntries entries = Write(*Reopen(), {.results = {{"SD", {table}}}, .run_json = "2"});
  EXPECT_FALSE(entries.contains("results/old label/frame_metrics.csv"));
  EXPECT_EQ(entries["results/SD/frame_metrics.csv"], "second");
  EXPECT_EQ(entries["results/run.json"], "2");
}

TEST_F(ProjectWriterTest, StopsWhenCancelledOrWhenAFileIsGone) {
  const auto project = Must(draft_.Open());
  MemoryFile file;
  EXPECT_TRUE(
      absl::IsCancelled(WriteProject(LocalFileSystem(), *project, {.cancelled = [] { return true; }}, file)));
  EXPECT_THAT(ErrorOf(WriteProject(LocalFileSystem(), *project,
                                   {.sources_to_embed = {draft_.folder() / "gone.tif"}}, file)),
              HasSubstr("gone.tif"));
}

int Below(int end) { return *rc::gen::resize(100, rc::gen::inRange(0, end)); }

// In either layout, with frame numbers that may fall in the event under any origin.
Json RandomPrompts() {
  const bool reference = Below(2) == 0;
  const auto frame = [] { return std::array{0, 5, 30, 40}[Below(4)] + Below(6); };
  Json prompts = reference ? Json{{"schema_version", 6}} : Json{{"frames", Json::object()}};
  for (int i = Below(5); i > 0; --i) {
    Json polygon = Json::array();
    for (int vertex = Below(6); vertex > 0; --vertex)
      polygon.push_back({Below(160) / 2.0 - 5, Below(16) / 2.0 - 1});
    prompts["persistent_regions"].push_back({{"mode", Below(2) == 0 ? "include" : "exclude"},
                                             {"enabled", Below(5) != 0},
                                             {reference ? "start_frame" : "frame_start", frame()},
                                             {reference ? "end_frame" : "frame_end", frame()},
                                             {reference ? "vertices" : "polygon", polygon}});
  }
  for (int i = Below(8); i > 0; --i) {
    Json& layer = reference ? prompts["paint_layers"].emplace_back(Json{{"frame", frame()}})
                            : prompts["frames"][std::to_string(frame())];
    layer[Below(2) == 0 ? "paint_plus_rle" : "paint_minus_rle"] = {{"shape", {6, 70}},
                                                                   {"runs", {{Below(300), Below(120)}}}};
  }
  return prompts;
}

RC_GTEST_FIXTURE_PROP(ProjectWriterTest, TheWrittenProjectHasTheSameMasksAndNeedsNoSecondUpgrade, ()) {
  const std::array<Json, 4> origins = {nullptr, "analysis_scope_local", "event_local", "global"};
  draft_.SetFlags(
      std::array{"", R"("baseline_pre_frames": 5)", R"("analysis_scope_start_idx": 35)"}[Below(3)]);
  draft_.SetNumberedMasks(std::array{4, 9, 34, 44}[Below(4)]);
  draft_["events/e/prompts.json"] = RandomPrompts().dump();
  if (Below(3) != 0) {
    draft_.SetSidecar(
        R"("masks_committed_ref": "events/e/masks.npz", "prompts_ref": "events\\e\\prompts.json", "prompts_frame_origin": )" +
        origins[Below(4)].dump());
  }
  const auto before = Must(draft_.Open());
  const ZipEntries once = Write(*before);
  const auto after = Reopen();
  const FrameRange frames = before->events()[0].baseline_and_frames();
  RC_ASSERT(after->events()[0].baseline_and_frames() == frames);
  RC_ASSERT(ComposedMasks(*after, after->events()[0], frames) ==
            ComposedMasks(*before, before->events()[0], frames));
  RC_ASSERT(Write(*after) == once);
}

}  // namespace
}  // namespace swellgrid
