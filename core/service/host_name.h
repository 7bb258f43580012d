#ifndef SWELLGRID_CORE_SERVICE_HOST_NAME_H_
#define SWELLGRID_CORE_SERVICE_HOST_NAME_H_

#include <sys/utsname.h>

#include <string>

namespace swellgrid {

inline std::string HostName() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_HOST_NAME_H_
