#include "core/formats/image/description/stated_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace swellgrid {
namespace {

struct Unit {
  // With a space on either side of each.
  std::string_view spellings;
  double size;
};

std::optional<double> InBaseUnit(std::optional<double> amount, std::string_view unit,
                                 std::initializer_list<Unit> units) {
  // The micro sign in UTF-8, as ImageJ escapes it and in Latin-1; the Greek letter.
  const std::string word = absl::StrReplaceAll(
      " " + absl::AsciiStrToLower(absl::StripAsciiWhitespace(std::string(unit))) + " ",
      {{"µ", "u"}, {"\\u00b5", "u"}, {"\xb5", "u"}, {"μ", "u"}, {"\\u03bc", "u"}, {"metre", "meter"}});
  for (const Unit& known : units) {
    if (amount && known.spellings.find(word) != std::string_view::npos) return *amount * known.size;
  }
  return std::nullopt;
}

std::optional<double> MillimetresOf(std::optional<double> amount, std::string_view unit) {
  return InBaseUnit(amount, unit,
                    {{" pm ", 1e-9},
                     {" Å \\u00c5 angstrom ", 1e-7},
                     {" nm nanometer nanometers ", 1e-6},
                     {" um micron microns micrometer micrometers ", 1e-3},
                     {" mm millimeter millimeters ", 1},
                     {" cm centimeter centimeters ", 10},
                     {" dm ", 100},
                     {" m meter meters ", 1000},
                     {" in inch inches ", 25.4}});
}

bool IsDotsPerInch(double px_per_mm) {
  return std::ranges::any_of(
      std::initializer_list<double>{1, 72, 96, 100, 120, 144, 150, 180, 200, 240, 300, 600, 1200},
      [&](double dots) { return std::abs(px_per_mm * 25.4 / dots - 1) < 3e-4; });
}

}  // namespace

std::optional<std::string_view> TextAfter(std::string_view text, std::string_view key) {
  const size_t at = text.find(key);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(" =:", at + key.size()), text.size()));
  constexpr size_t kLongestValue = 1000;
  text = text.substr(0, kLongestValue);
  return text.substr(0, std::min(text.find('\n'), text.find('\r')));
}

std::optional<double> LeadingNumber(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \"'"), text.size()));
  double number = NAN;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<double> NumberAfter(std::string_view text, std::string_view key) {
  return LeadingNumber(TextAfter(text, key).value_or(""));
}

int CountOf(std::optional<double> number) {
  return static_cast<int>(std::clamp(number.value_or(1), 1.0, 1e9));
}

std::optional<double> SecondsOf(std::optional<double> amount, std::string_view unit) {
  return InBaseUnit(amount, unit,
                    {{" ns nsec nanosecond nanoseconds ", 1e-9},
                     {" us usec microsecond microseconds ", 1e-6},
                     {" ms msec millisecond milliseconds ", 1e-3},
                     {" cs ", 1e-2},
                     {" ds ", 1e-1},
                     {" s sec secs second seconds ", 1},
                     {" min mins minute minutes ", 60},
                     {" h hr hrs hour hours ", 3600},
                     {" d day days ", 86400}});
}

std::optional<double> ScaleOf(std::optional<double> width, std::string_view width_unit,
                              std::optional<double> height, std::string_view height_unit) {
  const double width_mm = MillimetresOf(width, width_unit).value_or(0);
  const double height_mm = MillimetresOf(height, height_unit).value_or(width_mm);
  const double px_per_mm = 1 / width_mm;
  const bool square = std::abs(height_mm - width_mm) <= 0.01 * width_mm;
  if (!square || !std::isnormal(px_per_mm) || IsDotsPerInch(px_per_mm)) return std::nullopt;
  return px_per_mm;
}

void NameAllChannels(int count, std::vector<std::string>& names) {
  names.resize(count);
  std::set<std::string> taken;
  for (int i = 0; i < count; ++i) {
    if (names[i].empty()) names[i] = fmt::format("channel {}", i + 1);
    while (!taken.insert(names[i]).second) names[i] += fmt::format(" ({})", i + 1);
  }
}

}  // namespace swellgrid
