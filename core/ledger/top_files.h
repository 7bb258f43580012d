#ifndef SWELLGRID_CORE_LEDGER_TOP_FILES_H_
#define SWELLGRID_CORE_LEDGER_TOP_FILES_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/file_system.h"
#include "core/outputs/staged_folder.h"
#include "swellgrid/v1/record.pb.h"

namespace swellgrid {

// The files at the top of a claimed folder, and the record that lists them. Parts may be staged side by side.
class TopFiles {
 public:
  // The files of one output, and how their staging went.
  struct Part {
    v1::Output output = v1::OUTPUT_SUMMARY;
    uint64_t pin = 0;
    // Whether they are staged anew, to take the place of what the record has of this output.
    bool remade = false;
    std::vector<std::string> notices;
    absl::Status status;
  };

  // Reads the record and makes a staging folder. Of `project`, only the export's path and the layout are
  // used.
  static absl::StatusOr<std::unique_ptr<TopFiles>> Open(FileSystem& files, const v1::ProjectPlan& project,
                                                        const v1::Claim& claim);

  const Path& folder() const { return folder_; }
  // Changes to it are saved by Publish.
  v1::ExportRecord& record() { return record_; }
  StagedFolder& staging() { return staging_; }

  // One of the output's files; null if the record has none.
  const v1::RecordedFile* Recorded(v1::Output output) const;
  // Whether this release has corrected or added to the file's output since it was written.
  bool IsOutdated(const v1::RecordedFile& file) const;
  // Sets `part.remade` unless the folder has all of `names` with the part's pin, in the output's present
  // edition.
  absl::Status CheckUpToDate(std::initializer_list<std::string_view> names, Part& part) const;
  // A part that failed does not keep the others from being published; if it is an overview, its files from
  // other inputs go. Gives the first error.
  absl::Status Publish(std::span<const Part> parts);

  TopFiles(FileSystem& files, Path folder, v1::Layout layout, Path staging_path, bool flush,
           v1::ExportRecord record);

 private:
  FileSystem& files_;
  const Path folder_;
  const v1::Layout layout_;
  const Path staging_path_;
  const bool flush_;
  StagedFolder staging_;
  const std::string as_read_;
  v1::ExportRecord record_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_LEDGER_TOP_FILES_H_
