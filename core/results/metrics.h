// An event's measurements in the units of its tables. Whatever needs missing calibration is kEmpty.

#ifndef SWELLGRID_CORE_RESULTS_METRICS_H_
#define SWELLGRID_CORE_RESULTS_METRICS_H_

#include <cstdint>
#include <vector>

#include "core/project/event.h"
#include "core/results/measurements.h"

namespace swellgrid {

// Over the values that are there; kEmpty if there are none.
double MeanOf(const Series& values);
double MaxOf(const Series& values);

enum class AreaKind { kPixels, kOutline };

// `event` and `measured` must outlive it.
struct Metrics {
  Metrics(const Event& event, const Measurements& measured, AreaKind area_kind);

  // The usual rate. Frames may come unevenly, so times are the clock's.
  double fps() const { return event.calibration.fps.value_or(kEmpty); }
  double px_per_mm() const { return event.calibration.px_per_mm.value_or(kEmpty); }
  double SecondsFromStart(FrameIndex frame) const {
    return clock.SecondsAfter(event.frames.first, frame - event.frames.first);
  }
  double Mm2(double px) const { return px / (px_per_mm() * px_per_mm()); }
  double MmPerMin(double px_per_period) const { return px_per_period * fps() * 60 / px_per_mm(); }
  // Of the ROI, or of the frame.
  double Percent(double px) const {
    return 100 * px / measured.roi_px.value_or(measured.frame_size.pixels());
  }

  const Event& event;
  const Measurements& measured;
  AreaKind area_kind;
  FrameClock clock;

  // By event frame, all of them full length.
  Series speed_um_per_sec;
  Series area_px;
  Series area_mm2;
  Series relative_area_pct;
  // The tracks that have a speed, and their mean by area.
  std::vector<int64_t> tracks_with_speed;
  Series weighted_speed_um_per_sec;

  // By baseline frame and then event frame, full length too.
  Series intensity;
  Series delta_i_over_baseline_i;
  double baseline_intensity = kEmpty;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_RESULTS_METRICS_H_
