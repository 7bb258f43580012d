// Rows whose time is a time of day, such as `14:05:10.5` or `2026-03-02T14:05:10.5+01:00`.

#ifndef SWELLGRID_CORE_TRACE_TEXT_TEXT_CLOCK_H_
#define SWELLGRID_CORE_TRACE_TEXT_TEXT_CLOCK_H_

#include <optional>
#include <string>
#include <string_view>

namespace swellgrid {

// A date and nothing else: `2026-03-02`, `02.03.2026`, `3/2/26` or `2-Mar-26`.
bool IsDateField(std::string_view field);
// Hours, minutes and seconds. A date may lead them, and `AM`, `PM` or a zone may follow.
bool IsClockField(std::string_view field);

// It remembers the last date that it read, so each thread needs its own copy.
class TextClock {
 public:
  // The time column of `first_row` must be a clock field.
  TextClock(std::string_view first_row, char delimiter, int time_column, std::optional<int> date_column);

  // From the start of the first row's day. NaN if the row has no such time.
  double SecondsOf(std::string_view row);

 private:
  struct Day {
    std::string date;
    std::string zone;
  };

  char delimiter_;
  int time_column_;
  std::optional<int> date_column_;
  Day first_day_;
  double first_sec_ = 0;
  Day last_day_;
  double last_day_sec_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_TEXT_TEXT_CLOCK_H_
