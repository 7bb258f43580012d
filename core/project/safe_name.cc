#include "core/project/safe_name.h"

#include <fmt/core.h>

#include "core/base/digest.h"

namespace swellgrid {
namespace {

constexpr size_t kMaxNameBytes = 200;

bool IsForbidden(Character character) {
  return !character.valid || IsControl(character.code) ||
         character.bytes.find_first_of(R"(<>:"/\|?*)") != std::string_view::npos;
}

bool IsWindowsDevice(std::string_view name) {
  const std::string stem = CaseFolded(name.substr(0, name.find('.')));
  if (stem == "con" || stem == "prn" || stem == "aux" || stem == "nul") return true;
  return stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) && stem[3] >= '1' &&
         stem[3] <= '9';
}

}  // namespace

std::string SafeName(std::string_view text) {
  std::string name;
  for (text = Trimmed(text); !text.empty();) {
    const Character character = TakeCharacter(text);
    const std::string_view kept = IsForbidden(character) ? "_" : character.bytes;
    if (name.size() + kept.size() > kMaxNameBytes) break;
    name += kept;
  }
  name.erase(name.find_last_not_of(". ") + 1);
  if (name.empty()) return "event";
  return IsWindowsDevice(name) ? "_" + name : name;
}

void FolderNames::Reserve(std::string_view name) { taken_.insert(CaseFolded(name)); }

std::string FolderNames::Take(std::string_view text) {
  std::string name = SafeName(text);
  if (taken_.insert(CaseFolded(name)).second) return name;
  const std::string marked = fmt::format("{}_{:.8}", name, Sha1(Trimmed(text)));
  name = marked;
  while (!taken_.insert(CaseFolded(name)).second) name = fmt::format("{}_{}", marked, ++repeats_[marked]);
  return name;
}

}  // namespace swellgrid
