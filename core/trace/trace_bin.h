#ifndef SWELLGRID_CORE_TRACE_TRACE_BIN_H_
#define SWELLGRID_CORE_TRACE_TRACE_BIN_H_

#include <cstdint>
#include <vector>

#include "core/base/status.h"

namespace swellgrid {

// Of the samples in one span of time. All are NaN where there are none.
struct TraceBin {
  double mean = 0;
  double median = 0;
  double deviation = 0;
  double min = 0;
  double max = 0;
};

// A value, and how many of a bin's samples have it.
struct TraceLevel {
  double value = 0;
  int64_t samples = 0;
};

// Sorts `levels`.
TraceBin Summarise(std::vector<TraceLevel>& levels);

// A bin's samples, one by one.
class ValueList {
 public:
  // One that is not finite counts as missing.
  absl::Status Add(double value);
  // Leaves the list empty.
  TraceBin Drain();

 private:
  std::vector<double> values_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_TRACE_BIN_H_
