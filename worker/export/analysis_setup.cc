#include "worker/export/analysis_setup.h"

#include <tbb/concurrent_unordered_map.h>

#include <algorithm>
#include <cmath>

#include "core/base/digest.h"
#include "core/base/numbers/quantile.h"
#include "kernels/phase_correlation.h"

namespace swellgrid {
namespace {

using enum FrameLoader::Use;

bool HasBaseline(const Event& event) {
  return event.processing.baseline_subtraction && !event.baseline.empty();
}

// The frame denoised and smoothed, in `room`; or nothing if that is flat.
absl::StatusOr<std::span<const float>> PatternOf(const JobContext& context, Lane& lane, FrameIndex frame,
                                                 Buffer& room) {
  SG_RETURN_IF_ERROR(context.frames.Load(lane, frame, kAgainLater));
  room.Reserve(context.size().pixels() * sizeof(float));
  const std::span pattern(room.data<float>(), context.size().pixels());
  SG_RETURN_IF_ERROR(lane.CopyProcessed(pattern));
  const bool flat = std::adjacent_find(pattern.begin(), pattern.end(), std::not_equal_to()) == pattern.end();
  return flat ? std::span<const float>() : pattern;
}

absl::Status FindOffsets(const JobContext& context, AnalysisRecord& record) {
  constexpr double kLeastResponse = 0.001;
  const FrameRange frames = context.event.baseline_and_frames();
  std::optional<PhaseCorrelator> correlator;
  SG_RETURN_IF_ERROR(context.lanes.With([&](Lane& lane) -> absl::Status {
    const auto timer = context.clock.Time(Stage::kBaseline);
    Buffer room;
    SG_ASSIGN_OR_RETURN(const auto first, PatternOf(context, lane, frames.first, room));
    if (!first.empty()) correlator.emplace(context.size(), first);
    return absl::OkStatus();
  }));
  struct Room {
    Buffer pattern;
    Buffer spectrum;
  };
  tbb::concurrent_unordered_map<const Lane*, Room> rooms;
  std::vector<std::optional<Point>> found(frames.size() - 1);
  SG_RETURN_IF_ERROR(context.lanes.ForEach(correlator ? frames.size() - 1 : 0, [&](Lane& lane, int i) {
    const auto timer = context.clock.Time(Stage::kBaseline);
    Room& room = rooms[&lane];
    const auto pattern = PatternOf(context, lane, frames.first + i + 1, room.pattern);
    if (!pattern.ok() || pattern->empty()) return pattern.status();
    const auto [offset, response] = correlator->Of(*pattern, room.spectrum);
    if (response > kLeastResponse && std::isfinite(offset.x + offset.y)) found[i] = offset;
    return absl::OkStatus();
  }));
  record.offsets_px = {Point()};
  for (const std::optional<Point>& offset : found) {
    if (!offset) record.fallback_indices.push_back(static_cast<int>(record.offsets_px.size()));
    record.offsets_px.push_back(offset.value_or(record.offsets_px.back()));
  }
  return absl::OkStatus();
}

absl::Status TakeBaseline(const JobContext& context, const AnalysisSetup& setup, uint64_t band_bytes) {
  const FrameRange frames = context.event.baseline;
  Workspace& workspace = context.lanes.workspace();
  SG_ASSIGN_OR_RETURN(const std::vector<Rows> bands, workspace.PlanBands(frames.size(), band_bytes));
  for (const Rows rows : bands) {
    SG_RETURN_IF_ERROR(workspace.StartBand(frames.size(), rows));
    SG_RETURN_IF_ERROR(context.lanes.ForEach(frames.size(), [&](Lane& lane, int i) {
      const auto timer = context.clock.Time(Stage::kBaseline);
      SG_RETURN_IF_ERROR(context.frames.Load(lane, frames.first + i, kAgainLater, setup.OffsetOf(i)));
      return lane.AddToBand(i);
    }));
    const auto timer = context.clock.Time(Stage::kBaseline);
    SG_RETURN_IF_ERROR(workspace.FinishBand());
  }
  return absl::OkStatus();
}

// Which of `count` values are kept for a sample.
class Thinning {
 public:
  explicit Thinning(int64_t count) : count_(count) {}

  int64_t kept() const { return std::min(count_, kMost); }
  int64_t PlaceOf(int64_t i) const {
    if (count_ <= kMost) return i;
    if (i == kMost - 1) return count_ - 1;
    return static_cast<int64_t>(static_cast<double>(i) * (static_cast<double>(count_ - 1) / (kMost - 1)));
  }

 private:
  static constexpr int64_t kMost = 262144;
  int64_t count_;
};

// Only the pixels that survive both thinnings are processed.
absl::Status FindRange(const JobContext& context, AnalysisSetup& setup) {
  constexpr int kEvery = 5;
  const FrameRange frames = context.event.baseline_and_frames();
  const int sampled = (frames.size() + kEvery - 1) / kEvery;
  const Thinning of_frame(static_cast<int64_t>(context.size().pixels())), of_all(sampled * of_frame.kept());
  std::vector<uint32_t> places(of_all.kept());
  std::vector<size_t> starts;
  for (int64_t i = 0, frame_start = 0; i < of_all.kept(); ++i) {
    const int64_t joined = of_all.PlaceOf(i);
    while (joined >= of_frame.kept() * static_cast<int64_t>(starts.size())) {
      frame_start = of_frame.kept() * static_cast<int64_t>(starts.size());
      starts.push_back(i);
    }
    places[i] = of_frame.PlaceOf(joined - frame_start);
  }
  starts.push_back(places.size());

  std::vector<float> values(places.size());
  SG_RETURN_IF_ERROR(context.lanes.ForEach(sampled, [&](Lane& lane, int i) {
    const auto timer = context.clock.Time(Stage::kBaseline);
    SG_RETURN_IF_ERROR(
        context.frames.Load(lane, frames.first + i * kEvery, kAgainLater, setup.OffsetOf(i * kEvery)));
    const size_t count = starts[i + 1] - starts[i];
    return lane.SampleProcessed(std::span(places).subspan(starts[i], count),
                                std::span(values).subspan(starts[i], count));
  }));
  if (!std::all_of(values.begin(), values.end(), [](float value) { return std::isfinite(value); })) {
    return BadInput("pixel values are too large for analysis images, which are made in single precision");
  }
  setup.range = {static_cast<float>(Quantile<float>(values, 0.01)),
                 static_cast<float>(Quantile<float>(values, 0.99))};
  setup.record.p1 = setup.range->low;
  setup.record.p99 = setup.range->high;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<AnalysisSetup> SetUpAnalysis(const JobContext& context, uint64_t band_bytes) {
  const Processing& processing = context.event.processing;
  AnalysisSetup setup;
  if (processing.stabilization) SG_RETURN_IF_ERROR(FindOffsets(context, setup.record));
  if (HasBaseline(context.event)) SG_RETURN_IF_ERROR(TakeBaseline(context, setup, band_bytes));
  if (processing.global_normalization) SG_RETURN_IF_ERROR(FindRange(context, setup));
  return setup;
}

absl::StatusOr<std::optional<AnalysisRecord::Baseline>> DescribeBaseline(const JobContext& context) {
  if (!HasBaseline(context.event)) return std::nullopt;
  const auto timer = context.clock.Time(Stage::kBaseline);
  const Size size = context.size();
  const Buffer buffer(size.pixels() * sizeof(float));
  const std::span values(buffer.data<float>(), size.pixels());
  SG_RETURN_IF_ERROR(context.lanes.workspace().CopyBaseline(values));
  std::string sha256 =
      Sha256().Add(fmt::format("float32[{}, {}]", size.height, size.width)).Add(buffer.bytes()).Finish();
  return AnalysisRecord::Baseline{std::move(sha256), static_cast<float>(Quantile(values, 0.5))};
}

}  // namespace swellgrid
