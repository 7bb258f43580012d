#include "worker/science/places/wave_timing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/results/thresholds.h"

namespace swellgrid {
namespace {

// When the wave crossed a pixel, in periods; kEmpty if the masks do not tell.
double CrossingTimeOf(const ArrivalMap& map, int y, int x) {
  if (map.row(y)[x] < 0) return kEmpty;
  const ArrivalMap::Step& step = map.steps()[map.row(y)[x]];
  using enum ArrivalMap::Step::Kind;
  if (step.kind == kOrdinary) return (step.from + step.to) / 2;
  // A first mask that is still small has only just begun.
  if (step.kind == kFirst)
    return step.px <= std::numbers::pi * std::pow(map.usual_tile_px(), 2) ? step.to : kEmpty;
  const auto crossing = step.kind == kAfterAWait ? map.CrossingAt(y, x) : std::nullopt;
  return crossing ? crossing->time : kEmpty;
}

// An electrode hides the tissue at its tip. So a plane is fitted to the nearest pixels that the wave is seen
// to cross, and is read at the tip.
double ArrivalAtTip(const ArrivalMap& map, double tip_x, double tip_y) {
  constexpr double kLeastRadiusPx = 3, kSamplesAcross = 12;
  const double reach_px =
      std::clamp<double>(2 * kElectrodeReachMm * map.px_per_mm(), kLeastRadiusPx, kMaxFrameSide);
  for (double radius_px = std::max(reach_px / 4, kLeastRadiusPx);;
       radius_px = std::min(2 * radius_px, reach_px)) {
    const int skip = std::max<int>(radius_px / kSamplesAcross, 1);
    double n = 0, sx = 0, sy = 0, st = 0, sxx = 0, sxy = 0, syy = 0, sxt = 0, syt = 0, nearest_px = HUGE_VAL;
    for (int y = std::max(tip_y - radius_px, 0.0); y <= std::min(tip_y + radius_px, map.size().height - 1.0);
         y += skip) {
      for (int x = std::max(tip_x - radius_px, 0.0); x <= std::min(tip_x + radius_px, map.size().width - 1.0);
           x += skip) {
        const double dx = x - tip_x, dy = y - tip_y,
                     t = std::hypot(dx, dy) > radius_px ? kEmpty : CrossingTimeOf(map, y, x);
        if (std::isnan(t)) continue;
        ++n, sx += dx, sy += dy, st += t, sxx += dx * dx, sxy += dx * dy, syy += dy * dy, sxt += dx * t,
            syt += dy * t;
        nearest_px = std::min(nearest_px, std::hypot(dx, dy));
      }
    }
    if (nearest_px <= radius_px / 2) {
      const double xx = sxx - sx * sx / n, xy = sxy - sx * sy / n, yy = syy - sy * sy / n;
      const double xt = sxt - sx * st / n, yt = syt - sy * st / n, determinant = xx * yy - xy * xy;
      if (determinant > 1)
        return (st - (sx * (yy * xt - xy * yt) + sy * (xx * yt - xy * xt)) / determinant) / n;
    }
    if (radius_px >= reach_px) return kEmpty;
  }
}

}  // namespace

WaveTiming MeasureTiming(const Event& event, const v1::Settings& settings, const ArrivalMap& map) {
  WaveTiming timing{.has_electrode = settings.has_electrode_x_px()};
  if (map.steps().empty() || !event.calibration.fps) return timing;
  if (!settings.stimulus_sec().empty()) {
    const double start_sec = event.calibration.clock().Seconds(event.frames.first + map.first_arrival());
    for (const double sec : settings.stimulus_sec()) {
      if (sec <= start_sec) timing.latency_sec = std::fmin(timing.latency_sec, start_sec - sec);
    }
    if (std::isnan(timing.latency_sec))
      timing.why_empty.emplace_back("no latency: the wave began before the stimulus");
  }
  if (timing.has_electrode) {
    timing.electrode_arrival_sec =
        ArrivalAtTip(map, settings.electrode_x_px(), settings.electrode_y_px()) / *event.calibration.fps;
    if (std::isnan(timing.electrode_arrival_sec)) {
      timing.why_empty.push_back(
          fmt::format("no arrival at the electrode or DC shift delay: the masks do not show the wave pass "
                      "within {} mm of it",
                      kElectrodeReachMm));
    }
  }
  return timing;
}

}  // namespace swellgrid
