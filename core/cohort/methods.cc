#include "core/cohort/methods.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_split.h"
#include "core/base/json.h"
#include "core/results/figure_table.h"
#include "core/results/thresholds.h"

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

// How the masks came about.
std::string SegmentationSentences(Parts parts, const std::set<std::string>& releases) {
  const size_t found = std::count_if(parts.begin(), parts.end(), [](const Json* part) {
    return PartValue(*part, "figures", "segmented_by") == kSegmentedBySearch;
  });
  const std::string how = found == 0              ? "segmented in Swell, one mask per frame,"
                          : found == parts.size() ? "found and segmented automatically, one mask per frame,"
                                                  : fmt::format(
                                                        "found and segmented automatically (n = {}) or "
                                                        "segmented in Swell (n = {}), one mask per frame,",
                                                        found, parts.size() - found);
  return fmt::format(
      "Waves were {} and measured with swellgrid {} (n = {} event{}).{}", how, fmt::join(releases, " and "),
      parts.size(), parts.size() == 1 ? "" : "s",
      found == 0 ? ""
                 : " To find them, frames were averaged into coarse cells and steps of time, corrected for "
                   "stage movement and illumination, and each wave's mean time course was fitted at every "
                   "cell; a pixel joined the mask when the leading edge was half risen there.");
}

// `control, n = 3; drug, n = 4`, of the animals that have the first figure.
std::string AnimalsByGroup(const Study& study) {
  std::vector<std::string> counts;
  for (size_t group = 0; group < study.groups.size(); ++group) {
    const auto counts_here = [group](const Study::Animal& one) {
      return one.group == group && !std::isnan(one.means[0]);
    };
    counts.push_back(fmt::format("{}, n = {}", study.groups[group],
                                 std::count_if(study.animals.begin(), study.animals.end(), counts_here)));
  }
  return fmt::format("{}", fmt::join(counts, "; "));
}

}  // namespace

std::string MethodsParagraph(std::span<const Json* const> parts, const std::set<std::string>& releases) {
  if (parts.empty()) return "No event was measured.";
  std::string text = SegmentationSentences(parts, releases);
  text += SentencesOn(parts, "frames_per_sec", "The frame rate was <frames_per_sec frame>/s.");
  text += SentencesOn(parts, "scale_px_per_mm", "The scale was <scale_px_per_mm pixel>/mm.");
  text += fmt::format(
      " Masks were restricted to the region of interest (ROI), where one was drawn. Objects that lasted {} s "
      "or less were "
      "left out, as were masks that changed by over {} times their usual growth and then changed back. The "
      "arrival "
      "time of a pixel was the start of its main stretch of frames under the mask.",
      kSpeckSec, kAbruptChange);
  for (const Figure& figure : FigureTable()) text += SentencesOn(parts, figure.key, figure.method);
  return text;
}

std::string StatisticsSentences(const Study& study) {
  using Test = Study::Comparison::Test;
  std::string text;
  if (std::any_of(study.places.begin(), study.places.end(),
                  [](const Study::Place& row) { return !row.excluded.empty(); }))
    text += " These numbers leave out the recordings and waves that were marked as excluded.";
  std::set<std::string_view> tests;
  bool corrected = false;
  for (const Study::Comparison& comparison : study.comparisons) {
    if (comparison.test == Test::kNone) continue;
    tests.insert(comparison.test == Test::kWelch ? "Welch's t test"
                                                 : "the paired t test where the same animals were in both");
    corrected = corrected || comparison.corrected;
  }
  if (tests.empty()) return text;
  return text + fmt::format(
                    " Each measure was averaged over the waves of a recording, and then over the recordings "
                    "of an animal; the animal "
                    "was the unit of analysis ({}). Groups were compared with {}, two-sided{}. Differences "
                    "are given with {:.0f}% confidence intervals.",
                    AnimalsByGroup(study), fmt::join(tests, " or "),
                    corrected ? ", with Holm's correction over the pairs of groups for each measure" : "",
                    100 * kConfidenceLevel);
}

}  // namespace swellgrid
