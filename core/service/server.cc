#include "core/service/server.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <grpc/grpc.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/proto_buffer_reader.h>
#include <grpcpp/support/sync_stream.h>

#include <deque>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "core/service/listener.h"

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

// Registers each method as protoc's generated services do, but with one handler, on bytes. To gRPC each takes
// a stream, which on the wire is the same: a unary method's request would be read whole before its handler
// could look at the token.
class DescribedService : public grpc::Service {
 public:
  DescribedService(const protobuf::FileDescriptor& file, RpcServer::Handler handler)
      : handler_(std::move(handler)) {
    for (int s = 0; s < file.service_count(); ++s) {
      for (int m = 0; m < file.service(s)->method_count(); ++m) {
        const protobuf::MethodDescriptor& method = *file.service(s)->method(m);
        Add(fmt::format("/{}/{}", method.service()->full_name(), method.name()),
            [this, &method](const grpc::ServerContext& context, Requests& requests) {
              return Handle(method, context, requests);
            });
      }
    }
    // gRPC's own health service would read a stranger's request, of any size. The bytes say SERVING.
    Add("/grpc.health.v1.Health/Check",
        [](const grpc::ServerContext&, Requests&) { return std::string("\x08\x01"); });
  }

 private:
  using Requests = grpc::ServerReader<grpc::ByteBuffer>;
  using Answer = std::function<absl::StatusOr<std::string>(const grpc::ServerContext&, Requests&)>;

  void Add(std::string name, Answer answer) {
    using Streamed =
        grpc::internal::ClientStreamingHandler<DescribedService, grpc::ByteBuffer, grpc::ByteBuffer>;
    const auto respond = [answer = std::move(answer)](DescribedService*, grpc::ServerContext* context,
                                                      Requests* requests, grpc::ByteBuffer* response) {
      return Respond(answer(*context, *requests), *response);
    };
    AddMethod(new grpc::internal::RpcServiceMethod(names_.emplace_back(std::move(name)).c_str(),
                                                   grpc::internal::RpcMethod::CLIENT_STREAMING,
                                                   new Streamed(respond, this)));
  }

  absl::StatusOr<std::string> Handle(const protobuf::MethodDescriptor& method,
                                     const grpc::ServerContext& context, Requests& requests) const {
    const auto read_request = [&](protobuf::Message& request) -> absl::Status {
      grpc::ByteBuffer bytes;
      if (!requests.Read(&bytes)) return absl::CancelledError("the request did not arrive whole");
      grpc::ProtoBufferReader reader(&bytes);
      return request.ParseFromZeroCopyStream(&reader) ? absl::OkStatus()
                                                      : BadInput("the request is malformed");
    };
    return handler_({.method = method,
                     .token = BearerToken(context),
                     .peer = context.peer(),
                     .read_request = read_request,
                     .abandoned = [&context] { return context.IsCancelled(); }});
  }

  static grpc::Status Respond(absl::StatusOr<std::string> answer, grpc::ByteBuffer& response) {
    if (!answer.ok()) {
      // A status travels percent-encoded among the headers, of which a client takes 8 KiB.
      return {static_cast<grpc::StatusCode>(answer.status().code()),
              Message(answer.status()).substr(0, 2000)};
    }
    // The slice takes the bytes over, where its other constructors would copy them.
    auto* const bytes = new std::string(*std::move(answer));
    const grpc::Slice slice(
        bytes->data(), bytes->size(), [](void* sent) { delete static_cast<std::string*>(sent); }, bytes);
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
    accepting_ = {};
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
  }

  bool Start(const std::shared_ptr<grpc::ServerCredentials>& credentials) {
    grpc::ServerBuilder builder;
    builder.RegisterService(&service_);
    builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
    // Keeps the threads of long polls for the next call, rather than making one each time.
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 64);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
    if (credentials) {
      acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
          grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials);
    }
    server_ = builder.BuildAndStart();
    return server_ != nullptr;
  }

  void AcceptFrom(Listener& listener) {
    accepting_ = std::jthread([this, &listener](const std::stop_token& stop) {
      listener.Accept(
          [&](Descriptor connection) {
            Acceptor::NewConnectionParameters parameters{.fd = connection.Release()};
            acceptor_->HandleNewConnection(&parameters);
          },
          stop);
    });
  }

  Channel InProcessChannel(std::string token) override {
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
    return {server_->InProcessChannel(arguments), std::move(token)};
  }

 private:
  using Acceptor = grpc::experimental::ExternalConnectionAcceptor;

  DescribedService service_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<Acceptor> acceptor_;
  std::jthread accepting_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Listen(const protobuf::FileDescriptor& file,
                                                             Handler handler, Listener& listener,
                                                             const TlsIdentity& identity) {
  auto server = std::make_unique<GrpcServer>(file, std::move(handler));

  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs.push_back({identity.key_pem, identity.chain_pem});
  if (!server->Start(grpc::SslServerCredentials(tls)))
    return BadInput("gRPC refuses the certificate or its key");
  server->AcceptFrom(listener);
  return server;
}

std::unique_ptr<RpcServer> RpcServer::InProcess(const protobuf::FileDescriptor& file, Handler handler) {
  auto server = std::make_unique<GrpcServer>(file, std::move(handler));
  server->Start(nullptr);
  return server;
}

}  // namespace swellgrid
