// The first pass: patches of tissue over which a change travels.

#ifndef SWELLGRID_WORKER_FIND_SEEDS_H_
#define SWELLGRID_WORKER_FIND_SEEDS_H_

#include <opencv2/core.hpp>
#include <vector>

#include "worker/find/steady_film.h"

namespace swellgrid::finding {

struct SpeedRange {
  float slowest_mm_per_min = 0;
  float fastest_mm_per_min = 0;
};

// Part of a front, or of something like one.
struct Seed {
  struct Point {
    cv::Point cell;
    // The tick at which it changed fastest.
    float tick = 0;
  };

  // 1 if the tissue brightens, -1 if it darkens.
  int sign = 1;
  // The time scale on which it was seen.
  float scale_ticks = 1;
  // Whether it was seen with only the lamp's sudden changes taken out.
  bool broad = false;
  // Each point is the first corner of a square of so many cells.
  int side = 1;
  std::vector<Point> points;
};

// FindSeeds needs so many ticks held before and after those that it searches.
inline constexpr int kSeedMarginTicks = 45;

// Those of the sharpest scale come first, and within a scale the largest.
std::vector<Seed> FindSeeds(const SteadyFilm& film, cv::Range ticks, const cv::Mat1b& region,
                            SpeedRange speeds);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_SEEDS_H_
