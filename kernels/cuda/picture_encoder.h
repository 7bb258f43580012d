#ifndef SWELLGRID_KERNELS_CUDA_PICTURE_ENCODER_H_
#define SWELLGRID_KERNELS_CUDA_PICTURE_ENCODER_H_

#include "kernels/backend.h"
#include "kernels/cuda/device.h"
#include "kernels/cuda/kernels.h"

namespace swellgrid::cuda {

// Finishes a lane's pictures on the device, so that only the bytes of the file come back. The sink takes each
// piece while the next is on its way.
class PictureEncoder {
 public:
  // With words in `mask`, the frame is 8-bit and the picture is its overlay.
  absl::Status Encode(Stream& stream, FrameView frame, MaskView mask, Encoding encoding,
                      const PictureSink& sink);

 private:
  absl::Status EncodePng(Stream& stream, FrameView frame, MaskView mask, const PictureSink& sink);
  absl::Status Deliver(Stream& stream, const uint8_t* bytes, size_t count, const PictureSink& sink);

  DeviceMemory tokens_;
  DeviceMemory row_bits_;
  DeviceMemory sums_;
  DeviceMemory encoded_;
  PinnedMemory pieces_;
};

}  // namespace swellgrid::cuda

#endif  // SWELLGRID_KERNELS_CUDA_PICTURE_ENCODER_H_
