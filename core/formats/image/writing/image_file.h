// Image files: the containers around pixels that the kernels have made.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_WRITING_IMAGE_FILE_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_WRITING_IMAGE_FILE_H_

#include <functional>
#include <optional>
#include <string>

#include "core/base/bit_mask.h"
#include "core/base/file_system.h"
#include "core/base/image.h"
#include "core/formats/image/writing/image_format.h"

namespace swellgrid {

struct ImageShape {
  FrameFormat format;
  // 1 for grey, 3 for RGB.
  int channels = 1;

  size_t bytes() const { return format.bytes() * channels; }
};

// Writes one image piece by piece. TIFF takes any pixel type, PNG unsigned 8 and 16 bits, JPEG and BMP 8
// bits.
class ImageWriter {
 public:
  // `file` must outlive the writer.
  ImageWriter(OutputFile& file, ImageFormat format, ImageShape shape);

  // For PNG, the next piece of the filtered rows' zlib stream. For the others, the next of the pixels.
  absl::Status Append(Bytes piece);
  // Closes the file.
  absl::Status Finish();

 private:
  OutputFile& file_;
  ImageFormat format_;
  ImageShape shape_;
  // Goes out before the next piece. JPEG and BMP gather all their pixels here.
  std::string pending_;
};

// A PNG file of an 8-bit drawing, such as a plot. Unlike the kernels' encoder, it looks for long repeats.
// It asks for one row at a time, from the top.
std::string EncodePng(ImageShape shape, const std::function<void(int y, uint8_t* row)>& fill_row);

// A losslessly compressed 8-bit TIFF file of the part of `mask` in `crop`, with 255 inside and 0 outside.
std::string EncodeMaskTiff(const BitMask& mask, Box crop);

// A JPEG file of an 8-bit picture. `quality` runs from 1 to 100.
absl::StatusOr<std::string> EncodeJpeg(ImageShape shape, const uint8_t* pixels, int quality);

// A TIFF file of floats from 0 to `highest`, given as a zlib stream, which Fiji opens with its scale.
std::string EncodeMapTiff(Size size, std::string_view deflated, std::optional<double> px_per_mm,
                          double highest);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_WRITING_IMAGE_FILE_H_
