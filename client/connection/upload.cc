#include "client/connection/upload.h"

#include <map>
#include <mutex>
#include <set>

#include "coordinator/admission/admission.h"
#include "coordinator/jobs/job_kinds.h"
#include "core/base/digest.h"
#include "core/ledger/pins.h"
#include "core/ledger/plan.h"
#include "core/service/chunks.h"
#include "core/stack/stack.h"

namespace swellgrid {
namespace {

constexpr int kDigestsPerCall = 10'000;

struct Need {
  v1::SourceFile file;
  std::vector<ByteRange> ranges;
};

std::vector<Need> NeedsOf(const v1::ProjectPlan& project, const PlannedJob& planned) {
  const v1::Job job = JobOf(project, v1::Claim(), planned.attempt());
  const auto whole = [](const v1::SourceFile& file) { return Need{file, {{0, file.size()}}}; };
  std::vector<Need> needs;
  if (!job.project_path().empty()) needs.push_back(whole(ProjectFileOf(project)));
  // A recording's first job brings the trace for the events that will be found.
  const bool for_later_jobs =
      project.stage() != v1::STAGE_EXPORT && planned.index == 0 && project.has_trace();
  if (job.has_trace() || for_later_jobs) needs.push_back(whole(project.trace()));
  const v1::FrameTable frames = FramesReadBy(job);
  const auto stack = Stack::Open(LocalFileSystem(), frames, job.settings().channel());
  // If a frame does not decode, the job is to say so as it does in `run`, and to cost the other events
  // nothing.
  const auto ranges = stack.ok() ? (*stack)->NeededRanges() : stack.status();
  for (int i = 0; i < frames.files_size(); ++i) {
    const v1::SourceFile& file = frames.files(i);
    if (file.archive_entry().empty()) needs.push_back(ranges.ok() ? Need{file, (*ranges)[i]} : whole(file));
  }
  return needs;
}

// The pieces of all inputs. A file is cut wherever any job's need of it begins or ends, so that jobs which
// overlap share pieces, and no byte is sent twice.
class InputUploader {
 public:
  InputUploader(const Connection& connection, const ProgressCallback& progress)
      : connection_(connection), progress_(progress) {}

  void Plan(const v1::Plan& plan, google::protobuf::RepeatedPtrField<v1::Inputs>& inputs) {
    std::vector<std::vector<Need>> jobs;
    for (const v1::ProjectPlan& project : plan.projects()) {
      for (const PlannedJob& job : PlannedJobsOf(project)) jobs.push_back(NeedsOf(project, job));
    }
    std::map<std::string, std::set<uint64_t>> cuts;
    for (const std::vector<Need>& needs : jobs) {
      for (const Need& need : needs) {
        for (const ByteRange& range : need.ranges)
          cuts[need.file.path()].insert({range.offset, range.offset + range.size});
      }
    }
    for (const std::vector<Need>& needs : jobs) {
      v1::Inputs& of_job = *inputs.Add();
      for (const Need& need : needs) Cut(need, cuts[need.file.path()], *of_job.add_inputs());
    }
  }

  // Fills in the digests of the inputs that Plan made.
  absl::Status Hash() {
    std::vector<Parcel*> all;
    all.reserve(parcels_.size());
    for (auto& [place, parcel] : parcels_) all.push_back(&parcel);
    return Each("reading", all, [](const std::vector<Parcel*>& batch) -> absl::Status {
      for (Parcel* parcel : batch) {
        SG_ASSIGN_OR_RETURN(const std::string data, parcel->Read());
        const std::string digest = Sha256().Add(data).Finish();
        for (v1::Piece* piece : parcel->uses) piece->set_digest(digest);
      }
      return absl::OkStatus();
    });
  }

  absl::Status Send() {
    SG_ASSIGN_OR_RETURN(const std::vector<Parcel*> missing, Missing());
    v1::UploadRequest announcement;
    for (const Parcel* parcel : missing)
      announcement.set_bytes_to_follow(announcement.bytes_to_follow() + parcel->piece().size());
    if (!missing.empty()) SG_RETURN_IF_ERROR(connection_.Call<v1::Done>(announcement).status());
    return Each("uploading", missing, [&](const std::vector<Parcel*>& batch) -> absl::Status {
      v1::UploadRequest request;
      for (const Parcel* parcel : batch) {
        request.add_digests(parcel->piece().digest());
        SG_ASSIGN_OR_RETURN(*request.add_data(), parcel->Read());
      }
      return connection_.Call<v1::Done>(request).status();
    });
  }

 private:
  struct Parcel {
    const v1::Piece& piece() const { return *uses.front(); }
    absl::StatusOr<std::string> Read() const { return ReadPinned(LocalFileSystem(), *file, piece()); }

    const v1::SourceFile* file = nullptr;
    std::vector<v1::Piece*> uses;
  };

  void Cut(const Need& need, const std::set<uint64_t>& cuts, v1::Input& input) {
    *input.mutable_file() = need.file;
    for (const ByteRange& range : need.ranges) {
      for (auto cut = cuts.find(range.offset); *cut < range.offset + range.size; ++cut) {
        AddPieces(*cut, *std::next(cut) - *cut, input);
      }
    }
    for (v1::Piece& piece : *input.mutable_pieces()) {
      Parcel& parcel = parcels_[{need.file.path(), piece.offset()}];
      parcel.file = &input.file();
      parcel.uses.push_back(&piece);
    }
  }

  absl::StatusOr<std::vector<Parcel*>> Missing() {
    std::map<std::string, Parcel*> by_digest;
    std::vector<v1::FindMissingRequest> requests;
    for (auto& [place, parcel] : parcels_) {
      if (!by_digest.emplace(parcel.piece().digest(), &parcel).second) continue;
      if (requests.empty() || requests.back().digests_size() == kDigestsPerCall) requests.emplace_back();
      requests.back().add_digests(parcel.piece().digest());
    }
    std::vector<Parcel*> missing;
    for (const v1::FindMissingRequest& request : requests) {
      SG_ASSIGN_OR_RETURN(const auto response, connection_.Call<v1::FindMissingResponse>(request));
      for (const std::string& digest : response.digests()) {
        if (const auto found = by_digest.find(digest); found != by_digest.end())
          missing.push_back(found->second);
      }
    }
    return missing;
  }

  // In batches that fit a call, a few at a time.
  absl::Status Each(const char* activity, const std::vector<Parcel*>& parcels,
                    const std::function<absl::Status(const std::vector<Parcel*>&)>& step) const {
    Progress shown{.activity = activity};
    std::vector<Batch> batches;
    for (int i = 0; i < std::ssize(parcels); ++i) {
      AddChunk(i, 0, parcels[i]->piece().size(), batches);
      shown.total += parcels[i]->piece().size();
    }
    std::mutex mutex;
    return Overlapped(batches.size(), [&](size_t index) -> absl::Status {
      std::vector<Parcel*> batch;
      for (const v1::Chunk& chunk : batches[index]) batch.push_back(parcels[chunk.file()]);
      SG_RETURN_IF_ERROR(step(batch));
      const std::scoped_lock lock(mutex);
      for (const v1::Chunk& chunk : batches[index]) shown.done += chunk.size();
      progress_(shown);
      return absl::OkStatus();
    });
  }

  const Connection& connection_;
  const ProgressCallback& progress_;
  // By path and offset.
  std::map<std::pair<std::string, uint64_t>, Parcel> parcels_;
};

}  // namespace

absl::StatusOr<std::string> UploadAndSubmit(const Connection& connection, const v1::Request& request,
                                            const ProgressCallback& progress) {
  // Before any long work, and so that a break from now on is waited out.
  SG_RETURN_IF_ERROR(connection.Call<v1::FindMissingResponse>(v1::FindMissingRequest()).status());
  v1::SubmitRequest submit;
  *submit.mutable_request() = request;
  SG_ASSIGN_OR_RETURN(*submit.mutable_plan(), Admit(LocalFileSystem(), request));
  // To hash the sources there, all of them would have to be sent. Assembly hashes them here.
  for (v1::ProjectPlan& project : *submit.mutable_plan()->mutable_projects()) project.clear_unhashed_files();
  InputUploader uploader(connection, progress);
  uploader.Plan(submit.plan(), *submit.mutable_inputs());
  SG_RETURN_IF_ERROR(uploader.Hash());
  SG_RETURN_IF_ERROR(uploader.Send());
  return connection.Submit(std::move(submit));
}

}  // namespace swellgrid
