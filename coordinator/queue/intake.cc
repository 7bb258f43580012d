#include "coordinator/queue/intake.h"

#include <algorithm>
#include <iterator>

#include "absl/cleanup/cleanup.h"
#include "core/base/digest.h"
#include "core/base/version.h"
#include "core/ledger/plan.h"
#include "core/service/monitoring/log.h"
#include "core/service/random_text.h"

namespace swellgrid {
namespace {

int JobsIn(const v1::Plan& plan) {
  int jobs = 0;
  for (const v1::ProjectPlan& project : plan.projects()) jobs += PlannedJobsOf(project).size();
  return jobs;
}

void Refuse(const absl::Status& cause, v1::ProjectPlan& project) {
  project.set_refusal(Message(Within(project.name(), cause)));
  project.clear_events();
  project.clear_unhashed_files();
  project.clear_stage();
  project.clear_recording();
  project.clear_notices();
}

StoredSubmission Itemise(v1::SubmissionRecord record, const v1::Plan& plan, Store& store) {
  StoredSubmission stored{.record = std::move(record)};
  v1::SubmissionStatus& status = *stored.record.mutable_status();
  status.clear_reason();
  for (int position = 0; position < plan.projects_size(); ++position) {
    const v1::ProjectPlan& project = plan.projects(position);
    if (status.reason().empty()) status.set_reason(FirstFailureOf(project));
    stored.projects.push_back({HeadOf(project), /*ended=*/!project.refusal().empty()});
    std::ranges::move(store.NewJobs(status.user(), position, project), std::back_inserter(stored.jobs));
  }
  status.set_projects(plan.projects_size());
  return stored;
}

}  // namespace

// A user's submissions are taken one at a time, so that neither a repeated request nor the quota can be
// raced.
class Intake::Turn {
 public:
  Turn(Intake& intake, std::string user) : intake_(intake), user_(std::move(user)) {
    std::unique_lock lock(intake_.mutex_);
    intake_.turn_ended_.wait(lock, [&] { return intake_.busy_.insert(user_).second; });
  }
  ~Turn() {
    const std::scoped_lock lock(intake_.mutex_);
    intake_.busy_.erase(user_);
    intake_.turn_ended_.notify_all();
  }

 private:
  Intake& intake_;
  const std::string user_;
};

absl::Status Intake::Recover() {
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> ids, store_.ListOpen());
  for (const std::string& id : ids) SG_RETURN_IF_ERROR(Resume(id));
  if (!ids.empty()) dispatcher_.KeepClaimsSoon();
  return absl::OkStatus();
}

absl::Status Intake::Resume(const std::string& id) {
  SG_ASSIGN_OR_RETURN(const StoredSubmission stored, store_.Load(id));
  Destinations destinations;
  for (const StoredProject& project : stored.projects) {
    destinations.push_back(project.ended ? nullptr
                                         : DestinationOf(stored.record, destinations.size(), project.head));
  }
  dispatcher_.Open(stored, std::move(destinations));
  return absl::OkStatus();
}

std::unique_ptr<Destination> Intake::DestinationOf(const v1::SubmissionRecord& record, int project,
                                                   v1::ProjectPlan head) {
  if (record.status().uploaded())
    return MakeHeldDestination(user_files_, uploads_.held_folder(), record.status().id(), project);
  return MakeExportDestination(user_files_, record, std::move(head));
}

absl::StatusOr<v1::SubmitResponse> Intake::Submit(const Caller& caller, const v1::SubmitRequest& request) {
  if (request.request_id().empty()) return BadInput("the request has no id");
  const std::string& user = caller.identity.name();
  // So a request that is repeated after a crash finds the claims of its first try to be its own.
  const std::string id = Sha256().Add(user).Add("/").Add(request.request_id()).Finish().substr(0, 12);
  const Turn turn(*this, user);
  SG_ASSIGN_OR_RETURN(const auto earlier, store_.Find(id));
  if (!earlier) return Answer(caller, "submit", id, Accept(caller, id, request));
  if (earlier->status().user() != user) return BadInput("the request's id cannot be used; submit again");
  v1::SubmitResponse response;
  response.set_id(id);
  return response;
}

absl::Status Intake::Accept(const Caller& caller, const std::string& id, const v1::SubmitRequest& request) {
  if (request.version() != Version()) {
    return BadInput("this client has version {} and the coordinator has version {}; they must be the same",
                    request.version(), Version());
  }
  v1::SubmissionRecord record;
  *record.mutable_request() = request.request();
  record.set_marker(RandomText(16));
  v1::SubmissionStatus& status = *record.mutable_status();
  status.set_id(id);
  status.set_user(caller.identity.name());
  status.set_output(request.request().output());
  status.set_uploaded(request.has_plan());
  status.set_submitted_at(UnixTime());
  if (request.has_plan()) {
    SG_RETURN_IF_ERROR(uploads_.Vet(status.user(), request));
    return Queue(std::move(record), request.plan(), request.inputs());
  }
  SG_ASSIGN_OR_RETURN(*record.mutable_roots(), user_files_.RootsFor(caller.identity, request.request()));
  return AdmitAndQueue(std::move(record));
}

absl::Status Intake::AdmitAndQueue(v1::SubmissionRecord record) {
  if (record.request().output().empty()) return BadInput("the request has no output folder");
  SG_ASSIGN_OR_RETURN(v1::Plan plan, user_files_.Admit(record.roots(), record.request(), shutdown_));
  Log("submission {} is admitted", record.status().id());
  return Queue(std::move(record), std::move(plan), {});
}

absl::Status Intake::CheckQuota(const std::string& user, int more_jobs) {
  const int jobs = dispatcher_.OpenJobsOf(user);
  if (more_jobs <= max_jobs_ - jobs) return absl::OkStatus();
  return BadInput("{} more jobs beside the {} that you have queued would pass your quota of {} (--max-jobs)",
                  more_jobs, jobs, max_jobs_);
}

absl::Status Intake::Queue(v1::SubmissionRecord record, v1::Plan plan,
                           const google::protobuf::RepeatedPtrField<v1::Inputs>& inputs) {
  SG_RETURN_IF_ERROR(CheckQuota(record.status().user(), JobsIn(plan)));
  Destinations destinations(plan.projects_size());
  absl::Cleanup release = [&] {
    // The last first, since an earlier one may have made the folder that holds it.
    for (; !destinations.empty(); destinations.pop_back()) {
      if (destinations.back()) destinations.back()->Withdraw();
    }
  };
  for (int position = 0; position < plan.projects_size(); ++position) {
    v1::ProjectPlan& project = *plan.mutable_projects(position);
    if (!project.refusal().empty()) continue;
    destinations[position] = DestinationOf(record, position, HeadOf(project));
    const absl::Status claimed = destinations[position]->Keep();
    if (claimed.ok()) continue;
    if (plan.projects_size() == 1) return Within(project.name(), claimed);
    Refuse(claimed, project);
    std::exchange(destinations[position], nullptr)->Withdraw();
  }
  google::protobuf::RepeatedPtrField<v1::ProjectPlan> projects;
  projects.Swap(plan.mutable_projects());
  *record.mutable_plan() = plan;
  projects.Swap(plan.mutable_projects());
  const StoredSubmission stored = Itemise(std::move(record), plan, store_);
  SG_RETURN_IF_ERROR(store_.Put(stored, plan, inputs));
  std::move(release).Cancel();
  dispatcher_.Open(stored, std::move(destinations));
  return absl::OkStatus();
}

absl::StatusOr<v1::SubmitResponse> Intake::Retry(const Caller& caller, const v1::RetryRequest& request) {
  const std::string& id = request.submission();
  SG_ASSIGN_OR_RETURN(std::optional<v1::SubmissionRecord> record, store_.Find(id));
  if (!record) return absl::NotFoundError("the submission has expired");
  const Turn turn(*this, record->status().user());
  const bool open = dispatcher_.Find(id) != nullptr;
  SG_ASSIGN_OR_RETURN(record, store_.Find(id));
  if (!record) return absl::NotFoundError("the submission has expired");
  if (!request.request_id().empty() && record->last_request_id() == request.request_id()) {
    v1::SubmitResponse response;
    response.set_id(id);
    return response;
  }
  if (open)
    return Answer(caller, "retry", id, BadInput("submission {} has not ended; wait for it or cancel it", id));

  record->set_last_request_id(request.request_id());
  record->set_round(record->round() + 1);
  record->set_marker(RandomText(16));
  record->clear_cancelled();
  record->clear_outcome();
  record->mutable_status()->clear_ended_at();
  record->mutable_status()->clear_fetched();
  if (record->status().uploaded()) return Answer(caller, "retry", id, Requeue(*std::move(record)));
  // The user's token may have other folders by now. An administrator's retry stays within those of the
  // submission.
  if (caller.identity.name() == record->status().user()) {
    absl::StatusOr<Roots> roots = user_files_.RootsFor(caller.identity, record->request());
    if (!roots.ok()) return Answer(caller, "retry", id, roots.status());
    *record->mutable_roots() = *std::move(roots);
  }
  return Answer(caller, "retry", id, AdmitAndQueue(*std::move(record)));
}

absl::Status Intake::Requeue(v1::SubmissionRecord record) {
  v1::SubmissionStatus& status = *record.mutable_status();
  // A cancellation may have come between two stages.
  if (status.jobs_done() == status.jobs() && status.state() != v1::SubmissionStatus::STATE_CANCELLED)
    return BadInput("submission {} has no job left to try", status.id());
  SG_RETURN_IF_ERROR(CheckQuota(status.user(), status.jobs() - status.jobs_done()));
  SG_RETURN_IF_ERROR(uploads_.CheckInputsKept(status));
  status.clear_reason();
  SG_RETURN_IF_ERROR(store_.Reopen(record));
  return Resume(status.id());
}

absl::StatusOr<v1::SubmitResponse> Intake::Answer(const Caller& caller, const char* action,
                                                  const std::string& id, const absl::Status& status) {
  if (!status.ok() && shutdown_.stop_requested())
    return absl::UnavailableError("the coordinator is shutting down");
  Audit(caller, fmt::format("{} {}{}", action, id, status.ok() ? "" : " refused: " + Message(status)));
  metrics_.submissions.Add({{"outcome", status.ok() ? "accepted" : "refused"}});
  v1::SubmitResponse response;
  if (status.ok()) response.set_id(id);
  response.set_refusal(Message(status));
  return response;
}

}  // namespace swellgrid
