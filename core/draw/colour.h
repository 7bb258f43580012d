#ifndef SWELLGRID_CORE_DRAW_COLOUR_H_
#define SWELLGRID_CORE_DRAW_COLOUR_H_

#include <cstdint>

namespace swellgrid {

// 0xRRGGBB.
using Colour = uint32_t;

inline constexpr Colour kWhite = 0xFFFFFF;
inline constexpr Colour kInk = 0x222222;

constexpr Colour Grey(uint8_t level) { return level * 0x010101U; }
// `share` of the way from one colour to the other.
Colour Mixed(Colour from, Colour to, double share);
// From 0, purple, to 1, yellow.
Colour Viridis(double share);
// From -1, blue, through white to 1, red.
Colour BlueToRed(double share);
// One of ten that are easy to tell apart.
Colour DistinctColour(int number);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_DRAW_COLOUR_H_
