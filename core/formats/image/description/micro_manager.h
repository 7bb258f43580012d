#ifndef SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_MICRO_MANAGER_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_MICRO_MANAGER_H_

#include <map>
#include <string>
#include <string_view>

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

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_MICRO_MANAGER_H_
