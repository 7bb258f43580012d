#include "core/trace/text/text_fields.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/base/unicode.h"

namespace swellgrid {
namespace {

std::optional<double> PlainNumber(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::string_view TakeLine(std::string_view& text, char line_break) {
  std::string_view line = text.substr(0, text.find(line_break));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::string_view TakeField(std::string_view& line, char delimiter) {
  const auto is_blank = [&](char c) { return c == ' ' || (c == '\t' && delimiter != '\t'); };
  const auto ends_field = [&](char c) { return c == delimiter || (c == '\t' && delimiter == ' '); };
  size_t begin = 0;
  while (begin < line.size() && is_blank(line[begin])) ++begin;
  const size_t quote =
      begin < line.size() && line[begin] == '"' ? line.find('"', begin + 1) : std::string_view::npos;
  const bool quoted = quote != std::string_view::npos;
  size_t next = quoted ? quote : begin;
  while (next < line.size() && !ends_field(line[next])) ++next;
  std::string_view field =
      quoted ? line.substr(begin + 1, quote - begin - 1) : line.substr(begin, next - begin);
  while (!field.empty() && is_blank(field.back())) field.remove_suffix(1);
  line.remove_prefix(std::min(next + 1, line.size()));
  return field;
}

std::vector<std::string_view> FieldsOf(std::string_view line, char delimiter) {
  std::vector<std::string_view> fields;
  while (!line.empty()) fields.push_back(Trimmed(TakeField(line, delimiter)));
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

std::optional<double> NumberInField(std::string_view field, char decimal_mark) {
  if (decimal_mark == '.') {
    if (const std::optional<double> number = PlainNumber(field)) return number;
  }
  // Only a field that starts or ends outside ASCII can have other spaces around it.
  if (!field.empty() && ((field.front() | field.back()) & 0x80) != 0) field = Trimmed(field);
  std::array<char, 64> plain;
  size_t size = 0;
  if (constexpr std::string_view kMinusSign = "\u2212"; field.starts_with(kMinusSign)) {
    plain[size++] = '-';
    field.remove_prefix(kMinusSign.size());
  } else if (field.starts_with('+')) {
    field.remove_prefix(1);
  }
  if (field.size() >= plain.size()) return std::nullopt;
  for (const char c : field) {
    if (c == '.' && decimal_mark != '.') return std::nullopt;
    plain[size++] = c == decimal_mark ? '.' : c;
  }
  return PlainNumber({plain.data(), size});
}

std::optional<double> SampleInField(std::string_view field, char decimal_mark) {
  if (const std::optional<double> number = NumberInField(field, decimal_mark)) return number;
  constexpr std::array<std::string_view, 8> kMissing = {"", "NA", "N/A", "n/a", "#N/A", "#NUM!", "null", "-"};
  return std::ranges::count(kMissing, field) > 0 ? std::optional<double>(NAN) : std::nullopt;
}

std::optional<double> TimeInField(std::string_view field, char decimal_mark) {
  std::optional<double> time = NumberInField(field, decimal_mark);
  if (const size_t colon = time ? std::string_view::npos : field.rfind(':');
      colon != std::string_view::npos) {
    if (field.starts_with('-') || std::ranges::count(field, ':') > 2) return std::nullopt;
    const std::optional<double> minutes = TimeInField(field.substr(0, colon), decimal_mark);
    const std::optional<double> seconds = NumberInField(field.substr(colon + 1), decimal_mark);
    if (minutes && seconds) time = 60 * *minutes + *seconds;
  }
  return time && std::isfinite(*time) ? time : std::nullopt;
}

}  // namespace swellgrid
