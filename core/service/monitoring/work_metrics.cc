#include "core/service/monitoring/work_metrics.h"

#include <algorithm>
#include <array>

namespace swellgrid {
namespace {

// The keys of JobResult.stage_seconds, and last the name for any other.
constexpr std::array kStages = {"read_frames", "read_masks", "compose", "measure", "baseline",
                                "render",      "write",      "tables",  "other"};

}  // namespace

WorkMetrics::WorkMetrics(MetricSet& set, const std::string& prefix)
    : set_(set),
      prefix_(prefix),
      stage_seconds_(
          set.AddCounter(prefix + "stage_seconds_total",
                         "Time that finished jobs spent in each stage, summed over their threads.",
                         {{"stage", {kStages.begin(), kStages.end()}}, {"backend", {"cpu", "cuda"}}})),
      pixels_(set.AddCounter(prefix + "pixels_total", "Pixels in the frames of finished jobs.",
                             {{"backend", {"cpu", "cuda"}}})),
      read_bytes_(set.AddCounter(prefix + "read_bytes_total", "Bytes of frames that finished jobs read.")),
      written_bytes_(set.AddCounter(prefix + "written_bytes_total", "Bytes that finished jobs wrote.")),
      cpu_fallbacks_(set.AddCounter(prefix + "cpu_fallbacks_total",
                                    "Jobs that would have used a GPU and ran on the CPU.")) {
  SetGpuMemory({});
}

void WorkMetrics::Count(const v1::JobResult& result) const {
  const char* backend = result.backend() == "cuda" ? "cuda" : "cpu";
  for (const auto& [stage, seconds] : result.stage_seconds()) {
    const char* known = *std::find(kStages.begin(), kStages.end() - 1, stage);
    stage_seconds_.Add({{"stage", known}, {"backend", backend}}, seconds);
  }
  pixels_.Add({{"backend", backend}}, result.pixels());
  read_bytes_.Add({}, result.bytes_read());
  double written_bytes = 0;
  for (const v1::WrittenFile& file : result.files()) written_bytes += file.size();
  written_bytes_.Add({}, written_bytes);
  if (!result.fallback_reason().empty()) cpu_fallbacks_.Add();
}

void WorkMetrics::SetGpuMemory(const v1::GpuMemory& memory) const {
  for (const auto& [state, bytes] : {std::pair("used", memory.used_bytes()), {"free", memory.free_bytes()}}) {
    set_.SetGauge(prefix_ + "gpu_memory_bytes", "Memory of the GPUs that workers are using.", bytes,
                  {{"state", state}});
  }
}

}  // namespace swellgrid
