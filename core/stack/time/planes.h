// A plane is one channel of one slice at one position of the stage. A time series has only one.

#ifndef SWELLGRID_CORE_STACK_TIME_PLANES_H_
#define SWELLGRID_CORE_STACK_TIME_PLANES_H_

#include <span>
#include <string>
#include <vector>

#include "core/stack/survey.h"
#include "core/stack/time/file_numbers.h"

namespace swellgrid {

struct Planes {
  // For each frame, from 0, in the order in which `--channel` counts.
  std::vector<int> of_frame;
  std::vector<std::string> names;
  // `2 channels and 16 slices`.
  std::string summary;
  // Whether they take turns, rather than each having its frames in one long run.
  bool alternate = false;

  int count() const { return static_cast<int>(names.size()); }
  // `1 is DAPI; 2 is FITC`, shortened if there are many.
  std::string List() const;
};

// `names` has one for each of the survey's files.
Planes PlanesOf(const Survey& survey, std::span<const NameReading> names);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_TIME_PLANES_H_
