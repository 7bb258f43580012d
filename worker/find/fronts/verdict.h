// Whether a sheet is a wave.

#ifndef SWELLGRID_WORKER_FIND_FRONTS_VERDICT_H_
#define SWELLGRID_WORKER_FIND_FRONTS_VERDICT_H_

#include <string>

#include "worker/find/fronts/sheet.h"

namespace swellgrid::finding {

struct Verdict {
  // How well it passes its two worst tests. A wave has at least a half.
  float confidence = 1;
  // The failed test that says most about it, as a sentence. Empty if it passes all.
  std::string doubt;
  // Whether it is taken for a thing that drifts by.
  bool drifting = false;
};

// `region` is where waves were looked for.
absl::StatusOr<Verdict> Judge(SteadyFilm& film, const Sheet& sheet, const cv::Mat1b& region,
                              SpeedRange speeds);

// Whether the seed stands out enough from the same places' other changes to be worth growing.
absl::StatusOr<bool> StandsOut(SteadyFilm& film, const Seed& seed);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FRONTS_VERDICT_H_
