#include "core/stack/scratch_file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace swellgrid {
namespace {

std::string ScratchFolder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

}  // namespace

uint64_t ScratchFile::FreeDiskBytes() {
  struct statfs disk = {};
  if (statfs(ScratchFolder().c_str(), &disk) != 0 || disk.f_type == TMPFS_MAGIC) return 0;
  return disk.f_bavail * disk.f_bsize;
}

absl::StatusOr<ScratchFile> ScratchFile::Create() {
  const std::string folder = ScratchFolder();
  std::string name = folder + "/swellgrid-XXXXXX";
  ScratchFile file(Descriptor(mkostemp(name.data(), O_CLOEXEC)), folder);
  if (file.file_.descriptor() < 0 || unlink(name.c_str()) != 0) return file.Failure();
  return file;
}

absl::Status ScratchFile::Failure() const {
  return absl::ErrnoToStatus(
      errno, fmt::format("cannot extract it to {} (TMPDIR chooses the folder)", file_.path().string()));
}

absl::Status ScratchFile::Append(Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file_.descriptor(), bytes.data(), bytes.size()));
    if (written < 0) return Failure();
    bytes = bytes.subspan(written);
    size_ += written;
  }
  return absl::OkStatus();
}

absl::StatusOr<InputFile> ScratchFile::Contents() const {
  Descriptor copy(fcntl(file_.descriptor(), F_DUPFD_CLOEXEC, 0));
  if (copy.number() < 0) return Failure();
  return InputFile(std::move(copy), file_.path(), {.kind = FileInfo::Kind::kFile, .size = size_});
}

}  // namespace swellgrid
