#include "core/draw/colour.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace swellgrid {
namespace {

Colour Between(std::span<const Colour> stops, double share) {
  const double place = (share > 0 ? std::min(share, 1.0) : 0) * (stops.size() - 1);
  const int stop = std::min<int>(place, stops.size() - 2);
  return Mixed(stops[stop], stops[stop + 1], place - stop);
}

}  // namespace

Colour Mixed(Colour from, Colour to, double share) {
  Colour mixed = 0;
  for (const int shift : {0, 8, 16}) {
    mixed |= std::lrint((from >> shift & 255) * (1 - share) + (to >> shift & 255) * share) << shift;
  }
  return mixed;
}

Colour Viridis(double share) {
  constexpr std::array<Colour, 9> kStops = {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C,
                                            0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725};
  return Between(kStops, share);
}

Colour BlueToRed(double share) {
  constexpr std::array<Colour, 7> kStops = {0x0B3A78, 0x2F7DBB, 0x9CC8E2, 0xF7F7F7,
                                            0xF4A986, 0xCB4638, 0x750B22};
  return Between(kStops, (share + 1) / 2);
}

Colour DistinctColour(int number) {
  constexpr std::array<Colour, 10> kColours = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00,
                                               0x56B4E9, 0x7B3FA0, 0x8C564B, 0xA3A500, 0xE7298A};
  return kColours[static_cast<size_t>(number) % kColours.size()];
}

}  // namespace swellgrid
