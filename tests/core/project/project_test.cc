#include "core/project/project.h"

#include <set>

#include "core/base/json.h"
#include "core/project/writing/mask_array_writer.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kMasks = R"("masks_committed_ref": "events/e/masks.npz")";
constexpr const char* kPrompts = "events/e/prompts.json";
// 3×2 pixels, clear of the numbered masks' row.
constexpr const char* kSquare = "[[0, 2], [2, 2], [2, 3], [0, 3]]";

class ProjectTest : public testing::Test {
 protected:
  const Event& Load(const Overrides& overrides = {}) {
    project_ = Must(draft_.Open(overrides));
    return project_->events()[0];
  }
  absl::StatusOr<std::vector<std::string>> Check() {
    const Event& event = Load();
    return project_->CheckEvent(event);
  }
  std::vector<BitMask> Masks(const Overrides& overrides = {}) {
    const Event& event = Load(overrides);
    return ComposedMasks(*project_, event, event.frames);
  }
  // Of the numbered masks, the one at the event's first frame.
  int FirstMask(const Overrides& overrides = {}) { return Masks(overrides)[0].Bounds().x; }
  std::vector<int64_t> Areas() {
    std::vector<int64_t> areas;
    for (const BitMask& mask : Masks()) areas.push_back(mask.Count());
    return areas;
  }
  int64_t RoiArea() {
    const Event& event = Load();
    const auto roi = Must(project_->Roi(event));
    return roi ? roi->Count() : -1;
  }
  std::string Digest(const Overrides& overrides = {}) {
    const Event& event = Load(overrides);
    return Must(project_->EventDigest(event));
  }
  void SetRegion(const std::string& members, const char* polygon = kSquare) {
    draft_[kPrompts] =
        fmt::format(R"({{"frames": {{}}, "persistent_regions": [{{{}, "polygon": {}}}]}})", members, polygon);
  }

  ProjectDraft draft_;
  std::shared_ptr<const Project> project_;
};

TEST_F(ProjectTest, RefusesWhatSpoilsTheWholeProjectAndNamesTheFile) {
  const auto error = [](const char* entry, const std::string& text) {
    ProjectDraft draft;
    draft[entry] = text;
    return ErrorOf(draft.Open());
  };
  EXPECT_THAT(error("manifest.json", R"({"schema_version": 4})"),
              HasSubstr("draft.swell: manifest.json: it has schema version 4"));
  EXPECT_THAT(error("manifest.json", R"({"persistence": {"owner": "other"}})"),
              HasSubstr("owner is \"other\""));
  EXPECT_THAT(error("stack.json", "{}"), HasSubstr("stack.json: frame_count is missing"));
  EXPECT_THAT(error("stack.json", R"({"frame_count": 1000001, "frame_height": 1, "frame_width": 1})"),
              HasSubstr("limit is 1000000"));
  EXPECT_THAT(error("stack.json", R"({"frame_count": 1, "frame_height": 1, "frame_width": 16385})"),
              HasSubstr("limit is 16384"));
  EXPECT_THAT(error("events.json", "[{"), HasSubstr("events.json: it is not JSON"));
  EXPECT_THAT(error("events.json", Json(10'001, Json::object()).dump()), HasSubstr("limit is 10000"));
  EXPECT_EQ(error("manifest.json", R"({"persistence": {"owner": "host_sdproj"}})"), "(no error)");
}

TEST_F(ProjectTest, ReadsOldSpellingsAndOrdersEvents) {
  draft_["events.json"] = R"([{"id": 7, "start_idx": "9", "end_idx": 12.0, "label": null, "flags": null},
                              {"event_id": "b", "frame_start": 2, "frame_end": 5, "label": "draft.SWELL"},
                              {"event_id": "a", "global_start_idx": 2, "global_end_idx": 5, "label": " "}])";
  Load();
  std::vector<std::string> events;
  for (const Event& event : project_->events()) {
    events.push_back(
        fmt::format("{} {:.12} {} {}", event.id, event.folder, event.frames.size(), event.baseline.size()));
  }
  EXPECT_THAT(events, ElementsAre("a a 4 2", "b draft.SWELL_ 4 2", "7 7 4 9"));
  EXPECT_EQ(project_->FindEvent("7"), &project_->events()[2]);
  EXPECT_EQ(project_->FindEvent("c"), nullptr);
}

TEST_F(ProjectTest, MayHaveNoEvents) {
  draft_["events.json"] = "[]";
  EXPECT_THAT(Must(draft_.Open())->events(), IsEmpty());
}

TEST_F(ProjectTest, ABrokenEventFailsAlone) {
  draft_["events.json"] =
      R"([{"id": "sound", "start_idx": 1, "end_idx": 59}, {"id": "late", "start_idx": 1, "end_idx": 60},
      {"id": "reversed", "start_idx": 5, "end_idx": 4}, {"id": "half", "start_idx": 1.5, "end_idx": 4}, 7,
      {"id": "twin", "start_idx": 1, "end_idx": 2}, {"id": "twin", "label": "other", "start_idx": 3, "end_idx": 4},
      {"id": "flag", "start_idx": 1, "end_idx": 2, "flags": {"analysis_processing": {"smoothing": "often"}}}])";
  Load();
  const auto error = [&](const char* id) { return ErrorOf(project_->CheckEvent(*project_->FindEvent(id))); };
  EXPECT_EQ(error("sound"), "(no error)");
  EXPECT_THAT(error("late"), HasSubstr("past the stack's last frame, 59"));
  EXPECT_THAT(error("reversed"), HasSubstr("before its start"));
  EXPECT_THAT(error("half"), HasSubstr("1.5, not a whole number"));
  EXPECT_THAT(error("row 5 of events.json"), HasSubstr("no event_id"));
  EXPECT_THAT(error("twin"), HasSubstr("repeated by the event \"other\""));
  EXPECT_THAT(error("flag"), HasSubstr("smoothing is \"often\""));
}

TEST_F(ProjectTest, FlagsSetTheBaselineAndTheSwitches) {
  EXPECT_EQ(Load().baseline, (FrameRange{FrameIndex(10), FrameIndex(39)}));
  draft_.SetFlags(
      R"("baseline_pre_frames": "5", "analysis_processing": {"smoothing": "false", "stabilization": 1, "global_normalization": null})");
  const Event event = Load();
  EXPECT_EQ(event.baseline.size(), 5);
  EXPECT_FALSE(event.processing.smoothing);
  EXPECT_TRUE(event.processing.stabilization && event.processing.global_normalization);
  EXPECT_EQ(Load({.baseline_frames = 50}).baseline.size(), 40);
}

TEST_F(ProjectTest, MasksWithNoOriginAreNumberedByTheirLength) {
  for (const auto& [count, first] : {std::pair{34, 30}, {4, 0}, {44, 40}, {60, 40}, {9, 0}}) {
    draft_.SetNumberedMasks(count);
    EXPECT_EQ(FirstMask(), first) << count;
    EXPECT_EQ(FirstMask({.baseline_frames = 5}), first) << count;
  }
}

TEST_F(ProjectTest, AStatedOriginCountsWhateverTheLength) {
  draft_.SetNumberedMasks(44);
  draft_.SetFlags(R"("analysis_scope_start_idx": 33, "baseline_pre_frames": 2)");
  for (const auto& [origin, first] :
       {std::pair{"analysis_scope_local", 7}, {"Event_Local", 0}, {"global", 40}}) {
    draft_.SetSidecar(fmt::format(R"({}, "masks_committed_frame_origin": "{}")", kMasks, origin));
    EXPECT_EQ(FirstMask(), first) << origin;
  }
  draft_.SetSidecar(fmt::format(R"({}, "masks_committed_frame_origin": "local")", kMasks));
  EXPECT_THAT(ErrorOf(Check()), HasSubstr("masks_committed_frame_origin is \"local\""));
}

TEST_F(ProjectTest, TheScopeMayStartBeforeTheStack) {
  draft_.SetFlags(R"("analysis_scope_start_idx": -20)");
  draft_.SetNumberedMasks(64);
  EXPECT_EQ(FirstMask(), 60);
}

TEST_F(ProjectTest, BaselineFramesBeforeTheArrayHaveNoMask) {
  draft_.SetNumberedMasks(4);
  const Event& event = Load({.baseline_frames = 1});
  const std::vector<BitMask> masks = ComposedMasks(*project_, event, event.baseline_and_frames());
  EXPECT_EQ(masks[0].Count(), 0);
  EXPECT_THAT(masks[4].Runs(), ElementsAre(PixelRun{0, 3, 4}));
}

TEST_F(ProjectTest, LayersThatAreKeptStayAsTheyWere) {
  draft_.SetNumberedMasks(4);
  const Event& event = Load();
  auto stream = Must(project_->OpenMasks(event, event.frames));
  const MaskLayers first = Must(stream->Next());
  for (int i = 1; i < 4; ++i) Must(stream->Next());
  stream.reset();
  EXPECT_THAT(first.committed->Runs(), ElementsAre(PixelRun{0, 0, 1}));
}

TEST_F(ProjectTest, MasksThatDoNotFitFailTheEvent) {
  draft_.SetSidecar(kMasks);
  EXPECT_EQ(ErrorOf(Check()), "events/e/masks.npz: it is missing from the project");
  draft_.SetNumberedMasks(3);
  EXPECT_THAT(ErrorOf(Check()), HasSubstr("cut short: they are of frames 40 to 42"));
  draft_.SetNumberedMasks(61);
  EXPECT_THAT(ErrorOf(Check()), HasSubstr("limit is the stack's 60 frames"));
  draft_["events/e/masks.npz"] = EncodeMaskArray(4, {70, 6}, [](int) { return BitMask({70, 6}); });
  EXPECT_EQ(ErrorOf(Check()), "masks are 70×6, frames are 6×70");
}

TEST_F(ProjectTest, AnIdSpeltAnotherWayInTheSidecarFindsItsMasksUnlessTwoEventsCouldMeanIt) {
  draft_.SetNumberedMasks(4);
  const auto areas = [&](const std::string& id, const std::string& key, const std::string& more_rows = "") {
    draft_["events.json"] = fmt::format(R"([{{"id": {}, "start_idx": 40, "end_idx": 43}}{}])", id, more_rows);
    draft_["analysis_sidecar.json"] = fmt::format(R"({{"{}": {{{}}}}})", key, kMasks);
    return Areas();
  };
  const auto found = ElementsAre(1, 1, 1, 1), none = ElementsAre(0, 0, 0, 0);
  EXPECT_THAT(areas("3.0", "3"), found);
  EXPECT_THAT(areas("3", "3.0"), found);
  EXPECT_THAT(areas(R"("cafe\u0301 ")", R"(caf\u00e9)"), found);
  EXPECT_THAT(areas("340282366920938463463374607431768211455", "340282366920938463463374607431768211455"),
              found);
  EXPECT_THAT(areas(R"("03")", "3"), none);
  EXPECT_THAT(areas("3.0", "3", R"(, {"id": 3, "start_idx": 50, "end_idx": 53})"), none);
}

TEST_F(ProjectTest, MasksThatTheSidecarEntryLeavesOutGetANotice) {
  draft_.SetNumberedMasks(4);
  draft_.SetSidecar(R"("metrics_settings": {"frames_per_sec": 2})");
  EXPECT_THAT(Must(Check()), ElementsAre(HasSubstr("events/e/masks.npz is not measured")));
}

TEST_F(ProjectTest, SettingsOfTheWrongKindDoNotPassForAbsentOnes) {
  draft_.SetSidecar(R"("metrics_settings": "{\"frames_per_sec\": 5}")");
  EXPECT_THAT(ErrorOf(Check()), HasSubstr("metrics_settings is"));
  draft_.SetSidecar(R"("metrics_settings": {"roi_mask_ref": ["roi.npz"]})");
  EXPECT_THAT(ErrorOf(Check()), HasSubstr("roi_mask_ref is a list"));
  draft_.SetSidecar("");
  draft_.SetFlags(R"("analysis_processing": ["stabilization"])");
  EXPECT_THAT(ErrorOf(Check()), HasSubstr("analysis_processing is a list"));
}

TEST_F(ProjectTest, ADraftIsNeverMeasured) {
  draft_.SetNumberedMasks(4);
  draft_.SetSidecar(R"("masks_draft_ref": "events/e/masks.npz")");
  const Event& event = Load();
  EXPECT_FALSE(Must(project_->OpenMasks(event, event.frames))->has_masks());
}

TEST_F(ProjectTest, DesktopPromptsWithNoOriginAreNumberedLikeTheMasks) {
  SetRegion(R"("mode": "include", "frame_start": 31, "frame_end": 32)");
  EXPECT_THAT(Areas(), ElementsAre(0, 6, 6, 0));
  draft_.SetNumberedMasks(34);
  EXPECT_THAT(Areas(), ElementsAre(1, 7, 7, 1));
  draft_.SetNumberedMasks(4);
  EXPECT_THAT(Areas(), ElementsAre(1, 1, 1, 1));
}

TEST_F(ProjectTest, ReferencePromptsWithNoOriginCountFromTheEvent) {
  draft_.SetNumberedMasks(34);
  draft_[kPrompts] = fmt::format(R"({{"schema_version": 6, "persistent_regions": [
      {{"mode": "include", "visible": false, "start_frame": 1, "end_frame": 999999999999, "vertices": {0}}},
      {{"mode": "exclude", "start_frame": 2, "end_frame": 2, "vertices": [[1, 0], [60, 0], [60, 5], [1, 5]]}},
      {{"mode": "exclude", "enabled": false, "start_frame": 0, "end_frame": 3, "vertices": {0}}},
      {{"mode": "exclude", "start_frame": 0, "end_frame": 3, "vertices": [[0, 2], [2, 2]]}}],
      "paint_layers": [{{"frame": 0, "paint_plus_rle": {{"shape": [6, 70], "runs": [[70, 4]]}}}}, {{"frame": 1, "strokes": []}}]}})",
                                 kSquare);
  EXPECT_THAT(Areas(), ElementsAre(5, 7, 2, 7));
  EXPECT_THAT(Must(Check()), ElementsAre(HasSubstr("1 of its paint layers")));
}

TEST_F(ProjectTest, AReversedRegionHoldsTheFramesBetweenItsEnds) {
  SetRegion(R"("frame_start": "32", "frame_end": 31.0)");
  EXPECT_THAT(Areas(), ElementsAre(0, 6, 6, 0));
}

TEST_F(ProjectTest, PaintRunsGoOnFromRowToRow) {
  draft_.SetNumberedMasks(4);
  draft_[kPrompts] =
      R"({"frames": {"1": {"paint_plus_rle": {"shape": [6, 70], "runs": [[135, 7], [68, 3], [69, 1]]},
                                          "paint_minus_rle": {"shape": [6, 70], "runs": [[0, 69]]}, "box": [1, 2, 3, 4]}}})";
  EXPECT_THAT(Masks()[1].Runs(),
              ElementsAre(PixelRun{0, 69, 70}, PixelRun{1, 0, 1}, PixelRun{1, 65, 70}, PixelRun{2, 0, 2}));
}

TEST_F(ProjectTest, PromptsThatCannotBeAppliedFailTheEvent) {
  SetRegion(R"("mode": "include")", "[[0, 0], [NaN, 1], [2, 2]]");
  EXPECT_EQ(ErrorOf(Check()),
            "events/e/prompts.json: region 1: vertex 2 of its polygon is not two finite numbers");
  SetRegion(R"("mode": "include")", Json(100'001, 0).dump().c_str());
  EXPECT_THAT(ErrorOf(Check()), HasSubstr("limit is 100000"));
  SetRegion(R"("mode": "erase")");
  EXPECT_THAT(ErrorOf(Check()), HasSubstr("mode is \"erase\""));
  draft_[kPrompts] = R"({"frames": {"1": {"paint_plus_rle": {"shape": [70, 6], "runs": [[0, 1]]}}}})";
  EXPECT_THAT(ErrorOf(Check()), HasSubstr("paint of frame 1: it is 70×6"));
  draft_[kPrompts] = R"({"frames": {"1": {"paint_plus_rle": {"shape": [6, 70], "runs": [[419, 2]]}}}})";
  EXPECT_THAT(ErrorOf(Check()), HasSubstr("does not lie in the frame"));
  draft_[kPrompts] = R"({"schema_version": 7})";
  EXPECT_THAT(ErrorOf(Check()), HasSubstr("schema version 7"));
}

TEST_F(ProjectTest, AnEventsSettingsReplaceTheProjectsKeyByKey) {
  draft_.SetDefaults(R"("frames_per_sec": 2, "scale_px_per_mm": "40", "scale_unit": "Pixels_Per_MM")");
  draft_.SetSidecar(
      R"("metrics_settings": {"frames_per_sec": 0, "scale_px_per_mm": 50, "scale_unit": null})");
  EXPECT_EQ(Load().calibration.fps, 2);
  EXPECT_EQ(Load().calibration.px_per_mm, 50);
  EXPECT_EQ(project_->calibration().px_per_mm, 40);
  EXPECT_EQ(Load({.px_per_mm = 60}).calibration.px_per_mm, 60);
}

TEST_F(ProjectTest, ACalibrationThatCannotBeReadIsUnknown) {
  draft_.SetDefaults(R"("frames_per_sec": 2, "scale_px_per_mm": 40, "scale_unit": "mm_per_px")");
  draft_.SetSidecar(R"("metrics_settings": {"frames_per_sec": "0,5"})");
  EXPECT_THAT(Must(Check()), ElementsAre(HasSubstr("\"0,5\""), HasSubstr("\"mm_per_px\"")));
  EXPECT_EQ(Load().calibration.fps, std::nullopt);
  EXPECT_EQ(Load().calibration.px_per_mm, std::nullopt);
  EXPECT_EQ(Load({.px_per_mm = 60}).calibration.px_per_mm, 60);
}

TEST_F(ProjectTest, TheRoiIsTheMaskElseThePolygonsElseThePoints) {
  EXPECT_EQ(RoiArea(), -1);
  const std::string points = R"("roi_mask_ref": "roi.npz", "roi_points": [[0, 0], [9, 0], [9, 4], [0, 4]])";
  draft_.SetDefaults(
      fmt::format(R"({}, "roi_polygons": [{}, [[2, 3], [3, 3], [3, 4], [2, 4]]])", points, kSquare));
  BitMask mask(ProjectDraft::kSize);
  draft_["roi.npz"] = EncodeRoi(mask);
  EXPECT_EQ(RoiArea(), 9);
  mask.Add({1, 0, 17});
  draft_["roi.npz"] = EncodeRoi(mask);
  EXPECT_EQ(RoiArea(), 17);
  draft_.SetDefaults(points);
  draft_["roi.npz"] = EncodeRoi(BitMask({2, 2}));
  EXPECT_EQ(RoiArea(), 50);
  EXPECT_THAT(Must(Check()), ElementsAre(HasSubstr("it is 2×2")));
  draft_.SetSidecar(fmt::format(R"("metrics_settings": {{"roi_points": {}}})", kSquare));
  EXPECT_EQ(RoiArea(), 6);
}

TEST_F(ProjectTest, AMissingRoiMaskNeverBecomesTheWholeFrame) {
  draft_.SetDefaults(R"("roi_mask_ref": "gone.npz")");
  EXPECT_EQ(ErrorOf(Check()), "gone.npz: it is missing from the project");
  draft_.SetDefaults(fmt::format(R"("roi_mask_ref": "gone.npz", "roi_points": {})", kSquare));
  EXPECT_THAT(Must(Check()), ElementsAre(HasSubstr("gone.npz is missing")));
  EXPECT_EQ(RoiArea(), 6);
}

TEST_F(ProjectTest, EventsShareTheProjectsRoi) {
  draft_.SetDefaults(fmt::format(R"("roi_points": {})", kSquare));
  draft_["events.json"] =
      R"([{"id": "a", "start_idx": 1, "end_idx": 2}, {"id": "b", "start_idx": 1, "end_idx": 2}])";
  const Event& event = Load();
  const auto roi = Must(project_->Roi(event));
  EXPECT_EQ(roi->Count(), 6);
  EXPECT_EQ(roi, Must(project_->Roi(project_->events()[1])));
}

TEST_F(ProjectTest, ReadsTheTraceAndTheEmbeddedFiles) {
  draft_["manifest.json"] = R"({"metadata": {"embed_source_images": true, "dc_trace_attachment":
      {"source_path": "E:\\a.h5", "channel_index": 2.0, "alignment": {"offset_s": -0.5}}}})";
  draft_["images_embedded.json"] = R"({"embedded": {"../../a.png": "images/a.png"}})";
  Load();
  EXPECT_THAT(project_->trace(), testing::Optional(testing::FieldsAre("E:\\a.h5", 2, -0.5)));
  EXPECT_TRUE(project_->embeds_sources());
  EXPECT_THAT(project_->embedded_files(), ElementsAre(testing::FieldsAre("a.png", "images/a.png")));

  draft_["manifest.json"] = R"({"metadata": {"dc_trace_attachment": {"alignment": {"offset_s": NaN}}}})";
  Load();
  EXPECT_EQ(project_->trace(), std::nullopt);
  EXPECT_THAT(project_->notices(), ElementsAre(HasSubstr("offset_s is NaN")));
}

TEST_F(ProjectTest, TheDigestFollowsAllThatChangesResults) {
  std::set<std::string> seen;
  const auto is_new = [&](const Overrides& overrides = {}) { return seen.insert(Digest(overrides)).second; };
  EXPECT_TRUE(is_new());
  EXPECT_TRUE(is_new({.baseline_frames = 3}));
  EXPECT_TRUE(is_new({.fps = 3}));
  draft_.SetNumberedMasks(44);
  EXPECT_TRUE(is_new());
  draft_["events/e/masks.npz"] =
      EncodeMaskArray(44, ProjectDraft::kSize, [](int) { return BitMask(ProjectDraft::kSize); });
  EXPECT_TRUE(is_new());
  SetRegion(R"("mode": "include")");
  EXPECT_TRUE(is_new());
  SetRegion(R"("mode": "exclude")");
  EXPECT_TRUE(is_new());
  SetRegion(R"("mode": "exclude")", "[[0, 2], [2, 2], [2, 4], [0, 3]]");
  EXPECT_TRUE(is_new());
  draft_[kPrompts] = R"({"frames": {"41": {"paint_minus_rle": {"shape": [6, 70], "runs": [[0, 1]]}}}})";
  EXPECT_TRUE(is_new());
  draft_.SetSidecar(kMasks + std::string(R"(, "masks_committed_frame_origin": "event_local")"));
  EXPECT_TRUE(is_new());
  draft_.SetDefaults(R"("scale_px_per_mm": 3)");
  EXPECT_TRUE(is_new());
  draft_.SetDefaults(fmt::format(R"("scale_px_per_mm": 3, "roi_points": {})", kSquare));
  EXPECT_TRUE(is_new());
  draft_["events.json"] = R"([{"id": "e", "start_idx": 40, "end_idx": 42}])";
  EXPECT_TRUE(is_new());
  draft_.SetFlags(R"("analysis_processing": {"smoothing": false})");
  EXPECT_TRUE(is_new());
}

TEST_F(ProjectTest, TheDigestIgnoresTheLabelOtherEventsPointsAndThePath) {
  draft_.SetNumberedMasks(4);
  const std::string before = Digest();
  ProjectDraft other;
  other.SetNumberedMasks(4);
  other["events.json"] =
      R"([{"id": "d", "start_idx": 1, "end_idx": 2}, {"id": "e", "label": "new", "start_idx": 40, "end_idx": 43}])";
  other[kPrompts] = R"({"frames": {"1": {"points": [{"x": 1, "y": 2, "label": 1}]}}})";
  const auto project = Must(other.Open());
  EXPECT_EQ(Must(project->EventDigest(*project->FindEvent("e"))), before);
}

}  // namespace
}  // namespace swellgrid
