#include "core/base/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cwchar>
#include <locale>
#include <memory>

#include "core/base/buffer.h"

namespace swellgrid {
namespace {

std::string Mapped(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(AsBytes(text).data(), std::ssize(text), &mapped, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  return std::string(size < 0 ? text : AsText(Bytes(mapped, size)));
}

bool IsUnicodeSpace(Character character) {
  const utf8proc_property_t& property = *utf8proc_get_property(character.code);
  return property.category == UTF8PROC_CATEGORY_ZS || property.bidi_class == UTF8PROC_BIDI_CLASS_WS ||
         property.bidi_class == UTF8PROC_BIDI_CLASS_B || property.bidi_class == UTF8PROC_BIDI_CLASS_S;
}

// The standard library's converter, whose own destructor is protected.
struct Utf16Converter : std::codecvt<char16_t, char8_t, std::mbstate_t> {};

}  // namespace

Character TakeCharacter(std::string_view& text) {
  int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(AsBytes(text).data(), std::ssize(text), &code);
  const Character taken = length > 0 ? Character{text.substr(0, length), static_cast<char32_t>(code), true}
                                     : Character{text.substr(0, 1), U'\xDC00' + AsBytes(text)[0], false};
  text.remove_prefix(taken.bytes.size());
  return taken;
}

void AppendCharacter(char32_t code, std::string& text) {
  std::array<uint8_t, 4> bytes{};
  text += AsText(Bytes(bytes).first(utf8proc_encode_char(static_cast<int32_t>(code), bytes.data())));
}

std::u32string CodePoints(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) {
    const Character next = TakeCharacter(text);
    codes += next.valid ? next.code : U'\uFFFD';
  }
  return codes;
}

size_t ValidLength(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    if (!TakeCharacter(rest).valid) return text.size() - rest.size() - 1;
  }
  return text.size();
}

bool IsControl(char32_t code) {
  return utf8proc_category(static_cast<int32_t>(code)) == UTF8PROC_CATEGORY_CC;
}

bool IsPrintable(char32_t code) {
  const utf8proc_category_t category = utf8proc_category(static_cast<int32_t>(code));
  return code == ' ' || (category != UTF8PROC_CATEGORY_CN && category < UTF8PROC_CATEGORY_ZS);
}

int ColumnsOf(Character character) {
  return character.valid ? utf8proc_charwidth(static_cast<int32_t>(character.code)) : 1;
}

std::string_view Trimmed(std::string_view text) {
  size_t begin = text.size(), end = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t at = text.size() - rest.size();
    if (IsUnicodeSpace(TakeCharacter(rest))) continue;
    begin = std::min(begin, at);
    end = text.size() - rest.size();
  }
  return text.substr(begin, std::max(begin, end) - begin);
}

std::string LowerCased(std::string_view text) {
  std::string lower;
  while (!text.empty())
    AppendCharacter(utf8proc_tolower(static_cast<int32_t>(TakeCharacter(text).code)), lower);
  return lower;
}

std::string Composed(std::string_view text) { return Mapped(text, UTF8PROC_COMPOSE | UTF8PROC_STABLE); }

std::string Decomposed(std::string_view text) { return Mapped(text, UTF8PROC_DECOMPOSE | UTF8PROC_STABLE); }

std::string CaseFolded(std::string_view text) { return Mapped(text, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD); }

TextEncoding EncodingOf(std::string_view start) {
  if (start.starts_with("\xFF\xFE")) return TextEncoding::kUtf16Little;
  return start.starts_with("\xFE\xFF") ? TextEncoding::kUtf16Big : TextEncoding::kUtf8;
}

std::string ToUtf8(std::string bytes, TextEncoding encoding) {
  if (encoding == TextEncoding::kUtf8) return bytes;
  const size_t low = encoding == TextEncoding::kUtf16Little ? 0 : 1;
  std::u16string units(bytes.size() / 2, u'\0');
  for (size_t i = 0; i < units.size(); ++i)
    units[i] = AsBytes(bytes)[2 * i + low] | AsBytes(bytes)[2 * i + 1 - low] << 8;
  std::u8string text(3 * units.size(), u8'\0');
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  Utf16Converter().out(state, units.data(), units.data() + units.size(), read, text.data(),
                       text.data() + text.size(), written);
  const bool whole = 2 * static_cast<size_t>(read - units.data()) == bytes.size();
  return std::string(text.data(), written) + (whole ? "" : "\xFF");
}

std::string InstrumentText(std::string_view text) {
  std::string converted;
  while (!text.empty()) {
    const Character next = TakeCharacter(text);
    AppendCharacter(next.valid ? next.code : AsBytes(next.bytes)[0], converted);
  }
  return converted;
}

}  // namespace swellgrid
