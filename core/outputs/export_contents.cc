#include "core/outputs/export_contents.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <set>

namespace swellgrid {

std::string_view WordOf(EventState state) {
  constexpr std::array<std::string_view, 5> kWords = {"current", "stale", "failed", "not run", "gone"};
  return kWords.at(static_cast<size_t>(state));
}

std::string ReleasesOf(const ExportedEvent& exported) {
  std::set<std::string> releases;
  for (const v1::RecordedJob& job : exported.jobs) releases.insert(job.release());
  return fmt::format("{}", fmt::join(releases, ", "));
}

std::map<std::string, double> StageSecondsOf(const ExportedEvent& exported) {
  std::map<std::string, double> sums;
  for (const v1::RecordedJob& job : exported.jobs) {
    for (const auto& [stage, seconds] : job.result().stage_seconds()) sums[stage] += seconds;
  }
  for (auto& [stage, seconds] : sums) seconds = std::round(seconds * 1e6) / 1e6;
  return sums;
}

std::string WrittenProjectName(const v1::ProjectPlan& plan) {
  return (plan.has_recording() ? plan.recording().stem() : Path(plan.project().path()).stem().string()) +
         ".swell";
}

std::string NwbFileName(const v1::ProjectPlan& plan) {
  return Path(WrittenProjectName(plan)).replace_extension(".nwb").string();
}

std::string TraceTableName(const v1::ProjectPlan& /*plan*/) { return "trace_data.csv"; }

}  // namespace swellgrid
