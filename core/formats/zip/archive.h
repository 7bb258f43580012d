// A project's zip file, open for reading. It may be shared between threads.
//
// Entries are named with `/`, and without the top folder of a project that was unzipped and zipped again. A
// name is found whichever way it writes slashes and accents. Errors name neither the file nor the entry: the
// caller does.

#ifndef SWELLGRID_CORE_FORMATS_ZIP_ARCHIVE_H_
#define SWELLGRID_CORE_FORMATS_ZIP_ARCHIVE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/file_system.h"
#include "core/formats/zip/entry_reader.h"
#include "core/formats/zip/zip_file.h"

namespace swellgrid {

class Archive {
 public:
  using Entry = ZipEntry;

  // Its errors do name the file.
  static absl::StatusOr<std::shared_ptr<const Archive>> Open(FileSystem& files, const Path& path);

  const FileInfo& info() const { return info_; }
  // In stored order. Of several entries with one name only the last counts, as in Python.
  const std::vector<std::string>& names() const { return names_; }
  std::optional<Entry> Find(std::string_view name) const;
  // The name as names() has it; empty if there is no such entry.
  std::string StoredName(std::string_view name) const;

  // The archive must outlive what these return.
  absl::StatusOr<std::unique_ptr<EntryReader>> OpenEntry(std::string_view name) const;
  absl::StatusOr<std::unique_ptr<EntryReader>> OpenCompressed(std::string_view name) const;
  // An entry that is itself a zip file, in constant memory. Opening it inflates it once.
  absl::StatusOr<std::unique_ptr<ZipFile>> OpenNested(std::string_view name) const;

 private:
  absl::StatusOr<const ZipFile::Member*> MemberNamed(std::string_view name) const;

  FileInfo info_;
  std::unique_ptr<ZipFile> zip_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, ZipFile::Member> members_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_ZIP_ARCHIVE_H_
