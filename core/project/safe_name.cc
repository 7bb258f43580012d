#include "core/project/safe_name.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

#include "core/base/digest.h"
#include "core/base/unicode.h"

namespace swellgrid {
namespace {

constexpr size_t kMaxNameBytes = 200;

struct Character {
  std::string_view bytes;
  // Negative for a byte that is not UTF-8.
  int32_t code = -1;
};

Character FirstOf(std::string_view text) {
  int32_t code = -1;
  const utf8proc_ssize_t size = utf8proc_iterate(AsBytes(text).data(), std::ssize(text), &code);
  return size > 0 ? Character{text.substr(0, size), code} : Character{text.substr(0, 1)};
}

// As Python's str.isspace has it, since the desktop app must come to the same names.
bool IsSpace(int32_t code) {
  if (code < 0) return false;
  const utf8proc_property_t& property = *utf8proc_get_property(code);
  return property.category == UTF8PROC_CATEGORY_ZS || property.bidi_class == UTF8PROC_BIDI_CLASS_WS ||
         property.bidi_class == UTF8PROC_BIDI_CLASS_B || property.bidi_class == UTF8PROC_BIDI_CLASS_S;
}

bool IsForbidden(Character character) {
  return character.code < 0 || utf8proc_category(character.code) == UTF8PROC_CATEGORY_CC ||
         character.bytes.find_first_of(R"(<>:"/\|?*)") != std::string_view::npos;
}

bool IsWindowsDevice(std::string_view name) {
  const std::string stem = CaseFolded(name.substr(0, name.find('.')));
  if (stem == "con" || stem == "prn" || stem == "aux" || stem == "nul") return true;
  return stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) && stem[3] >= '1' &&
         stem[3] <= '9';
}

}  // namespace

std::string_view Trimmed(std::string_view text) {
  size_t begin = text.size(), end = 0;
  for (size_t at = 0; at < text.size();) {
    const Character character = FirstOf(text.substr(at));
    if (!IsSpace(character.code)) {
      begin = std::min(begin, at);
      end = at + character.bytes.size();
    }
    at += character.bytes.size();
  }
  return text.substr(begin, std::max(begin, end) - begin);
}

std::string SafeName(std::string_view text) {
  std::string name;
  for (text = Trimmed(text); !text.empty();) {
    const Character character = FirstOf(text);
    const std::string_view kept = IsForbidden(character) ? "_" : character.bytes;
    if (name.size() + kept.size() > kMaxNameBytes) break;
    name += kept;
    text.remove_prefix(character.bytes.size());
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
