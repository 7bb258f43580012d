// Files are read back by the stack's decoders, which their own suite holds against other writers.

#include "core/formats/image/writing/image_file.h"

#include <numeric>

#include "core/formats/image/decoder.h"
#include "core/formats/zip/memory_file.h"
#include "tests/core/stack/image_files.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

// The width is not a multiple of the four bytes that BMP pads its rows to.
constexpr Size kSize = {7, 13};

// Of a colour file, the red.
std::vector<double> ReadBack(const std::string& file, FrameFormat format) {
  Source source(AsBytes(file));
  const Listing listing = Must(ListFrames(source, true));
  EXPECT_EQ(listing.format, format);
  std::vector<uint8_t> pixels(listing.format.bytes());
  Must(DecodeFrame(source, {0, listing.offsets.at(0), listing.format, true}, pixels));
  return ValuesOf({listing.format, pixels.data()});
}

// In two pieces.
std::string Written(ImageFormat format, ImageShape shape, const void* pixels) {
  const Bytes bytes(static_cast<const uint8_t*>(pixels), shape.bytes());
  MemoryFile file;
  ImageWriter writer(file, format, shape);
  Must(writer.Append(bytes.first(20)));
  Must(writer.Append(bytes.subspan(20)));
  Must(writer.Finish());
  return file.contents();
}

TEST(ImageWriter, TiffKeepsTheValuesOfEveryPixelType) {
  using enum PixelType;
  for (const PixelType type : {kUint8, kInt8, kUint16, kInt16, kUint32, kInt32, kFloat32, kFloat64}) {
    WithPixelType(type, [&]<typename T>(T) {
      std::vector<T> pixels(kSize.pixels());
      std::iota(pixels.begin(), pixels.end(), static_cast<T>(std::is_signed_v<T> ? -40.25 : 0));
      EXPECT_EQ(ReadBack(Written(ImageFormat::kTiff, {{kSize, type}}, pixels.data()), {kSize, type}),
                std::vector<double>(pixels.begin(), pixels.end()));
    });
  }
}

TEST(ImageWriter, GreyAndColourKeepTheirRowsAndChannelsInOrder) {
  std::vector<uint8_t> grey(kSize.pixels()), rgb;
  std::iota(grey.begin(), grey.end(), 60);
  for (const uint8_t level : grey)
    rgb.insert(rgb.end(), {level, static_cast<uint8_t>(level + 30), static_cast<uint8_t>(level + 60)});
  for (const ImageFormat format : {ImageFormat::kTiff, ImageFormat::kBmp, ImageFormat::kJpeg}) {
    const auto same = testing::Pointwise(testing::DoubleNear(format == ImageFormat::kJpeg ? 3 : 0), grey);
    EXPECT_THAT(ReadBack(Written(format, {{kSize}}, grey.data()), {kSize}), same);
    EXPECT_THAT(ReadBack(Written(format, {{kSize}, 3}, rgb.data()), {kSize}), same);
  }
}

TEST(MaskTiff, HoldsTheCropWithRunsOfAnyLength) {
  BitMask mask({6, 400});
  for (const PixelRun run :
       {PixelRun{0, 0, 400}, {1, 0, 1}, {1, 2, 130}, {2, 129, 258}, {4, 5, 6}, {4, 399, 400}})
    mask.Add(run);
  for (const Box crop : {Box{0, 0, 400, 6}, Box{3, 1, 200, 4}, Box{399, 4, 1, 1}}) {
    std::vector<double> expected;
    for (int y = crop.y; y < crop.y + crop.height; ++y) {
      for (int x = crop.x; x < crop.x + crop.width; ++x) expected.push_back(mask.Holds(y, x) ? 255 : 0);
    }
    EXPECT_EQ(ReadBack(EncodeMaskTiff(mask, crop), {{crop.height, crop.width}}), expected);
  }
}

}  // namespace
}  // namespace swellgrid
