#include "coordinator/access/gate.h"

#include "core/service/monitoring/log.h"

namespace swellgrid {
namespace {

namespace protobuf = google::protobuf;

bool IsDenial(const absl::Status& status) {
  return absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status);
}

}  // namespace

void Audit(const Caller& caller, std::string_view action) {
  const std::string& name = caller.identity.name();
  AuditLine(fmt::format("{} at {}: {}", name.empty() ? "(unknown)" : name, caller.peer, action));
}

absl::StatusOr<std::string> Gate::Handle(const IncomingCall& call) const {
  Caller caller{.peer = call.peer, .abandoned = call.abandoned};
  absl::StatusOr<std::string> answer = Pass(call, caller);
  if (IsDenial(answer.status())) {
    Audit(caller, fmt::format("denied {}: {}", call.method.name(), Message(answer.status())));
  }
  return answer;
}

absl::StatusOr<std::string> Gate::Pass(const IncomingCall& call, Caller& caller) const {
  std::optional<v1::Identity> identity = tokens_.Identify(call.token);
  if (!identity) return absl::UnauthenticatedError("the token is missing, unknown or revoked");
  caller.identity = *std::move(identity);

  const auto method = methods_.find(call.method.input_type());
  if (method == methods_.end() || !method->second.roles.contains(caller.identity.role())) {
    return absl::PermissionDeniedError(fmt::format("a token of the role {} may not call {}",
                                                   RoleName(caller.identity.role()), call.method.name()));
  }
  const std::unique_ptr<protobuf::Message> request(method->second.prototype->New());
  SG_RETURN_IF_ERROR(call.read_request(*request));
  SG_RETURN_IF_ERROR(method->second.check_ownership(caller, *request));

  absl::StatusOr<std::string> answer = method->second.answer(caller, *request);
  // Such as a folder that the service's account may not read.
  if (IsDenial(answer.status())) return absl::FailedPreconditionError(answer.status().message());
  return answer;
}

}  // namespace swellgrid
