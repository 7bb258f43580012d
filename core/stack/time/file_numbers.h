// What the names of a folder's files say: which belong together, which channel each shows, and its place in
// time.

#ifndef SWELLGRID_CORE_STACK_TIME_FILE_NUMBERS_H_
#define SWELLGRID_CORE_STACK_TIME_FILE_NUMBERS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace swellgrid {

inline constexpr int64_t kDayMs = 86'400'000;

// From one time of day to the next, across midnight, or across one o'clock on a clock of 12 hours.
int64_t MillisecondsBetween(int64_t earlier_ms, int64_t later_ms);

struct NameReading {
  // The same for the files of one recording.
  int series = 0;
  // In lower case, as the name has it: `ch2`, `gfp`. Empty where it names none.
  std::string channel;
  int slice = 0;
  // The frame counter, which a time of day is not. Counts can be compared only within a run.
  std::optional<int64_t> count;
  int run = 0;
  // The counter's width if it is padded with zeros, else 0.
  int digits = 0;
  // Whether the count is a decimal number, in units of its last place; whether it is that or has a unit of
  // time.
  bool is_decimal = false;
  bool is_time = false;
  // Of a time of day; else -1. Without `clock_ms`, no date may stand before it.
  int hour = -1;
  // A time of day that goes down to seconds, in milliseconds since midnight.
  std::optional<int64_t> clock_ms;
};

// One for each name. What a number in a name means shows only beside the other names.
std::vector<NameReading> ReadNames(std::span<const std::string> names);

// A movie's name in lower case, less what names its channel: `slice1_ch@.tif` for `Slice1_Ch2.tif`.
std::string WithoutChannel(std::string_view name);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_TIME_FILE_NUMBERS_H_
