// Makes a time series of a stack's pages: one channel, and a time for each frame.

#ifndef SWELLGRID_CORE_STACK_TIME_TIME_POINTS_H_
#define SWELLGRID_CORE_STACK_TIME_TIME_POINTS_H_

#include <span>
#include <string>
#include <vector>

#include "core/stack/survey.h"
#include "core/stack/time/file_numbers.h"

namespace swellgrid {

struct TimeChoice {
  // `--channel N`, or 0.
  int channel_number = 0;
  // The rate that the user has given, which then holds instead of the times in the files; or 0.
  double given_fps = 0;
  // Whether a project counts the frames in the order that they have, and whether it states a rate.
  bool in_project = false;
  bool has_rate = false;
  // Whether to take the pages as the desktop app does: one after another, evenly.
  bool as_desktop = false;
};

// Leaves in the survey's table only the frames of the chosen channel, with their times. `names` has one for
// each file. Gives notices. The errors, like the notices, do not name the stack.
absl::StatusOr<std::vector<std::string>> ArrangeInTime(Survey& survey, std::span<const NameReading> names,
                                                       const TimeChoice& choice);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_TIME_TIME_POINTS_H_
