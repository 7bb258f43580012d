// Whether a sheet is a wave.

#ifndef SWELLGRID_WORKER_FIND_VERDICT_H_
#define SWELLGRID_WORKER_FIND_VERDICT_H_

#include <string>

#include "worker/find/sheet.h"

namespace swellgrid::finding {

struct Verdict {
  // How well it passes its worst test: a half at the test's threshold.
  float confidence = 1;
  // The failed test that says most about it, as a sentence. Empty if it passes all.
  std::string doubt;
};

// `region` is where waves were looked for.
absl::StatusOr<Verdict> Judge(SteadyFilm& film, const Sheet& sheet, const cv::Mat1b& region,
                              SpeedRange speeds);

// A change that follows a wave over the same ground, at the wave's own pace.
struct Follower {
  int sign = 1;
  float width_ticks = 1;
  std::vector<Seed::Point> points;
};

Follower FollowerOf(const Sheet& sheet);

// Whether it is part of what the wave did there: its leading edge, a later phase or the recovery.
bool IsPartOf(const SteadyFilm& film, const Follower& follower, const Sheet& wave);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_VERDICT_H_
