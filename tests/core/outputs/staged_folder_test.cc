#include "core/outputs/staged_folder.h"

#include <gtest/gtest.h>

#include <atomic>

#include "tests/support/scratch.h"

namespace swellgrid {
namespace {

// It counts flushes, and fails that of the file named `bad`.
class Disk : public PosixFileSystem {
 public:
  absl::StatusOr<std::unique_ptr<OutputFile>> Create(const Path& path) override {
    return std::make_unique<File>(*this, path.filename() == bad);
  }

  std::string bad;
  std::atomic<int> flushed = 0;

 private:
  class File : public OutputFile {
   public:
    File(Disk& disk, bool bad) : disk_(disk), bad_(bad) {}

    absl::Status Append(Bytes /*bytes*/) override { return absl::OkStatus(); }
    absl::Status Flush() override {
      ++disk_.flushed;
      return bad_ ? absl::DataLossError("bad block") : absl::OkStatus();
    }
    absl::Status Close() override { return absl::OkStatus(); }

   private:
    Disk& disk_;
    bool bad_;
  };
};

constexpr int kFiles = 10;

absl::Status Fill(Disk& disk, int behind) {
  const Scratch scratch;
  StagedFolder folder(disk, scratch.path(), /*flush=*/true, behind);
  for (int i = 0; i < kFiles; ++i) {
    SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_FRAMES, std::to_string(i), "pixels"));
    EXPECT_GE(disk.flushed, i + 1 - behind);
  }
  SG_RETURN_IF_ERROR(folder.Finish());
  EXPECT_EQ(disk.flushed, kFiles);
  return absl::OkStatus();
}

TEST(StagedFolder, AllIsFlushedByTheEndAndNoFailedFlushGoesUnreported) {
  for (const int behind : {0, 3}) {
    for (int bad = 0; bad <= kFiles; ++bad) {
      Disk disk;
      disk.bad = std::to_string(bad);
      EXPECT_EQ(Fill(disk, behind), bad < kFiles ? absl::DataLossError("bad block") : absl::OkStatus());
    }
  }
}

}  // namespace
}  // namespace swellgrid
