// The answering end of gRPC. Every method of every service arrives at one function, so none can pass it by.

#ifndef SWELLGRID_CORE_SERVICE_SERVER_H_
#define SWELLGRID_CORE_SERVICE_SERVER_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/service/channel.h"

namespace google::protobuf {
class FileDescriptor;
class MethodDescriptor;
}  // namespace google::protobuf

namespace swellgrid {

class Listener;

struct IncomingCall {
  const google::protobuf::MethodDescriptor& method;
  // The bearer token, or empty.
  std::string_view token;
  // The caller's address.
  std::string peer;
  // Waits for the request, and parses it into a message. It may be called once. Until then the caller can
  // send only as much as HTTP/2's window holds.
  std::function<absl::Status(google::protobuf::Message&)> read_request;
  // Whether the caller has stopped waiting.
  std::function<bool()> abandoned;
};

struct TlsIdentity {
  std::string chain_pem;
  std::string key_pem;
};

class RpcServer {
 public:
  // Gives the serialized response. Each call has a thread of its own, so it may wait.
  using Handler = std::function<absl::StatusOr<std::string>(const IncomingCall&)>;

  // Serves the services in `file`, and the standard health check, over TLS. `listener` must outlive it, and
  // serves one server at a time.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Listen(const google::protobuf::FileDescriptor& file,
                                                           Handler handler, Listener& listener,
                                                           const TlsIdentity& identity);
  // Opens no port: only InProcessChannel reaches it.
  static std::unique_ptr<RpcServer> InProcess(const google::protobuf::FileDescriptor& file, Handler handler);

  // Waits for the handlers that are running.
  virtual ~RpcServer() = default;

  virtual Channel InProcessChannel(std::string token) = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_SERVER_H_
