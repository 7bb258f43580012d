#include "core/formats/image/decoder.h"

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/formats/image/samples.h"
#include "tests/core/formats/image/decoding.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using enum PixelType;

TestImage Coloured(const TestImage& indices, const TestImage& palette) {
  TestImage picture{indices.size, 3};
  for (const double index : indices.values) {
    for (int sample = 0; sample < 3; ++sample)
      picture.values.push_back(palette.at(0, static_cast<int>(index), sample));
  }
  return picture;
}

struct Case {
  std::string name;
  std::string file;
  TestImage picture;
  PixelType type = kUint8;
  double tolerance = 0;
};

std::vector<Case> TiffCases() {
  struct Depth {
    PixelType type;
    int bits;
    int sample_format;
  };
  const std::vector<Depth> depths = {
      {kUint8, 1, 1},    {kUint8, 4, 1},    {kUint8, 8, 1},   {kInt8, 8, 2},
      {kUint16, 10, 1},  {kInt16, 12, 2},   {kUint16, 14, 1}, {kUint16, 16, 1},
      {kInt16, 16, 2},   {kUint32, 32, 1},  {kInt32, 32, 2},  {kFloat32, 16, 3},
      {kFloat32, 32, 3}, {kFloat64, 64, 3}, {kUint8, 2, 1},   {kUint16, 12, 1}};
  std::vector<Case> cases;
  int turn = 0;
  for (const auto [type, bits, sample_format] : depths) {
    for (const int compression : {COMPRESSION_NONE, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_LZW,
                                  COMPRESSION_PACKBITS, COMPRESSION_ZSTD, COMPRESSION_LZMA}) {
      for (int layout = 0; layout < 3; ++layout) {
        // The other features take turns, with periods that share no factor with the loops'.
        const int samples = std::array{1, 3, 1, 4, 2, 1, 3}[++turn % 7];
        const bool is_float = sample_format == SAMPLEFORMAT_IEEEFP;
        TiffStyle style{.bits = bits,
                        .sample_format = sample_format,
                        .compression = compression,
                        .mode = std::array{"w", "wb", "w8", "wb8"}[turn % 4],
                        .strip_rows = layout == 1 ? 4 : 0,
                        .tiled = layout == 2,
                        .in_planes = samples > 1 && turn % 11 < 5,
                        .bits_reversed = turn % 13 == 0};
        if (compression != COMPRESSION_NONE && compression != COMPRESSION_PACKBITS && bits % 8 == 0 &&
            turn % 17 < 11) {
          // libtiff writes big-endian floats wrongly under their own predictor.
          style.predictor = is_float && style.mode.find('b') == std::string::npos ? PREDICTOR_FLOATINGPOINT
                                                                                  : PREDICTOR_HORIZONTAL;
        }
        const int64_t span = int64_t{1} << (is_float ? 11 : bits);
        const int64_t low = sample_format == SAMPLEFORMAT_UINT ? 0 : -span / 2;
        const TestImage picture = Noise(kSize, samples, low, low + span - 1, turn);
        cases.push_back({fmt::format("turn {}: {} bits, compression {}", turn, bits, compression),
                         TiffOf({picture}, style), picture, type});
      }
    }
  }
  const TestImage grey = Noise(kSize, 1, 0, 255);
  cases.push_back({"palette", TiffOf({grey}, {.photometric = PHOTOMETRIC_PALETTE}), grey});
  cases.push_back({"min-is-white", TiffOf({grey}, {.photometric = PHOTOMETRIC_MINISWHITE}), grey});
  const TestImage bits = Noise(kSize, 1, 0, 1);
  cases.push_back({"CCITT", TiffOf({bits}, {.bits = 1, .compression = COMPRESSION_CCITTFAX4}), bits});
  const TestImage calm = Noise(kSize, 3, 100, 103);
  cases.push_back(
      {"JPEG",
       TiffOf({calm}, {.photometric = PHOTOMETRIC_YCBCR, .compression = COMPRESSION_JPEG, .strip_rows = 16}),
       calm, kUint8, 4});
  return cases;
}

std::vector<Case> PngCases() {
  std::vector<Case> cases;
  for (const bool interlaced : {false, true}) {
    for (const int bits : {1, 2, 4, 8, 16}) {
      for (int samples = 1; samples <= (bits < 8 ? 1 : 4); ++samples) {
        const TestImage picture = Noise(kSize, samples, 0, (1 << bits) - 1);
        for (const int filter : {-1, 1, 2, 4}) {
          cases.push_back(
              {fmt::format("{} of {} bits, filter {}, interlaced {}", samples, bits, filter, interlaced),
               PngOf(picture, {bits, filter, interlaced}), picture, bits == 16 ? kUint16 : kUint8});
        }
      }
      if (bits == 16) continue;
      const TestImage indices = Noise(kSize, 1, 0, (1 << bits) - 1);
      const TestImage palette = Noise({1, 1 << bits}, 3, 0, 255);
      cases.push_back({fmt::format("palette of {} bits", bits),
                       PngOf(indices, {bits, -1, interlaced, palette}), Coloured(indices, palette)});
    }
  }
  // Few levels make Paeth's ties common.
  for (const Size size : {Size{1, 1}, Size{40, 3}, Size{16, 16}, Size{33, 17}}) {
    const TestImage picture = Noise(size, 1, 0, 5);
    cases.push_back({ToString(size), PngOf(picture, {.filter = 4}), picture});
  }
  return cases;
}

std::vector<Case> JpegCases() {
  const TestImage grey = Noise(kSize, 1, 0, 255);
  const TestImage colour = Noise(kSize, 3, 0, 255);
  return {{"grey", JpegOf(grey), grey, kUint8, 1},
          {"colour", JpegOf(colour), colour, kUint8, 4},
          {"progressive", JpegOf(colour, true), colour, kUint8, 4}};
}

std::vector<Case> BmpCases() {
  std::vector<Case> cases;
  const TestImage colour = Noise(kSize, 3, 0, 255);
  for (const bool top_down : {false, true}) {
    for (const int bits : {24, 32})
      cases.push_back({fmt::format("{} bits", bits), BmpOf(colour, bits, top_down), colour});
    for (const int bits : {1, 4, 8}) {
      const TestImage indices = Noise(kSize, 1, 0, (1 << bits) - 1);
      const TestImage palette = Noise({1, 1 << bits}, 3, 0, 255);
      cases.push_back({fmt::format("palette of {} bits", bits), BmpOf(indices, bits, top_down, palette),
                       Coloured(indices, palette)});
    }
  }
  TestImage ramp{{1, 256}, 3};
  for (int level = 0; level < 256; ++level) ramp.values.insert(ramp.values.end(), 3, level);
  const TestImage grey = Noise(kSize, 1, 0, 255);
  cases.push_back({"grey", BmpOf(grey, 8, false, ramp), grey});
  return cases;
}

struct Format {
  const char* name;
  std::vector<Case> (*cases)();
};

void PrintTo(const Format& format, std::ostream* out) { *out << format.name; }

class EveryDecoder : public ::testing::TestWithParam<Format> {};

INSTANTIATE_TEST_SUITE_P(Formats, EveryDecoder,
                         ::testing::Values(Format{"Tiff", TiffCases}, Format{"Png", PngCases},
                                           Format{"Jpeg", JpegCases}, Format{"Bmp", BmpCases}),
                         ::testing::PrintToStringParamName());

TEST_P(EveryDecoder, GivesTheStoredValuesAsLumaOrAsTheFirstChannel) {
  for (const Case& one : GetParam().cases()) {
    SCOPED_TRACE(one.name);
    ASSERT_EQ(ErrorOf(Decode(one.file)), "(no error)");
    EXPECT_EQ(Must(List(one.file)).format, (FrameFormat{one.picture.size, one.type}));
    for (const bool first : {false, true}) {
      const std::vector<double> pixels = Must(Decode(one.file, first));
      const std::vector<double> expected = Grey(one.picture, one.type, first);
      if (pixels != expected) {
        ASSERT_THAT(pixels, Pointwise(DoubleNear(one.tolerance), expected));
      }
    }
  }
}

TEST_P(EveryDecoder, RefusesAFileThatIsCutShortFromItsHeaders) {
  for (const Case& one : GetParam().cases()) {
    for (const size_t size :
         {size_t{12}, one.file.size() / 2, one.file.size() * 3 / 4, one.file.size() - 9}) {
      EXPECT_THAT(ErrorOf(List(one.file.substr(0, size))), HasSubstr("cut short"))
          << one.name << " at " << size;
    }
  }
}

TEST_P(EveryDecoder, ReadsAFileWithBytesAfterItsEnd) {
  const Case one = GetParam().cases().back();
  EXPECT_EQ(Must(Decode(one.file + std::string(5000, '\0'))), Must(Decode(one.file)));
}

TEST_P(EveryDecoder, RefusesAFrameOfAnotherFormatThanTheTableStates) {
  const Case one = GetParam().cases().back();
  Source source(AsBytes(one.file));
  std::vector<uint8_t> pixels(4);
  EXPECT_THAT(ErrorOf(DecodeFrame(source, {.format = {{2, 2}}}, pixels)),
              HasSubstr("the stack is 2×2 uint8"));
}

TEST_P(EveryDecoder, FillsTheWholeFrameOrFailsWhicheverByteIsDamaged) {
  const std::vector<Case> cases = GetParam().cases();
  for (size_t i = 0; i < cases.size(); i += 1 + cases.size() / 12) {
    for (size_t at = 0; at < cases[i].file.size(); at += 1 + cases[i].file.size() / 150) {
      std::string file = cases[i].file;
      file[at] ^= 0x15;
      const absl::StatusOr<std::vector<double>> pixels = Decode(file);
      if (!pixels.ok()) continue;
      EXPECT_TRUE(*pixels == Must(Decode(file, false, 0, 0x3f))) << cases[i].name << " at " << at;
    }
  }
}

TEST(Orientation, TurnsTiffPngAndJpegUpright) {
  const TestImage stored{{2, 3}, 1, {10, 20, 30, 40, 50, 60}};
  const std::vector<std::vector<double>> upright = {
      {10, 20, 30, 40, 50, 60}, {30, 20, 10, 60, 50, 40}, {60, 50, 40, 30, 20, 10}, {40, 50, 60, 10, 20, 30},
      {10, 40, 20, 50, 30, 60}, {40, 10, 50, 20, 60, 30}, {60, 30, 50, 20, 40, 10}, {30, 60, 20, 50, 10, 40}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const std::string exif = PngChunk("eXIf", ExifOf(orientation));
    for (const std::string& file :
         {TiffOf({stored}, {.orientation = orientation}), PngOf(stored, {.chunks_before = exif}),
          PngOf(stored, {.chunks_after = exif}), JpegOf(stored, false, ExifOf(orientation))}) {
      EXPECT_EQ(Must(List(file)).format.size, (orientation < 5 ? Size{2, 3} : Size{3, 2}));
      EXPECT_THAT(Must(Decode(file)), Pointwise(DoubleNear(1), upright[orientation - 1])) << orientation;
    }
  }
}

TEST(Orientation, IsFoundInALargeExifBlockAfterManyChunksOfPixels) {
  const TestImage picture = Noise({40, 300}, 1, 0, 255);
  const std::vector<double> turned(picture.values.rbegin(), picture.values.rend());
  for (const size_t thumbnail : {700, 5000, 50'000}) {
    const std::string exif = PngChunk("eXIf", ExifOf(3) + std::string(thumbnail, 'x'));
    EXPECT_TRUE(Must(Decode(PngOf(picture, {.chunks_after = exif}))) == turned) << thumbnail;
  }
}

TEST(Orientation, IsThatOfAJpegsFirstExifBlock) {
  const TestImage stored = Noise({2, 3}, 1, 0, 255);
  const std::string first = JpegOf(stored, false, ExifOf(6));
  const std::string both =
      first.substr(0, first.find("\xff\xe0")) + JpegOf(stored, false, ExifOf(1)).substr(2);
  EXPECT_EQ(Must(List(both)).format.size, (Size{3, 2}));
}

TEST(Png, TransparencyAndGammaLeaveTheValuesAsStored) {
  const TestImage picture = Noise(kSize, 1, 0, 3);
  const std::string chunks = PngChunk("gAMA", BigEndian(20000, 4)) + PngChunk("tRNS", BigEndian(1, 2));
  EXPECT_EQ(Must(Decode(PngOf(picture, {.chunks_before = chunks}))), picture.values);
  const TestImage palette = Noise({1, 4}, 3, 0, 255);
  EXPECT_EQ(Must(Decode(PngOf(picture, {.palette = palette, .chunks_before = chunks}))),
            Grey(Coloured(picture, palette)));
}

TEST(Png, AWrongChecksumMattersOnlyInAChunkThatDecidesThePixels) {
  const auto spoiled = [](std::string chunk) {
    chunk.back() ^= 1;
    return chunk;
  };
  const TestImage picture = Noise(kSize, 1, 0, 255);
  const std::string text = spoiled(PngChunk("tEXt", "note"));
  for (const bool interlaced : {false, true}) {
    EXPECT_EQ(
        Must(Decode(PngOf(picture, {.interlaced = interlaced, .chunks_before = text, .chunks_after = text}))),
        picture.values);
  }
  for (const std::string& chunk : {PngChunk("eXIf", ExifOf(3)), PngChunk("PLTE", "rgb")})
    EXPECT_THAT(ErrorOf(Decode(PngOf(picture, {.chunks_before = spoiled(chunk)}))), HasSubstr("checksum"));
}

TEST(Png, ALittleMoreThanTheRowsMayBeDeflatedAndMoreMayFollowTheEnd) {
  const TestImage picture = Noise(kSize, 1, 0, 255);
  for (const bool interlaced : {false, true}) {
    EXPECT_EQ(
        Must(Decode(PngOf(picture, {.interlaced = interlaced, .surplus = std::string(999, 'x')}) + "x")),
        picture.values);
  }
}

TEST(Png, AnAnimationIsItsFirstPictureWithANotice) {
  const TestImage picture = Noise(kSize, 1, 0, 255);
  const std::string file =
      PngOf(picture, {.chunks_before = PngChunk("acTL", BigEndian(5, 4) + BigEndian(0, 4)),
                      .chunks_after = PngChunk("fdAT", "later pixels")});
  EXPECT_EQ(Must(Decode(file)), picture.values);
  EXPECT_THAT(Must(List(file)).notice, HasSubstr("animation of 5 pictures"));
}

TEST(Png, InterlacedImagesSmallerThanTheGridLackSomePasses) {
  for (int height = 1; height <= 9; ++height) {
    for (int width = 1; width <= 9; ++width) {
      const TestImage picture = Noise({height, width}, 1, 0, 3);
      EXPECT_EQ(Must(Decode(PngOf(picture, {.bits = 2, .interlaced = true}))), picture.values);
    }
  }
}

TEST(Bmp, BitFieldsPutTheColoursInAnyOrderOfBytes) {
  const TestImage colour = Noise({3, 64}, 3, 0, 255);
  for (const auto& [red, step] : {std::pair(2, -1), {3, -1}, {0, 1}, {1, 1}}) {
    std::string file = BmpOf(colour, 32, true).substr(0, 54);
    file.replace(10, 4, LittleEndian(66, 4)).replace(30, 4, LittleEndian(3, 4));
    for (int sample = 0; sample < 3; ++sample) file += LittleEndian(0xffU << 8 * (red + sample * step), 4);
    for (size_t i = 0; i < colour.values.size(); i += 3) {
      std::string pixel(4, 'x');
      for (int sample = 0; sample < 3; ++sample)
        pixel[red + sample * step] = static_cast<char>(static_cast<int>(colour.values[i + sample]));
      file += pixel;
    }
    EXPECT_EQ(Must(Decode(file)), Grey(colour)) << red;
  }
}

TEST(Bmp, RunsRepeatOrSpellOutPixelsFromTheBottomRowUp) {
  EXPECT_THAT(Must(Decode(BmpOfRuns({2, 5}, 8, {2, 9, 0, 3, 1, 2, 3, 0, 0, 0, 8, 200, 0, 1}))),
              ElementsAre(200, 200, 200, 200, 200, 9, 9, 1, 2, 3));
  EXPECT_THAT(Must(Decode(BmpOfRuns({2, 5}, 4, {0, 5, 0x12, 0x34, 0x50, 0, 0, 0, 5, 0xab, 0, 0, 0, 1}))),
              ElementsAre(10, 11, 10, 11, 10, 1, 2, 3, 4, 5));
}

TEST(Bmp, RunsThatLeaveGapsOrOverflowAreRefused) {
  const auto error = [](const std::vector<uint8_t>& runs) {
    return ErrorOf(Decode(BmpOfRuns({2, 4}, 8, runs)));
  };
  EXPECT_THAT(error({3, 7, 0, 0, 4, 7, 0, 1}), HasSubstr("without a value"));
  EXPECT_THAT(error({4, 7, 0, 2, 0, 1, 0, 1}), HasSubstr("without a value"));
  EXPECT_THAT(error({4, 7, 0, 1}), HasSubstr("without a value"));
  EXPECT_THAT(error({5, 7, 0, 0, 4, 7, 0, 1}), HasSubstr("past the end of its row"));
  EXPECT_THAT(error({4, 7, 0, 0, 0, 4, 1}), HasSubstr("cut short"));
  const std::string whole = BmpOfRuns({1, 4}, 8, {4, 7, 0, 1});
  EXPECT_THAT(ErrorOf(List(whole.substr(0, whole.size() - 3))), HasSubstr("cut short"));
}

TEST(Luma, IsTheUnfusedSumOfEveryEightBitColour) {
  std::vector<uint8_t> colours(3 << 16);
  std::vector<uint8_t> grey(1 << 16);
  uint8_t* rgb = colours.data();
  int wrong = 0;
  for (int red = 0; red < 256; ++red) {
    for (int i = 0; i < 1 << 16; ++i) rgb[3 * i] = red, rgb[3 * i + 1] = i >> 8, rgb[3 * i + 2] = i;
    ToGrey({.pixel_step = 3, .luma = true}, rgb, grey.size(), grey.data());
    const uint8_t* got = grey.data();
    for (int i = 0; i < 1 << 16; ++i)
      wrong += got[i] != static_cast<int>((red * 0.299F + (i >> 8) * 0.587F) + (i & 255) * 0.114F);
  }
  EXPECT_EQ(wrong, 0);
}

TEST(Luma, OfWhiteDoesNotWrapAround) {
  for (const int bits : {8, 16, 32}) {
    const int64_t white = (int64_t{1} << bits) - 1;
    EXPECT_THAT(Must(Decode(TiffOf({Noise(kSize, 3, white, white)}, {.bits = bits}))),
                ::testing::Each(white));
  }
}

TEST(FloatFrames, PixelsThatAreNotFiniteBecomeTheMedianOfTheOthers) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (const int bits : {32, 64}) {
    const auto read = [&](const std::vector<double>& values) {
      return Must(Decode(
          TiffOf({{{1, static_cast<int>(values.size())}, 1, values}}, {.bits = bits, .sample_format = 3})));
    };
    EXPECT_THAT(read({9, NAN, 1, 2}), ElementsAre(9, 2, 1, 2));
    EXPECT_THAT(read({9, kInfinity, 1, -kInfinity, 2, 5}), ElementsAre(9, 3.5, 1, 3.5, 2, 5));
    EXPECT_THAT(read({NAN, kInfinity}), ElementsAre(0, 0));
  }
}

std::string WithFrameType(std::string jpeg, int marker, int bits) {
  const size_t at = jpeg.find("\xff\xc0");
  jpeg[at + 1] = static_cast<char>(marker);
  jpeg[at + 4] = static_cast<char>(bits);
  return jpeg;
}

TEST(Refusals, NameTheFeatureOrTheLimit) {
  const TestImage grey = Noise(kSize, 1, 0, 255);
  const TestImage three = Noise(kSize, 3, 0, 255);
  const TestImage four = Noise(kSize, 4, 0, 255);
  const TestImage wide = Noise({1, 16385}, 1, 0, 0);
  const std::vector<std::pair<std::string, std::string>> refused = {
      {TiffOf({four}, {.photometric = PHOTOMETRIC_SEPARATED}), "CMYK"},
      {TiffOf({three}, {.photometric = PHOTOMETRIC_MINISBLACK}), "--channel first"},
      {TiffOf({three}, {.bits = 64}), "64-bit integer"},
      {TiffOf({grey}, {.bits = 24}), "24-bit integer"},
      {TiffOf({grey}, {.bits = 64, .sample_format = SAMPLEFORMAT_COMPLEXINT}), "complex"},
      {WithValue(TiffOf({grey}), TIFFTAG_COMPRESSION, 34712), "compression 34712 (JPEG 2000)"},
      {WithValue(TiffOf({grey}, {.compression = COMPRESSION_LZW, .predictor = 2}), TIFFTAG_PREDICTOR, 34892),
       "predictor 34892"},
      {TiffOf({three}, {.photometric = PHOTOMETRIC_CIELAB}), "L*a*b*"},
      {PlainTiff("ab", {{TIFFTAG_IMAGEDEPTH, 2}}), "ImageDepth"},
      {WithFrameType(JpegOf(grey), 0xc1, 12), "12-bit JPEG"},
      {WithFrameType(JpegOf(grey), 0xc3, 8), "lossless"},
      {WithFrameType(TiffOf({grey}, {.compression = COMPRESSION_JPEG}), 0xc3, 8), "lossless"},
      {JpegOf(four), "CMYK"},
      {BmpOf(three, 24).replace(28, 1, "\x10"), "16 bits"},
      {BmpOf(three, 24).replace(30, 1, "\x04"), "compression 4"},
      {BmpOf(three, 24).replace(14, 1, "\x10"), "header of 16 bytes"},
      {TiffOf({wide}), "16,384"},
      {PngOf(wide), "16,384"},
      {JpegOf(wide), "16,384"},
      {BmpOf(wide, 1, false, Noise({1, 2}, 3, 0, 255)), "16,384"},
      {"GIF89a", "not a TIFF, PNG, JPEG or BMP"},
      {"", "empty"}};
  for (const auto& [file, words] : refused) EXPECT_THAT(ErrorOf(List(file)), HasSubstr(words));
  EXPECT_EQ(Must(Decode(refused[1].first, true)), Grey(three, kUint8, true));
}

TEST(Damage, IsAnErrorAndNeverOtherPixelsWhereTheFormatHasChecksums) {
  const TestImage picture = Noise(kSize, 1, 0, 15);
  const std::string tiff = TiffOf({picture}, {.compression = COMPRESSION_ADOBE_DEFLATE});
  const std::string png = PngOf(picture);
  const std::string interlaced = PngOf(picture, {.interlaced = true});
  for (const std::string& sound : {tiff, png, interlaced}) {
    for (size_t at = 60; at < 600; ++at) {
      std::string file = sound;
      file[at] ^= 0x08;
      const absl::StatusOr<std::vector<double>> pixels = Decode(file);
      EXPECT_TRUE(!pixels.ok() || *pixels == picture.values) << file.substr(1, 3) << " at " << at;
    }
  }
  EXPECT_THAT(ErrorOf(Decode(std::string(png).replace(png.size() - 16, 4, "oops"))), HasSubstr("checksum"));
  EXPECT_THAT(ErrorOf(Decode(PngOf(picture, {.filter = 5}))), HasSubstr("unknown filter"));
  EXPECT_THAT(ErrorOf(Decode(PngOf(picture, {.surplus = std::string(1 << 20, '\0')}))),
              HasSubstr("beyond the image's stated size"));
}

TEST(Damage, AnIndexWithoutAColourIsAnErrorAndNotBlack) {
  const TestImage indices{{1, 2}, 1, {0, 3}};
  const TestImage palette = Noise({1, 3}, 3, 0, 255);
  for (const std::string& file : {PngOf(indices, {.palette = palette}), BmpOf(indices, 8, false, palette)})
    EXPECT_THAT(ErrorOf(Decode(file)), HasSubstr("not in its palette"));
}

TEST(Damage, AReadThatFailsOnDiskIsTheError) {
  const Scratch scratch;
  PutFile(scratch / "a.tif", TiffOf({Noise({100, 100}, 1, 0, 255)}));
  Source source(std::make_shared<const InputFile>(Must(LocalFileSystem().Open(scratch / "a.tif"))));
  std::filesystem::resize_file(scratch / "a.tif", 5000);
  EXPECT_THAT(ErrorOf(ListFrames(source, false)), HasSubstr("a.tif"));
}

TEST(Damage, AJpegCannotShowTheDecoderAnotherSizeThanTheListing) {
  // If the restart marker had a length, it would skip the small picture and reach the large one's header.
  std::string file = "\xff\xd8\xff\xd0" + JpegOf(Noise({8, 8}, 1, 0, 255)).substr(2);
  file.resize(4 + 0xffe0);
  EXPECT_THAT(ErrorOf(Decode(file + JpegOf(Noise(kSize, 1, 0, 255)).substr(2))), HasSubstr("damaged"));
}

TEST(Damage, ThatAJpegDecoderOnlyWarnsOfIsAnError) {
  const TestImage picture = Noise(kSize, 1, 0, 255);
  for (std::string file : {JpegOf(picture), TiffOf({picture}, {.compression = COMPRESSION_JPEG})}) {
    EXPECT_THAT(ErrorOf(Decode(file.replace(file.size() / 2, 2, "\xff\xd9"))),
                HasSubstr("damaged: Corrupt JPEG data"));
  }
}

}  // namespace
}  // namespace swellgrid
