// The words of `--only`, and which of them an event can have.

#ifndef SWELLGRID_CORE_OUTPUTS_OUTPUTS_H_
#define SWELLGRID_CORE_OUTPUTS_OUTPUTS_H_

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

  constexpr void Add(v1::Output output) { bits_ |= 1U << output; }
  constexpr bool Has(v1::Output output) const { return (bits_ >> output & 1) != 0; }
  constexpr bool HasAny(OutputSet other) const { return (bits_ & other.bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  std::vector<v1::Output> List() const;

  constexpr OutputSet operator|(OutputSet other) const { return FromBits(bits_ | other.bits_); }
  constexpr OutputSet operator&(OutputSet other) const { return FromBits(bits_ & other.bits_); }
  constexpr OutputSet operator-(OutputSet other) const { return FromBits(bits_ & ~other.bits_); }
  constexpr bool operator==(const OutputSet&) const = default;

 private:
  static constexpr OutputSet FromBits(uint32_t bits) {
    OutputSet set;
    set.bits_ = bits;
    return set;
  }

  uint32_t bits_ = 0;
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

struct OutputChoice {
  OutputSet outputs;
  // Those named by themselves and not through a group.
  OutputSet required;
};

// Reads a list of words and groups with commas between. Groups leave out what the layout lacks.
absl::StatusOr<OutputChoice> ParseOutputs(std::string_view list, v1::Layout layout);

// What missing calibration, ROI or baseline costs `event`, as notices that name the option which supplies it.
// It is an error if a required output cannot be made at all.
absl::StatusOr<std::vector<std::string>> CalibrationNotices(const Event& event, bool has_roi,
                                                            OutputChoice choice);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_OUTPUTS_H_
