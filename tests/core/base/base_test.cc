#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <sys/stat.h>

#include "core/base/bit_mask.h"
#include "core/base/digest.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using testing::HasSubstr;

RC_GTEST_PROP(BitMask, BytesBitsAndRunsHoldTheSamePixels,
              (const std::vector<std::pair<uint8_t, uint8_t>>& stretches)) {
  std::vector<uint8_t> bytes = {0};
  for (const auto& [length, value] : stretches) bytes.insert(bytes.end(), length / 2, value % 2 * value);
  const Size size = {2, static_cast<int>(bytes.size())};
  BitMask packed(size), by_pixel(size), by_run(size);
  packed.PackRow(1, bytes.data());
  for (int x = 0; x < size.width; ++x) {
    if (bytes[x] != 0) by_pixel.Add(1, x);
    bytes[x] = bytes[x] != 0 ? 255 : 0;
  }
  RC_ASSERT(packed == by_pixel);
  RC_ASSERT(packed.Count() == std::count(bytes.begin(), bytes.end(), 255));
  for (const PixelRun run : packed.Runs()) {
    RC_ASSERT(bytes[run.begin - 1] == 0 && (run.end == size.width || bytes[run.end] == 0));
    by_run.Add(run);
  }
  RC_ASSERT(by_run == by_pixel);
  std::vector<uint8_t> unpacked(bytes.size(), 1);
  packed.UnpackRow(1, 255, unpacked.data());
  RC_ASSERT(unpacked == bytes);
}

TEST(BitMask, BoundsHoldEveryPixel) {
  BitMask mask({9, 128});
  EXPECT_EQ(mask.Bounds(), Box());
  mask.Add(2, 127);
  mask.Add(6, 30);
  EXPECT_EQ(mask.Bounds(), Box(30, 2, 98, 5));
}

TEST(Digests, MatchThePublishedVectors) {
  EXPECT_EQ(Sha256().Add("a").Add("bc").Finish(),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(Sha1("abc"), "a9993e364706816aba3e25717850c26c9cd0d89d");
  EXPECT_EQ(Checksum().value(), 0x2d06800538d394c2);
}

TEST(FileSystem, NeverReplacesAFileByCreatingOne) {
  const Scratch scratch;
  PutFile(scratch / "kept", "mine");
  EXPECT_TRUE(absl::IsAlreadyExists(LocalFileSystem().WriteFile(scratch / "kept", AsBytes("theirs"))));
  EXPECT_EQ(ContentsOf(scratch / "kept"), "mine");
}

TEST(FileSystem, RemovesATreeWithoutFollowingLinks) {
  const Scratch scratch;
  PutFile(scratch / "outside/kept", "mine");
  PutFile(scratch / "tree/a/b", "");
  std::filesystem::create_directory_symlink(scratch / "outside", scratch / "tree/link");
  Must(LocalFileSystem().RemoveTree(scratch / "tree"));
  EXPECT_THAT(Must(LocalFileSystem().List(scratch.path())), testing::ElementsAre("outside"));
  EXPECT_EQ(ContentsOf(scratch / "outside/kept"), "mine");
}

TEST(FileSystem, RefusesAPipeAndAReadPastTheEnd) {
  const Scratch scratch;
  ASSERT_EQ(mkfifo((scratch / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(ErrorOf(LocalFileSystem().Open(scratch / "pipe")), HasSubstr("pipe: not a file"));
  PutFile(scratch / "short", "abc");
  std::array<uint8_t, 3> bytes{};
  EXPECT_THAT(ErrorOf(Must(LocalFileSystem().Open(scratch / "short")).ReadAt(1, bytes)),
              HasSubstr("cut short"));
}

}  // namespace
}  // namespace swellgrid
