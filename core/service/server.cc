#include "core/service/server.h"

#include <google/protobuf/descriptor.h>
#include <grpc/grpc.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/method_handler.h>

#include <deque>

#include "absl/synchronization/mutex.h"

namespace swellgrid {
namespace {

namespace protobuf = google::protobuf;

std::string_view BearerToken(const grpc::ServerContext& context) {
  constexpr std::string_view kScheme = "Bearer ";
  const auto found = context.client_metadata().find("authorization");
  if (found == context.client_metadata().end()) return {};
  const std::string_view value(found->second.data(), found->second.size());
  return value.starts_with(kScheme) ? value.substr(kScheme.size()) : std::string_view();
}

// Registers each method as protoc's generated services do, but with one handler, on bytes.
class DescribedService : public grpc::Service {
 public:
  DescribedService(const protobuf::FileDescriptor& file, RpcServer::Handler handler)
      : handler_(std::move(handler)) {
    for (int s = 0; s < file.service_count(); ++s) {
      for (int m = 0; m < file.service(s)->method_count(); ++m) Add(*file.service(s)->method(m));
    }
  }

 private:
  void Add(const protobuf::MethodDescriptor& method) {
    using Unary = grpc::internal::RpcMethodHandler<DescribedService, grpc::ByteBuffer, grpc::ByteBuffer>;
    const auto answer = [&method](DescribedService* self, grpc::ServerContext* context,
                                  const grpc::ByteBuffer* request, grpc::ByteBuffer* response) {
      return self->Answer(method, *context, *request, *response);
    };
    names_.push_back(fmt::format("/{}/{}", method.service()->full_name(), method.name()));
    AddMethod(new grpc::internal::RpcServiceMethod(
        names_.back().c_str(), grpc::internal::RpcMethod::NORMAL_RPC, new Unary(answer, this)));
  }

  grpc::Status Answer(const protobuf::MethodDescriptor& method, const grpc::ServerContext& context,
                      const grpc::ByteBuffer& request, grpc::ByteBuffer& response) const {
    grpc::Slice bytes;
    if (grpc::Status read = request.DumpToSingleSlice(&bytes); !read.ok()) return read;
    const absl::StatusOr<std::string> answer =
        handler_({.method = method,
                  .token = BearerToken(context),
                  .peer = context.peer(),
                  .request = {reinterpret_cast<const char*>(bytes.begin()), bytes.size()},
                  .abandoned = [&context] { return context.IsCancelled(); }});
    if (!answer.ok()) {
      // A status travels percent-encoded among the headers, of which a client takes 8 KiB.
      return {static_cast<grpc::StatusCode>(answer.status().code()),
              Message(answer.status()).substr(0, 2000)};
    }
    const grpc::Slice slice(*answer);
    response = grpc::ByteBuffer(&slice, 1);
    return grpc::Status::OK;
  }

  const RpcServer::Handler handler_;
  std::deque<std::string> names_;
};

class GrpcServer : public RpcServer {
 public:
  GrpcServer(const protobuf::FileDescriptor& file, Handler handler) : service_(file, std::move(handler)) {
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    // Never undone: tearing gRPC down would only delay the exit.
    grpc_init();
  }
  ~GrpcServer() override {
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
  }

  bool Start(const std::string& address, const std::shared_ptr<grpc::ServerCredentials>& credentials) {
    grpc::ServerBuilder builder;
    builder.RegisterService(&service_);
    builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
    // Keeps the threads of long polls for the next call, rather than making one each time.
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 64);
    // Or a second coordinator would silently share the port.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
    if (credentials) builder.AddListeningPort(address, credentials, &port_);
    server_ = builder.BuildAndStart();
    return server_ != nullptr;
  }

  int port() const override { return port_; }

  Channel InProcessChannel(std::string token) override {
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
    return {server_->InProcessChannel(arguments), std::move(token)};
  }

 private:
  DescribedService service_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Listen(const protobuf::FileDescriptor& file,
                                                             Handler handler, const std::string& address,
                                                             const TlsIdentity& identity) {
  auto server = std::make_unique<GrpcServer>(file, std::move(handler));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs.push_back({identity.key_pem, identity.chain_pem});
  if (!server->Start(address, grpc::SslServerCredentials(tls))) {
    return BadInput("cannot listen on {}: the port is in use, or the address is not this machine's", address);
  }
  return server;
}

std::unique_ptr<RpcServer> RpcServer::InProcess(const protobuf::FileDescriptor& file, Handler handler) {
  auto server = std::make_unique<GrpcServer>(file, std::move(handler));
  server->Start("", nullptr);
  return server;
}

}  // namespace swellgrid
