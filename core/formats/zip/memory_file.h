#ifndef SWELLGRID_CORE_FORMATS_ZIP_MEMORY_FILE_H_
#define SWELLGRID_CORE_FORMATS_ZIP_MEMORY_FILE_H_

#include <string>

#include "core/base/file_system.h"

namespace swellgrid {

// Gathers what is written, for a file that goes inside another. It never fails.
class MemoryFile : public OutputFile {
 public:
  std::string& contents() { return contents_; }

  absl::Status Append(Bytes bytes) override {
    contents_ += AsText(bytes);
    return absl::OkStatus();
  }
  absl::Status Flush() override { return absl::OkStatus(); }
  absl::Status Close() override { return absl::OkStatus(); }

 private:
  std::string contents_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_ZIP_MEMORY_FILE_H_
