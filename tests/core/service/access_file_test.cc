#include "core/service/access_file.h"

#include "absl/strings/str_replace.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using testing::HasSubstr;
using testing::Not;

const Access kAccess{"[::1]:7370", "-----BEGIN CERTIFICATE-----\nAA==\n", "5ec2e7"};

TEST(AccessFile, ReadsTheSameAfterWindowsHasSavedIt) {
  const std::string text = AccessText(kAccess);
  EXPECT_EQ(Must(ParseAccess(text)), kAccess);
  EXPECT_EQ(Must(ParseAccess("\xEF\xBB\xBF" + absl::StrReplaceAll(text, {{"\n", "\r\n"}}))), kAccess);
}

TEST(AccessFile, DamageIsNamedWithoutShowingTheToken) {
  const std::string text = AccessText(kAccess);
  const auto error = [&](const char* from, const char* to) {
    return ErrorOf(ParseAccess(absl::StrReplaceAll(text, {{from, to}})));
  };
  EXPECT_THAT(error(": 1,", ": 2,"), HasSubstr("version 2"));
  EXPECT_THAT(error(":7370", ""), HasSubstr("no port"));
  EXPECT_THAT(error("\"address\"", "\"host\""), HasSubstr("no \"address\""));
  EXPECT_THAT(error("5ec2e7", "5ec2e7\\nx: y"), AllOf(HasSubstr("token"), Not(HasSubstr("5ec2e7"))));
  EXPECT_THAT(error("5ec2e7\"", "5ec2e7"), AllOf(HasSubstr("JSON"), Not(HasSubstr("5ec2e7"))));
}

TEST(Address, IsAHostAndPerhapsAPort) {
  EXPECT_EQ(Must(ParseAddress("head.lab:80")).Text(), "head.lab:80");
  EXPECT_EQ(Must(ParseAddress("[fe80::1]")).host, "fe80::1");
  EXPECT_EQ(Must(ParseAddress("head")).port, -1);
  for (const char* wrong :
       {"", ":80", "head:", "head:65536", "head:-1", "::1", "unix:/run/x", "https://head:80", "a,b"}) {
    EXPECT_FALSE(ParseAddress(wrong).ok()) << wrong;
  }
}

}  // namespace
}  // namespace swellgrid
