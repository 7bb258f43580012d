#include "coordinator/transfer/uploaded_plan.h"

#include <algorithm>

#include "coordinator/jobs/job_kinds.h"
#include "core/base/size_limits.h"
#include "core/service/chunks.h"

namespace swellgrid {
namespace {

// Keeps sums of sizes from overflowing.
constexpr uint64_t kMaxBytes = uint64_t{1} << 46;

bool IsSound(const v1::FrameTable& table) {
  const auto has_file = [&](const v1::FrameSource& frame) {
    return frame.file() >= 0 && frame.file() < table.files_size();
  };
  return table.height() > 0 && table.height() <= kMaxFrameSide && table.width() > 0 &&
         table.width() <= kMaxFrameSide && table.frame_count() <= kMaxStackFrames &&
         table.first_frame() == 0 && table.frames_size() == table.frame_count() &&
         std::ranges::all_of(table.frames(), has_file);
}

bool IsSound(const v1::EventPlan& event, const v1::FrameTable& table) {
  const int last = event.outcome().last_frame();
  const auto in_stack = [&](int frame) { return frame >= 0 && frame < table.frame_count(); };
  return std::ranges::all_of(event.job().read_frames(), in_stack) && last >= 0 &&
         last < table.frame_count() && event.job_frames() > 0 && event.job_frames() <= last + 1 &&
         event.estimated_bytes() <= kMaxBytes;
}

// The plans of later stages name files in the state folder, so only the coordinator may make them.
bool IsInFirstStage(const v1::ProjectPlan& project) {
  if (!project.earlier_results().empty()) return false;
  return project.stage() == v1::STAGE_EXPORT ||
         (project.stage() == v1::STAGE_SCAN && project.has_recording() && project.events().empty() &&
          project.refusal().empty());
}

bool IsSound(const v1::Input& input) {
  return input.file().size() <= kMaxBytes && std::ranges::all_of(input.pieces(), [&](const v1::Piece& piece) {
           return piece.size() <= kChunkBytes && piece.offset() <= kMaxBytes &&
                  piece.offset() + piece.size() <= input.file().size();
         });
}

}  // namespace

absl::Status CheckUploadedPlan(const v1::Plan& plan,
                               const google::protobuf::RepeatedPtrField<v1::Inputs>& inputs) {
  bool sound = !plan.projects().empty();
  int jobs = 0;
  for (const v1::ProjectPlan& project : plan.projects()) {
    sound &= project.refusal().empty() ? project.events_size() <= kMaxEvents && IsSound(project.frames())
                                       : project.events().empty();
    sound &= project.unhashed_files().empty() && IsInFirstStage(project);
    for (const v1::EventPlan& event : project.events()) {
      sound &= !event.has_job() || IsSound(event, project.frames());
    }
  }
  for (const v1::ProjectPlan& project : plan.projects()) jobs += sound ? PlannedJobsOf(project).size() : 0;
  for (const v1::Inputs& of_job : inputs) {
    for (const v1::Input& input : of_job.inputs()) sound &= IsSound(input);
  }
  if (sound && jobs == inputs.size()) return absl::OkStatus();
  return BadInput("the uploaded plan is malformed, or past a limit");
}

uint64_t EstimatedResultBytes(const v1::Plan& plan) {
  uint64_t bytes = 0;
  for (const v1::ProjectPlan& project : plan.projects()) {
    for (const v1::EventPlan& event : project.events())
      bytes += event.has_job() ? event.estimated_bytes() : 0;
  }
  return bytes;
}

}  // namespace swellgrid
