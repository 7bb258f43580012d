// Puts a file of the build machine into the program.

#ifndef SWELLGRID_CORE_BASE_EMBEDDED_FILE_H_
#define SWELLGRID_CORE_BASE_EMBEDDED_FILE_H_

#include <string_view>

namespace swellgrid {

// Defines `std::string_view name()`, which gives the contents of the file at `path`. Use it directly in this
// namespace, and list the file in the source's OBJECT_DEPENDS.
#define SG_EMBED_FILE(name, path)                                                                   \
  asm(".pushsection .rodata\nsg_" #name ":\n.incbin \"" path "\"\nsg_end_" #name ":\n.popsection"); \
  extern "C" __attribute__((visibility("hidden"))) const char sg_##name[], sg_end_##name[];         \
  static std::string_view name() { return {sg_##name, sg_end_##name}; }

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_EMBEDDED_FILE_H_
