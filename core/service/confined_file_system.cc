#include "core/service/confined_file_system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

namespace swellgrid {
namespace {

// As many as Linux follows.
constexpr int kMaxLinks = 40;

absl::Status Outside(const Path& path) {
  return absl::NotFoundError(
      fmt::format("{}: it leads outside the folders that this submission may use", path.string()));
}

Path Normal(const Path& path) {
  const Path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::optional<Path> LinkTarget(const Descriptor& folder, const Path& name) {
  std::array<char, PATH_MAX> text;
  const ssize_t size = readlinkat(folder.number(), name.c_str(), text.data(), text.size());
  if (size <= 0) return std::nullopt;
  return std::string(text.data(), size);
}

}  // namespace

std::optional<Path> PathBelow(const Path& folder, const Path& path) {
  const Path outer = Normal(folder);
  const Path inner = Normal(path);
  auto [unmatched, rest] = std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end());
  if (unmatched != outer.end()) return std::nullopt;
  Path below;
  for (; rest != inner.end(); ++rest) below /= *rest;
  return below;
}

const v1::Root* ConfinedFileSystem::RootOf(const Path& path) const {
  // The system would read a name only up to a zero byte.
  if (!path.is_absolute() || path.native().find('\0') != std::string::npos) return nullptr;
  const auto found = std::ranges::find_if(roots_, [&](const v1::Root& root) {
    const auto within = [&](const std::string& folder) { return !folder.empty() && PathBelow(folder, path); };
    return PathBelow(Path(root.base()) / root.below(), path) && !within(root.excluded()) &&
           !within(root.excluded_slurm_folder());
  });
  return found == roots_.end() ? nullptr : &*found;
}

absl::StatusOr<std::optional<PosixFileSystem::Place>> ConfinedFileSystem::Walk(Path& path, bool follow,
                                                                               const Path& asked) {
  const v1::Root* root = RootOf(path);
  if (root == nullptr) return Outside(asked);
  Path walked = root->base();
  Descriptor folder(open(walked.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (folder.number() < 0) return LastError(asked);
  const Path below = *PathBelow(walked, path);
  for (auto name = below.begin(); name != below.end(); ++name) {
    const bool last = std::next(name) == below.end();
    Descriptor next(
        last ? -1 : openat(folder.number(), name->c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (next.number() >= 0) {
      folder = std::move(next);
      walked /= *name;
      continue;
    }
    const absl::Status failure = last ? absl::OkStatus() : LastError(asked);
    const std::optional<Path> target = follow || !last ? LinkTarget(folder, *name) : std::nullopt;
    if (!target) {
      SG_RETURN_IF_ERROR(failure);
      return Place{std::move(folder), *name, /*may_follow_link=*/false};
    }
    walked /= *target;
    while (++name != below.end()) walked /= *name;
    path = walked;
    return std::nullopt;
  }
  return Place{std::move(folder), ".", /*may_follow_link=*/false};
}

absl::StatusOr<PosixFileSystem::Place> ConfinedFileSystem::Resolve(const Path& path, bool follow) {
  Path current = path;
  for (int links = 0; links <= kMaxLinks; ++links) {
    SG_ASSIGN_OR_RETURN(std::optional<Place> place, Walk(current, follow, path));
    if (place) return *std::move(place);
  }
  return absl::ErrnoToStatus(ELOOP, path.string());
}

absl::Status ConfinedFileSystem::Inherit(const Path& path) {
  SG_ASSIGN_OR_RETURN(const Place place, Resolve(path, false));
  const Descriptor made(
      openat(place.at(), place.name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat folder{};
  struct stat own{};
  if (made.number() < 0 || fstat(place.at(), &folder) != 0 || fstat(made.number(), &own) != 0)
    return LastError(path);
  if (own.st_uid != geteuid() || (!S_ISDIR(own.st_mode) && own.st_nlink != 1)) return absl::OkStatus();

  // The service may not be in the folder's group. Then its own group must not get what was meant for that
  // one.
  const bool same_group = own.st_gid == folder.st_gid || fchown(made.number(), -1, folder.st_gid) == 0;
  mode_t mode = S_IRWXU | (folder.st_mode & (S_IROTH | S_IXOTH));
  mode |= same_group ? folder.st_mode & (S_IRWXG | S_ISGID) : own.st_mode & S_IRWXG;
  if (!S_ISDIR(own.st_mode)) mode &= 0666;
  // Some file systems, such as SMB shares, have permissions of their own and refuse this.
  if (mode != (own.st_mode & 07777)) fchmod(made.number(), mode);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<OutputFile>> ConfinedFileSystem::Create(const Path& path) {
  SG_ASSIGN_OR_RETURN(std::unique_ptr<OutputFile> file, PosixFileSystem::Create(path));
  SG_RETURN_IF_ERROR(Inherit(path));
  return file;
}

absl::Status ConfinedFileSystem::MakeFolder(const Path& path) {
  SG_RETURN_IF_ERROR(PosixFileSystem::MakeFolder(path));
  return Inherit(path);
}

absl::StatusOr<Descriptor> ConfinedFileSystem::OpenForWriting(const Path& path) {
  if (const absl::Status made = WriteFile(path, {}); !absl::IsAlreadyExists(made)) SG_RETURN_IF_ERROR(made);
  SG_ASSIGN_OR_RETURN(const Place place, Resolve(path, false));
  Descriptor opened(openat(place.at(), place.name.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat found{};
  if (opened.number() < 0 || fstat(opened.number(), &found) != 0) return LastError(path);
  // With a second name it could be any file of the service's.
  if (!S_ISREG(found.st_mode) || found.st_nlink != 1) return BadInput("{}: not a plain file", path.string());
  return opened;
}

}  // namespace swellgrid
