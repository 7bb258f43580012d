// The access gate. Every call passes through Handle, and a method is closed until Allow gives it roles
// and an ownership rule. After that it may be shared between threads.
//
// A denial is kUnauthenticated or kPermissionDenied, and is audited. No handler's error is given those codes.

#ifndef SWELLGRID_COORDINATOR_ACCESS_GATE_H_
#define SWELLGRID_COORDINATOR_ACCESS_GATE_H_

#include <functional>
#include <map>
#include <set>
#include <string>
#include <type_traits>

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
  // What the caller must own of the things that a request names. It gives kPermissionDenied if they do not.
  template <typename Request>
  using OwnershipRule = std::function<absl::Status(const Caller&, const Request&)>;

  explicit Gate(Tokens& tokens) : tokens_(tokens) {}

  // Opens the method that takes a Request. With an empty rule, every call of it is denied. A method that
  // takes it by value is given the request itself, and no copy.
  template <typename Part, typename Argument, typename Response,
            typename Request = std::remove_cvref_t<Argument>>
  void Allow(const std::set<v1::Role>& roles, std::type_identity_t<OwnershipRule<Request>> rule, Part& part,
             absl::StatusOr<Response> (Part::*method)(const Caller&, Argument)) {
    const auto check_ownership = [rule = std::move(rule)](const Caller& caller,
                                                          const google::protobuf::Message& request) {
      return rule ? rule(caller, static_cast<const Request&>(request))
                  : absl::PermissionDeniedError("the method states no ownership rule");
    };
    const auto answer = [&part, method](const Caller& caller,
                                        google::protobuf::Message& request) -> absl::StatusOr<std::string> {
      SG_ASSIGN_OR_RETURN(const Response response, (part.*method)(caller, static_cast<Request&&>(request)));
      return response.SerializeAsString();
    };
    methods_[Request::descriptor()] = {roles, &Request::default_instance(), check_ownership, answer};
  }

  absl::StatusOr<std::string> Handle(const IncomingCall& call) const;

 private:
  struct Method {
    std::set<v1::Role> roles;
    const google::protobuf::Message* prototype = nullptr;
    OwnershipRule<google::protobuf::Message> check_ownership;
    std::function<absl::StatusOr<std::string>(const Caller&, google::protobuf::Message&)> answer;
  };

  absl::StatusOr<std::string> Pass(const IncomingCall& call, Caller& caller) const;

  Tokens& tokens_;
  // By request type.
  std::map<const google::protobuf::Descriptor*, Method> methods_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ACCESS_GATE_H_
