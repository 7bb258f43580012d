#include "worker/export/main_pass.h"

#include <algorithm>
#include <cmath>

#include "core/outputs/event/contour_map.h"
#include "core/outputs/layout.h"
#include "core/project/writing/mask_array_writer.h"
#include "core/results/signal_frames.h"
#include "worker/export/frame_images.h"
#include "worker/export/mask_sweep.h"
#include "worker/measure/mask_faults.h"
#include "worker/science/science.h"
#include "worker/science/small_frames.h"

namespace swellgrid {
namespace {

class MainPass {
 public:
  MainPass(const JobContext& context, const AnalysisSetup& analysis)
      : context_(context), event_(context.event), analysis_(analysis), handed_on_(SlotsOf(context)) {
    Measurements& measurements = results_.measurements;
    measurements.frame_size = context.size();
    measurements.roi = context.roi;
    if (context.roi) measurements.roi_px = context.roi->Count();
    const int count = event_.frames.size();
    measurements.area_px = measurements.mask_area_px = measurements.outline_area_px = Series(count, kEmpty);
    if (measured_.Has(v1::OUTPUT_INTENSITY))
      measurements.intensity.resize(event_.baseline_and_frames().size());
    results_.fronts.resize(count);
    results_.composed_outlines.resize(count);
    if (!measured_.empty()) results_.masks.emplace(context.size());
    if (measured_.Has(v1::OUTPUT_ARRIVAL)) {
      const Size size = context.size();
      results_.light = std::make_unique<LightSamples>(PatchesOver(
          context.roi ? context.roi_bounds : Box{0, 0, size.width, size.height}, WorkingScale(event_, size)));
      signal_frames_ = OwnSignalFrames(event_);
    }
    if (measured_.Has(v1::OUTPUT_LINEAGE) && event_.calibration.px_per_mm)
      tracker_.emplace(*event_.calibration.px_per_mm);
  }

  absl::StatusOr<PassResults> Run() {
    std::unique_ptr<OutputFile> masks_file;
    if (context_.outputs.Has(v1::OUTPUT_PROJECT)) {
      const std::string path = fmt::format("{}/composed_masks.npz", kProjectPartsFolder);
      SG_ASSIGN_OR_RETURN(masks_file, context_.folder.Create(v1::OUTPUT_PROJECT, path));
      masks_writer_.emplace(*masks_file, event_.frames.size(), context_.size());
    }
    SG_RETURN_IF_ERROR(SweepMasks(
        context_, event_.baseline_and_frames(),
        [&](Lane& lane, const SweptFrame& swept) { return Work(lane, swept); },
        [&](const SweptFrame& swept) { return Gather(swept); }));
    if (masks_file) {
      SG_RETURN_IF_ERROR(masks_writer_->Finish());
      SG_RETURN_IF_ERROR(masks_file->Close());
    }

    Measurements& measurements = results_.measurements;
    if (!measurements.has_masks)
      measurements.area_px = measurements.mask_area_px = Series(event_.frames.size(), kEmpty);
    if (results_.masks) measurements.mask_faults = FindMaskFaults(*results_.masks, event_);
    if (tracker_) results_.tracks = std::move(*tracker_).Finish();
    results_.small_frames = small_frames_.Take();
    return std::move(results_);
  }

 private:
  // From Work to Gather.
  struct HandedOn {
    FrameShapes shapes;
    MaskArrayWriter::Frame packed;
  };

  absl::Status Work(Lane& lane, const SweptFrame& swept) {
    Measurements& measurements = results_.measurements;
    const int place = swept.frame - event_.baseline_and_frames().first;
    if (!measurements.intensity.empty() || HasPictures(context_, swept.frame, swept.mask)) {
      SG_RETURN_IF_ERROR(LoadAndSample(lane, swept.frame, analysis_.OffsetOf(place)));
    }
    const auto timer = context_.clock.Time(Stage::kMeasure);
    if (!measurements.intensity.empty()) {
      SG_ASSIGN_OR_RETURN(const double sum, lane.SumInRoi());
      const double mean = sum / static_cast<double>(measurements.roi_px.value_or(context_.size().pixels()));
      measurements.intensity[place] = std::isfinite(mean) ? mean : kEmpty;
    }
    SG_RETURN_IF_ERROR(WriteFrameImages(context_, lane, swept.frame, swept.mask, analysis_.range));
    if (!event_.frames.Holds(swept.frame)) return absl::OkStatus();
    MeasureMask(swept);
    if (small_frames_.Wants(swept.frame)) SG_RETURN_IF_ERROR(AddSmallFrame(lane, swept));
    if (masks_writer_) {
      const auto packing = context_.clock.Time(Stage::kWrite);
      handed_on_[swept.slot].packed = MaskArrayWriter::Compress(swept.mask.composed);
    }
    return absl::OkStatus();
  }

  absl::Status LoadAndSample(Lane& lane, FrameIndex frame, Point offset) {
    const auto loading = context_.clock.Time(Stage::kReadFrames);
    SG_ASSIGN_OR_RETURN(const FrameView pixels, context_.frames.Read(lane, frame, FrameLoader::Use::kLast));
    SG_RETURN_IF_ERROR(lane.Load(pixels.data, offset));
    const auto sampling = context_.clock.Time(Stage::kMeasure);
    if (std::ranges::binary_search(signal_frames_, frame)) results_.light->Add(frame, pixels);
    return absl::OkStatus();
  }

  // The frame is loaded: the report needs its intensity.
  absl::Status AddSmallFrame(Lane& lane, const SweptFrame& swept) {
    const auto timer = context_.clock.Time(Stage::kRender);
    Buffer pixels;
    SG_ASSIGN_OR_RETURN(const FrameView grey, GreyOf(lane, context_.size(), pixels));
    return small_frames_.Add(swept.frame, grey, swept.mask.composed);
  }

  void MeasureMask(const SweptFrame& swept) {
    Measurements& measurements = results_.measurements;
    const int place = swept.frame - event_.frames.first;
    measurements.area_px[place] = static_cast<double>(swept.mask.measured_px);
    measurements.mask_area_px[place] = static_cast<double>(swept.mask.composed_px);
    const bool for_map = context_.outputs.Has(v1::OUTPUT_CONTOUR_MAP);
    if (measured_.empty() && !for_map) return;

    const FrameShapes& shapes = handed_on_[swept.slot].shapes = FindShapes(swept.mask, tracker_.has_value());
    results_.fronts[place] = shapes.fronts;
    if (for_map) results_.composed_outlines[place] = shapes.ComposedOutline();
    const double outline_area = shapes.fronts.empty() ? 0 : PolygonArea(shapes.fronts[0].outline->Points());
    if (outline_area > 0) measurements.outline_area_px[place] = outline_area;
  }

  absl::Status Gather(const SweptFrame& swept) {
    ++context_.control.frames_done;
    if (swept.mask.composed_px > 0) results_.measurements.has_masks = true;
    if (!event_.frames.Holds(swept.frame)) return absl::OkStatus();
    const auto timer = context_.clock.Time(Stage::kMeasure);
    HandedOn& handed_on = handed_on_[swept.slot];
    if (tracker_) tracker_->Add(swept.frame, std::move(handed_on.shapes));
    ThinOutlinesUpTo(swept.frame);
    if (results_.masks) results_.masks->Add(swept.mask.measured, swept.mask.measured_px);
    return masks_writer_ ? masks_writer_->Append(handed_on.packed) : absl::OkStatus();
  }

  void ThinOutlinesUpTo(FrameIndex frame) {
    std::vector<OutlineRef>& outlines = results_.composed_outlines;
    if (!outlines[frame - event_.frames.first]) return;
    if (outlined_ && !ContourMapMayShow(event_, outlined_->first, outlined_->last))
      outlines[outlined_->last - event_.frames.first] = nullptr;
    outlined_ = {outlined_ ? outlined_->first : frame, frame};
  }

  const JobContext& context_;
  const Event& event_;
  const AnalysisSetup& analysis_;
  const OutputSet measured_ = MeasuredFor(context_.outputs);
  PassResults results_;
  SmallFrames small_frames_{context_.outputs.Has(v1::OUTPUT_REPORT) ? event_.frames : FrameRange()};
  std::vector<HandedOn> handed_on_;
  std::vector<FrameIndex> signal_frames_;
  // From the first frame that has a composed outline to the latest.
  std::optional<FrameRange> outlined_;
  std::optional<Tracker> tracker_;
  std::optional<MaskArrayWriter> masks_writer_;
};

}  // namespace

absl::StatusOr<PassResults> RunMainPass(const JobContext& context, const AnalysisSetup& analysis) {
  return MainPass(context, analysis).Run();
}

}  // namespace swellgrid
