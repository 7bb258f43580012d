// The names of an event's files in the two layouts.

#ifndef SWELLGRID_CORE_OUTPUTS_LAYOUT_H_
#define SWELLGRID_CORE_OUTPUTS_LAYOUT_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/base/frame_index.h"
#include "core/formats/image/writing/image_format.h"
#include "core/project/event.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

struct ImageName {
  // Below the event's folder.
  std::string path;
  ImageFormat format = ImageFormat::kPng;
};

// `output` is one with an image per frame, and `table` holds `frame`.
ImageName NameOfImage(v1::Layout layout, v1::Output output, const Event& event, const v1::FrameTable& table,
                      FrameIndex frame);

// Every file of an event that is not an image per frame.
enum class EventFile {
  kEventSummaryJson,
  kEventSummaryMarkdown,
  kAnalysisSidecar,
  kCropMetadata,
  kContourMap,
  kSpeedTable,
  kSpeedPlot,
  kSpeedWarningJson,
  kSpeedWarningMarkdown,
  kAreaTable,
  kAreaPlot,
  kRelativeAreaTable,
  kRelativeAreaPlot,
  kIntensityTable,
  kIntensityPlot,
  kFrameTable,
  kTrackSpeedTable,
  kWeightedSpeedTable,
  kTrackAreaTable,
  kTrackRelativeAreaTable,
  kTrackTable,
  kLineageTable,
  kLineageSummary,
  kLineageOverview,
  kWorkbook,
  kMetricsSummaryJson,
  kMetricsSummaryCsv,
  kMetricsSummaryMarkdown,
  kArrivalMap,
  kArrivalPicture,
  kDirectionTable,
  kTimeCourseTable,
  kTimeCoursePlot,
  kRegionTable,
  kRegionTraceTable,
  kRegionTracePlot,
  kDcShiftPlot,
  kProjectFrameTable,
  kProjectSummary,
  kReportPart,
};

// Below the event's folder: none where the layout lacks the file, and two for a plot that is in `plots/` as
// well.
std::vector<std::string> PathsOf(v1::Layout layout, EventFile file, const Event& event);

// Files in an event's staged folder that the assembler puts into the project that it writes, under
// results/<event folder>/. They belong to OUTPUT_PROJECT.
inline constexpr std::string_view kProjectPartsFolder = ".results";

// In an event's folder: what the cohort table and the report show of it. It belongs to OUTPUT_REPORT.
inline constexpr std::string_view kReportPartName = ".report.json";

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_LAYOUT_H_
