#include "client/options/option_values.h"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "absl/strings/ascii.h"

namespace swellgrid {
namespace {

std::string Trimmed(std::string_view text) {
  return std::string(absl::StripAsciiWhitespace({text.data(), text.size()}));
}

template <typename Number>
std::optional<Number> WhollyA(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

absl::StatusOr<double> ParsePositive(std::string_view text) {
  std::string typed = Trimmed(text);
  if (typed.starts_with('+')) typed.erase(0, 1);
  std::string pointed = typed;
  const size_t comma = typed.find(',');
  if (comma != std::string::npos) pointed[comma] = '.';
  const std::optional<double> number = WhollyA<double>(pointed);
  if (!number || !std::isnormal(*number) || *number < 0)
    return BadInput("\"{}\" is not a number above 0, such as 0.5", text);
  if (comma >= 1 && comma <= 3 && typed.size() == comma + 4 && typed.front() != '0') {
    return BadInput("\"{}\" could mean {} or {}; write one of those", text, pointed, typed.erase(comma, 1));
  }
  return *number;
}

absl::StatusOr<int> ParseCount(std::string_view text, int least, int most) {
  const std::optional<int> count = WhollyA<int>(Trimmed(text));
  if (count && *count >= least && *count <= most) return *count;
  return BadInput("\"{}\" is not a whole number from {} to {}", text, least, most);
}

absl::StatusOr<uint64_t> ParseBytes(std::string_view text) {
  const std::string typed = absl::AsciiStrToUpper(Trimmed(text));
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
