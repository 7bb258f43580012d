// From frame counters and time stamps, as untidy as rigs leave them, to a time for each frame.

#ifndef SWELLGRID_CORE_STACK_TIME_FRAME_TIMES_H_
#define SWELLGRID_CORE_STACK_TIME_FRAME_TIMES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace swellgrid {

// Each frame's number of periods from the first, given the steps of a counter from each frame to the next. A
// step that is not positive is unknown, and is taken for one period. Empty if no frame is lost, or if the
// steps are not whole periods. With `rounded`, the counter is a time that was rounded to whole units.
std::vector<double> PeriodsOf(std::span<const double> steps, bool rounded);

struct RecordedTimes {
  // The usual rate.
  double fps = 0;
  // From the first frame, and strictly rising. Empty if they are even, or if too few are known.
  std::vector<double> seconds;
  // How many frames had no usable stamp.
  int estimated = 0;
};

// `stamps` are NaN where unknown. The clock may start again where `parts` changes. Empty if the stamps do not
// rise.
std::optional<RecordedTimes> TimesOf(std::span<const double> stamps, std::span<const int> parts);

// To seven digits, so that an interval of 0.1 s gives exactly 10.
double RateOfInterval(double seconds);

// A counter that has passed its highest value and gone on from its lowest.
struct Rollover {
  // Counts up to this one come last, once `added` is added to them.
  int64_t last = 0;
  int64_t added = 0;
  // Whether the gap that there would be otherwise is too long to be lost frames.
  bool certain = false;
};

// `digits` is the counter's width, or 0 if it has none.
std::optional<Rollover> RolloverOf(std::vector<int64_t> counts, int digits);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_TIME_FRAME_TIMES_H_
