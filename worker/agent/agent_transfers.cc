#include "worker/agent/agent_transfers.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "core/service/chunks.h"
#include "core/service/confined_file_system.h"
#include "core/service/direct_io.h"
#include "core/service/host_name.h"
#include "core/service/random_text.h"
#include "core/service/result_sender.h"

namespace swellgrid {
namespace {

constexpr std::string_view kFolderPrefix = "swellgrid-worker-";
// A transfer outlasts any break: it is the coordinator that takes a job away.
constexpr std::chrono::hours kPatience{24 * 365};
// Whose inputs stay beside the last job's. Other recordings' jobs come between a scan and its waves' jobs.
constexpr size_t kEarlierJobsKept = 16;
constexpr uint64_t kEarlierBytesKept = uint64_t{1} << 30;

Descriptor LockFolder(const Path& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat found{};
  const bool locked = fstat(folder.number(), &found) == 0 && found.st_uid == geteuid() &&
                      flock(folder.number(), LOCK_EX | LOCK_NB) == 0;
  return locked ? std::move(folder) : Descriptor();
}

// Each input is found at its submitter's path, with its pinned time. What the job writes goes to the
// coordinator, and leaves only an empty file in the staging folder.
class BroughtFiles : public PosixFileSystem {
 public:
  struct StandIn {
    Path copy;
    int64_t modified_ns = 0;
  };

  BroughtFiles(std::map<std::string, StandIn> inputs, Path staging, ResultSender& results)
      : inputs_(std::move(inputs)), staging_(std::move(staging)), results_(results) {}

  absl::StatusOr<std::unique_ptr<OutputFile>> Create(const Path& path) override {
    const std::optional<Path> name = PathBelow(staging_, path);
    if (!name) return BadInput("{}: it is outside the job's folder", path.string());
    // So that a name which is taken, or a missing folder, is an error as on a shared disk.
    SG_RETURN_IF_ERROR(LeaveEmptyFile(staging_ / *name));
    return results_.Create(name->string());
  }

  absl::StatusOr<InputFile> Open(const Path& path) override {
    if (!inputs_.contains(path)) return NotAnInput(path);
    SG_ASSIGN_OR_RETURN(const InputFile file, PosixFileSystem::Open(path));
    Descriptor own(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0));
    if (own.number() < 0) return LastError(path);
    return InputFile(std::move(own), path, Pinned(path, file.info()));
  }
  absl::StatusOr<FileInfo> Stat(const Path& path) override {
    SG_ASSIGN_OR_RETURN(const FileInfo info, PosixFileSystem::Stat(path));
    return Pinned(path, info);
  }

 protected:
  absl::StatusOr<Place> Resolve(const Path& path, bool /*follow*/) override {
    if (const auto input = inputs_.find(path); input != inputs_.end())
      return Place{Descriptor(), input->second.copy};
    if (PathBelow(staging_, path)) return Place{Descriptor(), path.lexically_normal()};
    return NotAnInput(path);
  }

 private:
  static absl::Status NotAnInput(const Path& path) {
    return absl::NotFoundError(fmt::format("{}: it is not among the job's inputs", path.string()));
  }

  // Another name for the last one costs far less than a new file.
  absl::Status LeaveEmptyFile(const Path& path) {
    const std::scoped_lock lock(mutex_);
    if (link(last_made_.c_str(), path.c_str()) == 0) return absl::OkStatus();
    SG_RETURN_IF_ERROR(PosixFileSystem::Create(path).status());
    last_made_ = path;
    return absl::OkStatus();
  }

  FileInfo Pinned(const Path& path, FileInfo info) const {
    if (const auto input = inputs_.find(path); input != inputs_.end())
      info.modified_ns = input->second.modified_ns;
    return info;
  }

  const std::map<std::string, StandIn> inputs_;
  const Path staging_;
  ResultSender& results_;
  std::mutex mutex_;
  Path last_made_;
};

}  // namespace

// An input in the scratch folder: of its full size, with holes where no job has needed it.
class Transfers::Copy {
 public:
  Copy(Path path, uint64_t size) : path_(std::move(path)), size_(size) {}
  ~Copy() { unlink(path_.c_str()); }

  const Path& path() const { return path_; }
  uint64_t size() const { return size_; }
  // Offsets and sizes.
  std::set<std::pair<uint64_t, uint32_t>>& brought() { return brought_; }

  absl::Status Make() const {
    const Descriptor file(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    return file.number() < 0 || ftruncate(file.number(), size_) != 0 ? LastError(path_) : absl::OkStatus();
  }

  absl::Status Write(const v1::Chunk& chunk) {
    const Descriptor file(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (file.number() < 0) return LastError(path_);
    // The kernel too lets one write at a time, but keeps a processor busy with each that waits.
    const std::scoped_lock lock(writing_mutex_);
    return WriteAt(file, path_, chunk.offset(), AsBytes(chunk.data()));
  }

 private:
  const Path path_;
  const uint64_t size_;
  std::mutex writing_mutex_;
  std::set<std::pair<uint64_t, uint32_t>> brought_;
};

struct Transfers::Task {
  template <typename Request>
  absl::Status Call(Request& request, google::protobuf::Message& response) const {
    request.set_worker_id(transfers.worker_id_);
    *request.mutable_key() = key;
    SG_RETURN_IF_ERROR(transfers.coordinator_.CallPatiently(
        request, response, kPatience, {.timeout = std::chrono::minutes(5), .stop = stop}));
    ++control.steps;
    return absl::OkStatus();
  }

  const Transfers& transfers;
  const v1::AttemptKey& key;
  JobControl& control;
  const std::stop_token& stop;
};

Transfers::Transfers(Channel coordinator, std::string worker_id, Path scratch)
    : coordinator_(std::move(coordinator)), worker_id_(std::move(worker_id)), scratch_(std::move(scratch)) {}

Transfers::~Transfers() {
  if (!folder_.empty()) LocalFileSystem().RemoveTree(folder_).IgnoreError();
}

absl::StatusOr<Path> Transfers::NewPath() {
  const std::scoped_lock lock(folder_mutex_);
  if (folder_.empty()) {
    // Not sooner, so that a worker on a shared disk keeps no memory for batches.
    ReuseBatchMemory();
    // Those of this host's killed workers are no longer locked. A new one gets its name only once it is.
    const std::string prefix = fmt::format("{}{}.", kFolderPrefix, HostName());
    SG_ASSIGN_OR_RETURN(const std::vector<std::string> names, LocalFileSystem().List(scratch_));
    for (const std::string& name : names) {
      if (!name.starts_with(prefix)) continue;
      const Descriptor left = LockFolder(scratch_ / name);
      if (left.number() >= 0) LocalFileSystem().RemoveTree(scratch_ / name).IgnoreError();
    }
    const std::string name = prefix + RandomText(8);
    const Path unnamed = scratch_ / ("." + name);
    if (mkdir(unnamed.c_str(), 0700) != 0) return LastError(unnamed);
    folder_lock_ = LockFolder(unnamed);
    SG_RETURN_IF_ERROR(LocalFileSystem().Rename(unnamed, scratch_ / name));
    folder_ = scratch_ / name;
  }
  return folder_ / std::to_string(++names_given_);
}

absl::StatusOr<Transfers::Copies> Transfers::CopiesOf(const std::string& submission,
                                                      const v1::Inputs& inputs) {
  Copies copies;
  for (const v1::Input& input : inputs.inputs()) {
    std::weak_ptr<Copy>& known = copies_[submission + input.file().SerializeAsString()];
    if (copies.emplace_back(known.lock())) continue;
    SG_ASSIGN_OR_RETURN(Path path, NewPath());
    known = copies.back() = std::make_shared<Copy>(std::move(path), input.file().size());
    SG_RETURN_IF_ERROR(copies.back()->Make());
  }
  std::erase_if(copies_, [](const auto& entry) { return entry.second.expired(); });
  return copies;
}

void Transfers::Forget() {
  const std::scoped_lock lock(bringing_mutex_);
  kept_.clear();
}

void Transfers::Keep(const Copies& copies) {
  std::set<const Copy*> counted;
  for (const auto& copy : copies) counted.insert(copy.get());
  uint64_t bytes = 0;
  size_t jobs = 0;
  for (; jobs < std::min(kept_.size(), kEarlierJobsKept); ++jobs) {
    for (const auto& copy : kept_[jobs]) bytes += counted.insert(copy.get()).second ? copy->size() : 0;
    if (bytes > kEarlierBytesKept) break;
  }
  kept_.resize(jobs);
  kept_.push_front(copies);
}

absl::Status Transfers::Bring(const Task& task, const v1::Inputs& inputs, const Copies& copies) {
  std::vector<Batch> batches;
  for (int file = 0; file < inputs.inputs_size(); ++file) {
    for (const v1::Piece& piece : inputs.inputs(file).pieces()) {
      if (copies[file]->brought().contains({piece.offset(), piece.size()})) continue;
      AddChunk(file, piece.offset(), piece.size(), batches);
    }
  }
  SG_RETURN_IF_ERROR(Overlapped(batches.size(), [&](size_t index) -> absl::Status {
    v1::ReadInputRequest request;
    *request.mutable_chunks() = batches[index];
    v1::Chunks answer;
    SG_RETURN_IF_ERROR(task.Call(request, answer));
    SG_RETURN_IF_ERROR(VerifyAnswer(batches[index], answer.chunks()));
    for (const v1::Chunk& chunk : answer.chunks()) SG_RETURN_IF_ERROR(copies[chunk.file()]->Write(chunk));
    return absl::OkStatus();
  }));
  for (const Batch& batch : batches) {
    for (const v1::Chunk& chunk : batch)
      copies[chunk.file()]->brought().emplace(chunk.offset(), chunk.size());
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::JobResult> Transfers::Run(const v1::Assignment& assignment, JobControl& control,
                                             const std::stop_token& stop, const Work& work) {
  const Task task{*this, assignment.key(), control, stop};
  std::unique_lock bringing(bringing_mutex_);
  v1::ListInputsRequest request;
  v1::Inputs inputs;
  SG_RETURN_IF_ERROR(task.Call(request, inputs));
  SG_ASSIGN_OR_RETURN(const Copies copies, CopiesOf(assignment.submission_id(), inputs));
  // The jobs for a recording's waves read the frames that were scanned before it was searched.
  if (assignment.job().kind() != v1::JOB_KIND_FIND) Keep(copies);
  SG_RETURN_IF_ERROR(Bring(task, inputs, copies));
  bringing.unlock();

  SG_ASSIGN_OR_RETURN(const Path staging, NewPath());
  SG_RETURN_IF_ERROR(LocalFileSystem().MakeFolder(staging));
  const absl::Cleanup remove = [&] { LocalFileSystem().RemoveTree(staging).IgnoreError(); };
  std::map<std::string, BroughtFiles::StandIn> stand_ins;
  for (int i = 0; i < inputs.inputs_size(); ++i) {
    const v1::SourceFile& file = inputs.inputs(i).file();
    stand_ins[file.path()] = {copies[i]->path(), file.modified_ns()};
  }
  ResultSender results([&](v1::WriteResultRequest& batch) {
    v1::Done done;
    return task.Call(batch, done);
  });
  BroughtFiles files(std::move(stand_ins), staging, results);
  v1::Job job = assignment.job();
  job.set_staging_path(staging.string());
  job.set_flush(false);
  SG_ASSIGN_OR_RETURN(v1::JobResult result, work(std::move(job), files));
  SG_RETURN_IF_ERROR(results.Finish());
  return result;
}

}  // namespace swellgrid
