// The first pass: patches of tissue over which a change travels.

#ifndef SWELLGRID_WORKER_FIND_FRONTS_SEEDS_H_
#define SWELLGRID_WORKER_FIND_FRONTS_SEEDS_H_

#include <array>
#include <opencv2/core.hpp>
#include <vector>

#include "worker/find/film/steady_film.h"
#include "worker/find/fronts/front_points.h"

namespace swellgrid::finding {

struct SpeedRange {
  float slowest_mm_per_min = 0;
  float fastest_mm_per_min = 0;
};

// Part of a front, or of something like one.
struct Seed {
  // Its width is the time scale on which it was seen.
  FrontPoints front;
  // Whether it was seen with only the lamp's sudden changes taken out.
  bool broad = false;
  // Each point is the first corner of a square of so many cells.
  int side = 1;
};

// FindSeeds needs so many ticks held before and after those that it searches.
inline constexpr int kSeedMarginTicks = 45;

// FindSeeds's planes, for each time scale. A long film's stretches pass them on, since fresh memory takes
// longer to get than to fill.
using SeedPlanes = std::array<std::vector<cv::Mat1f>, 3>;

// Those of the sharpest scale come first, and within a scale the largest.
std::vector<Seed> FindSeeds(const SteadyFilm& film, cv::Range ticks, const cv::Mat1b& region,
                            SpeedRange speeds, SeedPlanes& planes);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FRONTS_SEEDS_H_
