// The coordinator as `run` has it, with a pretend worker and with any file system.

#ifndef SWELLGRID_TESTS_EXPORT_PRETEND_EXPORT_H_
#define SWELLGRID_TESTS_EXPORT_PRETEND_EXPORT_H_

#include <functional>
#include <string>

#include "client/demo/demo_recording.h"
#include "coordinator/jobs/job_kinds.h"
#include "tests/support/scratch.h"

namespace swellgrid {

// Writes a few small files for each of the job's outputs. The tables and the summary hold its --fps.
absl::StatusOr<v1::JobResult> PretendToWork(FileSystem& files, const v1::Job& job);

// An error is a refusal.
absl::StatusOr<v1::Outcome> Export(FileSystem& files, const v1::Request& request);

// Every error in it, joined.
std::string ErrorsOf(const absl::StatusOr<v1::Outcome>& outcome);

// Makes every lock below `folder` look as if its owner had long been silent.
void LetLocksExpire(const Path& folder);

// Two events, `SD 1` and `SD 2`, of three tiny frames each.
DemoRecording TinyRecording(const Path& folder, uint32_t seed = 1);
v1::Request RequestFor(const Path& project, const Path& output);

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_EXPORT_PRETEND_EXPORT_H_
