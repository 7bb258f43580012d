// The fields of a line of delimited text, and the numbers in them.

#ifndef SWELLGRID_CORE_TRACE_TEXT_TEXT_FIELDS_H_
#define SWELLGRID_CORE_TRACE_TEXT_TEXT_FIELDS_H_

#include <array>
#include <cmath>
#include <cstdint>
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

// A field that should hold a number. Nearly all are as plain as `-12.345`, and those are read in the one pass
// that finds their end, which gives the same number as the functions above in far less time.
class NumberField {
 public:
  NumberField(char delimiter, char decimal_mark) : delimiter_(delimiter), decimal_mark_(decimal_mark) {}

  // Becomes the next field of `rest`, and takes that off it.
  [[gnu::always_inline]] void Take(std::string_view& rest) {
    const std::string_view line = rest;
    // With no more digits, both sides of the division are exact, so it rounds as std::from_chars does.
    constexpr int kMostDigits = 15;
    static constexpr std::array<double, kMostDigits + 1> kPowers = {
        1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    size_t at = 0;
    uint64_t digits = 0;
    const auto take_digits = [&] {
      const size_t first = at;
      for (; at < line.size() && line[at] >= '0' && line[at] <= '9'; ++at)
        digits = 10 * digits + (line[at] - '0');
      return at - first;
    };
    while (at < line.size() && line[at] == ' ') ++at;
    const bool negative = at < line.size() && line[at] == '-';
    at += negative ? 1 : 0;
    const size_t whole = take_digits();
    at += at < line.size() && line[at] == decimal_mark_ && decimal_mark_ != delimiter_ ? 1 : 0;
    const size_t decimals = take_digits();
    plain_ = whole > 0 && whole + decimals <= kMostDigits && (at == line.size() || line[at] == delimiter_);
    if (plain_) {
      number_ = static_cast<double>(static_cast<int64_t>(digits)) / kPowers[decimals] * (negative ? -1 : 1);
      rest.remove_prefix(at == line.size() ? at : at + 1);
    } else {
      text_ = TakeField(rest, delimiter_);
    }
  }

  // NaN if it is no time.
  double Time() const { return plain_ ? number_ : TimeInField(text_, decimal_mark_).value_or(NAN); }
  // False if it is no sample.
  bool Sample(double& sample) const {
    sample = number_;
    if (plain_) return true;
    const std::optional<double> other = SampleInField(text_, decimal_mark_);
    sample = other.value_or(NAN);
    return other.has_value();
  }
  // Of a field that is no number.
  std::string_view text() const { return text_; }

 private:
  char delimiter_;
  char decimal_mark_;
  bool plain_ = false;
  double number_ = 0;
  std::string_view text_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_TEXT_TEXT_FIELDS_H_
