#include "core/results/quality_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace swellgrid {
namespace {

using Detail = std::optional<std::string>;

int FrameAt(const Metrics& metrics, size_t i) { return metrics.event.frames.first.value() + i; }

// `sign` is 1 for a jump and -1 for a drop. A wave grows, and may fade, smoothly.
Detail AbruptStep(const Metrics& metrics, int sign) {
  constexpr double kLeastShare = 0.1, kTimesNeighbours = 3;
  struct Step {
    int frame;
    double px_per_period;
  };
  std::vector<Step> steps;
  const std::vector<MaskFault>& faults = metrics.measured.mask_faults;
  for (int i = 0, last = -1; i < std::ssize(faults); ++i) {
    if (faults[i] != MaskFault::kNone) continue;
    if (last >= 0) {
      steps.push_back({i, (metrics.area_px[i] - metrics.area_px[last]) /
                              metrics.clock.PeriodsAfter(metrics.event.frames.first + last, i - last)});
    }
    last = i;
  }
  const double peak_px = MaxOf(metrics.area_px);
  // A thin straight band gains and loses whole rows of pixels.
  const int row_px = std::max(metrics.measured.frame_size.height, metrics.measured.frame_size.width);
  for (size_t i = 0; steps.size() > 1 && i < steps.size(); ++i) {
    const double px = sign * steps[i].px_per_period;
    const double beside_px = std::max(i > 0 ? std::abs(steps[i - 1].px_per_period) : 0,
                                      i + 1 < steps.size() ? std::abs(steps[i + 1].px_per_period) : 0);
    if (px > std::max<double>(kLeastShare * peak_px, row_px) && px > kTimesNeighbours * beside_px) {
      return fmt::format("at frame {} the mask {} by {:.0f}% of its peak area",
                         FrameAt(metrics, steps[i].frame), sign > 0 ? "jumps" : "shrinks",
                         100 * px / peak_px);
    }
  }
  return std::nullopt;
}

// Masks that are empty before the wave or after it are no fault.
Detail Faulty(const Metrics& metrics, MaskFault fault, std::string_view what) {
  const std::vector<MaskFault>& faults = metrics.measured.mask_faults;
  const auto has_mask = [](MaskFault other) { return other != MaskFault::kLost; };
  const auto first = std::ranges::find_if(faults, has_mask);
  if (first == faults.end()) return std::nullopt;
  const auto end = std::find_if(faults.rbegin(), faults.rend(), has_mask).base();
  const auto count = std::count(first, end, fault);
  if (count == 0) return std::nullopt;
  return fmt::format("the mask {} in {} frame{}, first at frame {}", what, count, count == 1 ? "" : "s",
                     FrameAt(metrics, std::find(first, end, fault) - faults.begin()));
}

// By the least-squares line through the baseline frames. A drift that is small beside the wave does no harm.
Detail BaselineDrifts(const Metrics& metrics, double amplitude) {
  constexpr double kLeastStandardErrors = 3;
  const double least_drift = std::fmax(0.02, std::abs(amplitude) / 2);
  const int count = metrics.event.baseline.size();
  if (count < 4) return std::nullopt;
  double xx = 0, xy = 0, yy = 0;
  for (int i = 0; i < count; ++i) {
    const double x = i - (count - 1) / 2.0, y = metrics.delta_i_over_baseline_i[i];
    xx += x * x, xy += x * y, yy += y * y;
  }
  const double slope = xy / xx, error = std::sqrt(std::max(yy - slope * xy, 0.0) / (count - 2) / xx),
               drift = slope * (count - 1);
  if (!(std::abs(drift) > least_drift && std::abs(slope) > kLeastStandardErrors * error)) return std::nullopt;
  return fmt::format("the intensity drifts by {:+.1f}% over the baseline frames", 100 * drift);
}

Detail UnusualSpeed(double mm_per_min) {
  constexpr double kSlowest = 1, kFastest = 10;
  if (!(mm_per_min < kSlowest || mm_per_min > kFastest)) return std::nullopt;
  return fmt::format(
      "the wave speed of {:.3g} mm/min is outside {} to {}; check the frame rate and the scale", mm_per_min,
      kSlowest, kFastest);
}

Detail SpeedsDiffer(double wave_mm_per_min, double contour_um_per_sec) {
  constexpr double kMostDifference = 0.3;
  const double contour_mm_per_min = contour_um_per_sec * 60 / 1000;
  if (!(std::abs(contour_mm_per_min / wave_mm_per_min - 1) > kMostDifference)) return std::nullopt;
  return fmt::format("the wave speed is {:.3g} mm/min, but the contour speed {:.3g} mm/min", wave_mm_per_min,
                     contour_mm_per_min);
}

}  // namespace

std::vector<QualityFlag> QualityFlags(const Metrics& metrics, const Findings& findings) {
  const double mm_per_min = findings.spread ? metrics.MmPerMin(findings.spread->speed.median) : kEmpty;
  std::vector<QualityFlag> flags;
  for (const auto& [name, detail] :
       {std::pair{"mask_shrinks", AbruptStep(metrics, -1)},
        {"mask_jumps", AbruptStep(metrics, 1)},
        {"mask_leaks", Faulty(metrics, MaskFault::kLeak, "leaks far beyond the wave")},
        {"masks_held", Faulty(metrics, MaskFault::kHeld, "is a copy of an earlier one")},
        {"gaps", Faulty(metrics, MaskFault::kLost, "is empty, or mostly lost,")},
        {"baseline_drifts", BaselineDrifts(metrics, findings.signal.amplitude)},
        {"unusual_speed", UnusualSpeed(mm_per_min)},
        {"speeds_differ", SpeedsDiffer(mm_per_min, MeanOf(metrics.speed_um_per_sec))}}) {
    if (detail) flags.push_back({name, *detail});
  }
  return flags;
}

}  // namespace swellgrid
