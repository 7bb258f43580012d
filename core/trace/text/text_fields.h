// The fields of a line of delimited text, and the numbers in them.

#ifndef SWELLGRID_CORE_TRACE_TEXT_TEXT_FIELDS_H_
#define SWELLGRID_CORE_TRACE_TEXT_TEXT_FIELDS_H_

#include <optional>
#include <string_view>
#include <vector>

namespace swellgrid {

// Takes the next line off `text`, without its line break.
std::string_view TakeLine(std::string_view& text, char line_break);

// Takes the next field off `line`, without its quotes and the spaces around it. A `delimiter` of a space
// stands for any run of spaces and tabs.
std::string_view TakeField(std::string_view& line, char delimiter);
// Without those at the end that are empty.
std::vector<std::string_view> FieldsOf(std::string_view line, char delimiter);

// Only if the whole field is a number, with no decimal mark but `decimal_mark`.
std::optional<double> NumberInField(std::string_view field, char decimal_mark);
// Likewise, but NaN for the ways in which programs write that there is no sample.
std::optional<double> SampleInField(std::string_view field, char decimal_mark);
// A finite number, or `m:ss` or `h:mm:ss` in seconds.
std::optional<double> TimeInField(std::string_view field, char decimal_mark);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_TEXT_TEXT_FIELDS_H_
