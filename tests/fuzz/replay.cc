// Gives a fuzz target every file in a folder. It fails if there are none.

#include "core/base/file_system.h"
#include "tests/fuzz/fuzz_target.h"

int main(int count, char** arguments) {
  swellgrid::Require(count == 2, "the one argument is a folder of inputs");
  int replayed = 0;
  for (const auto& file : std::filesystem::directory_iterator(arguments[1])) {
    fmt::print(stderr, "{}\n", file.path().string());
    const std::string input = swellgrid::LocalFileSystem().ReadFile(file.path()).value();
    LLVMFuzzerTestOneInput(swellgrid::AsBytes(input).data(), input.size());
    ++replayed;
  }
  return replayed > 0 ? 0 : 1;
}
