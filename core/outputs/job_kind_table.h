#ifndef SWELLGRID_CORE_OUTPUTS_JOB_KIND_TABLE_H_
#define SWELLGRID_CORE_OUTPUTS_JOB_KIND_TABLE_H_

#include <cstddef>

#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// For a static_assert on a table that is indexed by v1::JobKind.
template <typename Row, size_t kRows>
constexpr bool HasRowForEachJobKind(const Row (&rows)[kRows]) {
  for (size_t kind = 0; kind < kRows; ++kind) {
    if (static_cast<size_t>(rows[kind].kind) != kind) return false;
  }
  return kRows == v1::JobKind_ARRAYSIZE;
}

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_JOB_KIND_TABLE_H_
