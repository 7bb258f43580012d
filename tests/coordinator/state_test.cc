// What the coordinator keeps in its state folder: the database, the tokens and the certificates.

#include <sys/stat.h>

#include <thread>

#include "coordinator/access/certificates.h"
#include "coordinator/access/tokens.h"
#include "coordinator/store/store.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using std::chrono::days;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kNumbers[] = {"CREATE TABLE numbers (n INTEGER PRIMARY KEY);"};
constexpr const char* kInsert = "INSERT INTO numbers VALUES (?)";

int64_t SumIn(Database& database) {
  int64_t sum = 0;
  Must(database.Read({"SELECT sum(n) FROM numbers"}, [&](const Row& row) { sum = row.Number(0); }));
  return sum;
}

TEST(Database, TakesEachMigrationOnceAndALaterVersionIsRefused) {
  const Scratch scratch;
  Must(Must(Database::Open(scratch / "db", kNumbers))->Write({{kInsert, {5}}}));
  const char* const later[] = {kNumbers[0], "UPDATE numbers SET n = n * 10;",
                               "UPDATE numbers SET n = n + 1;"};
  EXPECT_EQ(SumIn(*Must(Database::Open(scratch / "db", later))), 51);
  EXPECT_EQ(SumIn(*Must(Database::Open(scratch / "db", later))), 51);
  EXPECT_THAT(ErrorOf(Database::Open(scratch / "db", kNumbers)), HasSubstr("version 3"));
}

TEST(Database, AMigrationThatFailsLeavesItAsItWas) {
  const Scratch scratch;
  Must(Must(Database::Open(scratch / "db", kNumbers))->Write({{kInsert, {5}}}));
  const char* const broken[] = {kNumbers[0], "UPDATE numbers SET n = 6;", "DROP TABLE missing;"};
  EXPECT_THAT(ErrorOf(Database::Open(scratch / "db", broken)), HasSubstr("missing"));
  EXPECT_EQ(SumIn(*Must(Database::Open(scratch / "db", kNumbers))), 5);
}

TEST(Database, AWriteThatFailsChangesNothing) {
  const auto database = Must(Database::Open("", kNumbers));
  EXPECT_FALSE(database->Write({{kInsert, {5}}, {kInsert, {5}}}).ok());
  Must(database->Write({{kInsert, {2}}}));
  EXPECT_EQ(SumIn(*database), 2);
}

TEST(Database, WhatManyThreadsCommitIsThereAfterARestart) {
  const Scratch scratch;
  {
    const auto database = Must(Database::Open(scratch / "db", kNumbers));
    std::vector<std::jthread> threads;
    for (int n = 1; n <= 40; ++n) {
      threads.emplace_back([&, n] {
        database->Defer({kInsert, {n}});
        Must(database->Commit());
      });
    }
  }
  EXPECT_EQ(SumIn(*Must(Database::Open(scratch / "db", kNumbers))), 40 * 41 / 2);
}

TEST(Tokens, AreStoredOnlyAsDigestsAndStayRevoked) {
  const Scratch scratch;
  v1::Identity ada;
  ada.set_name("ada");
  ada.set_role(v1::ROLE_USER);
  std::string first;
  std::string second;
  {
    const auto database = Must(OpenCoordinatorDatabase(scratch / "db"));
    const auto tokens = Must(Tokens::Open(*database));
    first = Must(tokens->Add(ada));
    EXPECT_THAT(ErrorOf(tokens->Add(ada)), HasSubstr("already"));
    Must(tokens->Revoke("ada"));
    second = Must(tokens->Add(ada));
    ada.set_name("../ada");
    EXPECT_THAT(ErrorOf(tokens->Add(ada)), HasSubstr("name"));
  }
  EXPECT_THAT(ContentsOf(scratch / "db"), Not(HasSubstr(second)));
  const auto database = Must(OpenCoordinatorDatabase(scratch / "db"));
  const auto tokens = Must(Tokens::Open(*database));
  EXPECT_FALSE(tokens->Identify(first));
  EXPECT_FALSE(tokens->Identify(""));
  EXPECT_EQ(tokens->Identify(second)->name(), "ada");
}

TEST(Certificates, TheServersIsIssuedAgainForNewNamesOrOldAgeUnderTheSameAuthority) {
  const Scratch state;
  const auto now = std::chrono::system_clock::now();
  const std::set<std::string> names = {"head", "10.0.0.1", "::1"};
  const ServerCertificate first = Must(OwnCertificate(state.path(), names, now));
  EXPECT_EQ(Must(OwnCertificate(state.path(), names, now + days(59))).identity.chain_pem,
            first.identity.chain_pem);

  const ServerCertificate aged = Must(OwnCertificate(state.path(), names, now + days(61)));
  EXPECT_NE(aged.identity.chain_pem, first.identity.chain_pem);
  const ServerCertificate renamed =
      Must(OwnCertificate(state.path(), {"head2", "10.0.0.1", "::1"}, now + days(61)));
  EXPECT_NE(renamed.identity.chain_pem, aged.identity.chain_pem);
  EXPECT_EQ(renamed.authority_pem, first.authority_pem);
  EXPECT_THAT(first.authority_pem, Not(HasSubstr("PRIVATE")));
  for (const char* name : {"authority.pem", "server.pem"}) {
    EXPECT_EQ(std::filesystem::status(state / name).permissions(), std::filesystem::perms(0600));
  }
}

TEST(Certificates, TheLabsKeyMustMatchAndNoKeyIsPinned) {
  const Scratch state;
  const ServerCertificate own =
      Must(OwnCertificate(state.path(), {"head"}, std::chrono::system_clock::now()));
  const Path server = state / "server.pem";
  const Path authority = state / "authority.pem";
  EXPECT_THAT(ErrorOf(LabCertificate(server, authority, "")), HasSubstr("not the key"));
  EXPECT_EQ(Must(LabCertificate(server, server, "")).authority_pem, "");
  EXPECT_EQ(Must(LabCertificate(server, server, authority)).authority_pem, own.authority_pem);
}

}  // namespace
}  // namespace swellgrid
