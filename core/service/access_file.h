// An access file holds all that a client or a worker needs in order to call a coordinator. Its token is a
// secret.

#ifndef SWELLGRID_CORE_SERVICE_ACCESS_FILE_H_
#define SWELLGRID_CORE_SERVICE_ACCESS_FILE_H_

#include <string>
#include <string_view>

#include "core/base/file_system.h"

namespace swellgrid {

struct Access {
  // `host:port`.
  std::string address;
  // The certificate that the coordinator's must come from, in PEM. Empty for the system's authorities.
  std::string authority;
  std::string token;
  // Where to dial in place of `address`, if not empty. It is no part of the file.
  std::string local_route;

  bool operator==(const Access&) const = default;
};

// No error quotes the text.
absl::StatusOr<Access> ParseAccess(std::string_view text);
absl::StatusOr<Access> ReadAccessFile(const Path& path);
std::string AccessText(const Access& access);

// Puts a whole file with mode 0600 in the place of any at `path`, and waits until it is on disk.
absl::Status WritePrivateFile(const Path& path, std::string_view contents);

struct HostAndPort {
  // An IPv6 address has no brackets.
  std::string host;
  // -1 if there is none.
  int port = -1;

  std::string Text() const;
};

// `host`, `host:port` or `[v6]:port`. Nothing else is an address, such as gRPC's `unix:` names.
absl::StatusOr<HostAndPort> ParseAddress(std::string_view text);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_ACCESS_FILE_H_
