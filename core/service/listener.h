// The sockets at which a server takes connections. gRPC's own stop for good after one failure to accept, such
// as "too many open files"; these try again.

#ifndef SWELLGRID_CORE_SERVICE_LISTENER_H_
#define SWELLGRID_CORE_SERVICE_LISTENER_H_

#include <netdb.h>

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "core/service/access_file.h"

namespace swellgrid {

class Listener {
 public:
  // On every address of the host that this machine has. `0.0.0.0` and `::` both mean all addresses of both
  // families. Port 0 lets the system pick one.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(const HostAndPort& address);

  int port() const { return port_; }
  // False from a failure to accept until the next success. Any thread may ask.
  bool accepting() const { return accepting_; }

  // Gives each new connection, which does not block, to `take`, until a stop is requested. Between two calls,
  // connections wait.
  void Accept(const std::function<void(Descriptor)>& take, const std::stop_token& stop);

 private:
  Listener() = default;

  absl::Status Add(const addrinfo& address);
  bool AcceptWaiting(const std::function<void(Descriptor)>& take);

  std::vector<Descriptor> sockets_;
  // An eventfd that ends the wait at a stop.
  Descriptor wake_;
  int port_ = 0;
  std::atomic<bool> accepting_ = true;
};

// Whether listening at `host` means at every address.
inline bool IsEveryAddress(const std::string& host) { return host == "0.0.0.0" || host == "::"; }

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_LISTENER_H_
