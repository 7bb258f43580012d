// Everything in an event's folder that is not an image per frame.

#ifndef SWELLGRID_CORE_OUTPUTS_EVENT_EVENT_WRITER_H_
#define SWELLGRID_CORE_OUTPUTS_EVENT_EVENT_WRITER_H_

#include <optional>
#include <string>
#include <vector>

#include "core/outputs/outputs.h"
#include "core/outputs/staged_folder.h"
#include "core/project/event.h"
#include "core/results/findings.h"
#include "core/results/measurements.h"

namespace swellgrid {

struct EventResults {
  const Event& event;
  const v1::Settings& settings;
  OutputSet outputs;
  Measurements measurements;
  std::optional<Box> roi_bounds;
  // With either analysis output.
  std::optional<AnalysisRecord> analysis;
  std::vector<std::string> notices;
  Findings findings;
};

// Writes the tables, plots, workbook, warnings, sidecars and summaries of `results.outputs`, side by side,
// and the tables that go into the written project. Adds the notices that follow from the measurements.
absl::StatusOr<v1::EventFigures> WriteEventFiles(EventResults& results, StagedFolder& folder);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_EVENT_EVENT_WRITER_H_
