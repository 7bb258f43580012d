#include "worker/science/science.h"

#include <algorithm>

#include "core/base/pinned_file.h"
#include "core/outputs/outputs.h"
#include "core/outputs/overrides.h"
#include "worker/science/dc_shift.h"
#include "worker/science/wave_spread.h"

namespace swellgrid {

absl::Status AddFindings(FileSystem& files, const v1::Job& job, const Project& project, const Event& event,
                         const Measurements& measurements, Findings& findings) {
  if (!MeasuredFor(OutputSet::Of(job.outputs())).Has(v1::OUTPUT_ARRIVAL)) return absl::OkStatus();
  constexpr double kUsualFieldMm = 8;
  const Size size = measurements.frame_size;
  const double px_per_mm =
      event.calibration.px_per_mm.value_or(std::max(size.height, size.width) / kUsualFieldMm);
  findings.spread = MeasureSpread({size, measurements.arrival_frame, px_per_mm});
  if (!job.has_trace()) return absl::OkStatus();

  const v1::SourceFile& pinned = job.trace();
  SG_RETURN_IF_ERROR(CheckUnchanged(files, pinned));
  const TraceChoice choice = TraceChoiceOf(project, job.settings());
  SG_ASSIGN_OR_RETURN(const auto trace, Trace::Open(files, pinned.path(), choice.channel));
  SG_ASSIGN_OR_RETURN(findings.dc_shift, MeasureDcShift(*trace, choice.offset_sec, event));
  return absl::OkStatus();
}

}  // namespace swellgrid
