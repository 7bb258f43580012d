// Past these a project, or one of its events, is refused. The limits of its frames and events are in
// core/base.

#ifndef SWELLGRID_CORE_PROJECT_SIZE_LIMITS_H_
#define SWELLGRID_CORE_PROJECT_SIZE_LIMITS_H_

#include <cstddef>

#include "core/base/size_limits.h"

namespace swellgrid {

inline constexpr size_t kMaxJsonBytes = size_t{256} << 20;
inline constexpr size_t kMaxJsonDepth = 64;
inline constexpr size_t kMaxVertices = 100'000;

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_SIZE_LIMITS_H_
