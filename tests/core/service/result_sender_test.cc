#include "core/service/result_sender.h"

#include <atomic>

#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

// It sends into a folder, as the coordinator would.
class SentResults : public testing::Test {
 protected:
  absl::Status Receive(const v1::WriteResultRequest& request) {
    SG_RETURN_IF_ERROR(CheckBatch(request.chunks()));
    for (const v1::Chunk& chunk : request.chunks()) SG_RETURN_IF_ERROR(VerifyChunk(chunk));
    Roots roots;
    roots.Add()->set_base(folder_.path().string());
    ConfinedFileSystem files(roots);
    return WriteChunks(files, folder_.path(), request.paths(), request.chunks(), /*flush=*/true);
  }

  void Write(const std::string& name, std::string_view contents) {
    const auto file = Must(sender_.Create(name));
    Must(file->Append(AsBytes(contents.substr(0, contents.size() / 3))));
    Must(file->Append(AsBytes(contents.substr(contents.size() / 3))));
    Must(file->Close());
  }

  static std::string NumbersOfLength(size_t bytes) {
    std::string text;
    while (text.size() < bytes) text += std::to_string(text.size());
    return text.substr(0, bytes);
  }

  Scratch folder_;
  ResultSender sender_{[this](const v1::WriteResultRequest& request) { return Receive(request); }};
};

TEST_F(SentResults, ArriveWholeAtAnySize) {
  const std::vector<size_t> sizes = {
      0, 1, kChunkBytes - 1, kChunkBytes, kChunkBytes + 1, size_t{5} * kBatchBytes};
  for (const size_t size : sizes) Write(fmt::format("deep/{}", size), NumbersOfLength(size));
  for (int i = 0; i <= kBatchChunks; ++i) Write(std::to_string(i), NumbersOfLength(i));
  Must(sender_.Finish());
  for (const size_t size : sizes)
    EXPECT_TRUE(ContentsOf(folder_ / fmt::format("deep/{}", size)) == NumbersOfLength(size)) << size;
  for (int i = 0; i <= kBatchChunks; ++i)
    EXPECT_EQ(ContentsOf(folder_ / std::to_string(i)), NumbersOfLength(i));
}

TEST_F(SentResults, OfAJobThatStartsOverKeepNothingOfItsFirstTry) {
  Write("frame.png", NumbersOfLength(kBatchBytes + 100));
  Write("frame.png", "shorter");
  Must(sender_.Finish());
  EXPECT_TRUE(ContentsOf(folder_ / "frame.png") == "shorter");
}

TEST(ResultSender, StopsAWriterSoonAfterACallHasFailed) {
  std::atomic<size_t> calls = 0;
  ResultSender sender([&](const v1::WriteResultRequest&) {
    ++calls;
    return BadInput("the disk is full");
  });
  const auto file = Must(sender.Create("movie.mp4"));
  EXPECT_EQ(ErrorOf(file->Append(AsBytes(std::string(3 * kCallsInFlight * kBatchBytes, 'x')))),
            "the disk is full");
  EXPECT_EQ(ErrorOf(sender.Finish()), "the disk is full");
  EXPECT_LE(calls, kCallsInFlight);
}

}  // namespace
}  // namespace swellgrid
