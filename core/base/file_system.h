// The operating system's files, behind one interface. Everything that touches a user's path goes through it,
// so a test can fail any step and the service can confine every step to its data roots.
//
// Errors carry errno's code and name the path. A FileSystem and an InputFile may be shared between threads.

#ifndef SWELLGRID_CORE_BASE_FILE_SYSTEM_H_
#define SWELLGRID_CORE_BASE_FILE_SYSTEM_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/status.h"

namespace swellgrid {

using Path = std::filesystem::path;

// What errno says, of this path.
absl::Status LastError(const Path& path);

struct FileInfo {
  enum class Kind { kFile, kFolder, kLink, kOther };

  Kind kind = Kind::kOther;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  uint64_t device = 0;
  uint64_t inode = 0;

  bool operator==(const FileInfo&) const = default;
};

// An open file descriptor, closed with its owner.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// A regular file, open for reading.
class InputFile {
 public:
  InputFile(Descriptor descriptor, Path path, FileInfo info)
      : descriptor_(std::move(descriptor)), path_(std::move(path)), info_(info) {}

  // For libraries that read by themselves.
  int descriptor() const { return descriptor_.number(); }
  const Path& path() const { return path_; }
  // As it was when opened.
  const FileInfo& info() const { return info_; }

  // Fills all of `into`; a file that ends sooner is an error.
  absl::Status ReadAt(uint64_t offset, MutableBytes into) const;
  absl::StatusOr<std::string> ReadAll() const;

 private:
  Descriptor descriptor_;
  Path path_;
  FileInfo info_;
};

// A new file. It is whole only once Close has succeeded: NFS reports a full quota there.
class OutputFile {
 public:
  virtual ~OutputFile() = default;

  // A hint that the file will be exactly this long, which makes appending cheaper.
  virtual void Expect(uint64_t /*size*/) {}
  // Unbuffered.
  virtual absl::Status Append(Bytes bytes) = 0;
  // Waits until what was appended is on disk.
  virtual absl::Status Flush() = 0;
  virtual absl::Status Close() = 0;
};

class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual absl::StatusOr<InputFile> Open(const Path& path) = 0;
  // kAlreadyExists if anything has the name.
  virtual absl::StatusOr<std::unique_ptr<OutputFile>> Create(const Path& path) = 0;
  // Stat follows a last symbolic link; LinkStat describes the link.
  virtual absl::StatusOr<FileInfo> Stat(const Path& path) = 0;
  virtual absl::StatusOr<FileInfo> LinkStat(const Path& path) = 0;
  // The names in a folder, in no order.
  virtual absl::StatusOr<std::vector<std::string>> List(const Path& folder) = 0;
  // kAlreadyExists if anything has the name.
  virtual absl::Status MakeFolder(const Path& path) = 0;
  virtual absl::Status Rename(const Path& from, const Path& to) = 0;
  virtual absl::Status RemoveFile(const Path& path) = 0;
  // Only an empty one.
  virtual absl::Status RemoveFolder(const Path& path) = 0;
  // Waits until the folder's list of names is on disk.
  virtual absl::Status FlushFolder(const Path& path) = 0;

  absl::StatusOr<std::string> ReadFile(const Path& path);
  // Creates, fills and closes.
  absl::Status WriteFile(const Path& path, Bytes bytes);
  // Makes a folder in one that exists, unless it is there: on NFS, a mkdir whose reply was lost says so too.
  absl::Status EnsureFolder(const Path& path);
  // Makes those of the folder and its parents that are missing.
  absl::Status MakeFolders(const Path& path);
  // Removes a file, or a folder with all that it holds. It follows no link, and a missing path is no error.
  absl::Status RemoveTree(const Path& path);
};

// Files as the process's own account sees them.
class PosixFileSystem : public FileSystem {
 public:
  absl::StatusOr<InputFile> Open(const Path& path) override;
  absl::StatusOr<std::unique_ptr<OutputFile>> Create(const Path& path) override;
  absl::StatusOr<FileInfo> Stat(const Path& path) override;
  absl::StatusOr<FileInfo> LinkStat(const Path& path) override;
  absl::StatusOr<std::vector<std::string>> List(const Path& folder) override;
  absl::Status MakeFolder(const Path& path) override;
  absl::Status Rename(const Path& from, const Path& to) override;
  absl::Status RemoveFile(const Path& path) override;
  absl::Status RemoveFolder(const Path& path) override;
  absl::Status FlushFolder(const Path& path) override;

 protected:
  // A path as the *at system calls take it. With no folder, `name` is the whole path.
  struct Place {
    Descriptor folder;
    Path name;
    bool may_follow_link = true;

    int at() const;
  };

  // Every operation finds its paths through this; a subclass that overrides it confines them all. `follow`
  // says whether the operation wants the target of a last symbolic link.
  virtual absl::StatusOr<Place> Resolve(const Path& path, bool follow);

 private:
  absl::StatusOr<Descriptor> OpenWith(const Path& path, int flags);
  absl::StatusOr<FileInfo> StatWith(const Path& path, bool follow);
  absl::Status Unlink(const Path& path, int flags);
};

FileSystem& LocalFileSystem();

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_FILE_SYSTEM_H_
