#include "core/stack/frame_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/digest.h"
#include "core/base/unicode.h"

namespace swellgrid {

bool IsFrameFile(std::string_view name) {
  constexpr std::array<std::string_view, 6> kSuffixes = {".tif", ".tiff", ".png", ".jpg", ".jpeg", ".bmp"};
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos || name.starts_with('.')) return false;
  return std::find(kSuffixes.begin(), kSuffixes.end(), LowerCased(name.substr(dot))) != kSuffixes.end();
}

bool IsTiffFile(std::string_view name) {
  const std::string lower = LowerCased(name);
  return lower.ends_with(".tif") || lower.ends_with(".tiff");
}

std::string NaturalKey(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  const std::string lower = LowerCased(name);
  std::string key;
  for (size_t at = 0; at < lower.size();) {
    const size_t digits = std::min(lower.find_first_of(kDigits, at), lower.size());
    key.append(lower, at, digits - at);
    if (digits == lower.size()) break;
    at = std::min(lower.find_first_not_of(kDigits, digits), lower.size());
    const size_t first = std::min(lower.find_first_not_of('0', digits), at);
    // The zero ends the text, and a longer number is the larger.
    key += {'\0', static_cast<char>((at - first) >> 8), static_cast<char>(at - first)};
    key.append(lower, first, at - first);
  }
  return key;
}

std::string FrameName(std::string_view file_name, int page, int pages) {
  return pages == 1 ? std::string(file_name) : fmt::format("{}_p{:04}", file_name, page);
}

std::string PythonText(std::string_view text) {
  const auto has = [&](char mark) { return text.find(mark) != std::string_view::npos; };
  const char quote = has('\'') && !has('"') ? '"' : '\'';
  std::string printed(1, quote);
  while (!text.empty()) {
    const auto character = static_cast<int32_t>(TakeCharacter(text).code);
    if (character == quote || character == '\\') {
      printed += {'\\', static_cast<char>(character)};
    } else if (character == '\t' || character == '\n' || character == '\r') {
      printed += character == '\t' ? "\\t" : (character == '\n' ? "\\n" : "\\r");
    } else if (IsPrintable(character)) {
      AppendCharacter(character, printed);
    } else if (character < 0x100) {
      printed += fmt::format("\\x{:02x}", character);
    } else {
      printed +=
          character < 0x10000 ? fmt::format("\\u{:04x}", character) : fmt::format("\\U{:08x}", character);
    }
  }
  return printed + quote;
}

std::string NamesDigest(const std::vector<std::string>& names) {
  Sha256 digest;
  digest.Add("[");
  for (const std::string& name : names) digest.Add(&name == names.data() ? "" : ", ").Add(PythonText(name));
  return digest.Add("]").Finish();
}

}  // namespace swellgrid
