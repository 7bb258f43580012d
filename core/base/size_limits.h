// The limits that projects, stacks, options and uploaded plans share. Past one comes a refusal that names it.

#ifndef SWELLGRID_CORE_BASE_SIZE_LIMITS_H_
#define SWELLGRID_CORE_BASE_SIZE_LIMITS_H_

namespace swellgrid {

inline constexpr int kMaxFrameSide = 16'384;
inline constexpr int kMaxStackFrames = 1'000'000;
inline constexpr int kMaxEvents = 10'000;

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_SIZE_LIMITS_H_
