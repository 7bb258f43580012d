#ifndef SWELLGRID_CORE_PROJECT_MASK_ARRAY_WRITER_H_
#define SWELLGRID_CORE_PROJECT_MASK_ARRAY_WRITER_H_

#include <cstdint>
#include <string>

#include "core/base/bit_mask.h"
#include "core/base/file_system.h"

namespace swellgrid {

// Streams a .npz with one array `masks` of shape (frames, height, width) and type uint8.
class MaskArrayWriter {
 public:
  struct Frame {
    std::string deflated;
    uint32_t crc = 0;
  };

  // The slow step, apart so that frames can take it side by side.
  static Frame Compress(const BitMask& mask);

  // `file` must outlive the writer, which does not close it.
  MaskArrayWriter(OutputFile& file, int frames, Size size);

  absl::Status Append(const Frame& frame);
  absl::Status Finish();
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_MASK_ARRAY_WRITER_H_
