#include "tests/support/scratch.h"

#include <cstdlib>

#include "tests/support/status_matchers.h"

namespace swellgrid {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "swellgrid-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = std::filesystem::canonical(name);
}

Scratch::~Scratch() { LocalFileSystem().RemoveTree(path_).IgnoreError(); }

void PutFile(const Path& path, std::string_view contents) {
  std::filesystem::create_directories(path.parent_path());
  std::filesystem::remove(path);
  Must(LocalFileSystem().WriteFile(path, AsBytes(contents)));
}

std::string ContentsOf(const Path& path) { return Must(LocalFileSystem().ReadFile(path)); }

}  // namespace swellgrid
