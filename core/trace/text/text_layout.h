// What the lines above the rows of a text trace say of them.

#ifndef SWELLGRID_CORE_TRACE_TEXT_TEXT_LAYOUT_H_
#define SWELLGRID_CORE_TRACE_TEXT_TEXT_LAYOUT_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/trace/text/text_clock.h"

namespace swellgrid {

struct TextLayout {
  char delimiter = '\t';
  char decimal_mark = '.';
  // The bytes before the first row.
  size_t preamble_bytes = 0;
  int time_column = 0;
  double seconds_per_unit = 1;
  // It reads the times, if they are times of day.
  std::optional<TextClock> clock;
  // Times such as `14:05:10.5` count from the first.
  double first_clock_sec = 0;
  // The day, with its fraction, on which a block of LabChart's began, if its times count from then.
  std::optional<double> start_day;
  // Of each channel.
  std::vector<int> columns;
  std::vector<std::string> names;
  std::vector<std::string> units;
  std::vector<std::string> notices;
};

// LabChart starts a block, with a header of its own, each time that recording starts.
inline bool StartsLabChartBlock(std::string_view line) { return line.starts_with("Interval="); }

// `head` is whole lines from the start of a file or of a block.
absl::StatusOr<TextLayout> ReadTextLayout(std::string_view head, char line_break);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_TEXT_TEXT_LAYOUT_H_
