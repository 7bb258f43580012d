#include "core/base/version.h"

namespace swellgrid {

const char* Version() { return SWELLGRID_VERSION; }

}  // namespace swellgrid
