#include "coordinator/transfer/upload_store.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "coordinator/queue/destination.h"
#include "coordinator/transfer/uploaded_plan.h"
#include "core/base/digest.h"
#include "core/service/chunks.h"
#include "core/service/direct_io.h"
#include "core/service/monitoring/log.h"
#include "core/service/random_text.h"

namespace swellgrid {
namespace {

// What a piece takes on disk at least, so that tiny ones cannot use up the inodes for free.
constexpr uint64_t kBlockBytes = 4096;

// A twentieth of the state's disk stays free, but no more than this.
constexpr uint64_t kLargestReserveBytes = uint64_t{10} << 30;

uint64_t Charge(uint64_t bytes) { return std::max(bytes, kBlockBytes); }

}  // namespace

Path UploadStore::PiecePath(const std::string& user, const std::string& digest) const {
  return pieces_ / user / digest;
}

absl::StatusOr<int64_t> UploadStore::Touch(const std::string& user, const std::string& digest) {
  int64_t bytes = 0;
  int64_t used_at = 0;
  SG_RETURN_IF_ERROR(
      database_.Read({"SELECT bytes, used_at FROM pieces WHERE user = ? AND digest = ?", {user, digest}},
                     [&](const Row& row) {
                       bytes = row.Number(0);
                       used_at = row.Number(1);
                     }));
  if (bytes > 0 && used_at != UnixTime()) {
    database_.Defer(
        {"UPDATE pieces SET used_at = ? WHERE user = ? AND digest = ?", {UnixTime(), user, digest}});
  }
  return bytes;
}

absl::StatusOr<v1::FindMissingResponse> UploadStore::FindMissing(const Caller& caller,
                                                                 const v1::FindMissingRequest& request) {
  const std::shared_lock lock(expiry_mutex_);
  v1::FindMissingResponse response;
  for (const std::string& digest : request.digests()) {
    SG_ASSIGN_OR_RETURN(const int64_t bytes, Touch(caller.identity.name(), digest));
    if (bytes == 0) response.add_digests(digest);
  }
  return response;
}

absl::Status UploadStore::CheckDiskReserve(uint64_t more_bytes) const {
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(pieces_.parent_path(), error);
  if (error) return BadInput("the coordinator's disk: {}", error.message());
  const uint64_t reserve = std::min<uint64_t>(disk.capacity / 20, kLargestReserveBytes);
  const uint64_t taken = reserve + arriving_bytes_;
  if (taken <= disk.available && more_bytes <= disk.available - taken) return absl::OkStatus();
  return BadInput(
      "the coordinator's disk has no room for {} MiB more: {} MiB are free, of which it keeps {} MiB for its "
      "queue. Send fewer projects at a time, or ask its administrator for more room",
      (more_bytes >> 20) + 1, disk.available >> 20, reserve >> 20);
}

absl::Status UploadStore::CheckRoom(const std::string& user, uint64_t more_bytes) {
  if (!piece_bytes_.contains(user)) {
    SG_RETURN_IF_ERROR(database_.Read(
        {"SELECT sum(max(bytes, ?)) FROM pieces WHERE user = ?", {static_cast<int64_t>(kBlockBytes), user}},
        [&](const Row& row) { piece_bytes_[user] = row.Number(0); }));
  }
  uint64_t used = piece_bytes_[user];
  SG_RETURN_IF_ERROR(database_.Read({"SELECT sum(held_bytes) FROM submissions WHERE user = ?", {user}},
                                    [&](const Row& row) { used += row.Number(0); }));
  if (used <= max_bytes_ && more_bytes <= max_bytes_ - used) return CheckDiskReserve(more_bytes);
  return BadInput(
      "your uploads and results take {} MiB at the coordinator, and {} MiB more would pass your quota of {} "
      "MiB (--max-upload); results expire only once they are fetched",
      used >> 20, (more_bytes >> 20) + 1, max_bytes_ >> 20);
}

absl::Status UploadStore::Keep(const std::string& user, const std::string& digest, const std::string& data) {
  const Path arriving = pieces_ / "~arriving" / RandomText(8);
  const absl::Cleanup remove = [&] { files_.RemoveFile(arriving).IgnoreError(); };
  Descriptor file(open(arriving.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.number() < 0) return LastError(arriving);
  SG_RETURN_IF_ERROR(WriteDirectly(file, arriving, 0, AsBytes(data)));
  if (fdatasync(file.number()) != 0 || close(file.Release()) != 0) return LastError(arriving);
  return files_.Rename(arriving, PiecePath(user, digest));
}

absl::StatusOr<v1::Done> UploadStore::Upload(const Caller& caller, const v1::UploadRequest& request) {
  const std::string& user = caller.identity.name();
  if (request.digests_size() != request.data_size()) return BadInput("each piece needs a digest");
  const std::shared_lock lock(expiry_mutex_);
  std::map<std::string, const std::string*> fresh;
  uint64_t charge = 0;
  for (int i = 0; i < request.data_size(); ++i) {
    const std::string& data = request.data(i);
    if (data.empty() || data.size() > kChunkBytes) return BadInput("a piece has {} bytes", data.size());
    if (Sha256().Add(data).Finish() != request.digests(i)) {
      return absl::DataLossError("a piece does not match its digest");
    }
    SG_ASSIGN_OR_RETURN(const int64_t kept, Touch(user, request.digests(i)));
    if (kept == 0 && fresh.emplace(request.digests(i), &data).second) charge += Charge(data.size());
  }
  {
    const std::scoped_lock room(room_mutex_);
    SG_RETURN_IF_ERROR(CheckRoom(user, std::max(charge, request.bytes_to_follow())));
    piece_bytes_[user] += charge;
    arriving_bytes_ += charge;
  }
  const absl::Cleanup arrived = [&] {
    const std::scoped_lock room(room_mutex_);
    arriving_bytes_ -= charge;
  };
  absl::Cleanup refund = [&] {
    const std::scoped_lock room(room_mutex_);
    piece_bytes_[user] -= charge;
  };
  SG_RETURN_IF_ERROR(files_.MakeFolders(pieces_ / user));
  SG_RETURN_IF_ERROR(files_.MakeFolders(pieces_ / "~arriving"));
  std::vector<Statement> rows;
  for (const auto& [digest, data] : fresh) {
    SG_RETURN_IF_ERROR(Keep(user, digest, *data));
    const auto checksum = static_cast<int64_t>(Checksum().Add(AsBytes(*data)).value());
    rows.push_back({"INSERT OR IGNORE INTO pieces VALUES (?, ?, ?, ?, ?)",
                    {user, digest, std::ssize(*data), UnixTime(), checksum}});
  }
  SG_RETURN_IF_ERROR(files_.FlushFolder(pieces_ / user));
  SG_RETURN_IF_ERROR(database_.Write(rows));
  std::move(refund).Cancel();
  return v1::Done();
}

absl::Status UploadStore::FillWithPiece(const std::string& user, const v1::Piece& piece, v1::Chunk& chunk) {
  SG_ASSIGN_OR_RETURN(const InputFile file, files_.Open(PiecePath(user, piece.digest())));
  SG_ASSIGN_OR_RETURN(std::string data, ReadDirectly(file, 0, file.info().size));
  FillChunk(std::move(data), chunk);
  // The checksum was taken of the bytes that matched the digest, and costs a twentieth as much.
  bool sound = false;
  SG_RETURN_IF_ERROR(database_.Read({"SELECT 1 FROM pieces WHERE user = ? AND digest = ? AND checksum = ?",
                                     {user, piece.digest(), static_cast<int64_t>(chunk.checksum())}},
                                    [&](const Row&) { sound = true; }));
  if (sound || Sha256().Add(chunk.data()).Finish() == piece.digest()) return absl::OkStatus();
  database_.Defer({"DELETE FROM pieces WHERE user = ? AND digest = ?", {user, piece.digest()}});
  return absl::DataLossError("an upload was damaged on the coordinator's disk; submit it again");
}

absl::Status UploadStore::Vet(const std::string& user, const v1::SubmitRequest& request) {
  SG_RETURN_IF_ERROR(CheckUploadedPlan(request.plan(), request.inputs()));
  const std::shared_lock lock(expiry_mutex_);
  for (const v1::Inputs& inputs : request.inputs()) {
    for (const v1::Input& input : inputs.inputs()) {
      for (const v1::Piece& piece : input.pieces()) {
        SG_ASSIGN_OR_RETURN(const int64_t bytes, Touch(user, piece.digest()));
        if (bytes == 0 || bytes != piece.size())
          return BadInput("{}: a part was not uploaded", input.file().path());
      }
    }
  }
  const std::scoped_lock room(room_mutex_);
  return CheckRoom(user, EstimatedResultBytes(request.plan()));
}

absl::Status UploadStore::CheckWithinQuota(const std::string& user) {
  const std::scoped_lock room(room_mutex_);
  return CheckRoom(user, 0);
}

absl::Status UploadStore::CheckInputsKept(const v1::SubmissionStatus& submission) {
  bool kept = false;
  SG_RETURN_IF_ERROR(
      database_.Read({"SELECT 1 FROM piece_uses WHERE submission = ? LIMIT 1", {submission.id()}},
                     [&](const Row&) { kept = true; }));
  return kept ? absl::OkStatus()
              : BadInput("the uploads of submission {} have expired; submit it again", submission.id());
}

absl::StatusOr<v1::SubmissionRecord> UploadStore::UploadedSubmission(const std::string& id) {
  SG_RETURN_IF_ERROR(store_.Commit());
  SG_ASSIGN_OR_RETURN(std::optional<v1::SubmissionRecord> record, store_.Find(id));
  if (!record) return absl::NotFoundError("the submission has expired");
  if (!record->status().uploaded()) {
    return BadInput("submission {} was not uploaded; its results are in {}", id, record->status().output());
  }
  return *std::move(record);
}

absl::StatusOr<v1::ListResultsResponse> UploadStore::ListResults(const Caller& caller,
                                                                 const v1::ListResultsRequest& request) {
  SG_ASSIGN_OR_RETURN(const v1::SubmissionRecord record, UploadedSubmission(request.submission()));
  SG_ASSIGN_OR_RETURN(const auto plan, store_.PlanOf(record, request.project()));
  SG_ASSIGN_OR_RETURN(const auto ended, store_.EndedJobs(request.submission(), request.project()));
  v1::ListResultsResponse response;
  *response.mutable_request() = record.request();
  // A user must not choose where an administrator's fetch writes.
  if (caller.identity.name() != record.status().user()) response.mutable_request()->clear_output();
  response.set_projects(record.status().projects());
  *response.mutable_project() = plan->project();
  std::map<int, const EndedJob*> by_event;
  for (const EndedJob& job : ended) {
    if (job.place.kind == v1::JOB_KIND_EVENT) by_event[job.place.index] = &job;
    if (job.place.kind != v1::JOB_KIND_FIND && (job.place.kind != v1::JOB_KIND_SCAN || job.end.has_result()))
      continue;
    *response.mutable_finding_inputs() = plan->recording().inputs();
    response.mutable_found()->set_job(job.place.id);
    *response.mutable_found()->mutable_end() = job.end;
  }
  for (int event = 0; event < plan->events_size(); ++event) {
    if (!plan->events(event).has_job()) continue;
    v1::HeldResult& result = *response.add_results();
    *result.mutable_event() = plan->events(event);
    if (const auto job = by_event.find(event); job != by_event.end()) {
      result.set_job(job->second->place.id);
      *result.mutable_end() = job->second->end;
    }
  }
  return response;
}

absl::StatusOr<v1::Chunks> UploadStore::Download(const Caller& /*caller*/,
                                                 const v1::DownloadRequest& request) {
  SG_RETURN_IF_ERROR(UploadedSubmission(request.submission()).status());
  SG_RETURN_IF_ERROR(CheckBatch(request.chunks()));
  SG_ASSIGN_OR_RETURN(const auto found, store_.EndOf(request.submission(), request.job()));
  const auto& [place, end] = found;
  const Path folder = HeldResultPath(held_, request.submission(), place.project, place.AttemptNumber(0));
  v1::Chunks answer;
  for (const v1::Chunk& wanted : request.chunks()) {
    if (wanted.file() < 0 || wanted.file() >= end.result().files_size())
      return BadInput("the result has no such file");
    SG_ASSIGN_OR_RETURN(const InputFile file, files_.Open(folder / end.result().files(wanted.file()).path()));
    SG_ASSIGN_OR_RETURN(std::string data, ReadDirectly(file, wanted.offset(), wanted.size()));
    FillChunk(std::move(data), *answer.add_chunks() = wanted);
  }
  return answer;
}

absl::StatusOr<v1::Done> UploadStore::MarkFetched(const Caller& caller,
                                                  const v1::MarkFetchedRequest& request) {
  SG_ASSIGN_OR_RETURN(v1::SubmissionRecord record, UploadedSubmission(request.submission()));
  // An administrator's copy is not the user's.
  if (caller.identity.name() == record.status().user())
    SG_RETURN_IF_ERROR(store_.MarkFetched(std::move(record)));
  return v1::Done();
}

absl::Status UploadStore::Expire(int64_t unix_time) {
  const std::scoped_lock lock(expiry_mutex_);
  SG_RETURN_IF_ERROR(store_.Commit());
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> expired, store_.ListExpired(unix_time));
  for (const std::string& id : expired) {
    SG_RETURN_IF_ERROR(store_.Forget(id));
    Log("submission {} has expired", id);
  }
  // Rows go first, and then the files that have none. So a crash between the two leaves nothing for good.
  for (const std::string& id : files_.List(held_).value_or(std::vector<std::string>())) {
    SG_ASSIGN_OR_RETURN(const auto record, store_.Find(id));
    if (!record) SG_RETURN_IF_ERROR(files_.RemoveTree(held_ / id));
  }
  SG_RETURN_IF_ERROR(database_.Write({
      {"DELETE FROM piece_uses WHERE submission IN (SELECT id FROM submissions WHERE ended_at BETWEEN 1 AND "
       "?)",
       {unix_time}},
      {"DELETE FROM pieces WHERE used_at <= ? AND (user, digest) NOT IN "
       "(SELECT user, digest FROM piece_uses JOIN submissions ON submission = id)",
       {unix_time}},
  }));
  {
    const std::scoped_lock room(room_mutex_);
    piece_bytes_.clear();
  }
  for (const std::string& user : files_.List(pieces_).value_or(std::vector<std::string>())) {
    SG_ASSIGN_OR_RETURN(const std::vector<std::string> names, files_.List(pieces_ / user));
    std::set<std::string, std::less<>> kept;
    SG_RETURN_IF_ERROR(database_.Read({"SELECT digest FROM pieces WHERE user = ?", {user}},
                                      [&](const Row& row) { kept.emplace(row.Text(0)); }));
    for (const std::string& name : names) {
      if (!kept.contains(name)) SG_RETURN_IF_ERROR(files_.RemoveFile(pieces_ / user / name));
    }
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
