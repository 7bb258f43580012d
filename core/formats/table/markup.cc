#include "core/formats/table/markup.h"

#include <fmt/format.h>

#include "absl/strings/ascii.h"
#include "core/base/unicode.h"

namespace swellgrid {
namespace {

// With the characters that HTML and XML reserve as entities.
void AppendEscaped(char32_t code, std::string& out) {
  if (code == '<') {
    out += "&lt;";
  } else if (code == '>') {
    out += "&gt;";
  } else if (code == '&') {
    out += "&amp;";
  } else {
    AppendCharacter(code, out);
  }
}

}  // namespace

std::string MarkdownText(std::string_view text) {
  const std::u32string codes = CodePoints(text);
  const auto is_letter = [&codes](size_t i) {
    return i < codes.size() && codes[i] < 128 && absl::ascii_isalnum(codes[i]);
  };
  std::string out;
  for (size_t i = 0; i < codes.size(); ++i) {
    // An underscore inside a word means nothing, and most ids have one.
    const bool emphasis = codes[i] == '_' && !(is_letter(i - 1) && is_letter(i + 1));
    if (emphasis || std::u32string_view(U"\\`*[]#|~$").find(codes[i]) != std::u32string_view::npos)
      out += '\\';
    AppendEscaped(IsControl(codes[i]) ? U' ' : codes[i], out);
  }
  return out;
}

std::string WorkbookText(std::string_view text, size_t max_length) {
  const std::u32string codes = CodePoints(text);
  std::string out;
  size_t length = 0;
  for (size_t i = 0; i < codes.size(); ++i) {
    const char32_t code = codes[i];
    length += code > 0xFFFF ? 2 : 1;
    if (length > max_length) break;
    // XML cannot hold these, so a workbook spells them `_x001B_`, and so too an underscore that would read as
    // that.
    const bool forbidden = (code < ' ' && code != '\t' && code != '\n') || code == 0xFFFE || code == 0xFFFF;
    if (forbidden || (code == '_' && i + 6 < codes.size() && codes[i + 1] == 'x' && codes[i + 6] == '_')) {
      out += fmt::format("_x{:04X}_", static_cast<uint32_t>(code));
    } else {
      AppendEscaped(code, out);
    }
  }
  return out;
}

}  // namespace swellgrid
