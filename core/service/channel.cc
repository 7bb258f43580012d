#include "core/service/channel.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "absl/synchronization/mutex.h"
#include "core/service/access_file.h"
#include "core/service/pause.h"

namespace swellgrid {
namespace {

namespace protobuf = google::protobuf;
using std::chrono::milliseconds;

std::string MethodTaking(const protobuf::Descriptor& request) {
  for (int s = 0; s < request.file()->service_count(); ++s) {
    const protobuf::ServiceDescriptor& service = *request.file()->service(s);
    for (int m = 0; m < service.method_count(); ++m) {
      if (service.method(m)->input_type() == &request) {
        return fmt::format("/{}/{}", service.full_name(), service.method(m)->name());
      }
    }
  }
  return "/";
}

}  // namespace

Channel Channel::Dial(const std::string& address, const std::string& authority_pem, std::string token,
                      const std::string& route) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  // Notices a connection that a sleeping laptop or a firewall has dropped.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  // Compute nodes often set https_proxy for the way out; the coordinator is inside.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // With its port, the name would be on no certificate, and the server would log that for each connection.
  if (const absl::StatusOr<HostAndPort> named = ParseAddress(address); !route.empty())
    arguments.SetSslTargetNameOverride(named.ok() ? named->host : address);
  return {grpc::CreateCustomChannel(route.empty() ? address : route,
                                    grpc::SslCredentials({.pem_root_certs = authority_pem}), arguments),
          std::move(token)};
}

absl::Status Channel::Call(const protobuf::Message& request, protobuf::Message& response,
                           const CallOptions& options) const {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + options.timeout);
  if (!token_.empty()) context.AddMetadata("authorization", "Bearer " + token_);
  grpc::CompletionQueue queue;
  grpc::Status status;
  const auto call =
      grpc::TemplatedGenericStub<protobuf::Message, protobuf::Message>(channel_).PrepareUnaryCall(
          &context, MethodTaking(*request.GetDescriptor()), request, &queue);
  call->StartCall();
  call->Finish(&response, &status, &status);
  const std::stop_callback cancel(options.stop, [&] { context.TryCancel(); });
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  // Only a queue that is shut down and drained may be destroyed.
  queue.Shutdown();
  while (queue.Next(&tag, &ok)) {
  }
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

absl::Status Channel::CallPatiently(const protobuf::Message& request, protobuf::Message& response,
                                    std::chrono::seconds patience, const CallOptions& options) const {
  const auto give_up = std::chrono::steady_clock::now() + patience;
  for (milliseconds pause(50);; pause = std::min(2 * pause, milliseconds(1000))) {
    absl::Status status = Call(request, response, options);
    if (options.stop.stop_requested() && !status.ok()) return absl::CancelledError("interrupted");
    if (!IsUnreachable(status) || std::chrono::steady_clock::now() >= give_up) return status;
    BackOff(pause, options.stop);
  }
}

void Channel::BackOff(milliseconds time, const std::stop_token& stop) const {
  if (channel_->GetState(/*try_to_connect=*/true) == GRPC_CHANNEL_READY) {
    Pause(time, stop);
    return;
  }
  // Not a plain sleep: unless a thread waits on the channel, gRPC takes 5 s over each step of a handshake.
  constexpr milliseconds kStep(50);
  for (; time > milliseconds(0) && !stop.stop_requested(); time -= kStep) {
    if (channel_->WaitForConnected(std::chrono::system_clock::now() + kStep)) return;
  }
}

bool IsUnreachable(const absl::Status& status) {
  // A server that shuts down cancels the calls that it has not answered.
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) || absl::IsCancelled(status);
}

}  // namespace swellgrid
