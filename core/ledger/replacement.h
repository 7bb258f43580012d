// Putting new files among old ones without losing any of the user's.

#ifndef SWELLGRID_CORE_LEDGER_REPLACEMENT_H_
#define SWELLGRID_CORE_LEDGER_REPLACEMENT_H_

#include <map>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "swellgrid/v1/record.pb.h"

namespace swellgrid {

using RecordedFiles = google::protobuf::RepeatedPtrField<v1::RecordedFile>;

enum class Condition {
  kIntact,
  kMissing,
  // Still ours, but it never reached the disk whole, or has been superseded.
  kDamaged,
  // No longer ours to remove.
  kEdited,
};

// Reads the file only where its size and time leave a doubt.
absl::StatusOr<Condition> ConditionOf(FileSystem& files, const Path& folder, const v1::RecordedFile& file);

// The entry for a file that was just written and is found as `info`.
v1::RecordedFile EntryFor(const v1::WrittenFile& written, const FileInfo& info, uint64_t pin, bool flushed);

absl::Status EditedFileInTheWay(const Path& path);

// At every moment each file of ours is in the saved record, and what the record lists without the folder
// having it is merely missing. So it may be stopped at any step. Add and Retire only look.
class Replacement {
 public:
  // `recorded` says what is ours in `folder`. With `flush`, each step is on disk when it returns.
  Replacement(FileSystem& files, Path folder, const RecordedFiles& recorded, bool flush);

  // Plans for `arriving`, which lies at the same path under `staging` unless it has been moved in already. An
  // edited copy of the same results stays as it is. Any other file of the user's is an error, and the plan
  // stays as it was.
  absl::Status Add(const Path& staging, const v1::RecordedFile& arriving);
  // Plans to drop a recorded file, unless one was added at its path. If it was edited it stays, as the
  // user's.
  absl::Status Retire(const v1::RecordedFile& old);

  // What the record must list afterwards.
  RecordedFiles entries() const;

  // Writes `record` as `draft`, removes the old files, puts the record at `record_path`, and moves the new
  // files in.
  absl::Status Apply(const google::protobuf::MessageLite& record, const Path& draft, const Path& record_path);

 private:
  struct Entry {
    v1::RecordedFile file;
    bool added = false;
  };
  enum class Step { kMoveIn, kReplace, kKeepSame, kKeepEdited };

  absl::StatusOr<Step> StepFor(const v1::RecordedFile& arriving) const;
  absl::Status RemoveOld();
  absl::Status MoveIn();

  FileSystem& files_;
  const Path folder_;
  const bool flush_;
  std::map<std::string, Entry> entries_;
  std::vector<Path> removals_;
  // From, and the path below the folder.
  std::vector<std::pair<Path, Path>> moves_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_LEDGER_REPLACEMENT_H_
