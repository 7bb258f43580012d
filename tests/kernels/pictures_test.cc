// Our PNG code against libpng, which inflates with zlib and checks both checksums.

#include <png.h>

#include "core/formats/image/writing/image_file.h"
#include "core/formats/zip/memory_file.h"
#include "kernels/cpu/colour_png.h"
#include "tests/support/on_each_backend.h"
#include "tests/support/random_masks.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

std::string DecodePng(const std::string& file, Size size, uint32_t format) {
  png_image image{.version = PNG_IMAGE_VERSION};
  EXPECT_TRUE(png_image_begin_read_from_memory(&image, file.data(), file.size())) << image.message;
  EXPECT_EQ(Size(image.height, image.width), size);
  EXPECT_EQ(image.format, format);
  std::string pixels(PNG_IMAGE_SIZE(image), '\0');
  EXPECT_TRUE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));
  EXPECT_EQ(image.warning_or_error, 0) << image.message;
  return pixels;
}

class Pictures : public OnEachBackend {
 protected:
  // Returns the size of the file.
  size_t ExpectPngHoldsThePixels(const cv::Mat& frame, Picture picture, double mask_grain = 2) {
    const bool deep = frame.depth() == CV_16U;
    const FrameFormat format{{frame.rows, frame.cols}, deep ? PixelType::kUint16 : PixelType::kUint8};
    const auto workspace = Must(backend().NewWorkspace({format}));
    const auto lane = Must(workspace->NewLane());
    ComposedMask mask{BitMask(format.size), BitMask(format.size)};
    Must(lane->Load(frame.data, {}));
    Must(lane->Compose({BitsOf(RandomMask(format.size, mask_grain, random_))}, mask));

    std::string pixels;
    Must(lane->Render(picture, Encoding::kPixels, std::nullopt, [&](Bytes piece) {
      pixels += AsText(piece);
      return absl::OkStatus();
    }));
    MemoryFile file;
    ImageWriter writer(file, ImageFormat::kPng, {format, IsOverlay(picture) ? 3 : 1});
    Must(lane->Render(picture, Encoding::kPng, std::nullopt,
                      [&](Bytes piece) { return writer.Append(piece); }));
    Must(writer.Finish());
    const uint32_t png_format =
        IsOverlay(picture) ? PNG_FORMAT_RGB : (deep ? PNG_FORMAT_LINEAR_Y : PNG_FORMAT_GRAY);
    EXPECT_TRUE(DecodePng(file.contents(), format.size, png_format) == pixels) << ToString(format.size);
    return file.contents().size();
  }

  cv::Mat Noise(Size size, int type, double deviation) {
    cv::Mat frame(size.height, size.width, type);
    random_.fill(frame, cv::RNG::NORMAL, type == CV_8U ? 120 : 30000, deviation);
    return frame;
  }

  cv::RNG random_{11};
};
INSTANTIATE_ON_EACH_BACKEND(Pictures);

TEST_P(Pictures, RandomImagesReadBackExactly) {
  for (int turn = 0; turn < 120; ++turn) {
    const Size size = {random_.uniform(1, turn < 30 ? 4 : 90), random_.uniform(1, turn < 20 ? 6 : 300)};
    const double deviation = std::array{0.0, 0.4, 2.0, 25.0, 200.0}[turn % 5];
    ExpectPngHoldsThePixels(Noise(size, CV_8U, deviation), Picture::kSource);
    ExpectPngHoldsThePixels(Noise(size, CV_16U, 100 * deviation), Picture::kSource);
    ExpectPngHoldsThePixels(Noise(size, CV_8U, deviation), Picture::kOverlay);
  }
}

// The code is then fitted to flat rows, and the others take its longest codes.
TEST_P(Pictures, RowsUnlikeTheSampleReadBackInSeveralPieces) {
  for (const Size size : {Size{1200, 700}, Size{72, kMaxFrameSide}}) {
    cv::Mat frame = Noise(size, CV_8U, 200);
    for (int y = 0; y < size.height; y += size.height / 24 + 1) frame.rowRange(y, y + 2).setTo(9);
    ExpectPngHoldsThePixels(frame, Picture::kSource);
    ExpectPngHoldsThePixels(frame, Picture::kOverlay);
  }
}

// Noise of two levels has 3.3 bits a pixel after the filter; three literals would take ten.
TEST_P(Pictures, CameraNoiseComesNearItsEntropy) {
  const cv::Mat frame = Noise({400, 1600}, CV_8U, 2);
  EXPECT_LT(8.0 * ExpectPngHoldsThePixels(frame, Picture::kSource) / frame.total(), 3.6);
  EXPECT_LT(8.0 * ExpectPngHoldsThePixels(frame, Picture::kOverlay, 60) / frame.total(), 8.5);
}

TEST_P(Pictures, ASinksErrorIsPassedOn) {
  const cv::Mat frame = Noise({8, 8}, CV_8U, 2);
  const auto workspace = Must(backend().NewWorkspace({{{8, 8}}}));
  const auto lane = Must(workspace->NewLane());
  Must(lane->Load(frame.data, {}));
  absl::Status full = absl::ResourceExhaustedError("disk full");
  for (const Encoding encoding : {Encoding::kPixels, Encoding::kPng}) {
    EXPECT_EQ(lane->Render(Picture::kAnalysis, encoding, std::nullopt, [&](Bytes) { return full; }), full);
  }
}

TEST(ColourPng, TintedNoiseAndAnyColoursReadBackExactly) {
  cv::RNG random(5);
  for (const Size size : {Size{1, 1}, Size{3, 70}, Size{90, 131}, Size{400, 700}}) {
    std::vector<uint32_t> pixels(size.pixels());
    std::string rgb;
    for (size_t i = 0; i < pixels.size(); ++i) {
      const uint32_t grey = 0x010101 * random.uniform(100, 110), stripe = i / 50 % 3;
      pixels[i] = stripe == 0 ? grey : (stripe == 1 ? (grey >> 1 & 0x7F7F7F) + 0x0F3B5A : random.next());
      for (const int shift : {16, 8, 0}) rgb += static_cast<char>(pixels[i] >> shift);
    }
    MemoryFile file;
    ImageWriter writer(file, ImageFormat::kPng, {{size}, 3});
    Must(cpu::EncodeColourPng(pixels.data(), size, [&](Bytes piece) { return writer.Append(piece); }));
    Must(writer.Finish());
    EXPECT_TRUE(DecodePng(file.contents(), size, PNG_FORMAT_RGB) == rgb) << ToString(size);
  }
}

TEST(Drawings, ReadBackExactly) {
  cv::Mat drawing(60, 75, CV_8UC3, cv::Scalar(255, 250, 240));
  cv::circle(drawing, {30, 30}, 20, {10, 90, 200}, 2, cv::LINE_AA);
  const std::string file =
      EncodePng({{{60, 75}}, 3}, [&](int y, uint8_t* row) { std::copy_n(drawing.ptr(y), 3 * 75, row); });
  EXPECT_EQ(DecodePng(file, {60, 75}, PNG_FORMAT_RGB), AsText({drawing.data, drawing.total() * 3}));
}

}  // namespace
}  // namespace swellgrid
