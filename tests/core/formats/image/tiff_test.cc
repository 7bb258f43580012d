#include <tiffio.h>

#include <cmath>

#include "core/formats/image/tiff/tiff_file.h"
#include "tests/core/formats/image/decoding.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

TEST(Tiff, UndoesThePredictorThatTifffileWritesWithPackBits) {
  const std::string file = TiffOf({{{1, 4}, 1, {5, 1, 1, 254}}}, {.compression = COMPRESSION_PACKBITS});
  EXPECT_THAT(Must(Decode(WithEntry(file, TIFFTAG_RESOLUTIONUNIT, TIFFTAG_PREDICTOR, 2))),
              ElementsAre(5, 6, 7, 5));
}

TEST(Tiff, ReadsUncompressedColourInPiecesAlike) {
  const TestImage picture = Noise({70, 2000}, 3, 0, 65535);
  for (const bool in_planes : {false, true}) {
    EXPECT_TRUE(Must(Decode(TiffOf({picture}, {.bits = 16, .strip_rows = 9, .in_planes = in_planes}))) ==
                Grey(picture));
  }
}

TEST(Tiff, SkipsThumbnailsAndReachesEachPageDirectly) {
  const std::vector<TestImage> pages = {Noise({2, 2}, 1, 0, 255), Noise(kSize, 1, 0, 255, 1),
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
std::string ImageJFile(const TestImage& frames, int held, int stated) {
  const std::string file =
      TiffOf({frames}, {.bits = 16, .description = fmt::format("ImageJ=1.54f\nimages={}\n", stated)});
  return WithValue(file, TIFFTAG_IMAGELENGTH, frames.size.height / held);
}

TEST(Tiff, ReadsImageJFramesBackToBackUnderOneDirectory) {
  const TestImage frames = Noise({30, 40}, 1, 0, 65535);
  EXPECT_EQ(Must(List(ImageJFile(frames, 3, 3))).offsets.size(), 3);
  EXPECT_EQ(Must(Decode(ImageJFile(frames, 3, 3), false, 2)),
            std::vector(frames.values.begin() + 800, frames.values.end()));
  EXPECT_THAT(ErrorOf(List(ImageJFile(frames, 3, 4))), HasSubstr("cut short: it holds 3 of its 4 frames"));
  EXPECT_THAT(ErrorOf(List(ImageJFile(frames, 3, 1'000'001))), HasSubstr("limit of 1,000,000"));
  EXPECT_EQ(Must(List(ImageJFile(frames, 1, 3))).offsets.size(), 1) << "a page split off a stack";
}

TEST(Tiff, ReadsTheFramesThatTifffileTruncatesToOneDirectory) {
  const TestImage frames = Noise({30, 40}, 1, 0, 255);
  const auto file = [&](const std::string& description) {
    return WithValue(TiffOf({frames}, {.description = description}), TIFFTAG_IMAGELENGTH, 5);
  };
  EXPECT_EQ(Must(Decode(file(R"({"shape": [2, 3, 5, 40], "truncated": true})"), false, 5)),
            std::vector(frames.values.begin() + 1000, frames.values.end()));
  EXPECT_THAT(ErrorOf(List(file(R"({"shape": [7, 5, 40], "truncated": true})"))),
              HasSubstr("6 of its 7 frames"));
  EXPECT_EQ(Must(List(file(R"({"shape": [6, 5, 40]})"))).offsets.size(), 1);
}

TEST(Tiff, ListsTensOfThousandsOfPages) {
  EXPECT_EQ(Must(List(PlainTiff("a", {}, 30'000))).offsets.size(), 30'000);
}

TEST(Tiff, RefusesDirectoriesThatFormALoop) {
  std::string file = PlainTiff("ab", {}, 3);
  EXPECT_THAT(ErrorOf(List(file.replace(file.size() - 4, 4, LittleEndian(10, 4)))), HasSubstr("form a loop"));
}

// In this order, with one DecoderState.
std::vector<std::vector<double>> DecodedInTurn(const std::string& file, const std::vector<int>& pages) {
  const Listing listing = Must(List(file));
  Source source(AsBytes(file));
  DecoderState kept;
  std::vector<uint8_t> pixels(listing.format.bytes());
  std::vector<std::vector<double>> frames;
  for (const int page : pages) {
    Must(DecodeFrame(source, {page, listing.offsets.at(page), listing.format}, pixels, kept));
    frames.push_back(ValuesOf({listing.format, pixels.data()}));
  }
  return frames;
}

TEST(Tiff, PagesThatRepeatADirectoryHaveTheirOwnPixels) {
  const std::vector<TestImage> pages = {Noise(kSize, 3, 0, 255, 1), Noise(kSize, 3, 0, 255, 2),
                                        Noise(kSize, 3, 0, 255, 3)};
  for (const TiffStyle& style :
       {TiffStyle{}, TiffStyle{.mode = "wb8", .strip_rows = 4}, TiffStyle{.strip_rows = 7, .in_planes = true},
        TiffStyle{.tiled = true}, TiffStyle{.compression = COMPRESSION_LZMA}}) {
    EXPECT_THAT(DecodedInTurn(TiffOf(pages, style), {1, 2, 0, 0}),
                ElementsAre(Grey(pages[1]), Grey(pages[2]), Grey(pages[0]), Grey(pages[0])));
  }
}

TEST(Tiff, FilesThatRepeatADirectoryHaveTheirOwnPixelsAndByteOrder) {
  DecoderState kept;
  int seed = 0;
  for (const char* mode : {"wl", "wl", "wb", "wb", "wl8"}) {
    const TestImage picture = Noise(kSize, 1, 0, 65535, ++seed);
    const std::string file = TiffOf({picture}, {.bits = 16, .mode = mode});
    const FrameFormat format = Must(List(file)).format;
    std::vector<uint8_t> pixels(format.bytes());
    Source source(AsBytes(file));
    Must(DecodeFrame(source, {.format = format}, pixels, kept));
    EXPECT_EQ(ValuesOf({format, pixels.data()}), Grey(picture)) << seed;
  }
}

TEST(Tiff, AFileIsListedByItsOwnDirectoryWhateverWasListedBefore) {
  const TestImage picture = Noise(kSize, 1, 0, 255);
  const auto interval = [&](const std::string& sec) {
    return Must(List(TiffOf({picture}, {.description = "ImageJ=1.54\nfinterval=" + sec})))
        .metadata.interval_sec;
  };
  EXPECT_THAT((std::array{interval("2"), interval("2"), interval("3")}), ElementsAre(2, 2, 3));
  for (const int pages : {1, 1, 3, 1, 3})
    EXPECT_THAT(Must(List(TiffOf(std::vector(pages, picture), {}))).offsets, testing::SizeIs(pages));
}

TEST(Tiff, APageThatDiffersInOneTagIsNoRepeat) {
  const TestImage picture{{1, 3}, 1, {1, 2, 3}};
  const std::string file = TiffOf({picture, picture, picture}, {.orientation = ORIENTATION_BOTLEFT});
  EXPECT_THAT(DecodedInTurn(WithValue(file, TIFFTAG_ORIENTATION, ORIENTATION_TOPRIGHT), {1, 2, 0}),
              ElementsAre(ElementsAre(1, 2, 3), ElementsAre(3, 2, 1), ElementsAre(1, 2, 3)));
  EXPECT_THAT(ErrorOf(List(WithValue(file, TIFFTAG_IMAGEWIDTH, 2))), HasSubstr("page 2 is 1×2"));
}

TEST(Tiff, ARepeatWhoseStripIsPastTheEndIsCutShort) {
  std::string file = PlainTiff("a", {}, 3);
  const std::string strips = LittleEndian(TIFFTAG_STRIPOFFSETS, 2) + LittleEndian(TIFF_LONG, 2);
  file.replace(file.rfind(strips) + 8, 4, LittleEndian(file.size(), 4));
  EXPECT_THAT(ErrorOf(List(file)), HasSubstr("page 2: the file is cut short"));
}

TEST(Tiff, ADirectoryThatIsCutShortIsNothingToThePagesBeforeIt) {
  const TestImage picture = Noise(kSize, 1, 0, 255);
  for (const int compression : {COMPRESSION_NONE, COMPRESSION_LZW}) {
    const std::string file = TiffOf({picture, picture, picture, picture}, {.compression = compression});
    EXPECT_THAT(ErrorOf(List(file.substr(0, Must(List(file)).offsets[3] + 20))),
                HasSubstr("page 3: the file is cut short"));
  }
}

TEST(Tiff, NoticesASecondSampleThatIsNotAlpha) {
  const auto notice = [](uint32_t kind, bool first_channel) {
    return Must(List(PlainTiff("ab", {{TIFFTAG_SAMPLESPERPIXEL, 2}, {TIFFTAG_EXTRASAMPLES, kind}}),
                     first_channel))
        .notice;
  };
  EXPECT_THAT(notice(EXTRASAMPLE_UNSPECIFIED, false), HasSubstr("only the first is read"));
  EXPECT_EQ(notice(EXTRASAMPLE_UNSPECIFIED, true), "");
  EXPECT_EQ(notice(EXTRASAMPLE_UNASSALPHA, false), "");
}

TEST(Tiff, SkipsAThumbnailThatIsMarkedTheOldWayOnlyIfItIsSmaller) {
  const std::string file =
      PlainTiff("ab", {{TIFFTAG_IMAGEWIDTH, 2}, {TIFFTAG_OSUBFILETYPE, OFILETYPE_REDUCEDIMAGE}}, 2);
  EXPECT_EQ(Must(List(file)).offsets.size(), 2);
  const std::string width = LittleEndian(TIFFTAG_IMAGEWIDTH, 2) + LittleEndian(TIFF_LONG, 2);
  EXPECT_EQ(Must(List(std::string(file).replace(file.rfind(width) + 8, 1, "\1"))).offsets.size(), 1);
}

TEST(Tiff, WhatFollowsAPageSplitOffAnImageJStackIsNotMoreFrames) {
  const std::string file = TiffOf({Noise({2, 2}, 1, 0, 255)}, {.description = "ImageJ=1.54f\nimages=3\n"});
  EXPECT_EQ(Must(List(file)).offsets.size(), 1);
}

TEST(Tiff, AFrameIsReadWithoutThePrivateTagsOfItsDirectory) {
  constexpr int kImageJLabels = 50839;
  const std::string labels(100'000, 'x');
  std::string file = PlainTiff("a" + labels, {{TIFFTAG_STRIPBYTECOUNTS, 1}, {kImageJLabels, 9}});
  file.replace(file.size() - 14, 6, LittleEndian(TIFF_BYTE, 2) + LittleEndian(labels.size(), 4));
  Source source(AsBytes(file));
  std::vector<uint8_t> pixel(1);
  Must(DecodeFrame(source, {.format = {{1, 1}}}, pixel));
  EXPECT_EQ(pixel[0], 'a');
  EXPECT_LT(source.bytes_read(), labels.size());
}

TEST(Tiff, SixtyFourBitIntegersAreReadAsFloatsOnlyIfExact) {
  const TestImage picture{{1, 3}, 1, {-0x1p53, 7, 0x1p53 - 1}};
  const std::string file = TiffOf({picture}, {.bits = 64,
                                              .sample_format = SAMPLEFORMAT_INT,
                                              .compression = COMPRESSION_LZW,
                                              .predictor = 2,
                                              .mode = "wb"});
  EXPECT_EQ(Must(Decode(file)), picture.values);
  EXPECT_EQ(Must(List(file)).other_type_name, "int64");
  EXPECT_THAT(ErrorOf(Decode(TiffOf({{{1, 1}, 1, {0x1p54}}}, {.bits = 64}))), HasSubstr("past 2^53"));
  EXPECT_THAT(ErrorOf(Decode(TiffOf({{{1, 1}, 1, {-1}}}, {.bits = 64}))), HasSubstr("past 2^53"));
}

TEST(Tiff, JfifDataIsYCbCrEvenIfTheTagSaysRgb) {
  const TestImage colour = Noise({16, 16}, 3, 0, 255);
  const std::string file = PlainTiff(JpegOf(colour), {{TIFFTAG_IMAGEWIDTH, 16},
                                                      {TIFFTAG_IMAGELENGTH, 16},
                                                      {TIFFTAG_SAMPLESPERPIXEL, 3},
                                                      {TIFFTAG_COMPRESSION, COMPRESSION_JPEG},
                                                      {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB}});
  EXPECT_THAT(Must(Decode(file)), Pointwise(DoubleNear(4), Grey(colour)));
}

TEST(Tiff, ATagThatDecidesThePixelsIsNeverPassedOver) {
  const std::string sound =
      TiffOf({Noise(kSize, 1, 0, 255)}, {.compression = COMPRESSION_LZW, .predictor = 2});
  std::string file = sound;
  file[file.rfind(LittleEndian(TIFFTAG_PREDICTOR, 2) + LittleEndian(TIFF_SHORT, 2)) + 2] = TIFF_ASCII;
  EXPECT_THAT(ErrorOf(List(file)), HasSubstr("Predictor"));
}

TEST(Tiff, ATagWithAWrongCountIsPassedOverIfItWouldChangeNothing) {
  const auto read = [](int tag, uint32_t value) {
    std::string file = PlainTiff("a", {{tag, value}});
    const std::string lead = LittleEndian(tag, 2) + LittleEndian(TIFF_LONG, 2);
    return Decode(file.replace(file.find(lead) + 2, 6, LittleEndian(TIFF_SHORT, 2) + LittleEndian(2, 4)));
  };
  for (const int tag : {TIFFTAG_ORIENTATION, TIFFTAG_FILLORDER, TIFFTAG_PHOTOMETRIC})
    EXPECT_THAT(Must(read(tag, 1)), ElementsAre('a'));
  EXPECT_THAT(ErrorOf(read(TIFFTAG_ORIENTATION, 3)), HasSubstr("Orientation"));
  EXPECT_THAT(ErrorOf(read(TIFFTAG_FILLORDER, 2)), HasSubstr("FillOrder"));
}

TEST(Tiff, LzwHoldsThroughFullTablesAndLongStrings) {
  for (const int highest : {0, 1, 15, 255}) {
    const TestImage picture = Noise({150, 401}, 1, 0, highest);
    EXPECT_TRUE(Must(Decode(TiffOf({picture}, {.compression = COMPRESSION_LZW}))) == picture.values)
        << highest;
  }
}

TEST(Tiff, LzwMayEndInAWrongCodeOrNoneButNotInZeros) {
  const auto read = [](uint64_t first, uint64_t second, uint64_t end, size_t bytes) {
    const std::string codes = BigEndian(uint64_t{256} << 31 | first << 22 | second << 13 | end << 4, 5);
    return Decode(
        PlainTiff(codes.substr(0, bytes), {{TIFFTAG_IMAGEWIDTH, 2}, {TIFFTAG_COMPRESSION, COMPRESSION_LZW}}));
  };
  EXPECT_THAT(Must(read(5, 6, 257, 5)), ElementsAre(5, 6));
  EXPECT_THAT(Must(read(5, 6, 257 >> 1, 5)), ElementsAre(5, 6));
  EXPECT_THAT(Must(read(5, 6, 0, 4)), ElementsAre(5, 6));
  EXPECT_THAT(ErrorOf(read(5, 0, 0, 5)), HasSubstr("damaged"));
}

TEST(Tiff, LzwFromBeforeVersionFiveBeginsWithTheLowestBit) {
  const std::string codes = LittleEndian(256 | 5 << 9 | 6 << 18 | uint64_t{257} << 27, 5);
  EXPECT_THAT(
      Must(Decode(PlainTiff(codes, {{TIFFTAG_IMAGEWIDTH, 2}, {TIFFTAG_COMPRESSION, COMPRESSION_LZW}}))),
      ElementsAre(5, 6));
}

TEST(Tiff, WhatFollowsPackBitsIsPassedOverOnlyIfEveryRowEndedWithARun) {
  const auto read = [](const std::string& runs, uint32_t stated_bytes) {
    return Decode(PlainTiff(runs, {{TIFFTAG_IMAGEWIDTH, 3},
                                   {TIFFTAG_IMAGELENGTH, 2},
                                   {TIFFTAG_COMPRESSION, COMPRESSION_PACKBITS},
                                   {TIFFTAG_STRIPBYTECOUNTS, stated_bytes}}));
  };
  // For a length of zero, libtiff takes all that the directory leaves of the file.
  for (const uint32_t stated_bytes : {0, 8})
    EXPECT_THAT(Must(read("\xfe\5\xfe\6more", stated_bytes)), ElementsAre(5, 5, 5, 6, 6, 6));
  EXPECT_THAT(Must(read("\xfd\5\xff\6", 4)), ElementsAre(5, 5, 5, 5, 6, 6));
  EXPECT_THAT(ErrorOf(read("\xfd\5\xff\6\xff\7", 6)), HasSubstr("beyond the image's stated size"));
}

TEST(Tiff, LibtiffTakesDamagedPackBitsForSoundOnes) {
  // Two rows, of 1 2 3 and 4 5 6. One changed byte makes the first run longer.
  std::string file = PlainTiff(
      std::string("\2\1\2\3\0\4\1\5\6", 9),
      {{TIFFTAG_IMAGEWIDTH, 3}, {TIFFTAG_IMAGELENGTH, 2}, {TIFFTAG_COMPRESSION, COMPRESSION_PACKBITS}});
  ASSERT_THAT(Must(Decode(file)), ElementsAre(1, 2, 3, 4, 5, 6));
  file[8] = 5;
  Source source(AsBytes(file));
  const auto libtiff = Must(TiffFile::Open(source));
  std::vector<uint8_t> pixels(6);
  EXPECT_TRUE(libtiff->DecodeChunk(Must(libtiff->Page(false)), 0, pixels).ok()) << "no error and no warning";
  EXPECT_THAT(pixels, ElementsAre(1, 2, 3, 0, 4, 1));
  EXPECT_THAT(ErrorOf(Decode(file)), HasSubstr("damaged"));
}

TEST(Tiff, ALastStripIsPaddedOnlyByWholeRows) {
  const auto read = [](int stored_pixels) {
    const std::string file = TiffOf({Noise({1, stored_pixels}, 1, 7, 7)}, {.compression = COMPRESSION_LZW});
    const std::string stream = file.substr(8, NumberIn(AsBytes(file).subspan(4, 4), ByteOrder::kLittle) - 8);
    return Decode(PlainTiff(
        stream,
        {{TIFFTAG_IMAGEWIDTH, 50}, {TIFFTAG_ROWSPERSTRIP, 8}, {TIFFTAG_COMPRESSION, COMPRESSION_LZW}}));
  };
  EXPECT_EQ(Must(read(400)), std::vector<double>(50, 7));
  EXPECT_THAT(ErrorOf(read(90)), HasSubstr("beyond the image's stated size"));
}

TEST(Tiff, AnUnreadableTagOfAThumbnailIsNothingToTheFramesAfterIt) {
  const TestImage picture = Noise(kSize, 1, 0, 255);
  std::string file =
      TiffOf({picture, picture}, {.compression = COMPRESSION_LZW, .predictor = 2, .thumbnail_page = 0});
  file[file.find(LittleEndian(TIFFTAG_PREDICTOR, 2) + LittleEndian(TIFF_SHORT, 2)) + 2] = TIFF_ASCII;
  EXPECT_EQ(Must(Decode(file)), picture.values);
}

TEST(Tiff, AStreamMayBePaddedButNotHoldFarMoreOrFewerPixels) {
  const TestImage picture = Noise({8, 50}, 1, 0, 255);
  for (const int compression :
       {COMPRESSION_ADOBE_DEFLATE, COMPRESSION_LZW, COMPRESSION_PACKBITS, COMPRESSION_ZSTD}) {
    SCOPED_TRACE(compression);
    const std::string file = TiffOf({picture}, {.compression = compression});
    const std::string stream = file.substr(8, NumberIn(AsBytes(file).subspan(4, 4), ByteOrder::kLittle) - 8);
    const auto read = [&](uint32_t height, uint32_t strip_rows) {
      return Decode(PlainTiff(stream + std::string(20, '\0'), {{TIFFTAG_IMAGEWIDTH, 50},
                                                               {TIFFTAG_IMAGELENGTH, height},
                                                               {TIFFTAG_ROWSPERSTRIP, strip_rows},
                                                               {TIFFTAG_COMPRESSION, compression}}));
    };
    EXPECT_EQ(Must(read(8, 8)), picture.values);
    EXPECT_EQ(Must(read(6, 8)), std::vector(picture.values.begin(), picture.values.begin() + 300));
    EXPECT_EQ(Must(read(6, 6)), Must(read(6, 8)));
    if (compression != COMPRESSION_PACKBITS) {
      EXPECT_THAT(ErrorOf(read(4, 4)), HasSubstr("beyond the image's stated size"));
    }
    EXPECT_THAT(ErrorOf(read(9, 9)), HasSubstr("some are missing"));
  }
}

}  // namespace
}  // namespace swellgrid
