// Microscopes' own formats and rarer kinds of video, which are named but not read.

#ifndef SWELLGRID_CORE_STACK_RECORDING_VENDOR_FORMATS_H_
#define SWELLGRID_CORE_STACK_RECORDING_VENDOR_FORMATS_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/base/file_system.h"

namespace swellgrid {

// By its suffix.
bool IsVendorFile(std::string_view name);
// Whether one of the files beside it is what NeedsConverting would make of it.
bool IsConverted(const Path& name, const std::vector<std::string>& beside);

// Says what the file is, and gives the command that converts it.
absl::Status NeedsConverting(const Path& file);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_RECORDING_VENDOR_FORMATS_H_
