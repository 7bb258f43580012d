// Writes a zip file from first byte to last, which libzip cannot: it needs to seek. Every entry has the same
// time, so the same contents give the same bytes.

#ifndef SWELLGRID_CORE_FORMATS_ZIP_ZIP_WRITER_H_
#define SWELLGRID_CORE_FORMATS_ZIP_ZIP_WRITER_H_

#include <string>
#include <string_view>

#include "core/base/file_system.h"
#include "core/formats/zip/entry_reader.h"

namespace swellgrid {

class ZipWriter {
 public:
  // `file` must outlive the writer, which does not close it.
  explicit ZipWriter(OutputFile& file) : file_(file) {}

  // A whole entry, deflated.
  absl::Status Add(std::string_view name, std::string_view contents);

  // Starts an entry. Its compressed bytes follow through Append.
  absl::Status Begin(std::string_view name, const ZipEntry& entry);
  absl::Status Append(Bytes compressed);

  // The same for a deflated entry whose size and CRC are known only afterwards.
  absl::Status BeginStream(std::string_view name);
  absl::Status EndStream(uint64_t size, uint32_t crc);

  absl::Status Finish();

 private:
  absl::Status WriteHeader(std::string_view name, const ZipEntry& entry, bool streamed);
  void AddToDirectory(const ZipEntry& entry, bool streamed);

  OutputFile& file_;
  // Not yet in the file.
  std::string pending_;
  uint64_t size_ = 0;
  // The entry being written: its name, and where its header and its data start.
  std::string name_;
  uint64_t header_offset_ = 0;
  uint64_t data_offset_ = 0;
  std::string directory_;
  uint64_t entries_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_ZIP_ZIP_WRITER_H_
