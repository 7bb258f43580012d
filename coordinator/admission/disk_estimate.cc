#include "coordinator/admission/disk_estimate.h"

#include "core/ledger/pins.h"
#include "core/outputs/output_table.h"

namespace swellgrid {

uint64_t EstimateEventBytes(const v1::ProjectPlan& plan, const Event& event, OutputSet outputs) {
  double bytes = 0;
  for (const v1::Output output : outputs.List())
    bytes += RowOf(output).bytes({output, plan.request().settings().layout(), event, plan.frames()});
  return static_cast<uint64_t>(bytes);
}

uint64_t EstimateAssemblyBytes(const v1::ProjectPlan& plan, bool embeds) {
  constexpr uint64_t kRowBytes = 200;
  uint64_t bytes = kRowBytes * (plan.frames().frames_size() + 10 * plan.events_size());
  if (!OutputSet::Of(plan.outputs()).Has(v1::OUTPUT_PROJECT)) return bytes;
  bytes += ProjectFileOf(plan).size();
  if (!embeds || plan.stack_embedded()) return bytes;
  for (const v1::SourceFile& file : plan.frames().files()) bytes += file.size();
  return bytes;
}

}  // namespace swellgrid
