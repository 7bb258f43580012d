// Numbers and units, as the descriptions of images state them.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_STATED_VALUES_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_STATED_VALUES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace swellgrid {

// What follows the first `key` in `text`, less spaces and any `=` or `:`, up to the end of its line.
std::optional<std::string_view> TextAfter(std::string_view text, std::string_view key);
// The finite number that `text` starts with, perhaps after a quotation mark.
std::optional<double> LeadingNumber(std::string_view text);
std::optional<double> NumberAfter(std::string_view text, std::string_view key);
// From 1 to a billion; 1 for no number.
int CountOf(std::optional<double> number);

// Each is empty for a unit that is not of its kind.
std::optional<double> SecondsOf(std::optional<double> amount, std::string_view unit);
// The scale of pixels of this size. Pixels that are not square have none, and neither have those of a
// screen's or a printer's dots per inch.
std::optional<double> ScaleOf(std::optional<double> width, std::string_view width_unit,
                              std::optional<double> height, std::string_view height_unit);

// Makes `names` as long as `count`, with no name empty and no two alike.
void NameAllChannels(int count, std::vector<std::string>& names);

// Whether the only thing that a file counts, be it called slices or channels, is time. ImageJ saves a plain
// stack as slices, and tifffile as channels.
inline bool CountsOnlyTime(int channels, int slices, int time_points) {
  constexpr int kMostChannelsOfASnapshot = 5;
  return time_points == 1 && (slices > 1 || channels > kMostChannelsOfASnapshot);
}

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_STATED_VALUES_H_
