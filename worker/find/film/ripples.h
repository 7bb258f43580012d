// Patterns of light that come and go in place, all through a film: a pump's ripples, the pulse, vasomotion,
// flashes of activity. They would pull a faint front's arrivals towards their own rhythm.

#ifndef SWELLGRID_WORKER_FIND_FILM_RIPPLES_H_
#define SWELLGRID_WORKER_FIND_FILM_RIPPLES_H_

#include <opencv2/core.hpp>

namespace swellgrid::finding {

// Both are empty if there are none.
struct Ripples {
  // A row for each pattern, and a column for each block.
  cv::Mat1f patterns;
  // A row for each tick, and a column for each pattern.
  cv::Mat1f strengths;
};

// The principal components of the blocks' quick changes that swing to and fro in every part of the film,
// which a wave's do not. `blocks` has the logarithm of the light, with a row for each tick.
Ripples FindRipples(const cv::Mat1f& blocks, const cv::Mat1b& lit, float tick_sec);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FILM_RIPPLES_H_
