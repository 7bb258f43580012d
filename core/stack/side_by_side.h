#ifndef SWELLGRID_CORE_STACK_SIDE_BY_SIDE_H_
#define SWELLGRID_CORE_STACK_SIDE_BY_SIDE_H_

#include <cstddef>
#include <functional>

#include "core/base/status.h"

namespace swellgrid {

// Calls `work` with each number below `count`, in parallel. The error is that of the lowest number that
// fails, so it does not depend on the threads; higher numbers may then be left out.
absl::Status SideBySide(size_t count, const std::function<absl::Status(size_t)>& work);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_SIDE_BY_SIDE_H_
