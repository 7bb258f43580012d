// The name that a coordinator advertises may mean nothing on its own host, as inside a pod. So it notes in
// its state folder where it listens, and a command that takes its access file from that folder, on that host,
// dials there.

#ifndef SWELLGRID_CORE_SERVICE_LOCAL_ROUTE_H_
#define SWELLGRID_CORE_SERVICE_LOCAL_ROUTE_H_

#include <string>

#include "core/service/access_file.h"

namespace swellgrid {

absl::Status NoteLocalRoute(const Path& state, const std::string& advertised, const HostAndPort& listen);

// The address to dial for `advertised`, by the note in `folder`. Empty if no note there applies.
std::string LocalRouteTo(const std::string& advertised, const Path& folder);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_LOCAL_ROUTE_H_
