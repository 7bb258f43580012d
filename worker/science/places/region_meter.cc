#include "worker/science/places/region_meter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/numbers/quantile.h"
#include "core/results/regions.h"
#include "core/results/thresholds.h"
#include "worker/science/masks/wave_spread.h"
#include "worker/science/signal/wave_signal.h"

namespace swellgrid {
namespace {

// Patches of the usual size where they fit, and single pixels in a region too thin for them.
std::vector<Box> PatchesIn(const BitMask& mask, const std::vector<PixelRun>& runs, double px_per_mm) {
  constexpr size_t kLeastPatches = 20, kMostPatches = 200;
  std::vector<Box> patches = PatchesOver(mask.Bounds(), px_per_mm);
  std::erase_if(patches, [&](Box patch) {
    const int right = patch.x + patch.width - 1, bottom = patch.y + patch.height - 1;
    return !mask.Holds(patch.y, patch.x) || !mask.Holds(patch.y, right) || !mask.Holds(bottom, patch.x) ||
           !mask.Holds(bottom, right);
  });
  if (patches.size() < kLeastPatches) {
    patches.clear();
    for (const PixelRun run : runs) {
      for (int x = run.begin; x < run.end; ++x) patches.push_back({x, run.y, 1, 1});
    }
  }
  std::vector<Box> kept(std::min(patches.size(), kMostPatches));
  for (size_t i = 0; i < kept.size(); ++i) kept[i] = patches[i * patches.size() / kept.size()];
  return kept;
}

// The mean of the middle half. A median would jump by a whole frame in a region that two frames cross.
double MiddleOf(Series values) {
  std::ranges::sort(values);
  const size_t outer = values.size() / 4;
  return std::accumulate(values.begin() + outer, values.end() - outer, 0.0) / (values.size() - 2 * outer);
}

}  // namespace

RegionMeter::RegionMeter(const FijiRoi& region, const ArrivalMap& map)
    : RegionMeter(region, map, PixelsOf(region, map.size(), map.px_per_mm())) {}

RegionMeter::RegionMeter(const FijiRoi& region, const ArrivalMap& map, const BitMask& mask)
    : region_(region),
      map_(map),
      runs_(mask.Runs()),
      area_px_(mask.Count()),
      patches_(PatchesIn(mask, runs_, map.px_per_mm())) {}

void RegionMeter::Add(FrameIndex frame, FrameView pixels) {
  patches_.Add(frame, pixels);
  double sum = 0;
  WithPixelType(pixels.format.type, [&](auto zero) {
    for (const PixelRun run : runs_) {
      const auto* row = pixels.row<decltype(zero)>(run.y);
      double of_run = 0;
#pragma omp simd reduction(+ : of_run)
      for (int x = run.begin; x < run.end; ++x) of_run += row[x];
      sum += of_run;
    }
  });
  const std::scoped_lock lock(mutex_);
  means_[frame] = sum / area_px_;
}

double RegionMeter::LocalSpeed() const {
  constexpr int kStops = 200;
  std::vector<SpeedProbe> probes;
  if (region_.kind == FijiRoi::Kind::kLine) {
    for (const auto& [at, along] : StopsAlong(region_.paths[0], kStops))
      probes.push_back({Point(at.x, at.y), Point(along.x, along.y)});
  } else {
    for (const Box patch : patches_.patches())
      probes.push_back({Point(patch.x + (patch.width - 1) / 2.0, patch.y + (patch.height - 1) / 2.0)});
  }
  return SpeedAt(map_, probes);
}

// Against the region's level just before `front_sec`, or in the film's first frames if it begins later.
Series RegionMeter::TraceOf(const Event& event, std::span<const FrameIndex> frames, double front_sec) const {
  constexpr size_t kLeastFrames = 3;
  Series before;
  for (size_t i = frames.size(); i-- > 0;) {
    const double sec = SignalSecondsOf(event, frames[i]);
    if (sec > front_sec && !(i == 0 && before.empty())) continue;
    if (sec < front_sec - kSignalBaselineSec && before.size() >= kLeastFrames) break;
    before.push_back(means_.at(frames[i]));
  }
  const double level = before.empty() ? kEmpty : Median(before);
  Series trace;
  trace.reserve(frames.size());
  for (const FrameIndex frame : frames) trace.push_back(level > 0 ? means_.at(frame) / level - 1 : kEmpty);
  return trace;
}

absl::StatusOr<RegionFindings> RegionMeter::Measure(const Event& event, const WaveSpread& spread,
                                                    std::span<const FrameIndex> frames,
                                                    double& wants_until_sec) const {
  RegionFindings found{.name = region_.name, .kind = region_.kind, .area_px = area_px_};
  if (region_.kind == FijiRoi::Kind::kLine) found.length_px = LengthOf(region_.paths[0]);
  for (const PixelRun run : map_.has_masks() ? runs_ : std::vector<PixelRun>()) {
    const int32_t* row = map_.row(run.y);
    found.reached_px +=
        std::count_if(row + run.begin, row + run.end, [](int32_t frame) { return frame >= 0; });
  }
  if (found.reached_px == 0) {
    found.change = TraceOf(event, frames, 0);
    found.signal.why_empty = {"no figures: the wave's masks never reach the region"};
    return found;
  }
  const SignalMeter meter(event, map_, spread, patches_, 1);
  SG_ASSIGN_OR_RETURN(CourseFit fit, meter.Measure(frames));
  wants_until_sec = std::max(wants_until_sec, fit.wants_until_sec);
  found.signal = std::move(fit.signal);
  const Series& arrivals = meter.arrival_sec();
  if (!arrivals.empty()) found.arrival_sec = MiddleOf(arrivals);
  // Part of a region that holds the first mask was reached when the event began.
  const bool holds_start = std::ranges::any_of(
      patches_.patches(), [&](Box patch) { return map_.row(patch.y)[patch.x] == map_.first_arrival(); });
  const double first_sec = arrivals.empty() || holds_start ? 0 : std::ranges::min(arrivals);
  found.change = TraceOf(event, frames, std::isnan(fit.foot_sec) ? 0 : first_sec + fit.foot_sec);
  found.speed = LocalSpeed();
  if (std::isnan(found.speed))
    found.signal.why_empty.emplace_back("no speed: the arrival map shows no front that crosses the region");
  return found;
}

}  // namespace swellgrid
