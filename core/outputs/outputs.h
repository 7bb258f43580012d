// The words of `--only`, and what follows from their rows in output_table.cc.

#ifndef SWELLGRID_CORE_OUTPUTS_OUTPUTS_H_
#define SWELLGRID_CORE_OUTPUTS_OUTPUTS_H_

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/project/event.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

class OutputSet {
 public:
  constexpr OutputSet() = default;
  constexpr OutputSet(std::initializer_list<v1::Output> outputs) {
    for (const v1::Output output : outputs) Add(output);
  }
  // From a repeated field.
  template <typename Outputs>
  static OutputSet Of(const Outputs& outputs) {
    OutputSet set;
    for (const int output : outputs) {
      if (v1::Output_IsValid(output)) set.Add(static_cast<v1::Output>(output));
    }
    return set;
  }

  constexpr void Add(v1::Output output) { has_[output] = true; }
  constexpr bool Has(v1::Output output) const { return output >= 0 && output < kCount && has_[output]; }
  constexpr bool HasAny(OutputSet other) const { return !(*this & other).empty(); }
  constexpr bool empty() const { return *this == OutputSet(); }
  std::vector<v1::Output> List() const;

  constexpr OutputSet operator|(OutputSet other) const {
    for (int i = 0; i < kCount; ++i) other.has_[i] = has_[i] || other.has_[i];
    return other;
  }
  constexpr OutputSet operator-(OutputSet other) const {
    for (int i = 0; i < kCount; ++i) other.has_[i] = has_[i] && !other.has_[i];
    return other;
  }
  constexpr OutputSet operator&(OutputSet other) const { return *this - (*this - other); }
  constexpr bool operator==(const OutputSet&) const = default;

 private:
  static constexpr int kCount = v1::Output_ARRAYSIZE;

  std::array<bool, kCount> has_{};
};

// Every word of `--only`.
inline constexpr OutputSet kAllOutputs = [] {
  OutputSet all;
  for (int output = v1::OUTPUT_BASELINE; output <= v1::Output_MAX; ++output)
    all.Add(static_cast<v1::Output>(output));
  return all;
}();

// These share files (the summary, the workbook, frame_metrics.csv), so a job that makes one remakes all that
// the event has.
inline constexpr OutputSet kMetricOutputs = {v1::OUTPUT_SPEED,   v1::OUTPUT_AREA,     v1::OUTPUT_INTENSITY,
                                             v1::OUTPUT_LINEAGE, v1::OUTPUT_WORKBOOK, v1::OUTPUT_ARRIVAL};

// The metrics that the summary and the workbook of a job with `outputs` cover. A workbook with no metric
// beside it holds them all.
OutputSet SummarizedFor(OutputSet outputs);
// Which of speed, area, intensity, lineage and arrival must be measured to write `outputs`.
OutputSet MeasuredFor(OutputSet outputs);

std::string_view WordOf(v1::Output output);
// Those that the layout has, with the event's summary.
OutputSet OutputsIn(v1::Layout layout);
// Those whose files in an event's folder are hidden parts of a file at the top of the export.
OutputSet PartOutputs();
// Those that have files in an event's folder, and so need a job.
OutputSet EventOutputs();

// What an output can be made from, as bits. `InputsOf` in core/ledger/pins.cc says what each one holds.
// Records store these numbers.
using Sources = uint32_t;
inline constexpr Sources kFromFrames = 1 << 0;
inline constexpr Sources kFromMarks = 1 << 1;
inline constexpr Sources kFromPolicies = 1 << 2;
inline constexpr Sources kFromTrace = 1 << 3;
// The frames before the baseline and after the event, and the events before it.
inline constexpr Sources kFromSurroundings = 1 << 4;
inline constexpr Sources kFromMapSeconds = 1 << 5;
inline constexpr Sources kFromMapPercent = 1 << 6;
// The regions, stimuli and electrode that the user placed.
inline constexpr Sources kFromPlaces = 1 << 7;
Sources SourcesOf(v1::Output output);

// It starts at 1, and rises whenever a release corrects or adds to the output or to a measurement that the
// output shows. Files of a lower edition are outdated, and the next run makes them again.
int EditionOf(v1::Output output, v1::Layout layout);
// For a worker that has done `job`.
void NoteEditions(const v1::Job& job, v1::JobResult& result);

// Begins the notice of a job that could make no movie. It holds only until a later job makes one.
inline constexpr std::string_view kNoMovieNotice = "the movie is left out: ";

struct OutputChoice {
  OutputSet outputs;
  // Those named by themselves and not through a group.
  OutputSet required;
};

// Reads a list of words and groups with commas between. Groups leave out what the layout lacks. A recording's
// `default` leaves out the images for each frame too.
absl::StatusOr<OutputChoice> ParseOutputs(std::string_view list, v1::Layout layout,
                                          bool of_recording = false);

// What missing calibration, ROI or baseline costs `event`, as notices that name the option which supplies it.
// It is an error if a required output cannot be made at all.
absl::StatusOr<std::vector<std::string>> CalibrationNotices(const Event& event, bool has_roi,
                                                            OutputChoice choice);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_OUTPUTS_H_
