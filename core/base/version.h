#ifndef SWELLGRID_CORE_BASE_VERSION_H_
#define SWELLGRID_CORE_BASE_VERSION_H_

namespace swellgrid {

// This release's number, such as "0.1.0".
const char* Version();

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_VERSION_H_
