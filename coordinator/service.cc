#include "coordinator/service.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "coordinator/queue/intake.h"
#include "coordinator/transfer/relay.h"

namespace swellgrid {
namespace {

constexpr int kMaxPage = 500;
constexpr size_t kOutcomePageBytes = 1 << 20;
constexpr int kMaxHoldMs = 30'000;

int PageSize(int asked) { return asked <= 0 ? kMaxPage : std::min(asked, kMaxPage); }

bool IsAdmin(const Caller& caller) { return caller.identity.role() == v1::ROLE_ADMIN; }

class Services : public Coordinator {
 public:
  Services(const CoordinatorOptions& options, UserFiles& user_files, std::unique_ptr<Database> database,
           std::unique_ptr<Store> store, std::unique_ptr<Tokens> tokens)
      : user_files_(user_files),
        database_(std::move(database)),
        store_(std::move(store)),
        tokens_(std::move(tokens)),
        uploads_(*database_, *store_, options.state, options.max_upload_bytes),
        dispatcher_(*store_, user_files, metrics_, options.rules),
        intake_(*store_, user_files, uploads_, dispatcher_, metrics_, options.max_jobs,
                shutdown_.get_token()),
        relay_(*store_, uploads_, dispatcher_),
        gate_(*tokens_) {
    OpenMethods();
  }

  absl::Status Recover() { return intake_.Recover(); }

  RpcServer::Handler handler() override {
    return [this](const IncomingCall& call) {
      const Instant began = std::chrono::steady_clock::now();
      absl::StatusOr<std::string> answer = gate_.Handle(call);
      metrics_.NoteCall(call.method.name(), std::chrono::steady_clock::now() - began, answer.status());
      return answer;
    };
  }
  Tokens& tokens() override { return *tokens_; }
  CoordinatorMetrics& metrics() override { return metrics_; }
  std::string Scrape() override {
    Census census = dispatcher_.TakeCensus();
    census.slurm = SlurmStatus().value_or(v1::SlurmStatus());
    metrics_.Note(census);
    return metrics_.set.Text();
  }
  Demand TakeDemand() override { return dispatcher_.TakeDemand(); }
  void NoteSlurm(v1::SlurmStatus status) override {
    const std::scoped_lock lock(told_mutex_);
    slurm_ = std::move(status);
  }
  void Advertise(std::string address) override {
    const std::scoped_lock lock(told_mutex_);
    address_ = std::move(address);
  }
  absl::Status Expire(std::chrono::seconds keep) override {
    return uploads_.Expire(UnixTime() - keep.count());
  }
  void Stop() override {
    shutdown_.request_stop();
    dispatcher_.Stop();
  }

 private:
  std::optional<v1::SlurmStatus> SlurmStatus() {
    const std::scoped_lock lock(told_mutex_);
    return slurm_;
  }

  void ExplainSlurm(v1::SubmissionStatus& status) {
    if (status.state() != v1::SubmissionStatus::STATE_WAITING) return;
    if (const auto slurm = SlurmStatus(); slurm && !slurm->message().empty()) {
      status.set_reason(fmt::format("{}; Slurm: {}", status.reason(), slurm->message()));
    }
  }

  // Who may call each method, and what they must own.
  void OpenMethods() {
    const auto owns_submission = [this](const Caller& caller, const auto& request) {
      return CheckOwnsSubmission(caller, request.submission());
    };
    const auto holds_attempt = [this](const Caller& caller, const auto& request) {
      return dispatcher_.HeldBy(caller, request.worker_id(), request.key())
                 ? absl::OkStatus()
                 : absl::PermissionDeniedError("this worker does not hold that attempt");
    };
    // The method looks up all that the request names under the caller's own name.
    const auto within_own_name = [](const Caller&, const auto&) { return absl::OkStatus(); };
    // What the method shows or changes belongs to everyone with the role.
    const auto role_suffices = within_own_name;

    const std::set users = {v1::ROLE_USER, v1::ROLE_ADMIN};
    gate_.Allow(users, within_own_name, intake_, &Intake::Submit);
    gate_.Allow(users, owns_submission, intake_, &Intake::Retry);
    gate_.Allow(users, owns_submission, *this, &Services::GetStatus);
    gate_.Allow(users, owns_submission, *this, &Services::GetOutcome);
    gate_.Allow(users, within_own_name, *this, &Services::ListSubmissions);
    gate_.Allow(users, owns_submission, *this, &Services::Cancel);
    gate_.Allow(users, role_suffices, *this, &Services::ListWorkers);
    gate_.Allow(users, within_own_name, uploads_, &UploadStore::FindMissing);
    gate_.Allow(users, within_own_name, uploads_, &UploadStore::Upload);
    gate_.Allow(users, owns_submission, uploads_, &UploadStore::ListResults);
    gate_.Allow(users, owns_submission, uploads_, &UploadStore::Download);
    gate_.Allow(users, owns_submission, uploads_, &UploadStore::MarkFetched);

    const std::set workers = {v1::ROLE_WORKER};
    gate_.Allow(workers, within_own_name, dispatcher_, &Dispatcher::Sync);
    gate_.Allow(workers, holds_attempt, relay_, &Relay::ListInputs);
    gate_.Allow(workers, holds_attempt, relay_, &Relay::ReadInput);
    gate_.Allow(workers, holds_attempt, relay_, &Relay::WriteResult);

    const std::set admins = {v1::ROLE_ADMIN};
    gate_.Allow(admins, role_suffices, *this, &Services::AddToken);
    gate_.Allow(admins, role_suffices, *this, &Services::ListTokens);
    gate_.Allow(admins, role_suffices, *this, &Services::RevokeToken);
  }

  absl::Status CheckOwnsSubmission(const Caller& caller, const std::string& id) {
    const absl::StatusOr<v1::SubmissionRecord> record = RecordOf(id);
    if (IsAdmin(caller) || !(record.ok() || absl::IsNotFound(record.status()))) return record.status();
    if (record.ok() && record->status().user() == caller.identity.name()) return absl::OkStatus();
    // The same words whether it is another's or nobody's.
    return absl::PermissionDeniedError(fmt::format("you have no submission {:.64}", id));
  }

  absl::StatusOr<v1::SubmissionRecord> RecordOf(const std::string& id) {
    if (const auto open = dispatcher_.Find(id)) return open->record();
    SG_ASSIGN_OR_RETURN(std::optional<v1::SubmissionRecord> record, store_->Find(id));
    if (!record) return absl::NotFoundError(fmt::format("there is no submission {}", id));
    return *std::move(record);
  }

  absl::StatusOr<v1::SubmissionStatus> StatusOf(const std::string& id, int hold_ms = 0) {
    const auto open = dispatcher_.Find(id);
    if (!open) {
      SG_ASSIGN_OR_RETURN(const v1::SubmissionRecord record, RecordOf(id));
      return record.status();
    }
    v1::SubmissionStatus status = open->Status(std::chrono::milliseconds(std::min(hold_ms, kMaxHoldMs)));
    if (shutdown_.stop_requested()) return absl::UnavailableError("the coordinator is shutting down");
    dispatcher_.Explain(status);
    ExplainSlurm(status);
    return status;
  }

  absl::StatusOr<v1::SubmissionStatus> GetStatus(const Caller& /*caller*/,
                                                 const v1::GetStatusRequest& request) {
    return StatusOf(request.submission(), request.hold_ms());
  }

  absl::StatusOr<v1::Outcome> GetOutcome(const Caller& /*caller*/, const v1::GetOutcomeRequest& request) {
    SG_ASSIGN_OR_RETURN(const v1::SubmissionRecord record, RecordOf(request.submission()));
    SG_RETURN_IF_ERROR(store_->Commit());
    v1::Outcome page = request.first_project() == 0 ? record.outcome() : v1::Outcome();
    size_t bytes = 0;
    for (int project = request.first_project();
         project < record.status().projects() && bytes < kOutcomePageBytes; ++project) {
      SG_ASSIGN_OR_RETURN(*page.add_projects(), store_->OutcomeOf(record, project));
      bytes += page.projects().rbegin()->ByteSizeLong();
    }
    return page;
  }

  absl::StatusOr<v1::ListSubmissionsResponse> ListSubmissions(const Caller& caller,
                                                              const v1::ListSubmissionsRequest& request) {
    const int size = PageSize(request.page_size());
    SG_ASSIGN_OR_RETURN(auto records,
                        store_->List(IsAdmin(caller) ? "" : caller.identity.name(), request.after(), size + 1));
    v1::ListSubmissionsResponse page;
    page.set_more(std::ssize(records) > size);
    if (page.more()) records.pop_back();
    if (const auto slurm = SlurmStatus()) *page.mutable_slurm() = *slurm;
    const std::map<std::string, v1::SubmissionStatus> open = dispatcher_.StatusesOf(records);
    for (const v1::SubmissionRecord& record : records) {
      const v1::SubmissionStatus& stored = record.status();
      v1::SubmissionStatus& status = *page.add_submissions();
      if (const auto found = open.find(stored.id()); found != open.end()) {
        ExplainSlurm(status = found->second);
      } else {
        // It may have ended since it was read.
        SG_ASSIGN_OR_RETURN(status, stored.ended_at() == 0 ? StatusOf(stored.id()) : stored);
      }
    }
    return page;
  }

  absl::StatusOr<v1::SubmissionStatus> Cancel(const Caller& caller, const v1::CancelRequest& request) {
    SG_RETURN_IF_ERROR(dispatcher_.Cancel(request.submission()));
    Audit(caller, "cancel " + request.submission());
    return StatusOf(request.submission(), kMaxHoldMs);
  }

  absl::StatusOr<v1::ListWorkersResponse> ListWorkers(const Caller& /*caller*/,
                                                      const v1::ListWorkersRequest& request) {
    return dispatcher_.ListWorkers(request.after(), PageSize(request.page_size()));
  }

  absl::StatusOr<v1::AddTokenResponse> AddToken(const Caller& caller, const v1::AddTokenRequest& request) {
    const v1::Identity& identity = request.identity();
    if (identity.role() != v1::ROLE_USER && !identity.roots().empty())
      return BadInput("only a user's token has --root");
    SG_RETURN_IF_ERROR(user_files_.RootsFor(identity, v1::Request()).status());
    v1::AddTokenResponse response;
    SG_ASSIGN_OR_RETURN(*response.mutable_token(), tokens_->Add(identity));
    Audit(caller,
          fmt::format("token add {} as {}{}{}", identity.name(), RoleName(identity.role()),
                      identity.roots().empty() ? "" : " under ", absl::StrJoin(identity.roots(), ", ")));
    const std::scoped_lock lock(told_mutex_);
    response.set_address(address_);
    return response;
  }

  absl::StatusOr<v1::ListTokensResponse> ListTokens(const Caller& /*caller*/,
                                                    const v1::ListTokensRequest& request) {
    v1::ListTokensResponse page;
    for (const v1::Identity& identity : tokens_->List()) {
      if (identity.name() <= request.after()) continue;
      page.set_more(page.identities_size() == PageSize(request.page_size()));
      if (page.more()) break;
      *page.add_identities() = identity;
    }
    return page;
  }

  absl::StatusOr<v1::Done> RevokeToken(const Caller& caller, const v1::RevokeTokenRequest& request) {
    SG_RETURN_IF_ERROR(tokens_->Revoke(request.name()));
    Audit(caller, "token revoke " + request.name());
    return v1::Done();
  }

  UserFiles& user_files_;
  std::stop_source shutdown_;
  CoordinatorMetrics metrics_;
  const std::unique_ptr<Database> database_;
  const std::unique_ptr<Store> store_;
  const std::unique_ptr<Tokens> tokens_;
  UploadStore uploads_;
  Dispatcher dispatcher_;
  Intake intake_;
  Relay relay_;
  Gate gate_;
  // What the daemon has told it.
  std::mutex told_mutex_;
  std::string address_;
  std::optional<v1::SlurmStatus> slurm_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Coordinator>> Coordinator::Open(const CoordinatorOptions& options,
                                                               UserFiles& user_files) {
  const std::string path = options.state.empty() ? "" : (options.state / "queue.sqlite").string();
  SG_ASSIGN_OR_RETURN(auto database, OpenCoordinatorDatabase(path));
  SG_ASSIGN_OR_RETURN(auto store, Store::Open(*database, path));
  SG_ASSIGN_OR_RETURN(auto tokens, Tokens::Open(*database));
  auto services = std::make_unique<Services>(options, user_files, std::move(database), std::move(store),
                                             std::move(tokens));
  SG_RETURN_IF_ERROR(services->Recover());
  return services;
}

const google::protobuf::FileDescriptor& Coordinator::ServiceFile() { return *v1::Done::descriptor()->file(); }

}  // namespace swellgrid
