#ifndef SWELLGRID_CORE_PROJECT_WRITING_MASK_ARRAY_WRITER_H_
#define SWELLGRID_CORE_PROJECT_WRITING_MASK_ARRAY_WRITER_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/file_system.h"
#include "core/formats/zip/zip_writer.h"

namespace swellgrid {

// Streams a .npz with one array `masks` of shape (frames, height, width) and type uint8, 1 inside and 0
// outside.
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
  // For one mask of shape (height, width).
  MaskArrayWriter(OutputFile& file, Size size);

  absl::Status Append(const Frame& frame);
  // After all the frames.
  absl::Status Finish();

 private:
  absl::Status Start();

  ZipWriter zip_;
  std::vector<int> shape_;
  Size size_;
  int frames_left_;
  // Of the .npy file so far.
  uint64_t bytes_ = 0;
  uint32_t crc_ = 0;
};

// The same as one call, for an array whose compressed form fits in memory. `mask_at` is asked for each frame
// in turn.
std::string EncodeMaskArray(int frames, Size size, const std::function<BitMask(int)>& mask_at);
// One mask of shape (height, width), as an ROI is stored.
std::string EncodeRoi(const BitMask& roi);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_WRITING_MASK_ARRAY_WRITER_H_
