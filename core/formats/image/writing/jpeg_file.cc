#include <turbojpeg.h>

#include <memory>

#include "core/formats/image/writing/image_file.h"

namespace swellgrid {

absl::StatusOr<std::string> EncodeJpeg(ImageShape shape, const uint8_t* pixels, int quality) {
  const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
  const auto [height, width] = shape.format.size;
  const int subsampling = shape.channels == 3 ? TJSAMP_420 : TJSAMP_GRAY;
  // This is for the worst case. A Buffer's huge pages would be taken whole, however little is written.
  unsigned long size = tjBufSize(width, height, subsampling);
  const auto file = std::make_unique_for_overwrite<uint8_t[]>(size);
  uint8_t* start = file.get();
  if (tjCompress2(encoder.get(), pixels, width, 0, height, shape.channels == 3 ? TJPF_RGB : TJPF_GRAY, &start,
                  &size, subsampling, quality, TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) != 0) {
    return absl::InternalError(fmt::format("cannot encode JPEG: {}", tjGetErrorStr2(encoder.get())));
  }
  return std::string(AsText({start, size}));
}

}  // namespace swellgrid
