// The coordinator's TLS certificate: its own, from an authority that it makes on first start, or the lab's.

#ifndef SWELLGRID_COORDINATOR_ACCESS_CERTIFICATES_H_
#define SWELLGRID_COORDINATOR_ACCESS_CERTIFICATES_H_

#include <chrono>
#include <set>
#include <string>

#include "core/base/file_system.h"
#include "core/service/server.h"

namespace swellgrid {

struct ServerCertificate {
  TlsIdentity identity;
  // What access files pin. Empty for the system's authorities.
  std::string authority_pem;
  // In seconds since 1970.
  int64_t expires_at = 0;
};

// Valid for these host names and addresses. It is kept in `state`, and issued again when the names have
// changed or, at the time `now`, a third of its life is left.
absl::StatusOr<ServerCertificate> OwnCertificate(const Path& state, const std::set<std::string>& names,
                                                 std::chrono::system_clock::time_point now);

// Checks that the key is the certificate's. Without `authority`, a chain that ends in a self-signed
// certificate has that one pinned.
absl::StatusOr<ServerCertificate> LabCertificate(const Path& chain, const Path& key, const Path& authority);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ACCESS_CERTIFICATES_H_
