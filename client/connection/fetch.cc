#include <algorithm>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"
#include "client/connection/upload.h"
#include "coordinator/admission/admission.h"
#include "coordinator/assembly/assembler.h"
#include "coordinator/recordings/found_project.h"
#include "coordinator/recordings/recording_admission.h"
#include "coordinator/store/store.h"
#include "core/ledger/pins.h"
#include "core/ledger/plan.h"
#include "core/service/chunks.h"
#include "core/service/pause.h"
#include "core/service/random_text.h"

namespace swellgrid {
namespace {

// By the project's path and the event's id.
using HeldResults = std::map<std::pair<std::string, std::string>, v1::HeldResult>;

struct HeldWaves {
  v1::FindingInputs inputs;
  v1::HeldResult job;
};

// Then no other event would fare better.
bool EndsTheFetch(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsUnauthenticated(status) || absl::IsCancelled(status);
}

// The coordinator plans a found event's job without seeing the export, so the job may have made more than the
// export lacks.
void TakeAllThatWasMade(const v1::EventPlan& held, v1::EventPlan& now) {
  if ((OutputSet::Of(now.job().outputs()) - OutputSet::Of(held.job().outputs())).empty())
    *now.mutable_job()->mutable_outputs() = held.job().outputs();
}

absl::Status CheckStillWanted(const v1::EventPlan& now, const v1::HeldResult* held) {
  if (held == nullptr) return BadInput("the submission has no result for it; submit it again");
  if (!SameInputs(held->event().pins(), now.pins(),
                  OutputSet::Of(now.job().outputs()) | OutputSet{v1::OUTPUT_SUMMARY})) {
    return BadInput("its masks, settings or frames have changed since it was submitted; submit it again");
  }
  if (!std::ranges::equal(now.job().outputs(), held->event().job().outputs())) {
    return BadInput("the export lacks other outputs than it did when this was submitted; submit it again");
  }
  return absl::OkStatus();
}

// For a submission that a later one has overtaken: its options must not decide what is current in the export.
bool LeavesExportAsItWas(const v1::ProjectPlan& project, const v1::ProjectOutcome& outcome) {
  const auto any = [&](v1::EventOutcome::State state) {
    return std::ranges::count(outcome.events(), state, &v1::EventOutcome::state) > 0;
  };
  return !project.recorded_path().empty() && any(v1::EventOutcome::STATE_FAILED) &&
         !any(v1::EventOutcome::STATE_DONE);
}

class Fetcher {
 public:
  Fetcher(const Connection& connection, std::string id, const ProgressCallback& progress,
          std::stop_token stop)
      : connection_(connection), id_(std::move(id)), progress_(progress), stop_(std::move(stop)) {
    claim_.set_owner("fetch-" + RandomText(6));
  }

  absl::StatusOr<v1::Outcome> Run(const std::string& output, bool overwrite) {
    SG_ASSIGN_OR_RETURN(v1::Request request, ListResults());
    if (!output.empty()) request.set_output(output);
    if (request.output().empty()) return BadInput("the submission is another user's; fetch it with -o DIR");
    request.set_overwrite(request.overwrite() || overwrite);
    SG_ASSIGN_OR_RETURN(
        v1::Plan plan,
        Within("the export is put together here, from the project and its frames", Admit(files_, request)));
    for (const v1::ProjectPlan& project : plan.projects()) Count(project);
    v1::Outcome outcome = OutcomeOf(plan);
    outcome.clear_projects();
    for (v1::ProjectPlan& project : *plan.mutable_projects()) {
      SG_ASSIGN_OR_RETURN(*outcome.add_projects(), FetchProject(project));
      project = HeadOf(project);
    }
    outcome = AssembleCohort(files_, plan, claim_, std::move(outcome));
    // A result that did not get into the export must not expire.
    if (std::ranges::none_of(held_, [](const auto& entry) { return entry.second.end().has_result(); }) &&
        std::ranges::none_of(found_, [](const auto& entry) { return entry.second.job.end().has_result(); })) {
      v1::MarkFetchedRequest fetched;
      fetched.set_submission(id_);
      SG_RETURN_IF_ERROR(connection_.Call<v1::Done>(fetched).status());
    }
    return outcome;
  }

 private:
  // Gives the request that was submitted.
  absl::StatusOr<v1::Request> ListResults() {
    v1::ListResultsRequest request;
    request.set_submission(id_);
    while (true) {
      SG_ASSIGN_OR_RETURN(auto page, connection_.Call<v1::ListResultsResponse>(request));
      for (v1::HeldResult& result : *page.mutable_results()) {
        const std::pair key(page.project().path(), result.event().outcome().id());
        held_[key] = std::move(result);
      }
      if (page.has_found()) found_[page.project().path()] = {page.finding_inputs(), page.found()};
      request.set_project(request.project() + 1);
      if (request.project() >= page.projects()) return page.request();
    }
  }

  const v1::HeldResult* HeldFor(const v1::ProjectPlan& project, const v1::EventPlan& event) const {
    const auto found = held_.find({project.project().path(), event.outcome().id()});
    return found == held_.end() ? nullptr : &found->second;
  }

  void Count(const v1::ProjectPlan& project) {
    for (const v1::EventPlan& event : project.events()) {
      const v1::HeldResult* held = HeldFor(project, event);
      if (!event.has_job() || held == nullptr) continue;
      ++shown_.events;
      for (const v1::WrittenFile& file : held->end().result().files()) shown_.total += file.size();
    }
  }

  absl::StatusOr<v1::ProjectOutcome> FetchProject(v1::ProjectPlan& project) {
    v1::ProjectOutcome outcome = OutcomeOf(project);
    if (!outcome.error().empty()) return outcome;
    if (const absl::Status claimed = ClaimExport(files_, project, claim_); !claimed.ok()) {
      NoteRefusal(claimed, outcome);
      return outcome;
    }
    const absl::Cleanup release = [&] { ReleaseClaim(files_, project, claim_).IgnoreError(); };
    const std::jthread heartbeat([&](const std::stop_token& done) {
      while (Pause(kClaimRenewal, done)) RenewClaim(files_, project, claim_).IgnoreError();
    });
    if (project.stage() != v1::STAGE_EXPORT) {
      absl::Status fetched = FetchWaves(project);
      if (EndsTheFetch(fetched)) return fetched;
      if (!fetched.ok()) {
        outcome.set_error(Message(Within(project.name(), fetched)));
        return outcome;
      }
      outcome = OutcomeOf(project);
      Count(project);
    }
    found_.erase(project.project().path());
    for (int event = 0; event < project.events_size(); ++event) {
      v1::EventOutcome& exported = *outcome.mutable_events(event);
      if (project.events(event).has_job()) SG_RETURN_IF_ERROR(FetchEvent(project, event, exported));
      if (exported.state() == v1::EventOutcome::STATE_DONE ||
          exported.state() == v1::EventOutcome::STATE_UP_TO_DATE) {
        held_.erase({project.project().path(), exported.id()});
      }
    }
    if (LeavesExportAsItWas(project, outcome)) return outcome;
    return Assemble(files_, project, claim_, std::move(outcome));
  }

  // Takes a recording's plan to v1::STAGE_EXPORT, with the project that the cluster found.
  absl::Status FetchWaves(v1::ProjectPlan& project) {
    const auto found = found_.find(project.project().path());
    if (found == found_.end())
      return BadInput("the submission has not found its waves; retry it, or submit it again");
    const auto& [inputs, held] = found->second;
    SG_ASSIGN_OR_RETURN(const v1::JobResult result, ResultOf(held.end()));
    if (const auto changed = ChangedFindingInputs(inputs, project.recording().inputs()); !changed.empty())
      return BadInput("{} changed since it was submitted; submit it again", absl::StrJoin(changed, " and "));
    for (const v1::WrittenFile& file : result.files()) shown_.total += file.size();
    SG_RETURN_IF_ERROR(Bring(project, {.number = 1, .kind = v1::JOB_KIND_FIND}, held.job(), result));
    return AdmitNewWaves(files_, claim_, project);
  }

  // Downloads a job's result, and publishes it.
  absl::Status Bring(const v1::ProjectPlan& project, Attempt attempt, int64_t job,
                     const v1::JobResult& result) {
    SG_RETURN_IF_ERROR(MakeStaging(files_, project, claim_, attempt));
    SG_RETURN_IF_ERROR(Download(job, result, StagingPath(project, claim_, attempt)));
    return RowOf(attempt.kind).publish(files_, project, claim_, attempt, result);
  }

  absl::Status FetchEvent(v1::ProjectPlan& project, int event, v1::EventOutcome& outcome) {
    const v1::HeldResult* held = HeldFor(project, project.events(event));
    // It was cancelled, and stays pending.
    if (held != nullptr && !held->has_end()) return absl::OkStatus();
    if (held != nullptr && project.has_recording())
      TakeAllThatWasMade(held->event(), *project.mutable_events(event));
    if (const absl::Status wanted = CheckStillWanted(project.events(event), held); !wanted.ok()) {
      // No job was tried on the event as it is now, so the results that it has stay good.
      project.mutable_events(event)->clear_job();
      NoteJobEnd(wanted, outcome);
      ++shown_.events_done;
      return absl::OkStatus();
    }
    const Attempt attempt{event, 1};
    const absl::StatusOr<v1::JobResult> end = [&]() -> absl::StatusOr<v1::JobResult> {
      SG_ASSIGN_OR_RETURN(v1::JobResult result, ResultOf(held->end()));
      SG_RETURN_IF_ERROR(Bring(project, attempt, held->job(), result));
      return result;
    }();
    if (EndsTheFetch(end.status())) return end.status();
    if (!end.ok()) DiscardStaging(files_, project, claim_, attempt).IgnoreError();
    NoteJobEnd(end, outcome);
    ++shown_.events_done;
    return stop_.stop_requested() ? absl::CancelledError("interrupted") : absl::OkStatus();
  }

  absl::Status Download(int64_t job, const v1::JobResult& result, const Path& staging) {
    // The names come from a worker, so they are kept inside the staging folder.
    Roots roots;
    roots.Add()->set_base(staging.string());
    ConfinedFileSystem confined(std::move(roots));
    const std::vector<Batch> batches = BatchesOf(result.files());
    ResultCheck check(result.files());
    // Calls overtake each other, so each batch waits until the one before it is checked.
    std::vector<std::promise<absl::Status>> checked(batches.size());
    return Overlapped(batches.size(), [&](size_t index) -> absl::Status {
      const absl::StatusOr<v1::Chunks> answer = DownloadBatch(job, batches[index]);
      absl::Status status = answer.status();
      if (index > 0) status.Update(checked[index - 1].get_future().get());
      for (int i = 0; status.ok() && i < answer->chunks_size(); ++i) status = check.Add(answer->chunks(i));
      checked[index].set_value(status);
      SG_RETURN_IF_ERROR(status);

      google::protobuf::RepeatedPtrField<std::string> names;
      for (const v1::Chunk& chunk : answer->chunks()) *names.Add() = result.files(chunk.file()).path();
      SG_RETURN_IF_ERROR(WriteChunks(confined, staging, names, answer->chunks(), /*flush=*/false));
      const std::scoped_lock lock(mutex_);
      for (const v1::Chunk& chunk : answer->chunks()) shown_.done += chunk.size();
      progress_(shown_);
      return absl::OkStatus();
    });
  }

  absl::StatusOr<v1::Chunks> DownloadBatch(int64_t job, const Batch& batch) const {
    v1::DownloadRequest request;
    request.set_submission(id_);
    request.set_job(job);
    *request.mutable_chunks() = batch;
    SG_ASSIGN_OR_RETURN(auto answer, connection_.Call<v1::Chunks>(request));
    SG_RETURN_IF_ERROR(VerifyAnswer(batch, answer.chunks()));
    return answer;
  }

  FileSystem& files_ = LocalFileSystem();
  const Connection& connection_;
  const std::string id_;
  const ProgressCallback& progress_;
  const std::stop_token stop_;
  v1::Claim claim_;
  // Those that are not in the export yet.
  HeldResults held_;
  // Likewise, by the recording's path.
  std::map<std::string, HeldWaves> found_;
  std::mutex mutex_;
  Progress shown_{.activity = "fetching"};
};

}  // namespace

absl::StatusOr<v1::Outcome> Fetch(const Connection& connection, const std::string& id,
                                  const std::string& output, bool overwrite, const ProgressCallback& progress,
                                  const std::stop_token& stop) {
  return Fetcher(connection, id, progress, stop).Run(output, overwrite);
}

}  // namespace swellgrid
