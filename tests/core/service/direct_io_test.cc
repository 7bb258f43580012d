#include "core/service/direct_io.h"

#include <fcntl.h>

#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

std::string CountingText(size_t bytes) {
  std::string text;
  while (text.size() < bytes) text += std::to_string(text.size());
  return text.substr(0, bytes);
}

TEST(DirectIo, MovesTheSameBytesAtAnyOffsetAndSize) {
  const Scratch folder;
  const Path path = folder / "file";
  for (const size_t offset : {0, 100, 8192}) {
    for (const size_t size : {1, 4096, 1 << 20, (1 << 20) + 4095}) {
      SCOPED_TRACE(fmt::format("{} bytes at {}", size, offset));
      const std::string before(offset, 'x');
      const std::string text = CountingText(size);
      PutFile(path, before);
      Must(WriteDirectly(Descriptor(open(path.c_str(), O_WRONLY)), path, offset, AsBytes(text)));
      const InputFile file = Must(LocalFileSystem().Open(path));
      EXPECT_TRUE(Must(ReadDirectly(file, offset, size)) == text);
      EXPECT_TRUE(Must(ReadDirectly(file, offset, size - 1)) == text.substr(0, size - 1));
      EXPECT_THAT(ErrorOf(ReadDirectly(file, offset, size + 1)), testing::HasSubstr("cut short"));
      EXPECT_TRUE(Must(file.ReadAll()) == before + text);
    }
  }
}

TEST(DirectIo, ReportsAWriteThatFails) {
  const Scratch folder;
  PutFile(folder / "file", "");
  const Descriptor read_only(open((folder / "file").c_str(), O_RDONLY));
  EXPECT_FALSE(WriteDirectly(read_only, folder / "file", 0, AsBytes(CountingText(1 << 20))).ok());
}

}  // namespace
}  // namespace swellgrid
