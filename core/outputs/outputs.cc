#include "core/outputs/outputs.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace swellgrid {
namespace {

// By v1::Output.
constexpr std::array<std::string_view, v1::Output_ARRAYSIZE> kWords = {
    "summary", "baseline",      "frames",   "analysis",       "analysis-overlays",
    "masks",   "cropped-masks", "overlays", "contour-map",    "speed",
    "area",    "intensity",     "lineage",  "lineage-images", "workbook",
    "trace",   "project",       "arrival",  "report"};

constexpr OutputSet kReferenceOnly = {v1::OUTPUT_ARRIVAL, v1::OUTPUT_REPORT};
constexpr OutputSet kInEverySummary = {v1::OUTPUT_SPEED, v1::OUTPUT_AREA};
constexpr OutputSet kCurves = {v1::OUTPUT_SPEED, v1::OUTPUT_AREA, v1::OUTPUT_INTENSITY};

OutputSet GroupNamed(std::string_view word) {
  if (word == "metrics") return kMetricOutputs;
  if (word == "all") return kAllOutputs;
  if (word == "default") return kAllOutputs - OutputSet{v1::OUTPUT_LINEAGE_IMAGES};
  return {};
}

absl::Status UnknownWord(std::string_view word) {
  std::string words = "all, default, metrics";
  for (const v1::Output output : kAllOutputs.List()) words += fmt::format(", {}", WordOf(output));
  return BadInput("--only: \"{}\" is not an output; choose among {}", word, words);
}

// Something that an event can lack.
struct Need {
  bool met = false;
  std::string_view what;
  std::string_view cost;
  std::string_view remedy;
  // The outputs that lose something without it, and those that are left with nothing.
  OutputSet touches;
  OutputSet prevents;
};

}  // namespace

std::vector<v1::Output> OutputSet::List() const {
  std::vector<v1::Output> outputs;
  for (int number = v1::Output_MIN; number <= v1::Output_MAX; ++number) {
    if (const auto output = static_cast<v1::Output>(number); Has(output)) outputs.push_back(output);
  }
  return outputs;
}

OutputSet SummarizedFor(OutputSet outputs) {
  const OutputSet metrics = (outputs & kMetricOutputs) - OutputSet{v1::OUTPUT_WORKBOOK};
  return metrics.empty() && outputs.Has(v1::OUTPUT_WORKBOOK) ? kCurves | OutputSet{v1::OUTPUT_LINEAGE}
                                                             : metrics;
}

OutputSet MeasuredFor(OutputSet outputs) {
  OutputSet measured = SummarizedFor(outputs);
  if (outputs.HasAny({v1::OUTPUT_PROJECT, v1::OUTPUT_REPORT})) measured = measured | kCurves;
  if (outputs.HasAny(kMetricOutputs)) measured = measured | kInEverySummary;
  // The trace is plotted over it.
  if (outputs.Has(v1::OUTPUT_ARRIVAL)) measured.Add(v1::OUTPUT_INTENSITY);
  if (outputs.Has(v1::OUTPUT_REPORT)) measured.Add(v1::OUTPUT_ARRIVAL);
  if (outputs.Has(v1::OUTPUT_LINEAGE_IMAGES)) measured.Add(v1::OUTPUT_LINEAGE);
  return measured;
}

std::string_view WordOf(v1::Output output) { return kWords.at(output); }

absl::StatusOr<OutputChoice> ParseOutputs(std::string_view list, v1::Layout layout) {
  const OutputSet lacking = layout == v1::LAYOUT_DESKTOP ? kReferenceOnly : OutputSet();
  const std::string lower = absl::AsciiStrToLower(std::string(list));
  const std::vector<std::string> words = absl::StrSplit(lower, absl::ByAnyChar(", \t"), absl::SkipEmpty());
  if (words.empty()) return UnknownWord(list);
  OutputChoice choice;
  for (const std::string& word : words) {
    if (const OutputSet group = GroupNamed(word); !group.empty()) {
      choice.outputs = choice.outputs | (group - lacking);
      continue;
    }
    const auto* found = std::find(kWords.begin() + v1::OUTPUT_BASELINE, kWords.end(), word);
    if (found == kWords.end()) return UnknownWord(word);
    const auto output = static_cast<v1::Output>(found - kWords.begin());
    if (lacking.Has(output))
      return BadInput("--only {}: the desktop layout has no such output; use --layout reference", word);
    choice.outputs.Add(output);
    choice.required.Add(output);
  }
  return choice;
}

absl::StatusOr<std::vector<std::string>> CalibrationNotices(const Event& event, bool has_roi,
                                                            OutputChoice choice) {
  constexpr OutputSet kTables = kMetricOutputs | OutputSet{v1::OUTPUT_PROJECT, v1::OUTPUT_REPORT};
  const std::array needs = {
      Need{.met = event.calibration.fps.has_value(),
           .what = "no frame rate",
           .cost = "times and speeds are empty",
           .remedy = "give it with --fps",
           .touches = kTables | OutputSet{v1::OUTPUT_CONTOUR_MAP},
           .prevents = {v1::OUTPUT_SPEED, v1::OUTPUT_ARRIVAL}},
      Need{.met = event.calibration.px_per_mm.has_value(),
           .what = "no scale",
           .cost = "speeds and areas in mm² are empty and there are no tracks",
           .remedy = "give it with --px-per-mm",
           .touches = kTables | OutputSet{v1::OUTPUT_CONTOUR_MAP, v1::OUTPUT_LINEAGE_IMAGES},
           .prevents = {v1::OUTPUT_SPEED, v1::OUTPUT_LINEAGE, v1::OUTPUT_LINEAGE_IMAGES}},
      Need{.met = has_roi,
           .what = "no ROI",
           .cost = "the whole frame is measured and there are no cropped masks",
           .remedy = "draw one in Swell",
           .touches = {v1::OUTPUT_CROPPED_MASKS},
           .prevents = {v1::OUTPUT_CROPPED_MASKS}},
      Need{.met = !event.baseline.empty(),
           .what = "no baseline frames",
           .cost = "ΔI/I₀ is empty and the analysis images have no baseline subtracted",
           .remedy = event.frames.first == FrameIndex(0)
                         ? "the event starts at the stack's first frame, so --baseline-frames cannot help"
                         : "ask for some with --baseline-frames",
           .touches = {v1::OUTPUT_BASELINE, v1::OUTPUT_ANALYSIS, v1::OUTPUT_ANALYSIS_OVERLAYS,
                       v1::OUTPUT_INTENSITY, v1::OUTPUT_WORKBOOK, v1::OUTPUT_REPORT},
           .prevents = {v1::OUTPUT_BASELINE}},
  };
  std::vector<std::string> notices;
  for (const Need& need : needs) {
    if (need.met) continue;
    if (const OutputSet lost = need.prevents & choice.required; !lost.empty()) {
      return BadInput("--only {} cannot be made with {}; {}", WordOf(lost.List().front()), need.what,
                      need.remedy);
    }
    if (need.touches.HasAny(choice.outputs))
      notices.push_back(fmt::format("{}, so {}; {}", need.what, need.cost, need.remedy));
  }
  return notices;
}

}  // namespace swellgrid
