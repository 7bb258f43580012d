// The files of a frame table: on disk, or embedded in a project.

#ifndef SWELLGRID_CORE_STACK_SOURCE_FILE_H_
#define SWELLGRID_CORE_STACK_SOURCE_FILE_H_

#include <functional>
#include <string>

#include "core/base/image.h"
#include "core/formats/image/source.h"
#include "core/formats/zip/archive.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// For messages: its path, or `project.swell: images/000090.tif`.
std::string NameOf(const v1::SourceFile& file);

// Opens the files of one stack. It may be shared between threads. Its errors name the file.
class SourceOpener {
 public:
  // `archive` is the project that holds the embedded files, if there are any. Both must outlive the opener.
  // The stack's dimensions bound what an embedded file may inflate to.
  SourceOpener(FileSystem& files, const Archive* archive, Size frame_size, int frame_count)
      : files_(files), archive_(archive), frame_size_(frame_size), frame_count_(frame_count) {}

  // Opens `file`, which has only its path and entry so far, and fills in what pins it.
  absl::StatusOr<Source> OpenAndPin(v1::SourceFile& file) const;

  // Refuses a file that is no longer as it was pinned. An embedded file of one frame is inflated into the
  // thread's memory, and is good until the thread opens another. A larger one, or any that is opened for a
  // later `page`, is extracted to an unlinked file in $TMPDIR, which the whole process then shares.
  absl::StatusOr<Source> Open(const v1::SourceFile& file, int page) const;

  // The same for a file that is not embedded.
  absl::StatusOr<std::shared_ptr<const InputFile>> OpenOnDisk(const v1::SourceFile& file) const;

  // Whether an embedded file would be opened without inflating it again.
  bool IsKept(const v1::SourceFile& file) const;

  // Passes all of the file's bytes to `visit`, in pieces.
  absl::Status Stream(const v1::SourceFile& file, const std::function<absl::Status(Bytes)>& visit) const;

 private:
  // These two are for an embedded file. The key names its contents among all that the process opens.
  bool FitsInMemory(const v1::SourceFile& file) const;
  std::string KeyOf(const v1::SourceFile& file) const;
  absl::StatusOr<std::unique_ptr<EntryReader>> OpenEntry(const v1::SourceFile& file) const;
  absl::StatusOr<Source> InflateInMemory(const v1::SourceFile& file) const;
  absl::StatusOr<std::shared_ptr<const InputFile>> Extract(const v1::SourceFile& file) const;

  FileSystem& files_;
  const Archive* archive_;
  Size frame_size_;
  int frame_count_;
};

// From now on, embedded frames are kept in $TMPDIR once they have been inflated, as far as there is room. For
// a process that runs jobs, and so reads them more than once.
void KeepInflatedFrames();
// For when the project's jobs have ended.
void ForgetInflatedFrames(const Archive& project);

// The project that the table's files are embedded in, or null if they lie on disk.
absl::StatusOr<std::shared_ptr<const Archive>> OpenArchiveOf(FileSystem& files, const v1::FrameTable& table);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_SOURCE_FILE_H_
