#include "client/options/option_values.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/unicode.h"

namespace swellgrid {
namespace {

template <typename Number>
std::optional<Number> WhollyA(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// `wanted` describes the numbers that `fits` takes.
absl::StatusOr<double> ParseDecimal(std::string_view text, bool (*fits)(double), std::string_view wanted) {
  std::string typed(Trimmed(text));
  if (typed.starts_with('+')) typed.erase(0, 1);
  std::string pointed = typed;
  const size_t comma = typed.find(',');
  if (comma != std::string::npos) pointed[comma] = '.';
  const std::optional<double> number = WhollyA<double>(pointed);
  if (!number || !fits(*number)) return BadInput("\"{}\" is not {}", text, wanted);
  const size_t first = *number < 0 ? 1 : 0;
  if (comma >= first + 1 && comma <= first + 3 && typed.size() == comma + 4 && typed[first] != '0') {
    return BadInput("\"{}\" could mean {} or {}; write one of those", text, pointed, typed.erase(comma, 1));
  }
  return *number;
}

constexpr double kMinute = 60;
constexpr double kHour = 60 * kMinute;
constexpr double kDay = 24 * kHour;

// `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`.
std::optional<double> SecondsInSlurmsForm(const std::string& text) {
  const std::vector<std::string> fields = absl::StrSplit(text, absl::ByAnyChar("-:"));
  const size_t dash = text.find('-');
  const bool has_days = dash != std::string::npos;
  if (has_days && (dash != text.rfind('-') || dash > text.find(':'))) return std::nullopt;
  if (fields.size() > (has_days ? 4 : 3)) return std::nullopt;
  constexpr std::array kUnits = {kDay, kHour, kMinute, 1.0};
  size_t unit = has_days ? 0 : (fields.size() == 3 ? 1 : 2);
  double seconds = 0;
  for (const std::string& field : fields) {
    uint32_t count = 0;
    if (!absl::SimpleAtoi(field, &count)) return std::nullopt;
    seconds += count * kUnits[unit++];
  }
  return seconds;
}

std::optional<double> SecondsWithUnits(std::string_view text) {
  const std::map<std::string_view, double> kUnits = {
      {"d", kDay},      {"day", kDay},       {"h", kHour}, {"hr", kHour}, {"hour", kHour}, {"m", kMinute},
      {"min", kMinute}, {"minute", kMinute}, {"s", 1},     {"sec", 1},    {"second", 1},   {"ms", 0.001}};
  double seconds = 0;
  while (!text.empty()) {
    double count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count, std::chars_format::fixed);
    if (error != std::errc() || !absl::ascii_isdigit(text[0])) return std::nullopt;
    text = {end, text.end()};
    const size_t next = std::min(text.find_first_of("0123456789"), text.size());
    const size_t first = std::min(text.find_first_not_of(' '), next);
    std::string_view name = text.substr(first, next - first);
    while (name.ends_with(' ')) name.remove_suffix(1);
    if (name.size() > 2 && name.ends_with('s')) name.remove_suffix(1);
    if (!kUnits.contains(name)) return std::nullopt;
    seconds += count * kUnits.at(name);
    text.remove_prefix(next);
  }
  return seconds;
}

absl::StatusOr<double> SecondsIn(const std::string& text, double bare_unit) {
  const std::string typed = absl::AsciiStrToLower(std::string(Trimmed(text)));
  const std::optional<double> bare = WhollyA<double>(typed);
  std::optional<double> seconds = bare ? *bare * bare_unit : SecondsInSlurmsForm(typed);
  if (!seconds) seconds = SecondsWithUnits(typed);
  if (seconds && *seconds > 0 && *seconds <= 365 * kDay) return *seconds;
  return BadInput("\"{}\" is not a time of up to a year, such as 90s, 10m, 1h30m or 2:00:00", text);
}

// Less a hair, since 0.1 h is not exactly 6 min.
int64_t RoundedUp(double count) { return std::max(1L, std::lround(std::ceil(count * (1 - 1e-12)))); }

}  // namespace

absl::StatusOr<std::chrono::milliseconds> ParseSeconds(const std::string& text) {
  SG_ASSIGN_OR_RETURN(const double seconds, SecondsIn(text, 1));
  return std::chrono::milliseconds(RoundedUp(seconds * 1000));
}

absl::StatusOr<std::chrono::minutes> ParseMinutes(const std::string& text) {
  SG_ASSIGN_OR_RETURN(const double seconds, SecondsIn(text, kMinute));
  return std::chrono::minutes(RoundedUp(seconds / kMinute));
}

absl::StatusOr<double> ParsePositive(std::string_view text) {
  return ParseDecimal(
      text, [](double number) { return std::isnormal(number) && number > 0; },
      "a number above 0, such as 0.5");
}

absl::StatusOr<double> ParseNumber(std::string_view text) {
  return ParseDecimal(text, [](double number) { return std::isfinite(number); }, "a number, such as -2.5");
}

absl::StatusOr<int> ParseCount(std::string_view text, int least, int most) {
  const std::optional<int> count = WhollyA<int>(Trimmed(text));
  if (count && *count >= least && *count <= most) return *count;
  return BadInput("\"{}\" is not a whole number from {} to {}", text, least, most);
}

absl::StatusOr<uint64_t> ParseBytes(std::string_view text) {
  const std::string typed = absl::AsciiStrToUpper(std::string(Trimmed(text)));
  const size_t unit_at = std::min(typed.find_first_of("BKMGT"), typed.size());
  const std::string unit = typed.substr(unit_at);
  const absl::StatusOr<double> amount = ParsePositive(typed.substr(0, unit_at));
  const bool known = unit == "B" || (!unit.empty() && unit[0] != 'B' &&
                                     (unit.size() == 1 || unit.substr(1) == "B" || unit.substr(1) == "IB"));
  if (amount.ok() && known) {
    const double bytes = std::ldexp(*amount, 10 * static_cast<int>(std::string_view("BKMGT").find(unit[0])));
    if (bytes >= 1 && bytes < 0x1p62) return static_cast<uint64_t>(bytes);
  }
  return BadInput("\"{}\" is not a size with its unit, such as 512M or 8G", text);
}

absl::StatusOr<std::string> ParsePath(std::string_view text) {
  namespace fs = std::filesystem;
  if (text.empty()) return BadInput("the path is empty");
  std::string typed(text);
  // A shell leaves it after `=`, as in --stack=~/frames.
  if (const char* home = std::getenv("HOME"); home != nullptr && (text == "~" || text.starts_with("~/")))
    typed.replace(0, 1, home);
  std::error_code error;
  const fs::path whole = fs::absolute(typed, error);
  if (error) return BadInput("{}: {}", text, error.message());
  fs::path path;
  for (const fs::path& name : whole) {
    if (name == "..") {
      // It leads up from where a link points, not from where the link lies.
      path = (fs::is_symlink(path, error) ? fs::weakly_canonical(path, error) : path).parent_path();
    } else if (!name.empty() && name != ".") {
      path /= name;
    }
  }
  return path.string();
}

absl::StatusOr<v1::PathRemap> ParseRemap(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0 || equals + 1 == text.size()) {
    return BadInput("\"{}\" is not OLD=NEW, such as 'D:\\Imaging=/data/imaging'", text);
  }
  v1::PathRemap remap;
  remap.set_from(std::string(text.substr(0, equals)));
  SG_ASSIGN_OR_RETURN(*remap.mutable_to(), ParsePath(text.substr(equals + 1)));
  return remap;
}

}  // namespace swellgrid
