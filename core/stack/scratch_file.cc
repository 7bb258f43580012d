#include "core/stack/scratch_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace swellgrid {

absl::StatusOr<ScratchFile> ScratchFile::Create() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string name = folder + "/swellgrid-XXXXXX";
  ScratchFile file(Descriptor(mkostemp(name.data(), O_CLOEXEC)), folder);
  if (file.descriptor_.number() < 0 || unlink(name.c_str()) != 0) return file.Failure();
  return file;
}

absl::Status ScratchFile::Failure() const {
  return absl::ErrnoToStatus(errno,
                             fmt::format("cannot extract it to {} (TMPDIR chooses the folder)", folder_));
}

absl::Status ScratchFile::Append(Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_.number(), bytes.data(), bytes.size()));
    if (written < 0) return Failure();
    bytes = bytes.subspan(written);
    size_ += written;
  }
  return absl::OkStatus();
}

absl::StatusOr<InputFile> ScratchFile::Contents() const {
  Descriptor copy(fcntl(descriptor_.number(), F_DUPFD_CLOEXEC, 0));
  if (copy.number() < 0) return Failure();
  return InputFile(std::move(copy), folder_, {.kind = FileInfo::Kind::kFile, .size = size_});
}

}  // namespace swellgrid
