// Users' names, compared as the file systems of Windows and macOS compare them.

#ifndef SWELLGRID_CORE_BASE_UNICODE_H_
#define SWELLGRID_CORE_BASE_UNICODE_H_

#include <string>
#include <string_view>

namespace swellgrid {

// Each returns bytes that are not UTF-8 as they are.

// With every accent joined to its letter (NFC). macOS stores them apart.
std::string Composed(std::string_view text);
// Composed, and the same for any letter case.
std::string CaseFolded(std::string_view text);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_UNICODE_H_
