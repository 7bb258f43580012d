#include "coordinator/metrics.h"

#include <algorithm>
#include <cmath>

#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Metrics, AWorkersResultAddsNoSeriesAndSpoilsNoTotal) {
  const CoordinatorMetrics metrics;
  const auto lines = std::ranges::count(metrics.set.Text(), '\n');
  v1::JobResult result;
  result.set_backend("/data/ada");
  result.set_pixels(12);
  result.set_fallback_reason("/dev/nvidia0 is gone");
  for (const auto& [stage, seconds] : std::map<std::string, double>{
           {"/data/a", 2}, {"b", 3}, {"write", NAN}, {"render", -1}, {"tables", INFINITY}}) {
    (*result.mutable_stage_seconds())[stage] = seconds;
  }
  metrics.work.Count(result);
  const std::string text = metrics.set.Text();
  EXPECT_EQ(std::ranges::count(text, '\n'), lines);
  EXPECT_THAT(text, Not(HasSubstr("/d")));
  for (const char* line : {R"(stage_seconds_total{backend="cpu",stage="other"} 5)",
                           R"(stage_seconds_total{backend="cpu",stage="write"} 0)",
                           R"(stage_seconds_total{backend="cpu",stage="render"} 0)",
                           R"(stage_seconds_total{backend="cpu",stage="tables"} 0)",
                           R"(pixels_total{backend="cpu"} 12)", "cpu_fallbacks_total 1"}) {
    EXPECT_THAT(text, HasSubstr(fmt::format("\nswellgrid_{}\n", line)));
  }
}

TEST(Metrics, AGaugeShowsTheLatestCensus) {
  CoordinatorMetrics metrics;
  metrics.Note({.jobs_waiting = 9});
  Census census{.jobs_waiting = 4, .cuda_workers = {.busy = 2}};
  census.gpu_memory.set_free_bytes(512);
  census.slurm.set_state(v1::SlurmStatus::STATE_PAUSED);
  metrics.Note(census);
  for (const char* line : {R"(jobs{state="waiting"} 4)", R"(workers{backend="cuda",state="busy"} 2)",
                           R"(gpu_memory_bytes{state="free"} 512)", "slurm_paused 1"}) {
    EXPECT_THAT(metrics.set.Text(), HasSubstr(fmt::format("\nswellgrid_{}\n", line)));
  }
}

}  // namespace
}  // namespace swellgrid
