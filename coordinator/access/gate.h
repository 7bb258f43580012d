// The access gate. Every call passes through Handle, and a method is closed until Allow opens it to some
// roles. After that it may be shared between threads.
//
// A denial is kUnauthenticated or kPermissionDenied, and is audited. No handler's error is given those codes.

#ifndef SWELLGRID_COORDINATOR_ACCESS_GATE_H_
#define SWELLGRID_COORDINATOR_ACCESS_GATE_H_

#include <functional>
#include <map>
#include <set>
#include <string>

#include "coordinator/access/tokens.h"
#include "core/service/server.h"

namespace swellgrid {

struct Caller {
  v1::Identity identity;
  std::string peer;
  // Whether the caller has stopped waiting.
  std::function<bool()> abandoned;
};

// A line in the audit file: who did what.
void Audit(const Caller& caller, std::string_view action);

class Gate {
 public:
  // A request that has a field named `submission`, or the fields `worker_id` and `key`, is asked about here.
  struct Ownership {
    std::function<absl::StatusOr<bool>(const Caller&, const std::string& id)> of_submission;
    std::function<bool(const Caller&, const std::string& worker_id, const v1::AttemptKey&)> of_attempt;
  };

  Gate(Tokens& tokens, Ownership ownership) : tokens_(tokens), ownership_(std::move(ownership)) {}

  // Opens the method that takes a Request.
  template <typename Part, typename Request, typename Response>
  void Allow(const std::set<v1::Role>& roles, Part& part,
             absl::StatusOr<Response> (Part::*method)(const Caller&, const Request&)) {
    const auto answer = [&part, method](
                            const Caller& caller,
                            const google::protobuf::Message& request) -> absl::StatusOr<std::string> {
      SG_ASSIGN_OR_RETURN(const Response response,
                          (part.*method)(caller, static_cast<const Request&>(request)));
      return response.SerializeAsString();
    };
    methods_[Request::descriptor()] = {roles, &Request::default_instance(), answer};
  }

  absl::StatusOr<std::string> Handle(const IncomingCall& call) const;

 private:
  struct Method {
    std::set<v1::Role> roles;
    const google::protobuf::Message* prototype = nullptr;
    std::function<absl::StatusOr<std::string>(const Caller&, const google::protobuf::Message&)> answer;
  };

  absl::StatusOr<std::string> Pass(const IncomingCall& call, Caller& caller) const;
  absl::Status CheckOwnership(const Caller& caller, const google::protobuf::Message& request) const;

  Tokens& tokens_;
  const Ownership ownership_;
  // By request type.
  std::map<const google::protobuf::Descriptor*, Method> methods_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ACCESS_GATE_H_
