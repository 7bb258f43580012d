// The files at the top of an export, as contents for the assembler to publish. Nothing here touches a file.

#ifndef SWELLGRID_CORE_OUTPUTS_MANIFESTS_H_
#define SWELLGRID_CORE_OUTPUTS_MANIFESTS_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/project/project.h"
#include "core/trace/trace.h"
#include "swellgrid/v1/record.pb.h"

namespace swellgrid {

inline constexpr std::string_view kManifestCsvName = "events_manifest.csv";
inline constexpr std::string_view kManifestJsonName = "events_manifest.json";
inline constexpr std::string_view kManifestMarkdownName = "events_manifest.md";
inline constexpr std::string_view kTraceTableName = "trace_data.csv";

enum class EventState { kCurrent, kStale, kFailed, kNotRun };

// `current`, `stale`, `failed` or `not run`.
std::string_view WordOf(EventState state);

// What an export holds of one event. Notices, figures and files are shown only if it is current.
struct ExportedEvent {
  const Event* event = nullptr;
  EventState state = EventState::kNotRun;
  // Why it failed, or what made it stale.
  std::string cause;
  std::vector<std::string> notices;
  v1::EventFigures figures;
  // From all the runs that added to its folder.
  std::vector<v1::WrittenFile> files;
  // Those that made them.
  std::vector<v1::RecordedJob> jobs;
};

// From RecordedJob::release.
std::string ReleaseName(const std::string& recorded);
// Of all the event's jobs: `0.1.0, 0.2.0`, and the sum for each stage.
std::string ReleasesOf(const ExportedEvent& exported);
std::map<std::string, double> StageSecondsOf(const ExportedEvent& exported);

struct ManifestInputs {
  const Project& project;
  const v1::Settings& settings;
  // The whole stack. Its files' paths are shown as they stand.
  const v1::FrameTable& frames;
  // Where the stack was found.
  std::string stack_location;
  // In hex, one for each of frames.files(); none if they were not hashed.
  std::vector<std::string> source_sha256;
  // Every event of the project, in its order.
  std::vector<ExportedEvent> events;
  // Those of the whole project.
  std::vector<std::string> notices;
};

struct Manifests {
  std::string csv;
  std::string json;
  std::string markdown;
};

// Output paths in them are relative to the export, so it can be moved.
Manifests MakeManifests(const ManifestInputs& inputs);

// trace_data.csv: a row for each of the stack's frames.
absl::StatusOr<std::string> MakeTraceTable(const Trace& trace, int frame_count, double fps,
                                           double offset_sec);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_MANIFESTS_H_
