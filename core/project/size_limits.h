// Past these a project, or one of its events, is refused. A frame's side is kMaxFrameSide.

#ifndef SWELLGRID_CORE_PROJECT_SIZE_LIMITS_H_
#define SWELLGRID_CORE_PROJECT_SIZE_LIMITS_H_

#include <cstddef>

namespace swellgrid {

inline constexpr int kMaxProjectFrames = 1'000'000;
inline constexpr size_t kMaxEvents = 10'000;
inline constexpr size_t kMaxJsonBytes = size_t{256} << 20;
inline constexpr size_t kMaxJsonDepth = 64;
inline constexpr size_t kMaxVertices = 100'000;

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_SIZE_LIMITS_H_
