// The calling end of the services in service.proto. Copies share one connection, which is made when first
// needed and made again after a break. It may be shared between threads.

#ifndef SWELLGRID_CORE_SERVICE_CHANNEL_H_
#define SWELLGRID_CORE_SERVICE_CHANNEL_H_

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>

#include "core/base/status.h"

namespace google::protobuf {
class Message;
}
namespace grpc {
class Channel;
}

namespace swellgrid {

// A plan of 10,000 events over a million frames fits.
inline constexpr int kMaxMessageBytes = 256 << 20;

struct CallOptions {
  std::chrono::milliseconds timeout = std::chrono::minutes(1);
  // Ends the call with kCancelled.
  std::stop_token stop;
};

class Channel {
 public:
  // Over TLS. The server's certificate must come from `authority_pem`, or from the system's authorities if
  // that is empty. An empty token is not sent. With `route`, it connects there, and the certificate must
  // still be valid for `address`.
  static Channel Dial(const std::string& address, const std::string& authority_pem, std::string token,
                      const std::string& route = "");

  Channel(std::shared_ptr<grpc::Channel> channel, std::string token)
      : channel_(std::move(channel)), token_(std::move(token)) {}

  // Calls the one method that takes the request's type.
  absl::Status Call(const google::protobuf::Message& request, google::protobuf::Message& response,
                    const CallOptions& options = {}) const;

  template <typename Response>
  absl::StatusOr<Response> Call(const google::protobuf::Message& request,
                                const CallOptions& options = {}) const {
    Response response;
    SG_RETURN_IF_ERROR(Call(request, response, options));
    return response;
  }

  // Repeats the call, with growing pauses, while the server cannot be reached, for at most `patience`.
  absl::Status CallPatiently(const google::protobuf::Message& request, google::protobuf::Message& response,
                             std::chrono::seconds patience, const CallOptions& options = {}) const;

  // The pause before a call is repeated. It ends early if a broken connection is made again.
  void BackOff(std::chrono::milliseconds time, const std::stop_token& stop) const;

 private:
  std::shared_ptr<grpc::Channel> channel_;
  std::string token_;
};

// Whether a call failed on its way, so that the same call may succeed later.
bool IsUnreachable(const absl::Status& status);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_CHANNEL_H_
