// Files in memory, through the decoders.

#ifndef SWELLGRID_TESTS_CORE_FORMATS_IMAGE_DECODING_H_
#define SWELLGRID_TESTS_CORE_FORMATS_IMAGE_DECODING_H_

#include <cmath>
#include <string>
#include <vector>

#include "core/formats/image/decoder.h"
#include "tests/core/stack/image_files.h"

namespace swellgrid {

// Past one band of PNG rows, one tile each way and a vector of pixels, and a multiple of none.
inline constexpr Size kSize = {19, 67};

inline absl::StatusOr<Listing> List(const std::string& file, bool first_channel = false) {
  Source source(AsBytes(file));
  return ListFrames(source, first_channel);
}

inline absl::StatusOr<std::vector<double>> Decode(const std::string& file, bool first_channel = false,
                                                  int page = 0, uint8_t old_contents = 0) {
  SG_ASSIGN_OR_RETURN(const Listing listing, List(file, first_channel));
  if (page >= std::ssize(listing.offsets)) return BadInput("no such page");
  Source source(AsBytes(file));
  std::vector<uint8_t> pixels(listing.format.bytes(), old_contents);
  SG_RETURN_IF_ERROR(
      DecodeFrame(source, {page, listing.offsets[page], listing.format, first_channel}, pixels).status());
  return ValuesOf({listing.format, pixels.data()});
}

// What the picture should become.
inline std::vector<double> Grey(const TestImage& picture, PixelType type = PixelType::kUint8,
                                bool first_channel = false) {
  std::vector<double> grey;
  for (size_t i = 0; i < picture.values.size(); i += picture.samples) {
    const auto single = [&](int sample) { return static_cast<float>(picture.values[i + sample]); };
    if (picture.samples < 3 || first_channel) {
      grey.push_back(picture.values[i]);
    } else {
      const float luma = (single(0) * 0.299F + single(1) * 0.587F) + single(2) * 0.114F;
      grey.push_back(type >= PixelType::kFloat32 ? luma : std::trunc(luma));
    }
  }
  return grey;
}

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_CORE_FORMATS_IMAGE_DECODING_H_
