#include "core/results/quality_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace swellgrid {
namespace {

using Detail = std::optional<std::string>;

int FrameAt(const Metrics& metrics, size_t i) { return metrics.event.frames.first.value() + i; }

// An empty frame is a gap, not a shrinking.
Detail Shrinks(const Metrics& metrics) {
  constexpr double kLeastLoss = 0.1;
  const double peak_px = MaxOf(metrics.area_px);
  double most_px = 0;
  for (size_t i = 0; i < metrics.area_px.size(); ++i) {
    const double px = metrics.area_px[i];
    if (px > 0 && most_px - px > kLeastLoss * peak_px) {
      return fmt::format("by frame {} the mask has shrunk by {:.0f}%", FrameAt(metrics, i),
                         100 * (1 - px / most_px));
    }
    most_px = std::fmax(most_px, px);
  }
  return std::nullopt;
}

Detail Jumps(const Metrics& metrics) {
  constexpr double kLeastGain = 0.1, kTimesNeighbours = 3;
  // Growth a frame, from each mask to the next that is not empty.
  std::vector<std::pair<size_t, double>> gains;
  std::optional<size_t> last;
  for (size_t i = 0; i < metrics.area_px.size(); ++i) {
    if (!(metrics.area_px[i] > 0)) continue;
    if (last) gains.emplace_back(i, (metrics.area_px[i] - metrics.area_px[*last]) / (i - *last));
    last = i;
  }
  const double peak_px = MaxOf(metrics.area_px);
  for (size_t i = 0; gains.size() > 1 && i < gains.size(); ++i) {
    const auto [frame, gain_px] = gains[i];
    const double beside_px = std::max(i > 0 ? std::abs(gains[i - 1].second) : 0,
                                      i + 1 < gains.size() ? std::abs(gains[i + 1].second) : 0);
    if (gain_px > kLeastGain * peak_px && gain_px > kTimesNeighbours * beside_px) {
      return fmt::format("at frame {} the mask jumps by {:.0f}% of its peak area", FrameAt(metrics, frame),
                         100 * gain_px / peak_px);
    }
  }
  return std::nullopt;
}

Detail Gaps(const Metrics& metrics) {
  const Series& area_px = metrics.area_px;
  const auto covers = [](double px) { return px > 0; };
  const auto first = std::find_if(area_px.begin(), area_px.end(), covers);
  if (first == area_px.end()) return std::nullopt;
  const auto end = std::find_if(area_px.rbegin(), area_px.rend(), covers).base();
  const auto gap = std::find(first, end, 0.0);
  if (gap == end) return std::nullopt;
  return fmt::format("the mask is empty in {} of the frames between others, first at frame {}",
                     std::count(first, end, 0.0), FrameAt(metrics, gap - area_px.begin()));
}

Detail LeavesRoi(const Metrics& metrics) {
  constexpr double kLeastOutside = 0.02;
  const Series& whole_px = metrics.measured.mask_area_px;
  const double peak_px = MaxOf(whole_px);
  for (size_t i = 0; i < whole_px.size(); ++i) {
    if (whole_px[i] - metrics.area_px[i] > kLeastOutside * peak_px) {
      return fmt::format("from frame {} the mask reaches outside the ROI, where it is not measured",
                         FrameAt(metrics, i));
    }
  }
  return std::nullopt;
}

// By the least-squares line through the baseline frames.
Detail BaselineDrifts(const Metrics& metrics) {
  constexpr double kLeastDrift = 0.01, kLeastStandardErrors = 3;
  const int count = metrics.event.baseline.size();
  if (count < 4) return std::nullopt;
  double xx = 0, xy = 0, yy = 0;
  for (int i = 0; i < count; ++i) {
    const double x = i - (count - 1) / 2.0, y = metrics.delta_i_over_baseline_i[i];
    xx += x * x, xy += x * y, yy += y * y;
  }
  const double slope = xy / xx, error = std::sqrt(std::max(yy - slope * xy, 0.0) / (count - 2) / xx),
               drift = slope * (count - 1);
  if (!(std::abs(drift) > kLeastDrift && std::abs(slope) > kLeastStandardErrors * error)) return std::nullopt;
  return fmt::format("the intensity drifts by {:+.1f}% over the baseline frames", 100 * drift);
}

Detail UnusualSpeed(double mm_per_min) {
  constexpr double kSlowest = 1, kFastest = 10;
  if (!(mm_per_min < kSlowest || mm_per_min > kFastest)) return std::nullopt;
  return fmt::format(
      "the wave speed of {:.3g} mm/min is outside {} to {}; check the frame rate and the scale", mm_per_min,
      kSlowest, kFastest);
}

}  // namespace

std::vector<QualityFlag> QualityFlags(const Metrics& metrics, const WaveSpread& spread) {
  std::vector<QualityFlag> flags;
  for (const auto& [name, detail] :
       {std::pair{"mask_shrinks", Shrinks(metrics)},
        {"mask_jumps", Jumps(metrics)},
        {"gaps", Gaps(metrics)},
        {"leaves_roi", LeavesRoi(metrics)},
        {"baseline_drifts", BaselineDrifts(metrics)},
        {"unusual_speed", UnusualSpeed(metrics.MmPerMin(spread.speed.median))}}) {
    if (detail) flags.push_back({name, *detail});
  }
  return flags;
}

}  // namespace swellgrid
