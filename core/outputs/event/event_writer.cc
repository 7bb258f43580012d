#include "core/outputs/event/event_writer.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/base/json.h"
#include "core/formats/table/workbook.h"
#include "core/outputs/documents.h"
#include "core/outputs/event/arrival_files.h"
#include "core/outputs/event/metric_plots.h"
#include "core/outputs/event/metric_tables.h"
#include "core/outputs/event/metrics_summary.h"
#include "core/outputs/event/region_files.h"
#include "core/outputs/event/report_part.h"
#include "core/outputs/layout.h"
#include "core/results/quality_flags.h"

namespace swellgrid {
namespace {

// Lists the files of one job, then makes and writes them side by side.
class EventWriter {
 public:
  explicit EventWriter(const EventResults& results)
      : results_(results),
        event_(results.event),
        layout_(results.settings.layout()),
        covered_(SummarizedFor(results.outputs)),
        metrics_(event_, results.measurements,
                 layout_ == v1::LAYOUT_DESKTOP ? AreaKind::kOutline : AreaKind::kPixels) {
    if (layout_ == v1::LAYOUT_DESKTOP && !covered_.empty()) notices_ = DesktopLayoutNotices(metrics_);
    if (!covered_.empty()) AddMetrics();
    if (results.outputs.Has(v1::OUTPUT_PROJECT)) AddProjectParts();
    if (results.findings.spread) {
      Add(v1::OUTPUT_REPORT, EventFile::kReportPart,
          [this] { return ReportPart(metrics_, results_.findings, results_.settings); });
    }
    AddImageDocuments();
    AddEventSummary();
  }

  // Those that follow from the measurements.
  const std::vector<std::string>& notices() const { return notices_; }

  v1::EventFigures Figures() const {
    v1::EventFigures figures;
    if (const double px = MaxOf(metrics_.area_px); std::isfinite(px))
      figures.set_peak_area_px(std::llround(px));
    if (const double mm2 = MaxOf(metrics_.area_mm2); std::isfinite(mm2)) figures.set_peak_area_mm2(mm2);
    if (const double speed = MeanOf(metrics_.speed_um_per_sec); std::isfinite(speed))
      figures.set_mean_speed_um_per_sec(speed);
    if (const std::optional<WaveSpread>& spread = results_.findings.spread) {
      if (const double speed = metrics_.MmPerMin(spread->speed.median); std::isfinite(speed))
        figures.set_wave_speed_mm_per_min(speed);
      if (const double amplitude = results_.findings.signal.amplitude; std::isfinite(amplitude))
        figures.set_wave_amplitude(amplitude);
    }
    if (layout_ == v1::LAYOUT_DESKTOP || !MeasuredFor(results_.outputs).Has(v1::OUTPUT_SPEED)) return figures;
    for (const auto& [name, detail] : QualityFlags(metrics_, results_.findings)) {
      v1::QualityFlag& flag = *figures.add_flags();
      flag.set_name(std::string(name));
      flag.set_detail(detail);
    }
    return figures;
  }

  absl::Status WriteTo(StagedFolder& folder) const {
    std::vector<absl::Status> statuses(files_.size());
    tbb::parallel_for(
        size_t{0}, files_.size(), [&](size_t i) { statuses[i] = Write(files_[i], folder); },
        tbb::simple_partitioner());
    for (const absl::Status& status : statuses) SG_RETURN_IF_ERROR(status);
    return absl::OkStatus();
  }

 private:
  using Make = std::function<absl::StatusOr<std::string>()>;
  using Stream = std::function<absl::Status(OutputFile&)>;

  struct File {
    v1::Output output;
    std::vector<std::string> paths;
    // One or the other. A table may be too large to hold as text.
    Make make;
    Stream stream;
  };

  static absl::Status Write(const File& file, StagedFolder& folder) {
    if (!file.make) {
      for (const std::string& path : file.paths) {
        SG_ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> out, folder.Create(file.output, path));
        SG_RETURN_IF_ERROR(file.stream(*out));
        SG_RETURN_IF_ERROR(out->Close());
      }
      return absl::OkStatus();
    }
    SG_ASSIGN_OR_RETURN(const std::string contents, Within(file.paths.front(), file.make()));
    for (const std::string& path : file.paths) SG_RETURN_IF_ERROR(folder.Write(file.output, path, contents));
    return absl::OkStatus();
  }

  // Unless the job lacks the output, or the layout the file.
  void Add(v1::Output output, EventFile file, Make make, Stream stream = nullptr) {
    if (output != v1::OUTPUT_SUMMARY && !results_.outputs.Has(output)) return;
    std::vector<std::string> paths = PathsOf(layout_, file, event_);
    if (!paths.empty()) files_.push_back({output, std::move(paths), std::move(make), std::move(stream)});
  }
  void AddJson(v1::Output output, EventFile file, Json json) {
    Add(output, file, [json = std::make_shared<Json>(std::move(json))] { return JsonText(*json); });
  }
  void AddTable(v1::Output output, EventFile file, Table table) {
    Add(output, file, nullptr, [table = std::move(table)](OutputFile& out) { return WriteCsv(table, out); });
  }
  void AddPlot(v1::Output output, EventFile file, Plot (*plot)(const Metrics&)) {
    Add(output, file, [this, plot] { return Draw(plot(metrics_)); });
  }

  void AddMetrics() {
    summary_ = MetricsSummary(metrics_, results_.findings, results_.settings, covered_);
    summary_["notices"] = notices_;
    tables_ = MetricTables(metrics_, covered_);
    if (covered_.Has(v1::OUTPUT_ARRIVAL) && results_.findings.spread) AddArrival();
    Add(v1::OUTPUT_WORKBOOK, EventFile::kWorkbook, nullptr, [this](OutputFile& out) {
      std::vector<Sheet> sheets = {{"Summary", SummarySheet(summary_)}};
      for (const MetricTable& table : tables_) sheets.push_back({std::string(table.sheet), table.table});
      return WriteWorkbook(sheets, out);
    });
    for (const MetricTable& table : tables_) AddTable(table.output, table.file, table.table);
    if (results_.outputs.HasAny({v1::OUTPUT_SPEED, v1::OUTPUT_AREA})) {
      AddTable(v1::OUTPUT_SUMMARY, EventFile::kFrameTable, FrameMetricsTable(metrics_));
    }
    AddPlots();
    AddSummaries();
  }

  void AddArrival() {
    const WaveSpread& spread = *results_.findings.spread;
    if (spread.recruited_px > 0) {
      if (event_.calibration.fps)
        Add(v1::OUTPUT_ARRIVAL, EventFile::kArrivalMap, [this] { return ArrivalTiff(metrics_); });
      Add(v1::OUTPUT_ARRIVAL, EventFile::kArrivalPicture,
          [this, &spread] { return ArrivalPicture(metrics_, spread); });
      tables_.push_back({v1::OUTPUT_ARRIVAL, EventFile::kDirectionTable, "Speed by Direction",
                         DirectionTable(metrics_, spread)});
    }
    if (const WaveSignal& signal = results_.findings.signal;
        !signal.change.empty() && event_.calibration.fps) {
      tables_.push_back(
          {v1::OUTPUT_ARRIVAL, EventFile::kTimeCourseTable, "Time Course", TimeCourseTable(signal)});
      Add(v1::OUTPUT_ARRIVAL, EventFile::kTimeCoursePlot,
          [this, &signal] { return Draw(TimeCoursePlot(metrics_, signal)); });
    }
    if (!results_.findings.regions.empty()) AddRegions();
    if (const std::optional<DcShift>& shift = results_.findings.dc_shift; shift && !shift->trace.empty()) {
      Add(v1::OUTPUT_ARRIVAL, EventFile::kDcShiftPlot,
          [this, &shift] { return Draw(DcShiftPlot(metrics_, *shift)); });
    }
  }

  void AddRegions() {
    const Findings& findings = results_.findings;
    tables_.push_back(
        {v1::OUTPUT_ARRIVAL, EventFile::kRegionTable, "Regions", RegionTable(metrics_, findings)});
    Plot plot = RegionTracePlot(metrics_, findings);
    if (plot.panels.empty()) return;
    tables_.push_back({v1::OUTPUT_ARRIVAL, EventFile::kRegionTraceTable, "Region Traces",
                       RegionTraceTable(metrics_, findings)});
    Add(v1::OUTPUT_ARRIVAL, EventFile::kRegionTracePlot, [plot = std::move(plot)] { return Draw(plot); });
  }

  void AddPlots() {
    const Calibration& calibration = event_.calibration;
    if (calibration.fps && calibration.px_per_mm) AddPlot(v1::OUTPUT_SPEED, EventFile::kSpeedPlot, SpeedPlot);
    if (calibration.px_per_mm) AddPlot(v1::OUTPUT_AREA, EventFile::kAreaPlot, AreaPlot);
    AddPlot(v1::OUTPUT_AREA, EventFile::kRelativeAreaPlot, RelativeAreaPlot);
    if (!event_.baseline.empty()) AddPlot(v1::OUTPUT_INTENSITY, EventFile::kIntensityPlot, IntensityPlot);
  }

  // After the other files of the metrics, since the summary lists them.
  void AddSummaries() {
    if (const Json& warning = summary_.at("propagation_gap_warning"); !warning.is_null()) {
      AddJson(v1::OUTPUT_SPEED, EventFile::kSpeedWarningJson, warning);
      Add(v1::OUTPUT_SPEED, EventFile::kSpeedWarningMarkdown,
          [this, &warning] { return SpeedWarningMarkdown(event_, warning); });
    }
    if (const Json& lineage = summary_.at("object_lineage_summary"); !lineage.empty()) {
      AddJson(v1::OUTPUT_LINEAGE, EventFile::kLineageSummary, lineage);
    }
    Add(v1::OUTPUT_SUMMARY, EventFile::kMetricsSummaryJson, [this] { return JsonText(summary_); });
    Add(v1::OUTPUT_SUMMARY, EventFile::kMetricsSummaryCsv, [this] { return CsvText(SummaryRow(summary_)); });
    Add(v1::OUTPUT_SUMMARY, EventFile::kMetricsSummaryMarkdown,
        [this] { return SummaryMarkdown(event_, summary_); });
    for (const File& file : files_) {
      const Path path = file.paths.front();
      if (path.parent_path() == "metrics") summary_.at("written_files").push_back(path.filename().string());
    }
  }

  // A project's results count pixels, in either layout. They leave out the DC shift, since a changed trace
  // does not remake them.
  void AddProjectParts() {
    AddTable(v1::OUTPUT_PROJECT, EventFile::kProjectFrameTable, FrameMetricsTable(metrics_));
    Add(v1::OUTPUT_PROJECT, EventFile::kProjectSummary, [this] {
      const Metrics counted(event_, results_.measurements, AreaKind::kPixels);
      Json summary = MetricsSummary(counted,
                                    {.spread = results_.findings.spread,
                                     .signal = results_.findings.signal,
                                     .timing = results_.findings.timing},
                                    results_.settings, covered_ | MeasuredFor({v1::OUTPUT_PROJECT}));
      summary.erase("written_files");
      if (layout_ == v1::LAYOUT_DESKTOP) summary["notices"] = DesktopLayoutNotices(counted);
      return JsonText(summary);
    });
  }

  void AddImageDocuments() {
    const Size size = results_.measurements.frame_size;
    if (results_.analysis)
      AddJson(v1::OUTPUT_SUMMARY, EventFile::kAnalysisSidecar,
              AnalysisSidecar(event_, size, *results_.analysis));
    if (results_.roi_bounds)
      AddJson(v1::OUTPUT_CROPPED_MASKS, EventFile::kCropMetadata, CropMetadata(size, *results_.roi_bounds));
    if (results_.measurements.lineage)
      AddPlot(v1::OUTPUT_LINEAGE_IMAGES, EventFile::kLineageOverview, LineagePlot);
  }

  // Every job of the event writes it, so it tells what calibration is missing for any output, not only for
  // this job's.
  void AddEventSummary() {
    const std::vector<std::string> missing =
        CalibrationNotices(event_, results_.measurements.roi_px.has_value(), {.outputs = kAllOutputs})
            .value();
    std::vector<std::string> notices = results_.notices;
    std::erase_if(notices, [&](const std::string& notice) {
      return std::count(missing.begin(), missing.end(), notice) > 0;
    });
    notices.insert(notices.end(), missing.begin(), missing.end());
    Json summary = EventEntry(event_);
    summary["calibration"] = CalibrationEntry(event_);
    summary["notices"] = notices;
    AddJson(v1::OUTPUT_SUMMARY, EventFile::kEventSummaryJson, std::move(summary));
    Add(v1::OUTPUT_SUMMARY, EventFile::kEventSummaryMarkdown,
        [this, notices] { return EventSummaryMarkdown(event_, notices); });
  }

  const EventResults& results_;
  const Event& event_;
  const v1::Layout layout_;
  const OutputSet covered_;
  const Metrics metrics_;
  std::vector<std::string> notices_;
  Json summary_;
  std::vector<MetricTable> tables_;
  std::vector<File> files_;
};

}  // namespace

absl::StatusOr<v1::EventFigures> WriteEventFiles(EventResults& results, StagedFolder& folder) {
  const EventWriter writer(results);
  SG_RETURN_IF_ERROR(writer.WriteTo(folder));
  results.notices.insert(results.notices.end(), writer.notices().begin(), writer.notices().end());
  return writer.Figures();
}

}  // namespace swellgrid
