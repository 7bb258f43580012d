// The passes that must come before the first analysis image: offsets, the baseline, and the range of grey.

#ifndef SWELLGRID_WORKER_EXPORT_ANALYSIS_SETUP_H_
#define SWELLGRID_WORKER_EXPORT_ANALYSIS_SETUP_H_

#include <optional>

#include "core/results/measurements.h"
#include "worker/export/job_context.h"

namespace swellgrid {

struct AnalysisSetup {
  AnalysisRecord record;
  // With global normalization.
  std::optional<Range> range;

  // `place` counts the baseline frames and then the event's.
  Point OffsetOf(int place) const { return record.offsets_px.empty() ? Point() : record.offsets_px[place]; }
};

// Leaves the baseline in the job's workspace, taking it in bands of at most `band_bytes`.
absl::StatusOr<AnalysisSetup> SetUpAnalysis(const JobContext& context, uint64_t band_bytes);

// The digest and median of that baseline, if there is one.
absl::StatusOr<std::optional<AnalysisRecord::Baseline>> DescribeBaseline(const JobContext& context);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_ANALYSIS_SETUP_H_
