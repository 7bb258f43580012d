#include "coordinator/transfer/relay.h"

#include <algorithm>

#include "coordinator/transfer/job_inputs.h"
#include "core/service/chunks.h"

namespace swellgrid {

absl::StatusOr<OpenJob> Relay::JobOf(const Caller& caller, const std::string& worker_id,
                                     const v1::AttemptKey& key) {
  std::optional<OpenJob> job = dispatcher_.HeldBy(caller, worker_id, key);
  if (!job) return absl::FailedPreconditionError("the attempt has ended");
  return *std::move(job);
}

absl::StatusOr<v1::Inputs> Relay::FindInputs(const OpenJob& job) {
  const v1::SubmissionRecord& record = job.submission->record();
  if (absl::StatusOr<v1::Inputs> own = store_.InputsOf(job.place.id); !absl::IsNotFound(own.status()))
    return own;
  SG_ASSIGN_OR_RETURN(const auto plan, store_.PlanOf(record, job.place.project));
  const v1::Job whole = swellgrid::JobOf(*plan, v1::Claim(), job.place.AttemptNumber(0));
  if (!record.status().uploaded()) return InputsOnDisk(job.submission->files(), whole);
  SG_ASSIGN_OR_RETURN(const auto uploaded, store_.UploadedJobs(record.status().id(), job.place.project));
  return InputsOfAddedJob(*plan, whole, uploaded);
}

absl::StatusOr<std::shared_ptr<const v1::Inputs>> Relay::InputsOf(const OpenJob& job) {
  if (job.inputs) return job.inputs;
  SG_ASSIGN_OR_RETURN(v1::Inputs inputs, FindInputs(job));
  auto shared = std::make_shared<const v1::Inputs>(std::move(inputs));
  dispatcher_.NoteInputs(job.place.id, shared);
  return shared;
}

absl::StatusOr<v1::Inputs> Relay::ListInputs(const Caller& caller, const v1::ListInputsRequest& request) {
  SG_ASSIGN_OR_RETURN(const OpenJob job, JobOf(caller, request.worker_id(), request.key()));
  SG_ASSIGN_OR_RETURN(const auto inputs, InputsOf(job));
  return *inputs;
}

absl::StatusOr<v1::Chunks> Relay::ReadInput(const Caller& caller, const v1::ReadInputRequest& request) {
  SG_RETURN_IF_ERROR(CheckBatch(request.chunks()));
  SG_ASSIGN_OR_RETURN(const OpenJob job, JobOf(caller, request.worker_id(), request.key()));
  SG_ASSIGN_OR_RETURN(const auto inputs, InputsOf(job));
  v1::Chunks answer;
  for (const v1::Chunk& wanted : request.chunks()) {
    if (wanted.file() < 0 || wanted.file() >= inputs->inputs_size())
      return BadInput("the attempt has no such input");
    const v1::Input& input = inputs->inputs(wanted.file());
    const auto piece = std::ranges::find_if(input.pieces(), [&](const v1::Piece& listed) {
      return listed.offset() == wanted.offset() && listed.size() == wanted.size();
    });
    if (piece == input.pieces().end())
      return BadInput("{}: the attempt reads no such part", input.file().path());
    v1::Chunk& chunk = *answer.add_chunks() = wanted;
    // UploadStore::Vet has seen to it that each piece which a client listed has a digest.
    if (!piece->digest().empty()) {
      SG_RETURN_IF_ERROR(uploads_.FillWithPiece(job.submission->record().status().user(), *piece, chunk));
    } else {
      SG_ASSIGN_OR_RETURN(std::string data, ReadPinned(job.submission->files(), input.file(), *piece));
      FillChunk(std::move(data), chunk);
    }
  }
  return answer;
}

absl::StatusOr<v1::Done> Relay::WriteResult(const Caller& caller, const v1::WriteResultRequest& request) {
  SG_RETURN_IF_ERROR(CheckBatch(request.chunks()));
  if (request.paths_size() != request.chunks_size()) return BadInput("each chunk needs a file");
  for (int i = 0; i < request.chunks_size(); ++i) {
    SG_RETURN_IF_ERROR(CheckStagedName(request.paths(i)));
    SG_RETURN_IF_ERROR(VerifyChunk(request.chunks(i)));
  }
  SG_ASSIGN_OR_RETURN(const OpenJob job, JobOf(caller, request.worker_id(), request.key()));
  const v1::SubmissionRecord& record = job.submission->record();
  Destination& destination = job.submission->destination(job.place.project);
  const Attempt attempt = job.place.AttemptNumber(request.key().number());
  SG_RETURN_IF_ERROR(destination.Receive(attempt));
  const Path staging = destination.StagingOf(attempt);
  Roots roots = record.roots();
  if (record.status().uploaded()) {
    SG_RETURN_IF_ERROR(uploads_.CheckWithinQuota(record.status().user()));
    roots.Add()->set_base(staging.string());
  }
  ConfinedFileSystem files(std::move(roots));
  SG_RETURN_IF_ERROR(WriteChunks(files, staging, request.paths(), request.chunks(), /*flush=*/true));
  return v1::Done();
}

}  // namespace swellgrid
