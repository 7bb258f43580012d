// All that the program knows of Unicode. Text is UTF-8, but a file name need not be, so every function takes
// any bytes.

#ifndef SWELLGRID_CORE_BASE_UNICODE_H_
#define SWELLGRID_CORE_BASE_UNICODE_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace swellgrid {

struct Character {
  std::string_view bytes;
  // For a byte that is not UTF-8, the lone surrogate that Python gives it: U+DC00 plus the byte.
  char32_t code = 0;
  bool valid = false;
};

// Takes the first character, or one byte that is not UTF-8, off `text`, which is not empty.
Character TakeCharacter(std::string_view& text);
void AppendCharacter(char32_t code, std::string& text);
// A byte that is not UTF-8 becomes U+FFFD.
std::u32string CodePoints(std::string_view text);
// How many of the first bytes are UTF-8.
size_t ValidLength(std::string_view text);

bool IsControl(char32_t code);
// As Python's str.isprintable has it.
bool IsPrintable(char32_t code);
// In a terminal: 0, 1 or 2.
int ColumnsOf(Character character);

// Without the white space at its ends, as Python's str.strip has it.
std::string_view Trimmed(std::string_view text);
// Character by character. A byte that is not UTF-8 becomes its lone surrogate.
std::string LowerCased(std::string_view text);

// These three return text that is not UTF-8 as it is.

// With every accent joined to its letter (NFC).
std::string Composed(std::string_view text);
// With accents apart from their letters (NFD), as macOS has stored names.
std::string Decomposed(std::string_view text);
// Composed, and the same for any letter case.
std::string CaseFolded(std::string_view text);

enum class TextEncoding { kUtf8, kUtf16Little, kUtf16Big };

// What the byte-order mark at the start of a file says. A spreadsheet's "Unicode text" is UTF-16.
TextEncoding EncodingOf(std::string_view start);
// The mark stays, as U+FEFF. Where UTF-16 is broken, the text ends with a byte that is not UTF-8.
std::string ToUtf8(std::string bytes, TextEncoding encoding);
// A name or a unit from an instrument's file. MATLAB and pClamp write the `µ` of `µV` in Latin-1.
std::string InstrumentText(std::string_view text);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_UNICODE_H_
