#ifndef SWELLGRID_COORDINATOR_ADMISSION_EVENT_ADMISSION_H_
#define SWELLGRID_COORDINATOR_ADMISSION_EVENT_ADMISSION_H_

#include <span>
#include <vector>

#include "core/base/file_system.h"
#include "core/outputs/outputs.h"
#include "core/project/project.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// Works out what each event of one project needs. Different events may be admitted side by side.
struct EventAdmission {
  FileSystem& files;
  const Project& project;
  // All but its events.
  const v1::ProjectPlan& plan;
  OutputChoice choice;
  std::span<const uint64_t> source_pins;

  // An event that is not selected is pinned too, for the manifests.
  v1::EventPlan Admit(const Event& event) const;
};

// Adds the project's events to `plan`, which has its frames and trace, and estimates the assembly.
void AdmitEvents(FileSystem& files, const Project& project, OutputChoice choice, v1::ProjectPlan& plan);

absl::StatusOr<OutputChoice> OutputChoiceOf(const v1::Request& request, bool of_recording);

// Refuses an `--event` that none of the projects has.
absl::Status CheckEventNames(const v1::Request& request, const std::vector<const v1::ProjectPlan*>& projects);

bool IsNamedBy(const v1::EventOutcome& event, const std::string& id_or_label);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ADMISSION_EVENT_ADMISSION_H_
