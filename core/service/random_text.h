#ifndef SWELLGRID_CORE_SERVICE_RANDOM_TEXT_H_
#define SWELLGRID_CORE_SERVICE_RANDOM_TEXT_H_

#include <string>

namespace swellgrid {

// That many bytes, at most 256, from the kernel's generator, in hex. Fit for secrets.
std::string RandomText(size_t bytes);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_RANDOM_TEXT_H_
