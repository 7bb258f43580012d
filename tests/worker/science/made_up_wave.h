// A made-up recording of a wave with known figures, taken through the estimators as a job takes it.

#ifndef SWELLGRID_TESTS_WORKER_SCIENCE_MADE_UP_WAVE_H_
#define SWELLGRID_TESTS_WORKER_SCIENCE_MADE_UP_WAVE_H_

#include <cmath>
#include <functional>
#include <vector>

#include "core/project/event.h"
#include "core/results/findings.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// Times are in seconds from the event's first frame. By default a round wave of 3 mm/min, which is 2 px/s.
struct MadeUpWave {
  static constexpr Size kSize = {120, 168};
  static constexpr double kPxPerMm = 40;

  double fps = 1;
  // Of the event, and of the film before and after it.
  int frames = 30;
  int frames_before = 30;
  int frames_after = 0;
  // Each frame's time, if they are not even.
  Series times;
  std::function<double(double x, double y)> arrival = [](double x, double y) {
    return std::hypot(x - 70, y - 60) / 2 - 1;
  };
  // Whether the mask at `sec` covers a pixel that the wave reached `since` seconds before.
  std::function<bool(double sec, double since, int x, int y)> covers = [](double, double since, int, int) {
    return since >= 0;
  };
  // The tissue's light as a share of its usual light. Only rows 56 to 73 are lit. Without it no frames are
  // made.
  std::function<double(double sec, double since)> light;
  double noise = 0.005;
  v1::Settings settings;
};

struct MeasuredWave {
  Event event;
  Measurements measurements;
  Findings findings;
  // As the summary gives them; the contour speeds in mm/min too.
  double mm_per_min = 0;
  double mean_contour_speed = 0;
  double max_contour_speed = 0;
  std::vector<std::string_view> flags;
  // Past the event's last frame.
  double read_on_sec = 0;

  const WaveSpread& spread() const { return *findings.spread; }
};

MeasuredWave Measure(const MadeUpWave& wave);

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_WORKER_SCIENCE_MADE_UP_WAVE_H_
