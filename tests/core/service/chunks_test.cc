#include "core/service/chunks.h"

#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

TEST(ResultCheck, FindsAFileThatDiffersFromItsWorkersInAnyChunk) {
  const std::vector<std::string> contents = {std::string(2 * kChunkBytes + 1, 'a'), "", "short",
                                             std::string(kChunkBytes + 7, 'b')};
  v1::JobResult result;
  for (const std::string& text : contents) {
    v1::WrittenFile& file = *result.add_files();
    file.set_path(fmt::format("file {}", result.files_size()));
    file.set_size(text.size());
    file.set_checksum(Checksum().Add(AsBytes(text)).value());
  }
  const auto error_with = [&](int damaged_file, size_t damaged_byte) {
    std::vector<std::string> held = contents;
    if (damaged_file >= 0) held[damaged_file][damaged_byte] = '!';
    ResultCheck check(result.files());
    absl::Status status;
    for (Batch& batch : BatchesOf(result.files())) {
      for (v1::Chunk& chunk : batch) {
        FillChunk(held[chunk.file()].substr(chunk.offset(), chunk.size()), chunk);
        status.Update(check.Add(chunk));
      }
    }
    return ErrorOf(status);
  };
  EXPECT_EQ(error_with(-1, 0), "(no error)");
  for (const size_t byte : {0U, kChunkBytes, 2 * kChunkBytes})
    EXPECT_EQ(error_with(0, byte), "file 1 did not arrive whole");
  EXPECT_EQ(error_with(2, 0), "file 3 did not arrive whole");
  EXPECT_EQ(error_with(3, 0), "file 4 did not arrive whole");
}

}  // namespace
}  // namespace swellgrid
