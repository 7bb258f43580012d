#include "core/cohort/sheet/typed_values.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/base/unicode.h"

namespace swellgrid {
namespace {

std::string ShortestForm(double value) {
  std::string text;
  AppendNumber(value, text);
  return text;
}

// Whether `mark` could part its thousands.
bool MayBeThousands(std::string_view number, char mark) {
  number.remove_prefix(number.starts_with('-') || number.starts_with('+') ? 1 : 0);
  const size_t at = number.find(mark);
  return at >= 1 && at <= 3 && number[0] != '0' && number.size() == at + 4;
}

}  // namespace

std::optional<double> TypedNumber(std::string_view typed) {
  std::string text = absl::StrReplaceAll(std::string(typed), {{",", "."}, {"\u2212", "-"}, {"E", "e"}});
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  const std::string_view digits = std::string_view(text).substr(text.starts_with('-') ? 1 : 0);
  const bool leading_zero = digits.size() > 1 && digits[0] == '0' && digits[1] != '.';
  const bool bare_exponent =
      digits.find('e') != std::string_view::npos && digits.find_first_of(".+-") == std::string_view::npos;
  double value = 0;
  const std::from_chars_result read = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole = read.ec == std::errc() && read.ptr == text.data() + text.size();
  return whole && !leading_zero && !bare_exponent && std::abs(value) < 1e15 ? std::optional(value)
                                                                            : std::nullopt;
}

bool SaysNothing(std::string_view typed) {
  static const std::set<std::string_view> kWords = {"",   "-",   "--",   "–",    "—",  "?",
                                                    "na", "n/a", "n.a.", "#n/a", "nan"};
  return kWords.contains(absl::AsciiStrToLower(std::string(typed)));
}

bool SaysNo(std::string_view typed) {
  static const std::set<std::string_view> kWords = {"0",        "no",   "n",      "false", "f",
                                                    "none",     "ok",   "keep",   "kept",  "include",
                                                    "included", "nein", "falsch", "non",   "faux"};
  return SaysNothing(typed) || kWords.contains(ValueKey(typed));
}

std::string ValueKey(std::string_view typed) {
  const std::optional<double> number = TypedNumber(typed);
  if (number && !MayBeThousands(typed, ',')) return ShortestForm(*number);
  std::string key = CaseFolded(typed);
  absl::RemoveExtraAsciiWhitespace(&key);
  return key;
}

std::optional<std::string> AmbiguousNumber(std::span<const std::string> cells) {
  const auto first = [cells](const auto& holds) { return std::find_if(cells.begin(), cells.end(), holds); };
  const auto has_decimal = [&](char mark) {
    return first([mark](const std::string& cell) {
             return TypedNumber(cell) && cell.find(mark) != std::string::npos && !MayBeThousands(cell, mark);
           }) != cells.end();
  };
  // A point is taken as decimal unless the column has decimal commas.
  const char doubted = has_decimal(',') ? '.' : ',';
  if (doubted == '.' && has_decimal('.')) return std::nullopt;
  const auto found = first(
      [doubted](const std::string& cell) { return TypedNumber(cell) && MayBeThousands(cell, doubted); });
  return found == cells.end() ? std::nullopt : std::optional(*found);
}

Cell CellOfTyped(const std::string& typed) {
  const std::optional<double> value = TypedNumber(typed);
  if (!value) return typed;
  // `-2.50` is no id, and as text it would gain a `'`.
  const bool signed_fraction =
      (typed.starts_with('+') || typed.starts_with('-')) && typed.find('.') != std::string::npos;
  return ShortestForm(*value) == typed || signed_fraction ? Cell(*value) : Cell(typed);
}

}  // namespace swellgrid
