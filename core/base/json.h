#ifndef SWELLGRID_CORE_BASE_JSON_H_
#define SWELLGRID_CORE_BASE_JSON_H_

#include <nlohmann/json.hpp>
#include <string>

#include "core/base/json_fwd.h"

namespace swellgrid {

// Standard JSON, indented, with a last newline. Numbers that are not finite become null, and bytes that are
// not UTF-8 become U+FFFD.
std::string JsonText(const Json& value);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_JSON_H_
