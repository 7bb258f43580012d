// Turns users' text into names that every operating system takes, and that lead nowhere else.

#ifndef SWELLGRID_CORE_PROJECT_SAFE_NAME_H_
#define SWELLGRID_CORE_PROJECT_SAFE_NAME_H_

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "core/base/unicode.h"

namespace swellgrid {

// One file or folder name of at most 201 bytes: trimmed, with `<>:"/\|?*` and control characters made `_`, no
// trailing dots or spaces, and not a Windows device. `event` if nothing is left. Two texts may share a name.
std::string SafeName(std::string_view text);

// Gives out names in one folder, no two of them the same on any file system.
class FolderNames {
 public:
  // Keeps `name` from being given out.
  void Reserve(std::string_view name);
  // SafeName(text). If that is taken in any letter case, it gains 8 digits of the text's SHA-1, then `_1`,
  // `_2`…
  std::string Take(std::string_view text);

 private:
  std::unordered_set<std::string> taken_;
  // The last number put after each name, so that many equal texts take linear time.
  std::unordered_map<std::string, int> repeats_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_SAFE_NAME_H_
