#include "core/stack/decoder.h"

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/stack/samples.h"
#include "tests/core/stack/image_files.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using enum PixelType;

// Past one band of PNG rows, one tile each way and a vector of pixels, and a multiple of none.
constexpr Size kSize = {19, 67};

absl::StatusOr<Listing> List(const std::string& file, bool first_channel = false) {
  Source source(AsBytes(file));
  return ListFrames(source, first_channel);
}

absl::StatusOr<std::vector<double>> Decode(const std::string& file, bool first_channel = false, int page = 0,
                                           uint8_t old_contents = 0) {
  SG_ASSIGN_OR_RETURN(const Listing listing, List(file, first_channel));
  if (page >= std::ssize(listing.offsets)) return BadInput("no such page");
  Source source(AsBytes(file));
  std::vector<uint8_t> pixels(listing.format.bytes(), old_contents);
  SG_RETURN_IF_ERROR(
      DecodeFrame(source, {page, listing.offsets[page], listing.format, first_channel}, pixels).status());
  return ValuesOf({listing.format, pixels.data()});
}

std::vector<double> Grey(const Picture& picture, PixelType type = kUint8, bool first_channel = false) {
  std::vector<double> grey;
  for (size_t i = 0; i < picture.values.size(); i += picture.samples) {
    const auto single = [&](int sample) { return static_cast<float>(picture.values[i + sample]); };
    if (picture.samples < 3 || first_channel) {
      grey.push_back(picture.values[i]);
    } else {
      const float luma = (single(0) * 0.299F + single(1) * 0.587F) + single(2) * 0.114F;
      grey.push_back(type >= kFloat32 ? luma : std::trunc(luma));
    }
  }
  return grey;
}

Picture Coloured(const Picture& indices, const Picture& palette) {
  Picture picture{indices.size, 3};
  for (const double index : indices.values) {
    for (int sample = 0; sample < 3; ++sample)
      picture.values.push_back(palette.at(0, static_cast<int>(index), sample));
  }
  return picture;
}

struct Case {
  std::string name;
  std::string file;
  Picture picture;
  PixelType type = kUint8;
  double tolerance = 0;
};

std::vector<Case> TiffCases() {
  struct Depth {
    PixelType type;
    int bits;
    int sample_format;
  };
  const std::vector<Depth> depths = {{kUint8, 1, 1},    {kUint8, 4, 1},   {kUint8, 8, 1},   {kInt8, 8, 2},
                                     {kUint16, 10, 1},  {kInt16, 12, 2},  {kUint16, 14, 1}, {kUint16, 16, 1},
                                     {kInt16, 16, 2},   {kUint32, 32, 1}, {kInt32, 32, 2},  {kFloat32, 16, 3},
                                     {kFloat32, 32, 3}, {kFloat64, 64, 3}};
  std::vector<Case> cases;
  int turn = 0;
  for (const auto [type, bits, sample_format] : depths) {
    for (const int compression : {COMPRESSION_NONE, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_LZW,
                                  COMPRESSION_PACKBITS, COMPRESSION_ZSTD}) {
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
        const Picture picture = Noise(kSize, samples, low, low + span - 1, turn);
        cases.push_back({fmt::format("turn {}: {} bits, compression {}", turn, bits, compression),
                         TiffOf({picture}, style), picture, type});
      }
    }
  }
  const Picture grey = Noise(kSize, 1, 0, 255);
  cases.push_back({"palette", TiffOf({grey}, {.photometric = PHOTOMETRIC_PALETTE}), grey});
  cases.push_back({"min-is-white", TiffOf({grey}, {.photometric = PHOTOMETRIC_MINISWHITE}), grey});
  const Picture calm = Noise(kSize, 3, 100, 103);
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
        const Picture picture = Noise(kSize, samples, 0, (1 << bits) - 1);
        for (const int filter : {-1, 1, 2, 4}) {
          cases.push_back(
              {fmt::format("{} of {} bits, filter {}, interlaced {}", samples, bits, filter, interlaced),
               PngOf(picture, {bits, filter, interlaced}), picture, bits == 16 ? kUint16 : kUint8});
        }
      }
      if (bits == 16) continue;
      const Picture indices = Noise(kSize, 1, 0, (1 << bits) - 1);
      const Picture palette = Noise({1, 1 << bits}, 3, 0, 255);
      cases.push_back({fmt::format("palette of {} bits", bits),
                       PngOf(indices, {bits, -1, interlaced, palette}), Coloured(indices, palette)});
    }
  }
  // Few levels make Paeth's ties common.
  for (const Size size : {Size{1, 1}, Size{40, 3}, Size{16, 16}, Size{33, 17}}) {
    const Picture picture = Noise(size, 1, 0, 5);
    cases.push_back({ToString(size), PngOf(picture, {.filter = 4}), picture});
  }
  return cases;
}

std::vector<Case> JpegCases() {
  const Picture grey = Noise(kSize, 1, 0, 255);
  const Picture colour = Noise(kSize, 3, 0, 255);
  return {{"grey", JpegOf(grey), grey, kUint8, 1},
          {"colour", JpegOf(colour), colour, kUint8, 4},
          {"progressive", JpegOf(colour, true), colour, kUint8, 4}};
}

std::vector<Case> BmpCases() {
  std::vector<Case> cases;
  const Picture colour = Noise(kSize, 3, 0, 255);
  for (const bool top_down : {false, true}) {
    for (const int bits : {24, 32})
      cases.push_back({fmt::format("{} bits", bits), BmpOf(colour, bits, top_down), colour});
    for (const int bits : {1, 4, 8}) {
      const Picture indices = Noise(kSize, 1, 0, (1 << bits) - 1);
      const Picture palette = Noise({1, 1 << bits}, 3, 0, 255);
      cases.push_back({fmt::format("palette of {} bits", bits), BmpOf(indices, bits, top_down, palette),
                       Coloured(indices, palette)});
    }
  }
  Picture ramp{{1, 256}, 3};
  for (int level = 0; level < 256; ++level) ramp.values.insert(ramp.values.end(), 3, level);
  const Picture grey = Noise(kSize, 1, 0, 255);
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
  const Picture stored{{2, 3}, 1, {10, 20, 30, 40, 50, 60}};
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

// Replaces the tag and value of a little-endian TIFF's entry that holds one short.
std::string WithEntry(std::string file, int old_tag, int tag, int value) {
  const auto lead = [](int number) {
    return LittleEndian(number, 2) + LittleEndian(3, 2) + LittleEndian(1, 4);
  };
  return file.replace(file.rfind(lead(old_tag)), 10, lead(tag) + LittleEndian(value, 2));
}

std::string WithValue(const std::string& file, int tag, int value) {
  return WithEntry(file, tag, tag, value);
}

TEST(Tiff, UndoesThePredictorThatTifffileWritesWithPackBits) {
  const std::string file = TiffOf({{{1, 4}, 1, {5, 1, 1, 254}}}, {.compression = COMPRESSION_PACKBITS});
  EXPECT_THAT(Must(Decode(WithEntry(file, TIFFTAG_RESOLUTIONUNIT, TIFFTAG_PREDICTOR, 2))),
              ElementsAre(5, 6, 7, 5));
}

TEST(Tiff, ReadsUncompressedColourInPiecesAlike) {
  const Picture picture = Noise({70, 2000}, 3, 0, 65535);
  for (const bool in_planes : {false, true}) {
    EXPECT_TRUE(Must(Decode(TiffOf({picture}, {.bits = 16, .strip_rows = 9, .in_planes = in_planes}))) ==
                Grey(picture));
  }
}

TEST(Tiff, SkipsThumbnailsAndReachesEachPageDirectly) {
  const std::vector<Picture> pages = {Noise({2, 2}, 1, 0, 255), Noise(kSize, 1, 0, 255, 1),
                                      Noise(kSize, 1, 0, 255, 2)};
  const std::string file = TiffOf(pages, {.thumbnail_page = 0});
  EXPECT_EQ(Must(List(file)).offsets.size(), 2);
  EXPECT_EQ(Must(Decode(file, false, 0)), pages[1].values);
  EXPECT_EQ(Must(Decode(file, false, 1)), pages[2].values);
  EXPECT_THAT(ErrorOf(List(TiffOf(pages))),
              HasSubstr("page 1 is 19×67 uint8, but the pages before it are 2×2"));
  EXPECT_THAT(ErrorOf(List(file.substr(0, file.size() - 500))), HasSubstr("cut short"));
}

// One directory that describes the first of `held` frames.
std::string ImageJFile(const Picture& frames, int held, int stated) {
  const std::string file =
      TiffOf({frames}, {.bits = 16, .description = fmt::format("ImageJ=1.54f\nimages={}\n", stated)});
  return WithValue(file, TIFFTAG_IMAGELENGTH, frames.size.height / held);
}

TEST(Tiff, ReadsImageJFramesBackToBackUnderOneDirectory) {
  const Picture frames = Noise({30, 40}, 1, 0, 65535);
  EXPECT_EQ(Must(List(ImageJFile(frames, 3, 3))).offsets.size(), 3);
  EXPECT_EQ(Must(Decode(ImageJFile(frames, 3, 3), false, 2)),
            std::vector(frames.values.begin() + 800, frames.values.end()));
  EXPECT_THAT(ErrorOf(List(ImageJFile(frames, 3, 4))), HasSubstr("cut short: it holds 3 of its 4 frames"));
  EXPECT_THAT(ErrorOf(List(ImageJFile(frames, 3, 1'000'001))), HasSubstr("limit of 1,000,000"));
  EXPECT_EQ(Must(List(ImageJFile(frames, 1, 3))).offsets.size(), 1) << "a page split off a stack";
}

// Pages that all share one pixel.
std::string ManyPages(uint32_t count) {
  std::string directory = LittleEndian(6, 2);
  for (const auto& [tag, value] : {std::pair(TIFFTAG_IMAGEWIDTH, 1),
                                   {TIFFTAG_IMAGELENGTH, 1},
                                   {TIFFTAG_BITSPERSAMPLE, 8},
                                   {TIFFTAG_PHOTOMETRIC, 1},
                                   {TIFFTAG_STRIPOFFSETS, 8},
                                   {TIFFTAG_STRIPBYTECOUNTS, 1}}) {
    directory +=
        LittleEndian(tag, 2) + LittleEndian(TIFF_LONG, 2) + LittleEndian(1, 4) + LittleEndian(value, 4);
  }
  std::string file = "II" + LittleEndian(42, 2) + LittleEndian(10, 6);
  for (uint32_t page = 1; page <= count; ++page) {
    file += directory;
    file += LittleEndian(page == count ? 0 : file.size() + 4, 4);
  }
  return file;
}

TEST(Tiff, ListsTensOfThousandsOfPagesAndRefusesOverAMillion) {
  EXPECT_EQ(Must(List(ManyPages(30'000))).offsets.size(), 30'000);
  EXPECT_THAT(ErrorOf(List(ManyPages(1'000'001))), HasSubstr("limit of 1,000,000"));
}

TEST(Tiff, RefusesDirectoriesThatFormALoop) {
  std::string file = ManyPages(3);
  EXPECT_THAT(ErrorOf(List(file.replace(file.size() - 4, 4, LittleEndian(10, 4)))), HasSubstr("damaged"));
}

TEST(Tiff, NoticesChannelsAndSlicesButNotTimePoints) {
  const auto notice = [](const std::string& description, int samples = 1) {
    const Picture page = Noise({2, 2}, samples, 0, 255);
    return Must(List(TiffOf({page, page}, {.description = description}))).notice;
  };
  EXPECT_THAT(notice("ImageJ=1.54f\nimages=2\nchannels=2\n"),
              HasSubstr("ImageJ description states 2 channels;"));
  EXPECT_THAT(notice(R"(<OME><Pixels SizeC="1" SizeZ="2" SizeT="1"/></OME>)"),
              HasSubstr("OME description states 2 slices;"));
  EXPECT_EQ(notice("ImageJ=1.54f\nimages=2\nframes=2\n"), "");
  EXPECT_EQ(notice(R"(<OME><Pixels SizeC="3" SizeZ="1" SizeT="2"/></OME>)", 3), "");
}

TEST(Refusals, NameTheFeatureOrTheLimit) {
  const Picture grey = Noise(kSize, 1, 0, 255);
  const Picture three = Noise(kSize, 3, 0, 255);
  const Picture four = Noise(kSize, 4, 0, 255);
  const Picture wide = Noise({1, 16385}, 1, 0, 0);
  const std::vector<std::pair<std::string, std::string>> refused = {
      {TiffOf({four}, {.photometric = PHOTOMETRIC_SEPARATED}), "CMYK"},
      {TiffOf({three}, {.photometric = PHOTOMETRIC_MINISBLACK}), "--channel first"},
      {TiffOf({grey}, {.bits = 64}), "64-bit integer"},
      {TiffOf({grey}, {.bits = 64, .sample_format = SAMPLEFORMAT_COMPLEXINT}), "complex"},
      {WithValue(TiffOf({grey}), TIFFTAG_COMPRESSION, 34712), "compression 34712"},
      {JpegOf(four), "CMYK"},
      {BmpOf(three, 24).replace(28, 1, "\x10"), "16 bits"},
      {BmpOf(grey, 8, false, Noise({1, 256}, 3, 0, 255)).replace(30, 1, "\x01"), "RLE"},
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
  const Picture picture = Noise(kSize, 1, 0, 15);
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

TEST(Damage, ThatAJpegDecoderOnlyWarnsOfIsAnError) {
  const Picture picture = Noise(kSize, 1, 0, 255);
  for (std::string file : {JpegOf(picture), TiffOf({picture}, {.compression = COMPRESSION_JPEG})}) {
    EXPECT_THAT(ErrorOf(Decode(file.replace(file.size() / 2, 2, "\xff\xd9"))),
                HasSubstr("damaged: Corrupt JPEG data"));
  }
}

}  // namespace
}  // namespace swellgrid
