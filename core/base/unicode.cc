#include "core/base/unicode.h"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "core/base/buffer.h"

namespace swellgrid {
namespace {

std::string Mapped(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(AsBytes(text).data(), std::ssize(text), &mapped,
                                             static_cast<utf8proc_option_t>(options | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  return std::string(size < 0 ? text : AsText(Bytes(mapped, size)));
}

}  // namespace

std::string Composed(std::string_view text) { return Mapped(text, UTF8PROC_STABLE); }

std::string CaseFolded(std::string_view text) { return Mapped(text, UTF8PROC_CASEFOLD); }

}  // namespace swellgrid
