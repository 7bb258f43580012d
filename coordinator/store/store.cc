#include "coordinator/store/store.h"

#include <google/protobuf/util/field_mask_util.h>

#include <chrono>

#include "core/ledger/plan.h"

namespace swellgrid {
namespace {

// As stored. In memory they take about four times as much.
constexpr size_t kCachedPlanBytes = 16 << 20;

// Visits a row's first column as a message.
template <typename Message>
absl::StatusOr<std::vector<Message>> ReadMessages(Database& database, const Statement& query) {
  std::vector<Message> messages;
  bool whole = true;
  SG_RETURN_IF_ERROR(database.Read(query, [&](const Row& row) {
    whole &= messages.emplace_back().ParseFromArray(row.Text(0).data(), row.Text(0).size());
  }));
  if (!whole) return absl::DataLossError("the coordinator's database is damaged");
  return messages;
}

template <typename Message>
absl::StatusOr<Message> ReadMessage(Database& database, const Statement& query) {
  SG_ASSIGN_OR_RETURN(std::vector<Message> messages, ReadMessages<Message>(database, query));
  if (messages.empty()) return absl::NotFoundError("the coordinator does not have it, or no longer");
  return std::move(messages.front());
}

absl::StatusOr<std::vector<std::string>> ReadIds(Database& database, const Statement& query) {
  std::vector<std::string> ids;
  SG_RETURN_IF_ERROR(database.Read(query, [&](const Row& row) { ids.emplace_back(row.Text(0)); }));
  return ids;
}

#define SG_JOB_COLUMNS \
  "id, project, position, frames, pixels, memory_bytes, state, attempts, suspect, crashes, worker, kind"

StoredJob JobIn(const Row& row) {
  const auto small = [&](int column) { return static_cast<int>(row.Number(column)); };
  return {.place = {.id = row.Number(0),
                    .project = small(1),
                    .kind = static_cast<v1::JobKind>(small(11)),
                    .index = small(2),
                    .frames = small(3)},
          .ticket = {.id = row.Number(0),
                     .pixels = row.Number(4),
                     .memory_bytes = static_cast<uint64_t>(row.Number(5)),
                     .attempts = small(7),
                     .suspect = small(8) != 0,
                     .crashes = small(9),
                     .worker = std::string(row.Text(10))},
          .state = static_cast<JobState>(small(6))};
}

// For a row of SG_JOB_COLUMNS and `job_end`.
EndedJob EndedJobIn(const Row& row) {
  EndedJob job{.place = JobIn(row).place};
  job.end.ParseFromArray(row.Text(12).data(), row.Text(12).size());
  return job;
}

Statement Adding(const std::string& id, const StoredJob& job) {
  const auto& [place, ticket, state] = job;
  return {
      "INSERT INTO jobs (id, submission, project, kind, position, frames, pixels, memory_bytes) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      {place.id, id, place.project, int64_t{place.kind}, place.index, place.frames, ticket.pixels,
       static_cast<int64_t>(ticket.memory_bytes)}};
}

Statement Saving(const v1::SubmissionRecord& record) {
  const v1::SubmissionStatus& status = record.status();
  const bool holds_results = status.uploaded() && status.jobs_done() > 0 && !status.fetched();
  const int64_t unneeded_at = status.ended_at() == 0 || holds_results ? 0 : UnixTime();
  return {
      "INSERT INTO submissions (id, user, ended_at, unneeded_at, record) VALUES (?1, ?2, ?3, ?4, ?5) "
      "ON CONFLICT (id) DO UPDATE SET ended_at = ?3, unneeded_at = ?4, record = ?5",
      {status.id(), status.user(), status.ended_at(), unneeded_at, record.SerializeAsString()}};
}

// With the marker in it, a retry finds none of the plans from before.
std::string PlanKey(const v1::SubmissionRecord& record, int project) {
  return fmt::format("{} {} {}", record.status().id(), record.marker(), project);
}

Statement SavingOutcome(const std::string& id, int project, const v1::ProjectOutcome& outcome) {
  return {"UPDATE projects SET outcome = ? WHERE submission = ? AND position = ?",
          {outcome.SerializeAsString(), id, project}};
}

}  // namespace

int64_t UnixTime() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

v1::ProjectPlan HeadOf(const v1::ProjectPlan& project) {
  using google::protobuf::util::FieldMaskUtil;
  // Copying a long film's frames only to clear them would take milliseconds.
  const auto all = FieldMaskUtil::GetFieldMaskForAllFields<v1::ProjectPlan>();
  google::protobuf::FieldMask kept;
  for (const std::string& field : all.paths()) {
    if (field != "frames" && field != "events") kept.add_paths(field);
  }
  v1::ProjectPlan head;
  FieldMaskUtil::MergeMessageTo(project, kept, {}, &head);
  return head;
}

absl::StatusOr<v1::JobResult> ResultOf(v1::JobEnd end) {
  if (end.has_result()) return std::move(*end.mutable_result());
  return absl::UnknownError(end.error());
}

std::string FailureMessage(const v1::ProjectPlan& project, JobPlace job, std::string_view cause) {
  return fmt::format("{}: {}: {}", project.name(), RowOf(job.kind).describe(project, job.index), cause);
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(Database& database, const std::string& path) {
  std::unique_ptr<Store> store(new Store(database));
  if (!path.empty()) {
    SG_ASSIGN_OR_RETURN(store->reader_, OpenCoordinatorDatabase(path));
  }
  SG_RETURN_IF_ERROR(database.Read({"SELECT seq FROM sqlite_sequence WHERE name = 'jobs'"},
                                   [&](const Row& row) { store->last_job_ = row.Number(0); }));
  return store;
}

std::vector<StoredJob> Store::NewJobs(const std::string& user, int project, const v1::ProjectPlan& plan) {
  std::vector<StoredJob> jobs;
  for (const PlannedJob& job : PlannedJobsOf(plan)) {
    const JobId id = ++last_job_;
    jobs.push_back({{id, project, job.kind, job.index, job.frames},
                    {.id = id, .user = user, .pixels = job.pixels, .memory_bytes = job.memory_bytes}});
  }
  return jobs;
}

absl::Status Store::Put(const StoredSubmission& submission, const v1::Plan& plan,
                        const google::protobuf::RepeatedPtrField<v1::Inputs>& inputs) {
  const std::string& id = submission.record.status().id();
  std::vector<Statement> statements = {Saving(submission.record),
                                       {"DELETE FROM projects WHERE submission = ?", {id}},
                                       {"DELETE FROM jobs WHERE submission = ?", {id}}};
  for (int position = 0; position < plan.projects_size(); ++position) {
    const StoredProject& project = submission.projects[position];
    statements.push_back(
        {"INSERT INTO projects (submission, position, head, plan) VALUES (?, ?, ?, ?)",
         {id, position, project.head.SerializeAsString(), plan.projects(position).SerializeAsString()}});
    if (project.ended)
      statements.push_back(SavingOutcome(id, position, swellgrid::OutcomeOf(plan.projects(position))));
  }
  for (const StoredJob& job : submission.jobs) statements.push_back(Adding(id, job));
  for (int job = 0; job < inputs.size(); ++job) {
    statements.push_back({"INSERT INTO job_inputs VALUES (?, ?)",
                          {submission.jobs[job].place.id, inputs[job].SerializeAsString()}});
    for (const v1::Input& input : inputs[job].inputs()) {
      for (const v1::Piece& piece : input.pieces()) {
        statements.push_back({"INSERT OR IGNORE INTO piece_uses VALUES (?, ?)", {id, piece.digest()}});
      }
    }
  }
  return database_.Write(statements);
}

absl::Status Store::PutNextStage(const v1::SubmissionRecord& record, int project, const v1::ProjectPlan& plan,
                                 const std::vector<StoredJob>& jobs) {
  const std::string& id = record.status().id();
  std::vector<Statement> statements = {
      {"UPDATE projects SET head = ?, plan = ? WHERE submission = ? AND position = ?",
       {HeadOf(plan).SerializeAsString(), plan.SerializeAsString(), id, project}}};
  for (const StoredJob& job : jobs) statements.push_back(Adding(id, job));
  SG_RETURN_IF_ERROR(database_.Write(statements));
  const std::scoped_lock lock(plans_mutex_);
  DropCachedPlan(PlanKey(record, project));
  return absl::OkStatus();
}

absl::Status Store::Reopen(const v1::SubmissionRecord& record) {
  const std::string& id = record.status().id();
  return database_.Write({
      Saving(record),
      {"UPDATE projects SET outcome = NULL WHERE submission = ?1 AND position IN "
       "(SELECT project FROM jobs WHERE submission = ?1)",
       {id}},
      {"DELETE FROM job_ends WHERE job IN (SELECT id FROM jobs WHERE submission = ? AND state != 2)", {id}},
      {"UPDATE jobs SET state = 0, crashes = 0, worker = x'' WHERE submission = ? AND state != 2", {id}},
  });
}

absl::Status Store::MarkFetched(v1::SubmissionRecord record) {
  const std::string seen = record.SerializeAsString();
  record.mutable_status()->set_fetched(true);
  return database_.Write(
      {{"UPDATE submissions SET unneeded_at = ?, record = ? WHERE id = ? AND record = ? AND ended_at > 0",
        {UnixTime(), record.SerializeAsString(), record.status().id(), seen}}});
}

absl::Status Store::Forget(const std::string& id) {
  return database_.Write({{"DELETE FROM submissions WHERE id = ? AND unneeded_at > 0", {id}}});
}

void Store::NoteRecord(const v1::SubmissionRecord& record) { database_.Defer(Saving(record)); }

void Store::NoteTicket(const Ticket& ticket) {
  database_.Defer({"UPDATE jobs SET attempts = ?, suspect = ?, crashes = ?, worker = ? WHERE id = ?",
                   {ticket.attempts, ticket.suspect, ticket.crashes, ticket.worker, ticket.id}});
}

void Store::NoteEnd(JobId job, JobState state, const v1::JobEnd& end) {
  // In this order, since a commit may come between the two.
  database_.Defer({"INSERT OR REPLACE INTO job_ends SELECT id, ? FROM jobs WHERE id = ?",
                   {end.SerializeAsString(), job}});
  database_.Defer({"UPDATE jobs SET state = ? WHERE id = ?", {static_cast<int64_t>(state), job}});
}

void Store::NotePublished(JobId job) { database_.Defer({"UPDATE jobs SET state = 2 WHERE id = ?", {job}}); }

void Store::NoteHeld(const std::string& id, const v1::JobResult& result) {
  int64_t bytes = 0;
  for (const v1::WrittenFile& file : result.files()) bytes += file.size();
  database_.Defer({"UPDATE submissions SET held_bytes = held_bytes + ? WHERE id = ?", {bytes, id}});
}

void Store::NoteOutcome(const std::string& id, int project, const v1::ProjectOutcome& outcome,
                        bool keep_jobs) {
  database_.Defer(SavingOutcome(id, project, outcome));
  if (keep_jobs) return;
  database_.Defer({"UPDATE projects SET plan = NULL WHERE submission = ? AND position = ?", {id, project}});
  database_.Defer(
      {"DELETE FROM job_ends WHERE job IN (SELECT id FROM jobs WHERE submission = ? AND project = ?)",
       {id, project}});
}

absl::StatusOr<std::optional<v1::SubmissionRecord>> Store::Find(const std::string& id) {
  SG_ASSIGN_OR_RETURN(auto records, ReadMessages<v1::SubmissionRecord>(
                                        reader(), {"SELECT record FROM submissions WHERE id = ?", {id}}));
  if (records.empty()) return std::nullopt;
  return std::move(records.front());
}

absl::StatusOr<std::vector<v1::SubmissionRecord>> Store::List(const std::string& user,
                                                              const std::string& after, int count) {
  return ReadMessages<v1::SubmissionRecord>(
      reader(), {"SELECT record FROM submissions WHERE (?1 = x'' OR user = ?1) AND number < "
                 "coalesce((SELECT number FROM submissions WHERE id = ?2 AND (?1 = x'' OR user = ?1)), "
                 "iif(?2 = x'', 1 << 62, 0)) ORDER BY number DESC LIMIT ?3",
                 {user, after, count}});
}

absl::StatusOr<std::vector<std::string>> Store::ListOpen() {
  return ReadIds(database_, {"SELECT id FROM submissions WHERE ended_at = 0 ORDER BY number"});
}

absl::StatusOr<std::vector<std::string>> Store::ListExpired(int64_t unix_time) {
  return ReadIds(database_, {"SELECT id FROM submissions WHERE unneeded_at BETWEEN 1 AND ?", {unix_time}});
}

absl::StatusOr<StoredSubmission> Store::Load(const std::string& id) {
  StoredSubmission submission;
  SG_ASSIGN_OR_RETURN(
      submission.record,
      ReadMessage<v1::SubmissionRecord>(database_, {"SELECT record FROM submissions WHERE id = ?", {id}}));
  SG_RETURN_IF_ERROR(database_.Read(
      {"SELECT head, outcome IS NOT NULL FROM projects WHERE submission = ? ORDER BY position", {id}},
      [&](const Row& row) {
        StoredProject& project = submission.projects.emplace_back();
        project.head.ParseFromArray(row.Text(0).data(), row.Text(0).size());
        project.ended = row.Number(1) != 0;
      }));
  SG_RETURN_IF_ERROR(database_.Read({"SELECT " SG_JOB_COLUMNS " FROM jobs WHERE submission = ?", {id}},
                                    [&](const Row& row) { submission.jobs.push_back(JobIn(row)); }));
  for (StoredJob& job : submission.jobs) job.ticket.user = submission.record.status().user();
  return submission;
}

absl::StatusOr<std::shared_ptr<const v1::ProjectPlan>> Store::PlanOf(const v1::SubmissionRecord& record,
                                                                     int project) {
  const std::string& id = record.status().id();
  const std::string key = PlanKey(record, project);
  const std::scoped_lock lock(plans_mutex_);
  if (const auto found = plan_index_.find(key); found != plan_index_.end()) {
    plans_.splice(plans_.begin(), plans_, found->second);
    return plans_.front().plan;
  }
  SG_ASSIGN_OR_RETURN(
      v1::ProjectPlan plan,
      ReadMessage<v1::ProjectPlan>(
          database_, {"SELECT plan FROM projects WHERE submission = ? AND position = ? AND plan IS NOT NULL",
                      {id, project}}));
  plans_.push_front({key, plan.ByteSizeLong(), std::make_shared<const v1::ProjectPlan>(std::move(plan))});
  plan_index_[key] = plans_.begin();
  plan_bytes_ += plans_.front().stored_bytes;
  while (plan_bytes_ > kCachedPlanBytes && plans_.size() > 2) DropCachedPlan(plans_.back().key);
  return plans_.front().plan;
}

void Store::DropCachedPlan(const std::string& key) {
  const auto entry = plan_index_.extract(key);
  if (!entry) return;
  plan_bytes_ -= entry.mapped()->stored_bytes;
  plans_.erase(entry.mapped());
}

absl::StatusOr<v1::ProjectOutcome> Store::OutcomeOf(const v1::SubmissionRecord& record, int project) {
  const std::string& id = record.status().id();
  // Read first: if the project ends meanwhile, these go, and its outcome is found below. The plan comes after
  // the jobs, so that it is of their stage or a later one.
  SG_ASSIGN_OR_RETURN(auto jobs, EndedJobs(id, project));
  const absl::StatusOr<std::shared_ptr<const v1::ProjectPlan>> plan = PlanOf(record, project);
  absl::StatusOr<v1::ProjectOutcome> ended = ReadMessage<v1::ProjectOutcome>(
      database_,
      {"SELECT outcome FROM projects WHERE submission = ? AND position = ? AND outcome IS NOT NULL",
       {id, project}});
  if (!absl::IsNotFound(ended.status())) return ended;
  SG_RETURN_IF_ERROR(plan.status());
  v1::ProjectOutcome outcome = swellgrid::OutcomeOf(**plan);
  for (auto& [place, end] : jobs) {
    const FailureScope scope = RowOf(place.kind).failure_scope;
    if (scope == FailureScope::kEvent) {
      NoteJobEnd(ResultOf(std::move(end)), *outcome.mutable_events(place.index));
    } else if (scope == FailureScope::kProject && !end.has_result() && outcome.error().empty()) {
      outcome.set_error(FailureMessage(**plan, place, end.error()));
    }
  }
  return outcome;
}

absl::StatusOr<std::vector<EndedJob>> Store::EndedJobs(const std::string& id, int project) {
  std::vector<EndedJob> jobs;
  SG_RETURN_IF_ERROR(database_.Read({"SELECT " SG_JOB_COLUMNS ", job_end FROM jobs JOIN job_ends ON job = id "
                                     "WHERE submission = ? AND project = ? AND state >= 2 ORDER BY id",
                                     {id, project}},
                                    [&](const Row& row) { jobs.push_back(EndedJobIn(row)); }));
  return jobs;
}

absl::StatusOr<EndedJob> Store::EndOf(const std::string& id, JobId job) {
  EndedJob found;
  SG_RETURN_IF_ERROR(
      database_.Read({"SELECT " SG_JOB_COLUMNS
                      ", job_end FROM jobs JOIN job_ends ON job = id WHERE submission = ? AND id = ?",
                      {id, job}},
                     [&](const Row& row) { found = EndedJobIn(row); }));
  if (found.place.id == 0) return absl::NotFoundError("the submission has no such result");
  return found;
}

absl::StatusOr<v1::Inputs> Store::InputsOf(JobId job) {
  return ReadMessage<v1::Inputs>(database_, {"SELECT inputs FROM job_inputs WHERE job = ?", {job}});
}

absl::StatusOr<std::vector<UploadedJob>> Store::UploadedJobs(const std::string& id, int project) {
  std::vector<UploadedJob> jobs;
  SG_RETURN_IF_ERROR(
      database_.Read({"SELECT " SG_JOB_COLUMNS ", inputs FROM jobs JOIN job_inputs ON job = id "
                      "WHERE submission = ? AND project = ? ORDER BY id",
                      {id, project}},
                     [&](const Row& row) {
                       jobs.push_back({.place = JobIn(row).place});
                       jobs.back().inputs.ParseFromArray(row.Text(12).data(), row.Text(12).size());
                     }));
  return jobs;
}

}  // namespace swellgrid
