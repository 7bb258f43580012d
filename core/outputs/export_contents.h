// What a project's export holds, for the files at its top.

#ifndef SWELLGRID_CORE_OUTPUTS_EXPORT_CONTENTS_H_
#define SWELLGRID_CORE_OUTPUTS_EXPORT_CONTENTS_H_

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/file_system.h"
#include "core/project/project.h"
#include "swellgrid/v1/record.pb.h"

namespace swellgrid {

// Only a cohort has events that are gone: their project is no longer where it was.
enum class EventState { kCurrent, kStale, kFailed, kNotRun, kGone };

// `current`, `stale`, `failed`, `not run` or `gone`.
std::string_view WordOf(EventState state);

// What an export holds of one event. Notices, figures and files are shown only if it is current.
struct ExportedEvent {
  const Event* event = nullptr;
  EventState state = EventState::kNotRun;
  // Why it failed, or what made it stale.
  std::string cause;
  std::vector<std::string> notices;
  v1::EventFigures figures;
  // Those that are up to date, from all the runs that added to its folder.
  std::vector<v1::WrittenFile> files;
  // Those that made them.
  std::vector<v1::RecordedJob> jobs;
};

// Of all the event's jobs: their releases with commas between, and the sum for each stage.
std::string ReleasesOf(const ExportedEvent& exported);
std::map<std::string, double> StageSecondsOf(const ExportedEvent& exported);

struct ExportContents {
  FileSystem& files;
  const v1::ProjectPlan& plan;
  const Project& project;
  // Every event of the project, in its order.
  std::span<const ExportedEvent> events;
  // Whether the written project holds the frames.
  bool embeds_frames = false;
};

// `<name>.swell`.
std::string WrittenProjectName(const v1::ProjectPlan& plan);
// `<name>.nwb`.
std::string NwbFileName(const v1::ProjectPlan& plan);
std::string TraceTableName(const v1::ProjectPlan& plan);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_EXPORT_CONTENTS_H_
