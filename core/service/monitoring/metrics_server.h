// A daemon's HTTP port: `/metrics` for Prometheus, and `/healthz` and `/readyz` for probes. It asks for no
// token, and serves no file.

#ifndef SWELLGRID_CORE_SERVICE_MONITORING_METRICS_SERVER_H_
#define SWELLGRID_CORE_SERVICE_MONITORING_METRICS_SERVER_H_

#include <functional>
#include <memory>
#include <string>

#include "core/service/access_file.h"

struct mg_connection;
struct mg_context;

namespace swellgrid {

class MetricsServer {
 public:
  // All are called on the server's threads.
  struct Source {
    std::function<std::string()> metrics;
    std::function<bool()> ready;
    // False while a restart might help.
    std::function<bool()> healthy = [] { return true; };
  };

  // Port 0 lets the system pick one. It logs where it is.
  static absl::StatusOr<std::unique_ptr<MetricsServer>> Listen(HostAndPort address, Source source);
  // Waits for the requests that are being answered.
  ~MetricsServer();

  int port() const;

 private:
  explicit MetricsServer(Source source) : source_(std::move(source)) {}

  static int Answer(mg_connection* connection);

  const Source source_;
  mg_context* context_ = nullptr;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_MONITORING_METRICS_SERVER_H_
