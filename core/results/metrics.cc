#include "core/results/metrics.h"

#include <cmath>

namespace swellgrid {
namespace {

// A series that was not measured has no elements.
Series FullLength(Series values, int size) {
  values.resize(size, kEmpty);
  return values;
}

void WeighTrackSpeeds(const Lineage& lineage, Metrics& metrics) {
  const FrameRange frames = metrics.event.frames;
  Series sums(frames.size()), weights(frames.size());
  for (const Track& track : lineage.tracks) {
    for (const TrackPoint& point : track.points) {
      if (!std::isfinite(point.speed_um_per_sec)) continue;
      const int i = point.frame - frames.first;
      sums[i] += point.speed_um_per_sec * point.area_px;
      weights[i] += point.area_px;
      ++metrics.tracks_with_speed[i];
    }
  }
  for (int i = 0; i < frames.size(); ++i) {
    if (weights[i] > 0) metrics.weighted_speed_um_per_sec[i] = sums[i] / weights[i];
  }
}

}  // namespace

double MeanOf(const Series& values) {
  double sum = 0;
  int count = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    sum += value;
    ++count;
  }
  return count > 0 ? sum / count : kEmpty;
}

double MaxOf(const Series& values) {
  double most = kEmpty;
  for (const double value : values) {
    if (std::isfinite(value)) most = std::fmax(most, value);
  }
  return most;
}

Metrics::Metrics(const Event& event, const Measurements& measured, AreaKind area_kind)
    : event(event),
      measured(measured),
      area_kind(area_kind),
      clock(event.calibration.clock()),
      speed_um_per_sec(FullLength(measured.speeds.um_per_sec, event.frames.size())),
      area_px(FullLength(area_kind == AreaKind::kPixels ? measured.area_px : measured.outline_area_px,
                         event.frames.size())),
      tracks_with_speed(event.frames.size()),
      weighted_speed_um_per_sec(event.frames.size(), kEmpty),
      intensity(FullLength(measured.intensity, event.baseline_and_frames().size())),
      baseline_intensity(MeanOf({intensity.begin(), intensity.begin() + event.baseline.size()})) {
  for (const double px : area_px) {
    area_mm2.push_back(Mm2(px));
    relative_area_pct.push_back(Percent(px));
  }
  for (const double value : intensity) {
    delta_i_over_baseline_i.push_back(
        baseline_intensity != 0 ? (value - baseline_intensity) / baseline_intensity : kEmpty);
  }
  if (measured.lineage) WeighTrackSpeeds(*measured.lineage, *this);
}

}  // namespace swellgrid
