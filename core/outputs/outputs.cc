#include "core/outputs/outputs.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/outputs/output_table.h"

namespace swellgrid {
namespace {

template <typename Predicate>
OutputSet OutputsWhere(Predicate holds) {
  OutputSet outputs;
  for (const OutputRow& row : OutputTable()) {
    if (holds(row)) outputs.Add(row.output);
  }
  return outputs;
}

constexpr OutputSet kCurves = {v1::OUTPUT_SPEED, v1::OUTPUT_AREA, v1::OUTPUT_INTENSITY};

OutputSet GroupNamed(std::string_view word, bool of_recording) {
  if (word == "metrics") return kMetricOutputs;
  if (word == "all") return kAllOutputs;
  if (word != "default") return {};
  return kAllOutputs & OutputsWhere([&](const OutputRow& row) {
           const auto* writer = std::get_if<SharedWriter>(&row.event);
           return row.in_default &&
                  !(of_recording && writer != nullptr && *writer == SharedWriter::kFrameImages);
         });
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
  for (const v1::Output output : outputs.List()) measured = measured | RowOf(output).measures;
  return measured;
}

std::string_view WordOf(v1::Output output) { return RowOf(output).word; }

OutputSet OutputsIn(v1::Layout layout) {
  return OutputsWhere([layout](const OutputRow& row) { return row.edition.In(layout) > 0; });
}

OutputSet PartOutputs() {
  return kAllOutputs & EventOutputs() &
         OutputsWhere([](const OutputRow& row) { return row.top.index() != 0; });
}

OutputSet EventOutputs() {
  return OutputsWhere([](const OutputRow& row) { return row.event.index() != 0; });
}

Sources SourcesOf(v1::Output output) { return RowOf(output).made_from; }

int EditionOf(v1::Output output, v1::Layout layout) {
  int edition = 1;
  for (const v1::Output shown : (MeasuredFor({output}) | OutputSet{output}).List())
    edition += std::max(RowOf(shown).edition.In(layout) - 1, 0);
  return edition;
}

void NoteEditions(const v1::Job& job, v1::JobResult& result) {
  for (const v1::Output output : (OutputSet::Of(job.outputs()) | OutputSet{v1::OUTPUT_SUMMARY}).List())
    (*result.mutable_editions())[output] = EditionOf(output, job.settings().layout());
}

absl::StatusOr<OutputChoice> ParseOutputs(std::string_view list, v1::Layout layout, bool of_recording) {
  const OutputSet lacking = kAllOutputs - OutputsIn(layout);
  const std::string lower = absl::AsciiStrToLower(std::string(list));
  const std::vector<std::string> words = absl::StrSplit(lower, absl::ByAnyChar(", \t"), absl::SkipEmpty());
  if (words.empty()) return UnknownWord(list);
  OutputChoice choice;
  for (const std::string& word : words) {
    if (const OutputSet group = GroupNamed(word, of_recording); !group.empty()) {
      choice.outputs = choice.outputs | (group - lacking);
      continue;
    }
    const OutputSet named =
        kAllOutputs & OutputsWhere([&](const OutputRow& row) { return row.word == word; });
    if (named.empty()) return UnknownWord(word);
    const v1::Output output = named.List().front();
    if (lacking.Has(output))
      return BadInput("--only {}: the desktop layout has no such output; use --layout reference", word);
    choice.outputs.Add(output);
    choice.required.Add(output);
  }
  // The figures of the comparisons are made with the cohort's tables.
  if (choice.outputs.Has(v1::OUTPUT_FIGURES)) choice.outputs.Add(v1::OUTPUT_REPORT);
  return choice;
}

absl::StatusOr<std::vector<std::string>> CalibrationNotices(const Event& event, bool has_roi,
                                                            OutputChoice choice) {
  constexpr OutputSet kTables =
      kMetricOutputs | OutputSet{v1::OUTPUT_PROJECT, v1::OUTPUT_REPORT, v1::OUTPUT_NWB, v1::OUTPUT_MOVIE};
  const std::array needs = {
      Need{.met = event.calibration.fps.has_value(),
           .what = "no frame rate",
           .cost = "times and speeds are empty",
           .remedy = "give it with --fps",
           .touches = kTables | OutputSet{v1::OUTPUT_CONTOUR_MAP},
           .prevents = {v1::OUTPUT_SPEED, v1::OUTPUT_ARRIVAL, v1::OUTPUT_NWB}},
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
