#ifndef SWELLGRID_TESTS_SUPPORT_SCRATCH_H_
#define SWELLGRID_TESTS_SUPPORT_SCRATCH_H_

#include <string>
#include <string_view>

#include "core/base/file_system.h"

namespace swellgrid {

// A new folder for one test, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

// These throw on failure. PutFile makes missing folders and replaces what is there.
void PutFile(const Path& path, std::string_view contents);
std::string ContentsOf(const Path& path);

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SUPPORT_SCRATCH_H_
