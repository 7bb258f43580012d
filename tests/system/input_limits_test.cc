// Frames, stacks and traces past each limit, given to the real program under a memory cap.

#include <tiff.h>
#include <zlib.h>

#include "tests/core/stack/image_files.h"
#include "tests/support/hdf5_writer.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"
#include "tests/system/memory_cap.h"

namespace swellgrid {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// A zlib stream that begins with 2 GiB of zeros.
std::string DeflatedZeros() {
  std::vector<uint8_t> zeros(1 << 20);
  std::vector<uint8_t> block(1 << 12);
  z_stream stream{
      .next_in = zeros.data(), .avail_in = 1 << 20, .next_out = block.data(), .avail_out = 1 << 12};
  deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
  deflate(&stream, Z_FULL_FLUSH);
  deflateEnd(&stream);
  std::string deflated = "\x78\x9c";
  for (int i = 0; i < 2048; ++i) deflated += AsText(block).substr(0, stream.total_out);
  return deflated;
}

// A Zstandard frame of 2 GiB of zeros, in blocks that each repeat one byte.
std::string ZstdZeros() {
  std::string frame = LittleEndian(0xfd2fb528, 4) + LittleEndian(0x3800, 2);
  for (int i = 1; i <= 1 << 14; ++i) frame += LittleEndian(1 << 20 | 2 | (i == 1 << 14 ? 1 : 0), 4);
  return frame;
}

class InputLimits : public ::testing::Test {
 protected:
  InputLimits() {
    draft["stack.json"] =
        R"({"input_dir": "frames", "frame_count": 1, "frame_height": 6, "frame_width": 70})";
    draft["events.json"] = R"([{"id": "e", "start_idx": 0, "end_idx": 0}])";
  }

  // What it says as it ends with `status`.
  std::string Run(int status, const Arguments& options = {}) {
    const Scratch output;
    Arguments arguments = {
        "run", Must(draft.Open())->path(), "-o", output / "out", "--threads", "2", "--backend", "cpu"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const Ended ended = SwellgridWithinOneGibibyte(arguments);
    EXPECT_EQ(ended.status, status) << ended.err;
    return ended.out + ended.err;
  }

  std::string RunOn(const std::string& file, int status = 2) {
    PutFile(frame, file);
    return Run(status);
  }

  template <typename Write>
  std::string RunOnTrace(Write write, int status = 2) {
    PutFile(frame, TiffOf({sound}));
    const Path path = draft.folder() / "dc.h5";
    {
      Hdf5Writer file(path);
      file.Header(1e8);
      write(file);
    }
    return Run(status, {"--fps", "0.001", "--trace", path});
  }

  ProjectDraft draft;
  Path frame = draft.folder() / "frames/a.tif";
  TestImage sound = Noise(ProjectDraft::kSize, 1, 0, 255);
};

TEST_F(InputLimits, AFrameWithinThemRuns) { RunOn(TiffOf({sound}), 0); }

TEST_F(InputLimits, AFrameHasAtMost16384PixelsASide) {
  for (const uint32_t side : {16'385U, 2'000'000'000U}) {
    const std::map<int, uint32_t> sides = {{TIFFTAG_IMAGEWIDTH, side}, {TIFFTAG_IMAGELENGTH, side}};
    std::map<int, uint32_t> rows = sides;
    rows[TIFFTAG_ROWSPERSTRIP] = 1;
    std::string jpeg = JpegOf(sound);
    for (const std::string& file :
         {PlainTiff("a", sides), PlainTiff("a", rows), PngOf(sound).replace(16, 4, BigEndian(side, 4)),
          jpeg.replace(jpeg.find("\xff\xc0") + 5, 2, BigEndian(side, 2)),
          BmpOf(Noise({1, 1}, 3, 0, 255), 24).replace(22, 4, LittleEndian(side, 4))}) {
      EXPECT_THAT(RunOn(file), AllOf(HasSubstr("a.tif"), HasSubstr("limit is 16,384 pixels a side")));
    }
  }
}

TEST_F(InputLimits, APixelHasAtMost16Samples) {
  EXPECT_THAT(RunOn(PlainTiff("a", {{TIFFTAG_SAMPLESPERPIXEL, 17}})), HasSubstr("limit is 16"));
}

TEST_F(InputLimits, ATileIsNotFarLargerThanItsFrame) {
  const std::string file = PlainTiff(DeflatedZeros(), {{TIFFTAG_IMAGEWIDTH, 70},
                                                       {TIFFTAG_IMAGELENGTH, 6},
                                                       {TIFFTAG_BITSPERSAMPLE, 32},
                                                       {TIFFTAG_SAMPLESPERPIXEL, 16},
                                                       {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                                       {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
                                                       {TIFFTAG_TILEWIDTH, 2048},
                                                       {TIFFTAG_TILELENGTH, 2048}});
  EXPECT_THAT(RunOn(file), HasSubstr("limit is 64 MiB"));
}

TEST_F(InputLimits, AStackHasAtMostAMillionFrames) {
  EXPECT_THAT(RunOn(PlainTiff("a", {}, 1'000'001)), HasSubstr("limit of 1,000,000"));
  const std::string half =
      WithValue(TiffOf({Noise({10'000, 60}, 1, 0, 0)}, {.description = "ImageJ=1.54f\nimages=600000\n"}),
                TIFFTAG_IMAGELENGTH, 1);
  PutFile(draft.folder() / "frames/b.tif", WithValue(half, TIFFTAG_IMAGEWIDTH, 1));
  EXPECT_THAT(RunOn(WithValue(half, TIFFTAG_IMAGEWIDTH, 1)),
              HasSubstr("the stack has more frames than the limit of 1,000,000"));
}

TEST_F(InputLimits, DirectoriesThatFormALoopEnd) {
  std::string file = PlainTiff("ab", {}, 1000);
  EXPECT_THAT(RunOn(file.replace(file.size() - 4, 4, LittleEndian(10, 4))), HasSubstr("form a loop"));
}

TEST_F(InputLimits, AFileOfOneFrameIsNotFarLargerThanItsPixels) {
  for (const std::string& file : {PngOf(sound), JpegOf(sound), BmpOfRuns(sound.size, 8, {})}) {
    PutFile(frame, file);
    std::filesystem::resize_file(frame, uint64_t{2} << 30);
    EXPECT_THAT(Run(2), HasSubstr("limit is 16 bytes a pixel plus 64 MiB"));
  }
}

TEST_F(InputLimits, AnEmbeddedFileIsNotFarLargerThanTheStack) {
  draft["images/a.tif"] = TiffOf({sound}) + std::string(66 << 20, '\0');
  draft["images_embedded.json"] = R"({"embedded": {"a.tif": "images/a.tif"}})";
  EXPECT_THAT(Run(2), HasSubstr("limit for an embedded file"));
}

TEST_F(InputLimits, PixelsDoNotInflateBeyondTheirStatedSize) {
  const auto tiff = [](uint32_t compression, const std::string& stream) {
    return PlainTiff(
        stream, {{TIFFTAG_IMAGEWIDTH, 70}, {TIFFTAG_IMAGELENGTH, 6}, {TIFFTAG_COMPRESSION, compression}});
  };
  const std::string png =
      PngOf(sound).substr(0, 33) + PngChunk("IDAT", DeflatedZeros()) + PngChunk("IEND", "");
  for (const std::string& file :
       {png, tiff(COMPRESSION_ADOBE_DEFLATE, DeflatedZeros()), tiff(COMPRESSION_ZSTD, ZstdZeros()),
        tiff(COMPRESSION_PACKBITS, std::string(32 << 20, '\x81'))}) {
    EXPECT_THAT(RunOn(file, 1), AllOf(HasSubstr("a.tif"), HasSubstr("beyond the image's stated size")));
  }
}

TEST_F(InputLimits, ATraceDoesNotInflateBeyondItsStatedSize) {
  const auto write = [](Hdf5Writer& file) {
    const Filtered storage({1, 1 << 21}, {H5Z_FILTER_DEFLATE});
    file.Counts("sweep_0001/analogScans", {std::vector<double>(1 << 21, 1)}, storage.id());
    file.FirstChunk("sweep_0001/analogScans", DeflatedZeros());
  };
  EXPECT_THAT(RunOnTrace(write, 1),
              AllOf(HasSubstr("dc.h5"), HasSubstr("does not inflate to its stated size")));
}

TEST_F(InputLimits, ATraceCannotClaimMoreThanItHolds) {
  const std::string sweep = "sweep_0001/analogScans";
  constexpr hsize_t kMost = hsize_t{1} << 36;
  EXPECT_THAT(RunOnTrace([&](Hdf5Writer& file) { file.Room(sweep, {1, kMost + 1}, {}); }),
              HasSubstr("limit of 2^36"));
  EXPECT_THAT(RunOnTrace([&](Hdf5Writer& file) { file.Room(sweep, {1, kMost}, {}); }),
              HasSubstr("no analog samples"));
  EXPECT_THAT(RunOnTrace([&](Hdf5Writer& file) { file.Room(sweep, {1, kMost}, {1, 1024}, 1); }),
              HasSubstr("never written"));
  EXPECT_THAT(RunOnTrace([&](Hdf5Writer& file) {
                file.Room(sweep, {1, 1 << 30}, {1, 1 << 30}, 0, H5Z_FILTER_SHUFFLE);
              }),
              HasSubstr("limit of 512 MiB"));
  EXPECT_THAT(RunOnTrace([&](Hdf5Writer& file) {
                file.Counts(sweep, {{1}});
                file.Room("header/AIScalingCoefficients", {1, kMost}, {});
              }),
              HasSubstr("limit of 65536"));
  EXPECT_THAT(RunOnTrace([&](Hdf5Writer& file) {
                file.Counts(sweep, {{1}});
                file.Room("header/AIScalingCoefficients", {1, 65}, {}, 65);
              }),
              HasSubstr("limit of 64"));
}

}  // namespace
}  // namespace swellgrid
