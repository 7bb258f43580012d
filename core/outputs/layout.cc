#include "core/outputs/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "core/base/image.h"
#include "core/project/safe_name.h"

namespace swellgrid {
namespace {

// The table's names less their suffix. {0} is the frame's index, {1} its role and {2} its stem.
struct ImageRow {
  v1::Output output;
  std::string_view folder;
  std::string_view reference;
  // Empty where it is the same.
  std::string_view desktop;
};

constexpr std::array kImages = std::to_array<ImageRow>({
    {v1::OUTPUT_BASELINE, "baseline", "{0}_baseline", "{0}_{2}"},
    {v1::OUTPUT_FRAMES, "event_extent", "{0}_event", "{0}_{2}"},
    {v1::OUTPUT_ANALYSIS, "analysis_images", "{0}_{1}_analysis", "{0}_{1}_{2}"},
    {v1::OUTPUT_ANALYSIS_OVERLAYS, "analysis_mask_overlays", "{0}_{1}_analysis_overlay",
     "{0}_{1}_analysis_overlay_{2}"},
    {v1::OUTPUT_OVERLAYS, "mask_overlays", "{0}_{1}_overlay", "{0}_{1}_overlay_{2}"},
    {v1::OUTPUT_MASKS, "binary_masks", "{0}_{1}_mask"},
    {v1::OUTPUT_CROPPED_MASKS, "binary_masks_roi_cropped", "{0}_{1}_mask_roi_cropped"},
    {v1::OUTPUT_LINEAGE_IMAGES, "metrics/object_lineage_frames", "{0}_object_lineage"},
});

// {0} is the event's label and {1} its id, made safe.
struct FileRow {
  EventFile file;
  std::string_view reference;
  std::string_view desktop;
  // A second name in the reference layout.
  std::string_view reference_too;
};

constexpr std::string_view kSame = "=";
constexpr std::string_view kNone;

constexpr std::array kFiles = std::to_array<FileRow>({
    {EventFile::kEventSummaryJson, "event_summary.json", kSame},
    {EventFile::kEventSummaryMarkdown, "event_summary.md", kSame},
    {EventFile::kAnalysisSidecar, "analysis_preprocessing_sidecar.json", kSame},
    {EventFile::kCropMetadata, "binary_masks_roi_cropped/roi_crop_metadata.json", kSame},
    {EventFile::kContourMap, "contour_map/contour_map_{1}.png", kSame},
    {EventFile::kSpeedTable, "metrics/propagation_speed.csv", "metrics/propagation_speed_{0}.csv"},
    {EventFile::kSpeedPlot, "metrics/propagation_speed.png", kSame, "plots/propagation_speed.png"},
    {EventFile::kSpeedWarningJson, "metrics/propagation_speed_warning.json", kSame},
    {EventFile::kSpeedWarningMarkdown, "metrics/propagation_speed_warning.md", kSame},
    {EventFile::kAreaTable, "metrics/area_recruited.csv", "metrics/area_recruited_{0}.csv"},
    {EventFile::kAreaPlot, "metrics/area_recruited.png", kSame, "plots/area_mm2.png"},
    {EventFile::kRelativeAreaTable, "metrics/relative_area_recruited.csv",
     "metrics/relative_area_recruited_{0}.csv"},
    {EventFile::kRelativeAreaPlot, "metrics/relative_area_recruited.png", kSame},
    {EventFile::kIntensityTable, "metrics/intensity.csv", "metrics/intensity_{0}.csv"},
    {EventFile::kIntensityPlot, "metrics/intensity_delta_i_over_baseline_i.png", kSame,
     "plots/intensity_delta_i_over_baseline_i.png"},
    {EventFile::kFrameTable, "metrics/frame_metrics.csv", kNone},
    {EventFile::kTrackSpeedTable, "metrics/track_propagation_speed.csv",
     "metrics/track_propagation_speed_{0}.csv"},
    {EventFile::kWeightedSpeedTable, "metrics/lineage_weighted_propagation_speed.csv",
     "metrics/lineage_weighted_propagation_speed_{0}.csv"},
    {EventFile::kTrackAreaTable, "metrics/track_area_recruited.csv", "metrics/track_area_recruited_{0}.csv"},
    {EventFile::kTrackRelativeAreaTable, "metrics/track_relative_area_recruited.csv",
     "metrics/track_relative_area_recruited_{0}.csv"},
    {EventFile::kTrackTable, "metrics/object_tracks.csv", "metrics/object_tracks_{0}.csv"},
    {EventFile::kLineageTable, "metrics/object_lineage.csv", "metrics/object_lineage_{0}.csv"},
    {EventFile::kLineageSummary, "metrics/object_lineage_summary.json", kSame},
    {EventFile::kLineageOverview, "metrics/object_lineage_overview.png", kSame},
    {EventFile::kWorkbook, "metrics/metrics_combined.xlsx", "metrics/metrics_combined_{0}.xlsx"},
    {EventFile::kMetricsSummaryJson, "metrics/summary_metrics.json", "metrics/metrics_summary.json"},
    {EventFile::kMetricsSummaryCsv, "metrics/summary_metrics.csv", kNone},
    {EventFile::kMetricsSummaryMarkdown, kNone, "metrics/metrics_summary.md"},
    {EventFile::kArrivalMap, "metrics/arrival_time_sec.tiff", kNone},
    {EventFile::kArrivalPicture, "plots/arrival_map.png", kNone},
    {EventFile::kDirectionTable, "metrics/speed_by_direction.csv", kNone},
    {EventFile::kTimeCourseTable, "metrics/wave_time_course.csv", kNone},
    {EventFile::kTimeCoursePlot, "plots/wave_time_course.png", kNone},
    {EventFile::kRegionTable, "metrics/regions.csv", kNone},
    {EventFile::kRegionTraceTable, "metrics/region_traces.csv", kNone},
    {EventFile::kRegionTracePlot, "plots/region_traces.png", kNone},
    {EventFile::kDcShiftPlot, "plots/dc_shift.png", kNone},
    {EventFile::kProjectFrameTable, ".results/frame_metrics.csv", kSame},
    {EventFile::kProjectSummary, ".results/summary_metrics.json", kSame},
    {EventFile::kReportPart, kReportPartName, kNone},
});

// A frame's name less its last suffix, short enough to leave room for ours. An embedded frame may be named
// anything.
std::string StemOf(const std::string& frame_name) {
  constexpr size_t kMaxBytes = 200;
  std::string stem = frame_name.substr(0, frame_name.rfind('.'));
  if (stem.size() > kMaxBytes) stem = SafeName(stem);
  std::replace_if(stem.begin(), stem.end(), [](char c) { return c == '/' || c == '\\' || c == '\0'; }, '_');
  return stem;
}

ImageName WithSuffixOf(const std::string& frame_name, const std::string& path) {
  // A page's name goes on after the suffix: `run.TIF_p0003`.
  std::string suffix = absl::AsciiStrToLower(frame_name.substr(frame_name.rfind('.') + 1));
  suffix = suffix.substr(0, suffix.find('_'));
  if (suffix == "png") return {path + ".png", ImageFormat::kPng};
  if (suffix == "bmp") return {path + ".bmp", ImageFormat::kBmp};
  if (suffix == "jpg" || suffix == "jpeg") return {path + "." + suffix, ImageFormat::kJpeg};
  return {path + (suffix == "tif" ? ".tif" : ".tiff"), ImageFormat::kTiff};
}

}  // namespace

ImageName NameOfImage(v1::Layout layout, v1::Output output, const Event& event, const v1::FrameTable& table,
                      FrameIndex frame) {
  const ImageRow& row =
      *std::find_if(kImages.begin(), kImages.end(), [&](const ImageRow& r) { return r.output == output; });
  const bool like_source = layout == v1::LAYOUT_DESKTOP && !row.desktop.empty();
  const std::string& frame_name = table.frames(frame.value() - table.first_frame()).name();
  const std::string path =
      fmt::format("{}/{}", row.folder,
                  fmt::format(fmt::runtime(like_source ? row.desktop : row.reference),
                              fmt::format("{:06}", frame.value()),
                              frame < event.frames.first ? "baseline" : "event", StemOf(frame_name)));

  const bool is_mask = output == v1::OUTPUT_MASKS || output == v1::OUTPUT_CROPPED_MASKS;
  const bool keeps_values = output == v1::OUTPUT_BASELINE || output == v1::OUTPUT_FRAMES;
  const std::optional<PixelType> type = PixelTypeNamed(table.pixel_type());
  const bool fits = type == PixelType::kUint8 || (type == PixelType::kUint16 && !like_source);
  if (is_mask || (keeps_values && !fits)) return {path + ".tiff", ImageFormat::kTiff};
  return like_source ? WithSuffixOf(frame_name, path) : ImageName{path + ".png", ImageFormat::kPng};
}

std::vector<std::string> PathsOf(v1::Layout layout, EventFile file, const Event& event) {
  const FileRow& row =
      *std::find_if(kFiles.begin(), kFiles.end(), [&](const FileRow& r) { return r.file == file; });
  std::array patterns = {row.reference, row.reference_too};
  if (layout == v1::LAYOUT_DESKTOP) patterns = {row.desktop == kSame ? row.reference : row.desktop, kNone};
  std::vector<std::string> paths;
  for (const std::string_view pattern : patterns) {
    if (pattern != kNone)
      paths.push_back(fmt::format(fmt::runtime(pattern), SafeName(event.label), SafeName(event.id)));
  }
  return paths;
}

}  // namespace swellgrid
