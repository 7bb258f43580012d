#include "core/formats/hdf5/hdf5_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <numeric>

#include "tests/support/hdf5_writer.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using Filters = std::vector<H5Z_filter_t>;

std::string Deflated(size_t size) {
  const std::vector<uint8_t> ones(size, 1);
  std::vector<uint8_t> stream(compressBound(size));
  uLongf length = stream.size();
  compress(stream.data(), &length, ones.data(), size);
  return std::string(AsText(stream).substr(0, length));
}

class Hdf5FileTest : public ::testing::Test {
 protected:
  Hdf5FileTest() {
    for (size_t i = 0; i < rows.size(); ++i) std::iota(rows[i].begin(), rows[i].end(), 1000 * i);
  }

  std::unique_ptr<Hdf5File> Open() const { return Must(Hdf5File::Open(Must(LocalFileSystem().Open(path)))); }

  absl::StatusOr<std::vector<double>> Read(int row, int first, int count) const {
    std::vector<double> values(count);
    SG_RETURN_IF_ERROR(Open()->ReadRow("x", row, first, std::span(values)));
    return values;
  }

  // In chunks of 800 bytes.
  void WriteWithFirstChunk(const Filters& filters, const std::string& stored, uint32_t skipped = 0) const {
    Hdf5Writer file(path);
    file.Counts("x", rows, Filtered({2, 200}, filters).id());
    file.FirstChunk("x", stored, skipped);
  }

  Scratch scratch;
  Path path = scratch / "a.h5";
  Rows rows = Rows(3, std::vector<double>(500));
};

TEST_F(Hdf5FileTest, ReadsThroughEveryFilterThatTheLibraryHas) {
  for (const Filters& filters :
       std::vector<Filters>{{H5Z_FILTER_DEFLATE},
                            {H5Z_FILTER_FLETCHER32},
                            {H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE, H5Z_FILTER_FLETCHER32},
                            {H5Z_FILTER_FLETCHER32, H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE},
                            {H5Z_FILTER_SHUFFLE, H5Z_FILTER_SZIP},
                            {H5Z_FILTER_NBIT},
                            {H5Z_FILTER_SCALEOFFSET, H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE}}) {
    for (const unsigned options : {0U, H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS}) {
      SCOPED_TRACE(::testing::PrintToString(std::pair(filters, options)));
      const Filtered storage({2, 200}, filters);
      H5Pset_chunk_opts(storage.id(), options);
      Hdf5Writer(path).Counts("x", rows, storage.id());
      for (int row = 0; row < 3; ++row) EXPECT_EQ(Must(Read(row, 0, 500)), rows[row]);
      EXPECT_EQ(Must(Open()->Numbers("x")).at(1499), 2499);
    }
  }
}

TEST_F(Hdf5FileTest, ReadsCompressedTextsOfVariableLength) {
  Hdf5Writer(path).VariableTexts("x", {"a", "b", "DC"}, Filtered({2, 1}, {H5Z_FILTER_DEFLATE}).id());
  EXPECT_EQ(Must(Open()->Text("x", 2)), "DC");
}

TEST_F(Hdf5FileTest, AChunkMayHaveSkippedAFilter) {
  WriteWithFirstChunk({H5Z_FILTER_DEFLATE}, std::string(800, '\1'), 1);
  EXPECT_THAT(Must(Read(1, 0, 200)), Each(0x0101));
}

TEST_F(Hdf5FileTest, RefusesAChunkOfAnotherSizeThanTheStatedOne) {
  struct Case {
    H5Z_filter_t filter;
    std::string stored;
  };
  for (const Case& wrong : std::vector<Case>{{H5Z_FILTER_DEFLATE, Deflated(2)},
                                             {H5Z_FILTER_DEFLATE, Deflated(799)},
                                             {H5Z_FILTER_DEFLATE, Deflated(801)},
                                             {H5Z_FILTER_DEFLATE, Deflated(1 << 20)},
                                             {H5Z_FILTER_SHUFFLE, "short"},
                                             {H5Z_FILTER_FLETCHER32, "ab"},
                                             {H5Z_FILTER_NBIT, "short"},
                                             {H5Z_FILTER_SCALEOFFSET, std::string(100, 12)},
                                             {H5Z_FILTER_SZIP, "\xff\xff\xff\x7f and more"}}) {
    WriteWithFirstChunk({wrong.filter}, wrong.stored);
    EXPECT_THAT(ErrorOf(Read(1, 199, 2)), HasSubstr("does not inflate to its stated size of 800 bytes"));
    EXPECT_THAT(ErrorOf(Open()->Numbers("x")), HasSubstr("stated size"));
    EXPECT_EQ(Must(Read(1, 200, 300)).front(), 1200) << "the other chunks are sound";
  }
  WriteWithFirstChunk({H5Z_FILTER_DEFLATE}, Deflated(800));
  EXPECT_THAT(Must(Read(1, 0, 200)), Each(0x0101));
}

TEST_F(Hdf5FileTest, ADatasetWhoseIndexIsDamagedIsNotOneThatWasNeverWritten) {
  Hdf5Writer(path).Counts("x", rows, Filtered({2, 200}, {}).id());
  std::string contents = ContentsOf(path);
  PutFile(path, contents.replace(contents.rfind("TREE"), 4, "oops"));
  EXPECT_THAT(ErrorOf(Open()->Numbers("x")), HasSubstr("the file is damaged"));
}

TEST_F(Hdf5FileTest, AReadThatTheSystemFailsIsNotBlamedOnTheFile) {
  Hdf5Writer(path).Counts("x", rows);
  const std::unique_ptr<Hdf5File> file = Open();
  // Each of this process's descriptors of the file becomes one that cannot be read.
  const Descriptor folder(open(path.parent_path().c_str(), O_RDONLY));
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code ignored;
    if (std::filesystem::equivalent(entry, path, ignored))
      dup2(folder.number(), std::stoi(entry.path().filename()));
  }
  const absl::Status status = file->Numbers("x").status();
  EXPECT_THAT(Message(status), HasSubstr("Is a directory"));
  EXPECT_FALSE(absl::IsInvalidArgument(status));
}

}  // namespace
}  // namespace swellgrid
