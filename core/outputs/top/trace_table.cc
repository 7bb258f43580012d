// trace_data.csv.

#include "core/base/pinned_file.h"
#include "core/formats/table/csv.h"
#include "core/outputs/export_contents.h"
#include "core/outputs/overrides.h"
#include "core/trace/trace.h"

namespace swellgrid {

// A row for each of the stack's frames. The plan has a trace, and the project a frame rate.
absl::Status WriteTraceTable(const ExportContents& contents, OutputFile& out) {
  const TraceChoice choice = TraceChoiceOf(contents.project, contents.plan.request().settings());
  const FrameClock clock = contents.project.calibration().clock();
  const int frame_count = contents.plan.frames().frame_count();
  SG_ASSIGN_OR_RETURN(const auto trace,
                      Trace::Open(contents.files, contents.plan.trace().path(), choice.channel));
  std::vector<double> edges_sec(frame_count + 1);
  for (int frame = 0; frame <= frame_count; ++frame)
    edges_sec[frame] = clock.Seconds(frame) + choice.offset_sec;
  SG_ASSIGN_OR_RETURN(const std::vector<TraceBin> bins, trace->Bins(edges_sec));
  SG_RETURN_IF_ERROR(CheckUnchanged(contents.files, contents.plan.trace()));
  return out.Append(AsBytes(CsvText({{"frame_idx", "time_sec", "mean", "median", "std", "min", "max", "unit"},
                                     [&](const Table::TakeRow& take) {
                                       for (int frame = 0; frame < frame_count; ++frame) {
                                         const TraceBin& bin = bins[frame];
                                         take({frame, clock.Seconds(frame), bin.mean, bin.median,
                                               bin.deviation, bin.min, bin.max, trace->unit()});
                                       }
                                     }})));
}

}  // namespace swellgrid
