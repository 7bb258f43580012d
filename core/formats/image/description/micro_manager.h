#ifndef SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_MICRO_MANAGER_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_MICRO_MANAGER_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/base/buffer.h"
#include "core/base/status.h"
#include "core/formats/image/description/stack_metadata.h"

namespace swellgrid {

// The pages of a Micro-Manager file: its OME-TIFF, or NDTiff.
class MicroManagerPages {
 public:
  // The TIFF tag that holds each page's JSON.
  static constexpr uint32_t kTag = 51123;

  // Each page's JSON, in order.
  void Add(std::string_view json);
  const StackMetadata& metadata() const { return metadata_; }

 private:
  StackMetadata metadata_;
  std::map<std::string, int> channels_;
  std::map<std::string, int> positions_;
};

// What a `metadata.txt` says of the files beside it. Any other text gives nothing.
struct MicroManagerList {
  std::unordered_map<std::string, double> seconds_by_file;
  std::optional<double> px_per_mm;
};
// It is asked for one piece after another.
using ReadPiece = std::function<absl::Status(uint64_t offset, MutableBytes into)>;
absl::StatusOr<MicroManagerList> ReadMicroManagerList(uint64_t size, const ReadPiece& read);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_MICRO_MANAGER_H_
