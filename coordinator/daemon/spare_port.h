// The default port for metrics is also the one that a second coordinator on the host is most likely to be
// given for `--listen`, and that one has the better claim. So a coordinator holds the default as a spare, and
// closes it when another asks. They meet at an abstract Unix socket, which has the same scope as the port.

#ifndef SWELLGRID_COORDINATOR_DAEMON_SPARE_PORT_H_
#define SWELLGRID_COORDINATOR_DAEMON_SPARE_PORT_H_

#include <memory>
#include <thread>

#include "core/service/metrics_server.h"

namespace swellgrid {

class SparePort {
 public:
  // Serves metrics until it is destroyed or asked for the port.
  static absl::StatusOr<std::unique_ptr<SparePort>> Listen(const HostAndPort& address,
                                                           MetricsServer::Source source);
  ~SparePort();

 private:
  SparePort(Descriptor door, std::unique_ptr<MetricsServer> server);

  const Descriptor door_;
  std::jthread keeper_;
};

// True if a coordinator held the port as a spare. It returns once that one has closed it.
bool AskForSparePort(int port);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_DAEMON_SPARE_PORT_H_
