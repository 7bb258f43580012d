#include "core/base/file_system.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace swellgrid {
namespace {

absl::Status Checked(int result, const Path& path) { return result < 0 ? LastError(path) : absl::OkStatus(); }

FileInfo InfoOf(const struct stat& found) {
  using enum FileInfo::Kind;
  const mode_t mode = found.st_mode;
  return {.kind = S_ISREG(mode) ? kFile : (S_ISDIR(mode) ? kFolder : (S_ISLNK(mode) ? kLink : kOther)),
          .size = static_cast<uint64_t>(found.st_size),
          .modified_ns = found.st_mtim.tv_sec * 1'000'000'000 + found.st_mtim.tv_nsec,
          .device = found.st_dev,
          .inode = found.st_ino};
}

class PosixOutputFile : public OutputFile {
 public:
  PosixOutputFile(Descriptor descriptor, Path path)
      : descriptor_(std::move(descriptor)), path_(std::move(path)) {}

  // A file system that cannot reserve room loses only time, and a full one says so in Append.
  void Expect(uint64_t size) override { fallocate(descriptor_.number(), 0, 0, static_cast<off_t>(size)); }
  absl::Status Append(Bytes bytes) override {
    while (!bytes.empty()) {
      const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_.number(), bytes.data(), bytes.size()));
      if (written < 0) return LastError(path_);
      bytes = bytes.subspan(written);
    }
    return absl::OkStatus();
  }
  absl::Status Flush() override { return Checked(fdatasync(descriptor_.number()), path_); }
  absl::Status Close() override { return Checked(close(descriptor_.Release()), path_); }

 private:
  Descriptor descriptor_;
  Path path_;
};

}  // namespace

absl::Status LastError(const Path& path) { return absl::ErrnoToStatus(errno, path.string()); }

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

absl::Status InputFile::ReadAt(uint64_t offset, MutableBytes into) const {
  while (!into.empty()) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(pread(descriptor(), into.data(), into.size(), static_cast<off_t>(offset)));
    if (got < 0) return LastError(path_);
    if (got == 0) return BadInput("{}: the file is cut short", path_.string());
    into = into.subspan(got);
    offset += got;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> InputFile::ReadAll() const {
  std::string contents(info_.size, '\0');
  SG_RETURN_IF_ERROR(ReadAt(0, {reinterpret_cast<uint8_t*>(contents.data()), contents.size()}));
  return contents;
}

absl::StatusOr<std::string> FileSystem::ReadFile(const Path& path) {
  SG_ASSIGN_OR_RETURN(const InputFile file, Open(path));
  return file.ReadAll();
}

absl::Status FileSystem::WriteFile(const Path& path, Bytes bytes) {
  SG_ASSIGN_OR_RETURN(const auto file, Create(path));
  SG_RETURN_IF_ERROR(file->Append(bytes));
  return file->Close();
}

absl::Status FileSystem::EnsureFolder(const Path& path) {
  const absl::Status made = MakeFolder(path);
  return absl::IsAlreadyExists(made) ? absl::OkStatus() : made;
}

absl::Status FileSystem::MakeFolders(const Path& path) {
  absl::Status made = MakeFolder(path);
  if (absl::IsNotFound(made) && path.has_parent_path() && path.parent_path() != path) {
    SG_RETURN_IF_ERROR(MakeFolders(path.parent_path()));
    made = MakeFolder(path);
  }
  if (made.ok()) return made;
  const absl::StatusOr<FileInfo> existing = Stat(path);
  return existing.ok() && existing->kind == FileInfo::Kind::kFolder ? absl::OkStatus() : made;
}

absl::Status FileSystem::RemoveTree(const Path& path) {
  const absl::StatusOr<FileInfo> info = LinkStat(path);
  if (!info.ok()) return absl::IsNotFound(info.status()) ? absl::OkStatus() : info.status();
  if (info->kind != FileInfo::Kind::kFolder) return RemoveFile(path);
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> names, List(path));
  for (const std::string& name : names) SG_RETURN_IF_ERROR(RemoveTree(path / name));
  return RemoveFolder(path);
}

int PosixFileSystem::Place::at() const { return folder.number() < 0 ? AT_FDCWD : folder.number(); }

absl::StatusOr<PosixFileSystem::Place> PosixFileSystem::Resolve(const Path& path, bool /*follow*/) {
  return Place{Descriptor(), path};
}

absl::StatusOr<Descriptor> PosixFileSystem::OpenWith(const Path& path, int flags) {
  SG_ASSIGN_OR_RETURN(const Place place, Resolve(path, (flags & O_CREAT) == 0));
  flags |= O_CLOEXEC | (place.may_follow_link ? 0 : O_NOFOLLOW);
  Descriptor opened(TEMP_FAILURE_RETRY(openat(place.at(), place.name.c_str(), flags, 0666)));
  if (opened.number() < 0) return LastError(path);
  return opened;
}

absl::StatusOr<InputFile> PosixFileSystem::Open(const Path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  SG_ASSIGN_OR_RETURN(Descriptor opened, OpenWith(path, O_RDONLY | O_NONBLOCK));
  struct stat found{};
  SG_RETURN_IF_ERROR(Checked(fstat(opened.number(), &found), path));
  if (!S_ISREG(found.st_mode)) return BadInput("{}: not a file", path.string());
  return InputFile(std::move(opened), path, InfoOf(found));
}

absl::StatusOr<std::unique_ptr<OutputFile>> PosixFileSystem::Create(const Path& path) {
  SG_ASSIGN_OR_RETURN(Descriptor opened, OpenWith(path, O_WRONLY | O_CREAT | O_EXCL));
  return std::make_unique<PosixOutputFile>(std::move(opened), path);
}

absl::StatusOr<FileInfo> PosixFileSystem::StatWith(const Path& path, bool follow) {
  SG_ASSIGN_OR_RETURN(const Place place, Resolve(path, follow));
  struct stat found{};
  const int flags = follow && place.may_follow_link ? 0 : AT_SYMLINK_NOFOLLOW;
  SG_RETURN_IF_ERROR(Checked(fstatat(place.at(), place.name.c_str(), &found, flags), path));
  return InfoOf(found);
}

absl::StatusOr<FileInfo> PosixFileSystem::Stat(const Path& path) { return StatWith(path, true); }

absl::StatusOr<FileInfo> PosixFileSystem::LinkStat(const Path& path) { return StatWith(path, false); }

absl::StatusOr<std::vector<std::string>> PosixFileSystem::List(const Path& folder) {
  SG_ASSIGN_OR_RETURN(Descriptor opened, OpenWith(folder, O_RDONLY | O_DIRECTORY));
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(opened.number()), closedir);
  if (!listing) return LastError(folder);
  opened.Release();
  std::vector<std::string> names;
  while (true) {
    errno = 0;
    const dirent* entry = readdir(listing.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) return LastError(folder);
  return names;
}

absl::Status PosixFileSystem::MakeFolder(const Path& path) {
  SG_ASSIGN_OR_RETURN(const Place place, Resolve(path, false));
  return Checked(mkdirat(place.at(), place.name.c_str(), 0777), path);
}

absl::Status PosixFileSystem::Rename(const Path& from, const Path& to) {
  SG_ASSIGN_OR_RETURN(const Place source, Resolve(from, false));
  SG_ASSIGN_OR_RETURN(const Place target, Resolve(to, false));
  return Checked(renameat(source.at(), source.name.c_str(), target.at(), target.name.c_str()), to);
}

absl::Status PosixFileSystem::Unlink(const Path& path, int flags) {
  SG_ASSIGN_OR_RETURN(const Place place, Resolve(path, false));
  return Checked(unlinkat(place.at(), place.name.c_str(), flags), path);
}

absl::Status PosixFileSystem::RemoveFile(const Path& path) { return Unlink(path, 0); }

absl::Status PosixFileSystem::RemoveFolder(const Path& path) { return Unlink(path, AT_REMOVEDIR); }

absl::Status PosixFileSystem::FlushFolder(const Path& path) {
  SG_ASSIGN_OR_RETURN(const Descriptor opened, OpenWith(path, O_RDONLY | O_DIRECTORY));
  return Checked(fsync(opened.number()), path);
}

FileSystem& LocalFileSystem() {
  static PosixFileSystem local;
  return local;
}

}  // namespace swellgrid
