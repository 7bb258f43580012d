#include "coordinator/access/gate.h"

#include <google/protobuf/descriptor.h>

#include "coordinator/store/store.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

class AGate : public testing::Test {
 public:
  absl::StatusOr<v1::Done> Cancel(const Caller& /*caller*/, const v1::CancelRequest& request) {
    cancelled_.push_back(request.submission());
    return v1::Done();
  }

 protected:
  AGate() {
    v1::Identity ada;
    ada.set_name("ada");
    ada.set_role(v1::ROLE_USER);
    token_ = Must(tokens_->Add(ada));
  }

  void Open(Gate::OwnershipRule<v1::CancelRequest> rule) {
    gate_.Allow({v1::ROLE_USER}, std::move(rule), *this, &AGate::Cancel);
  }

  absl::Status CallCancel(const std::string& id) {
    v1::CancelRequest request;
    request.set_submission(id);
    const auto read_request = [&](google::protobuf::Message& read) {
      read.CopyFrom(request);
      return absl::OkStatus();
    };
    return gate_
        .Handle({.method = *v1::Done::descriptor()->file()->pool()->FindMethodByName(
                     "swellgrid.v1.Submissions.Cancel"),
                 .token = token_,
                 .read_request = read_request})
        .status();
  }

  const std::unique_ptr<Database> database_ = Must(OpenCoordinatorDatabase(""));
  const std::unique_ptr<Tokens> tokens_ = Must(Tokens::Open(*database_));
  Gate gate_{*tokens_};
  std::string token_;
  std::vector<std::string> cancelled_;
};

TEST_F(AGate, DeniesAMethodThatIsNotOpenedOrHasNoOwnershipRule) {
  EXPECT_TRUE(absl::IsPermissionDenied(CallCancel("ada")));
  Open(nullptr);
  EXPECT_TRUE(absl::IsPermissionDenied(CallCancel("ada")));
  EXPECT_THAT(cancelled_, testing::IsEmpty());
}

TEST_F(AGate, CallsAMethodOnlyIfItsRuleAgrees) {
  Open([](const Caller& caller, const v1::CancelRequest& request) {
    return request.submission() == caller.identity.name() ? absl::OkStatus()
                                                          : absl::PermissionDeniedError("not yours");
  });
  EXPECT_EQ(ErrorOf(CallCancel("bob")), "not yours");
  EXPECT_TRUE(CallCancel("ada").ok());
  EXPECT_THAT(cancelled_, testing::ElementsAre("ada"));
}

}  // namespace
}  // namespace swellgrid
