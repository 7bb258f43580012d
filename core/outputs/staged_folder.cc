#include "core/outputs/staged_folder.h"

#include <algorithm>
#include <utility>

#include "core/base/digest.h"

namespace swellgrid {

class StagedFolder::File : public OutputFile {
 public:
  File(StagedFolder& folder, std::unique_ptr<OutputFile> file, v1::Output output, const std::string& path)
      : folder_(folder), file_(std::move(file)) {
    entry_.set_path(path);
    entry_.set_output(output);
  }

  void Expect(uint64_t size) override { file_->Expect(size); }

  absl::Status Append(Bytes bytes) override {
    checksum_.Add(bytes);
    entry_.set_size(entry_.size() + bytes.size());
    return file_->Append(bytes);
  }

  absl::Status Flush() override { return file_->Flush(); }

  absl::Status Close() override {
    SG_RETURN_IF_ERROR(folder_.flush_ ? folder_.FlushAndCloseSoon(std::move(file_)) : file_->Close());
    entry_.set_checksum(checksum_.value());
    v1::JobResult listing;
    *listing.add_files() = std::move(entry_);
    const std::lock_guard lock(folder_.mutex_);
    listing.AppendToString(&folder_.written_);
    return absl::OkStatus();
  }

 private:
  StagedFolder& folder_;
  std::unique_ptr<OutputFile> file_;
  v1::WrittenFile entry_;
  Checksum checksum_;
};

absl::Status StagedFolder::FlushAndCloseSoon(std::unique_ptr<OutputFile> file) {
  std::future<absl::Status> flush = std::async([file = std::move(file)]() -> absl::Status {
    SG_RETURN_IF_ERROR(file->Flush());
    return file->Close();
  });
  std::unique_lock lock(mutex_);
  flushes_.push_back(std::move(flush));
  if (flushes_.size() <= flushes_behind_) return absl::OkStatus();
  std::future<absl::Status> oldest = std::move(flushes_.front());
  flushes_.pop_front();
  lock.unlock();
  return oldest.get();
}

absl::StatusOr<std::unique_ptr<OutputFile>> StagedFolder::Create(v1::Output output, const std::string& path) {
  {
    // One level at a time and never the root, so that a job whose staging folder was swept cannot bring it
    // back.
    const std::lock_guard lock(mutex_);
    Path folder = root_;
    for (const Path& name : Path(path).parent_path()) {
      folder /= name;
      if (folders_.contains(folder)) continue;
      SG_RETURN_IF_ERROR(files_.EnsureFolder(folder));
      folders_.insert(folder);
    }
  }
  SG_ASSIGN_OR_RETURN(auto file, files_.Create(root_ / path));
  return std::make_unique<File>(*this, std::move(file), output, path);
}

absl::Status StagedFolder::Write(v1::Output output, const std::string& path, std::string_view contents) {
  SG_ASSIGN_OR_RETURN(const auto file, Create(output, path));
  SG_RETURN_IF_ERROR(file->Append(AsBytes(contents)));
  return file->Close();
}

std::vector<v1::WrittenFile> StagedFolder::written() const {
  const std::lock_guard lock(mutex_);
  v1::JobResult listing;
  listing.ParseFromString(written_);
  std::vector<v1::WrittenFile> sorted(std::make_move_iterator(listing.mutable_files()->begin()),
                                      std::make_move_iterator(listing.mutable_files()->end()));
  std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.path() < b.path(); });
  return sorted;
}

absl::Status StagedFolder::Finish() {
  if (!flush_) return absl::OkStatus();
  const std::lock_guard lock(mutex_);
  for (std::future<absl::Status>& flush : std::exchange(flushes_, {})) SG_RETURN_IF_ERROR(flush.get());
  for (const Path& folder : folders_) SG_RETURN_IF_ERROR(files_.FlushFolder(folder));
  return files_.FlushFolder(root_);
}

}  // namespace swellgrid
