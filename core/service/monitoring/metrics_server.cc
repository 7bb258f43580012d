// prometheus-cpp's own server, which is CivetWeb too, has no probes and adds metrics without our prefix or
// base units.

#include "core/service/monitoring/metrics_server.h"

#include <civetweb.h>

#include <array>

#include "core/service/monitoring/log.h"

namespace swellgrid {
namespace {

int Send(mg_connection* connection, int code, const std::string& body) {
  const std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: {}\r\n"
      "Connection: close\r\n\r\n",
      code, mg_get_response_code_text(connection, code), body.size());
  const bool head_only = std::string_view(mg_get_request_info(connection)->request_method) == "HEAD";
  const std::string whole = head_only ? head : head + body;
  mg_write(connection, whole.data(), whole.size());
  return code;
}

}  // namespace

absl::StatusOr<std::unique_ptr<MetricsServer>> MetricsServer::Listen(HostAndPort address, Source source) {
  std::unique_ptr<MetricsServer> server(new MetricsServer(std::move(source)));
  // With `+` it takes IPv4 too, as gRPC does for `[::]`.
  const std::string ports = address.host == "::" ? fmt::format("+{}", address.port) : address.Text();
  std::array<const char*, 7> options = {"listening_ports",    ports.c_str(), "num_threads", "4",
                                        "request_timeout_ms", "5000",        nullptr};
  mg_callbacks callbacks{};
  callbacks.begin_request = Answer;
  server->context_ = mg_start(&callbacks, server.get(), options.data());
  if (server->context_ == nullptr) {
    return BadInput("cannot listen on {}: the port is in use, or the address is not this machine's",
                    address.Text());
  }
  address.port = server->port();
  Log("metrics are at http://{}/metrics", address.Text());
  return server;
}

MetricsServer::~MetricsServer() {
  if (context_ != nullptr) mg_stop(context_);
}

int MetricsServer::port() const {
  mg_server_port first{};
  mg_get_server_ports(context_, 1, &first);
  return first.port;
}

int MetricsServer::Answer(mg_connection* connection) {
  const mg_request_info& request = *mg_get_request_info(connection);
  const Source& source = static_cast<const MetricsServer*>(request.user_data)->source_;
  const std::string_view method = request.request_method;
  const std::string_view path = request.local_uri == nullptr ? "" : request.local_uri;
  if (method != "GET" && method != "HEAD") return Send(connection, 405, "only GET is answered\n");
  if (path == "/metrics") return Send(connection, 200, source.metrics());
  if (path == "/healthz")
    return source.healthy() ? Send(connection, 200, "ok\n") : Send(connection, 503, "not healthy\n");
  if (path != "/readyz") return Send(connection, 404, "there are /metrics, /healthz and /readyz\n");
  return source.ready() ? Send(connection, 200, "ok\n") : Send(connection, 503, "not ready\n");
}

}  // namespace swellgrid
