// The JSON and Markdown that describe an event and its images. Keys are the desktop's; ours come after them.

#ifndef SWELLGRID_CORE_OUTPUTS_DOCUMENTS_H_
#define SWELLGRID_CORE_OUTPUTS_DOCUMENTS_H_

#include <span>
#include <string>
#include <string_view>

#include "core/base/json_fwd.h"
#include "core/formats/table/csv.h"
#include "core/project/event.h"
#include "core/results/measurements.h"

namespace swellgrid {

// Null where it is not finite.
Json JsonOf(double value);
Json RoundedJson(double value, int significant_digits);
Json JsonOfCell(const Cell& cell);
// A list is its items with commas between.
Cell CellOfJson(const Json& value);

// `- name: value` and a newline, with both as text.
std::string Bullet(std::string_view name, const Json& value);
// A section under `heading`, or nothing if there are no notices.
std::string NoticesSection(std::string_view heading, std::span<const std::string> notices);

// The event's range, label, flags and baseline.
Json EventEntry(const Event& event);
std::string EventBullets(const Event& event);
std::string EventSummaryMarkdown(const Event& event, std::span<const std::string> notices);

// Its frame rate and scale, and where they came from.
Json CalibrationEntry(const Event& event);
// The frames and switches of its analysis images.
Json PreprocessingEntry(const Event& event);

Json AnalysisSidecar(const Event& event, Size frame_size, const AnalysisRecord& record);
Json CropMetadata(Size frame_size, Box crop);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_DOCUMENTS_H_
