#include "core/cohort/methods.h"

#include <fmt/format.h>

#include <vector>

#include "absl/strings/str_split.h"
#include "core/base/json.h"
#include "core/results/figure_table.h"

namespace swellgrid {
namespace {

using Parts = std::span<const Json* const>;

// Null if the part lacks it.
Json PartValue(const Json& part, const char* section, std::string_view key) {
  const Json::json_pointer pointer(fmt::format("/{}/{}", section, key));
  return part.contains(pointer) ? part.at(pointer) : Json();
}

// `2` or `0.5 to 20`, with `noun` after it in the singular or plural.
std::string FigureRange(Parts parts, std::string_view key, std::string_view noun) {
  std::set<double> values;
  for (const Json* part : parts) {
    if (const Json value = PartValue(*part, "figures", key); value.is_number())
      values.insert(value.get<double>());
  }
  if (values.empty()) return "";
  const std::string low = fmt::format("{:.5g}", *values.begin()),
                    high = fmt::format("{:.5g}", *values.rbegin());
  const std::string range = low == high ? low : fmt::format("{} to {}", low, high);
  return noun.empty() ? range : fmt::format("{} {}{}", range, noun, range == "1" ? "" : "s");
}

std::string SettingInWords(Parts parts, std::string_view key) {
  std::set<std::string_view> phrases;
  for (const Json* part : parts) {
    const Json word = PartValue(*part, "settings", key);
    phrases.insert(word == "zero"          ? "set to zero"
                   : word == "interpolate" ? "interpolated linearly"
                   : word == "stop"        ? "taken as the end of the measurement"
                   : word == "first"       ? "their first channel"
                   : word == "luma"        ? "luma (0.299 R + 0.587 G + 0.114 B)"
                                           : "left out");
  }
  return fmt::format("{}", fmt::join(phrases, " or "));
}

// `method`, with a space before it and its placeholders filled in from the events that have the figure `key`.
// Nothing if there are none.
std::string SentencesOn(Parts all_parts, std::string_view key, const std::string& method) {
  std::vector<const Json*> parts;
  for (const Json* part : all_parts) {
    if (!PartValue(*part, "figures", key).is_null()) parts.push_back(part);
  }
  if (parts.empty() || method.empty()) return "";
  std::string text = " ";
  const std::vector<std::string> pieces = absl::StrSplit(method, absl::ByAnyChar("<>"));
  for (size_t i = 0; i < pieces.size(); i += 2) {
    text += pieces[i];
    if (i + 1 == pieces.size()) break;
    const std::pair<std::string, std::string> words = absl::StrSplit(pieces[i + 1], ' ');
    text += FigureNamed(words.first) != nullptr ? FigureRange(parts, words.first, words.second)
                                                : SettingInWords(parts, words.first);
  }
  return text;
}

}  // namespace

std::string MethodsParagraph(std::span<const Json* const> parts, const std::set<std::string>& releases) {
  if (parts.empty()) return "No event was measured.";
  std::string text = fmt::format(
      "Waves were segmented in Swell, one mask per frame, and measured with swellgrid {} (n = {} event{}).",
      fmt::join(releases, " and "), parts.size(), parts.size() == 1 ? "" : "s");
  text += SentencesOn(parts, "frames_per_sec", "The frame rate was <frames_per_sec frame>/s.");
  text += SentencesOn(parts, "scale_px_per_mm", "The scale was <scale_px_per_mm pixel>/mm.");
  text +=
      " Masks were restricted to the region of interest (ROI), where one was drawn. The arrival time of a "
      "pixel "
      "was the time of the first mask that covered it.";
  for (const Figure& figure : FigureTable()) text += SentencesOn(parts, figure.key, figure.method);
  return text;
}

}  // namespace swellgrid
