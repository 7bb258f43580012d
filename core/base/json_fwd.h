// The name of the JSON type, for headers: its definition in core/base/json.h is slow to compile.

#ifndef SWELLGRID_CORE_BASE_JSON_FWD_H_
#define SWELLGRID_CORE_BASE_JSON_FWD_H_

#include <nlohmann/json_fwd.hpp>

namespace swellgrid {

// Keeps keys in the order that they were added.
using Json = nlohmann::ordered_json;

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_JSON_FWD_H_
