#include "tests/export/pretend_export.h"

#include <google/protobuf/descriptor.h>

#include "absl/cleanup/cleanup.h"
#include "coordinator/service.h"
#include "core/base/version.h"
#include "core/outputs/outputs.h"
#include "core/outputs/staged_folder.h"
#include "core/service/random_text.h"
#include "core/stack/find_stack.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

// Someone with a token, whose calls go straight to the coordinator's gate.
class TokenHolder {
 public:
  TokenHolder(Coordinator& coordinator, v1::Role role) : handler_(coordinator.handler()) {
    v1::Identity identity;
    identity.set_name(RoleName(role));
    identity.set_role(role);
    token_ = Must(coordinator.tokens().Add(identity));
  }

  template <typename Response>
  Response Call(const std::string& method, const google::protobuf::Message& request) const {
    const auto read_request = [&](google::protobuf::Message& read) {
      read.CopyFrom(request);
      return absl::OkStatus();
    };
    Response response;
    response.ParseFromString(Must(
        handler_({.method = *Coordinator::ServiceFile().pool()->FindMethodByName("swellgrid.v1." + method),
                  .token = token_,
                  .read_request = read_request,
                  .abandoned = [] { return false; }})));
    return response;
  }

 private:
  const RpcServer::Handler handler_;
  std::string token_;
};

// It takes one job, and reports its end.
class PretendWorker {
 public:
  PretendWorker(Coordinator& coordinator, FileSystem& files)
      : caller_(coordinator, v1::ROLE_WORKER), files_(files) {}

  void TakeOneJob() {
    const v1::SyncResponse response = Sync(/*slots=*/1, {});
    for (const v1::Assignment& assignment : response.assignments()) {
      v1::SyncRequest report;
      v1::HeldAttempt& held = *report.add_attempts();
      *held.mutable_key() = assignment.key();
      const absl::StatusOr<v1::JobResult> result = PretendToWork(files_, assignment.job());
      held.mutable_end()->set_error(Message(result.status()));
      if (result.ok()) *held.mutable_end()->mutable_result() = *result;
      Sync(/*slots=*/0, std::move(report));
    }
  }

 private:
  v1::SyncResponse Sync(int slots, v1::SyncRequest request) {
    request.mutable_worker()->set_version(Version());
    request.mutable_worker()->set_memory_bytes(uint64_t{1} << 40);
    request.set_sequence(++sequence_);
    request.set_slots(slots);
    return caller_.Call<v1::SyncResponse>("Jobs.Sync", request);
  }

  const TokenHolder caller_;
  FileSystem& files_;
  int64_t sequence_ = 0;
};

absl::StatusOr<v1::JobResult> HashFiles(FileSystem& files, const v1::Job& job) {
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> hashes, HashSources(files, job.frames()));
  v1::JobResult result;
  result.mutable_sha256()->Assign(hashes.begin(), hashes.end());
  return result;
}

}  // namespace

absl::StatusOr<v1::JobResult> PretendToWork(FileSystem& files, const v1::Job& job) {
  if (job.kind() == v1::JOB_KIND_HASH) return HashFiles(files, job);
  StagedFolder folder(files, job.staging_path(), /*flush=*/false);
  const OutputSet outputs = OutputSet::Of(job.outputs());
  const std::string numbers = fmt::format("{} at {} fps\n", job.event_id(), job.settings().fps());
  if (outputs.Has(v1::OUTPUT_BASELINE))
    SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_BASELINE, "baseline/0.png", "pixels"));
  if (outputs.Has(v1::OUTPUT_AREA))
    SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_AREA, "metrics/area.csv", numbers));
  if (outputs.Has(v1::OUTPUT_SPEED)) {
    SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_SPEED, "metrics/speed.csv", numbers));
    if (!job.settings().has_fps())
      SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_SPEED, "warnings/stall.txt", numbers));
  }
  if (outputs.HasAny(kMetricOutputs))
    SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_SUMMARY, "metrics/summary.csv", numbers));
  if (outputs.Has(v1::OUTPUT_PROJECT))
    SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_PROJECT, ".results/frame_metrics.csv", numbers));
  SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_SUMMARY, "event_summary.json", numbers));
  v1::JobResult result;
  NoteEditions(job, result);
  for (v1::WrittenFile& file : folder.written()) *result.add_files() = std::move(file);
  if (outputs.Has(v1::OUTPUT_SPEED))
    result.mutable_figures()->set_mean_speed_um_per_sec(100 + job.settings().fps());
  return result;
}

absl::StatusOr<v1::Outcome> Export(FileSystem& files, const v1::Request& request) {
  const auto user_files = MakeLocalUserFiles(std::stop_token(), [&](const std::stop_token&) {
    return std::shared_ptr<FileSystem>(&files, [](FileSystem*) {});
  });
  const auto coordinator = Must(Coordinator::Open({}, *user_files));
  const absl::Cleanup stop = [&] { coordinator->Stop(); };
  const TokenHolder user(*coordinator, v1::ROLE_USER);
  v1::SubmitRequest submit;
  submit.set_request_id(RandomText(16));
  submit.set_version(Version());
  *submit.mutable_request() = request;
  const auto submitted = user.Call<v1::SubmitResponse>("Submissions.Submit", submit);
  if (!submitted.refusal().empty()) return absl::InvalidArgumentError(submitted.refusal());

  PretendWorker worker(*coordinator, files);
  v1::GetStatusRequest ask;
  ask.set_submission(submitted.id());
  // Each job is published before the next begins, so that the steps on the disk come in one order.
  for (int taken = 0;;) {
    const auto status = user.Call<v1::SubmissionStatus>("Submissions.GetStatus", ask);
    if (status.ended_at() != 0) break;
    const bool next_is_due = taken < status.jobs() && taken == status.jobs_done() + status.jobs_failed();
    ask.set_hold_ms(next_is_due ? 0 : 1);
    if (!next_is_due) continue;
    worker.TakeOneJob();
    ++taken;
  }
  v1::GetOutcomeRequest outcome;
  outcome.set_submission(submitted.id());
  return user.Call<v1::Outcome>("Submissions.GetOutcome", outcome);
}

std::string ErrorsOf(const absl::StatusOr<v1::Outcome>& outcome) {
  if (!outcome.ok()) return Message(outcome.status());
  std::string errors = outcome->error();
  for (const v1::ProjectOutcome& project : outcome->projects()) {
    errors += project.error();
    for (const v1::EventOutcome& event : project.events()) errors += event.error();
  }
  return errors;
}

void LetLocksExpire(const Path& folder) {
  if (!std::filesystem::exists(folder)) return;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().parent_path().filename() != "lock") continue;
    std::filesystem::last_write_time(entry, entry.last_write_time() - 2 * kClaimExpiry);
  }
}

DemoRecording TinyRecording(const Path& folder, uint32_t seed) {
  return Must(WriteRecording(LocalFileSystem(), folder,
                             {.size = {12, 16}, .event_frames = 3, .baseline_frames = 1, .seed = seed}));
}

v1::Request RequestFor(const Path& project, const Path& output) {
  v1::Request request;
  request.add_projects(project.string());
  request.set_output(output.string());
  request.set_only("baseline,speed,project");
  return request;
}

}  // namespace swellgrid
