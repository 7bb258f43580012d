// What follows from a plan, with no look at the disk.

#ifndef SWELLGRID_CORE_LEDGER_PLAN_H_
#define SWELLGRID_CORE_LEDGER_PLAN_H_

#include <string>

#include "core/base/status.h"
#include "core/ledger/claim.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// The job of an event that has one, with its part of the frame table.
v1::Job EventJobOf(const v1::ProjectPlan& project, int index);
// The frames that a job may read, and their files: what a worker without the disk must be sent. They are not
// consecutive, so the table is good for nothing else.
v1::FrameTable FramesReadBy(const v1::Job& job);

// How things stand before any job has run.
v1::ProjectOutcome OutcomeOf(const v1::ProjectPlan& project);
v1::Outcome OutcomeOf(const v1::Plan& plan);

// Of those that admission found, as a full message; empty if there is none.
std::string FirstFailureOf(const v1::ProjectPlan& project);

// `end` is the result that was published, of which the files are not needed, or why the job or its publishing
// failed for good.
void NoteJobEnd(const absl::StatusOr<v1::JobResult>& end, v1::EventOutcome& event);
// For a project whose export could not be claimed.
void NoteRefusal(const absl::Status& cause, v1::ProjectOutcome& project);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_LEDGER_PLAN_H_
