// The access gate, on a coordinator that each test starts for itself.

#include <arpa/inet.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "coordinator/store/store.h"
#include "core/base/digest.h"
#include "core/base/version.h"
#include "core/service/chunks.h"
#include "tests/support/export_tree.h"
#include "tests/support/status_matchers.h"
#include "tests/system/cluster/cluster.h"

namespace swellgrid {
namespace {

namespace fs = std::filesystem;
namespace protobuf = google::protobuf;
using absl::StatusCode;
using testing::HasSubstr;
using testing::Not;

template <typename Message>
Message Parsed(const std::string& text) {
  Message message;
  if (!protobuf::TextFormat::ParseFromString(text, &message)) throw std::runtime_error(text);
  return message;
}

v1::SyncRequest FirstSync(const std::string& version = Version()) {
  return Parsed<v1::SyncRequest>(fmt::format(
      "worker {{ id: 'w' version: '{}' memory_bytes: 999999999 }} sequence: 1 slots: 1", version));
}

// `ada` has an uploaded submission, of which the test, as the worker `w`, holds one attempt.
class Gate : public testing::Test {
 protected:
  // A request that would change or reveal something if it were let through. A new method must be added here.
  std::unique_ptr<protobuf::Message> RequestFor(const protobuf::MethodDescriptor& method) const {
    const std::string own = fmt::format("submission: '{}'", id_);
    const std::string held = fmt::format("worker_id: 'w' key {{ {} }}", attempt_.key().ShortDebugString());
    const std::map<std::string, std::string> texts = {
        {"Submit",
         fmt::format("request_id: 'x' version: '{}' request {{ projects: '{}' output: '{}' }}", Version(),
                     recording_.project.string(), (cluster_.home("ada") / "more").string())},
        {"GetStatus", own},
        {"GetOutcome", own},
        {"ListSubmissions", ""},
        {"Cancel", own},
        {"Retry", own},
        {"ListWorkers", ""},
        {"FindMissing", ""},
        {"Upload", fmt::format("digests: '{}' data: 'x'", Sha256().Add("x").Finish())},
        {"ListResults", own},
        {"Download", own},
        {"MarkFetched", own},
        {"Sync", FirstSync().ShortDebugString()},
        {"ListInputs", held},
        {"ReadInput", held},
        {"WriteResult", fmt::format("{} paths: 'x' chunks {{ checksum: {} }}", held, Checksum().value())},
        {"AddToken", "identity { name: 'eve' role: ROLE_ADMIN }"},
        {"ListTokens", ""},
        {"RevokeToken", "name: 'ada'"}};
    std::unique_ptr<protobuf::Message> request(
        protobuf::MessageFactory::generated_factory()->GetPrototype(method.input_type())->New());
    EXPECT_TRUE(protobuf::TextFormat::ParseFromString(texts.at(method.name()), request.get()));
    return request;
  }

  // Every row of the database, and every file.
  std::string Everything() const {
    std::string all = cluster_.Status(id_).DebugString();
    const auto database = Must(OpenCoordinatorDatabase(cluster_.state() / "queue.sqlite"));
    Must(database->Read(
        {"SELECT record FROM submissions UNION ALL SELECT identity FROM tokens UNION ALL SELECT digest "
         "FROM pieces UNION ALL SELECT id || state || attempts || worker FROM jobs"},
        [&](const Row& row) { all += row.Text(0); }));
    for (const Path& folder : {cluster_.state(), cluster_.data()}) {
      for (const auto& entry : fs::recursive_directory_iterator(folder)) all += entry.path().string();
    }
    return all;
  }

  absl::Status Call(const std::string& name, const protobuf::Message& request) const {
    return cluster_.ChannelOf(name).Call<v1::Done>(request).status();
  }

  Cluster cluster_{{"--lease-seconds", "600"}};
  const Access access_ = Must(ReadAccessFile(cluster_.access("ada")));
  const DemoRecording recording_ = TinyRecording(cluster_.home("ada") / "mouse");
  const std::string id_ =
      cluster_.Submit({recording_.project, "--upload", "-o", cluster_.home("ada") / "export"});
  const v1::Assignment attempt_ =
      Must(cluster_.ChannelOf("worker").Call<v1::SyncResponse>(FirstSync())).assignments(0);
};

TEST_F(Gate, EveryMethodDeniesEveryoneElseAndNothingChanges) {
  cluster_.AddUser("bo");
  for (const std::string role : {"user", "worker", "admin"}) {
    ASSERT_EQ(cluster_
                  .As("admin",
                      {"token", "add", "old-" + role, "--role", role, "-o", cluster_.access("old-" + role)})
                  .status,
              0);
    ASSERT_EQ(cluster_.As("admin", {"token", "revoke", "old-" + role}).status, 0);
  }
  ASSERT_EQ(
      cluster_.As("admin", {"token", "add", "other", "--role", "worker", "-o", cluster_.access("other")})
          .status,
      0);
  const std::map<std::string, std::vector<std::string>> wrong_roles = {
      {"Submissions", {"worker"}}, {"Jobs", {"ada", "admin"}}, {"Tokens", {"ada", "worker"}}};
  const std::string before = Everything();

  int denials = 0;
  const protobuf::FileDescriptor& file = *v1::Done::descriptor()->file();
  for (int s = 0; s < file.service_count(); ++s) {
    for (int m = 0; m < file.service(s)->method_count(); ++m) {
      const protobuf::MethodDescriptor& method = *file.service(s)->method(m);
      SCOPED_TRACE(method.name());
      const auto request = RequestFor(method);
      const auto expect = [&](const absl::Status& status, StatusCode code) {
        EXPECT_EQ(status.code(), code) << Message(status);
        ++denials;
      };
      expect(Channel::Dial(access_.address, access_.authority, "").Call<v1::Done>(*request).status(),
             StatusCode::kUnauthenticated);
      for (const char* revoked : {"old-user", "old-worker", "old-admin"}) {
        expect(Call(revoked, *request), StatusCode::kUnauthenticated);
      }
      for (const std::string& name : wrong_roles.at(file.service(s)->name())) {
        expect(Call(name, *request), StatusCode::kPermissionDenied);
      }
      const std::string text = request->ShortDebugString();
      if (text.find(id_) != text.npos) expect(Call("bo", *request), StatusCode::kPermissionDenied);
      if (text.find("key {") != text.npos) expect(Call("other", *request), StatusCode::kPermissionDenied);
    }
  }
  EXPECT_EQ(Everything(), before);

  const std::string audit = ContentsOf(cluster_.state() / "audit.log");
  int audited = 0;
  for (size_t at = 0; (at = audit.find(": denied ", at + 1)) != audit.npos;) ++audited;
  EXPECT_EQ(audited, denials);
  EXPECT_THAT(audit, AllOf(HasSubstr("submit " + id_), HasSubstr("token add bo as user"),
                           HasSubstr("token revoke old-user")));
  EXPECT_THAT(audit + cluster_.coordinator().err(), Not(HasSubstr(access_.token)));
}

TEST_F(Gate, NeitherAnErrorNorADigestRevealsAnotherUsersFiles) {
  cluster_.AddUser("bo");
  const Ended theirs = cluster_.As("bo", {"status", id_});
  EXPECT_EQ(theirs.status, 3);
  EXPECT_THAT(theirs.err, HasSubstr("you have no submission"));
  EXPECT_THAT(cluster_.As("bo", {"status", "0123\nforged"}).err, HasSubstr("you have no submission"));
  EXPECT_THAT(ContentsOf(cluster_.state() / "audit.log"), HasSubstr("0123\\x0aforged"));

  v1::FindMissingRequest request;
  request.add_digests(Sha256().Add(ContentsOf(recording_.project)).Finish());
  EXPECT_EQ(Must(cluster_.ChannelOf("ada").Call<v1::FindMissingResponse>(request)).digests_size(), 0);
  EXPECT_EQ(Must(cluster_.ChannelOf("bo").Call<v1::FindMissingResponse>(request)).digests_size(), 1);

  const auto submit = [&](const Path& project) {
    return cluster_.As("bo", {"submit", project, "-o", cluster_.home("bo") / "x"});
  };
  EXPECT_THAT(submit(recording_.project).err, HasSubstr("lies outside"));
  EXPECT_THAT(submit(cluster_.home("ada") / "absent.swell").err, HasSubstr("lies outside"));
  // The project's own path to its frames leads into the other's folder.
  fs::copy(recording_.project, cluster_.home("bo"));
  fs::create_directory_symlink(recording_.stack, cluster_.home("bo") / "frames");
  const Ended present = submit(cluster_.home("bo") / "recording.swell");
  fs::remove_all(recording_.stack);
  EXPECT_EQ(present.status, 2);
  EXPECT_EQ(submit(cluster_.home("bo") / "recording.swell").err, present.err);
}

TEST_F(Gate, NoNameFromAWorkerOrAClientLeadsOutOfItsFolder) {
  const std::string before = Everything();
  for (const Path& name : {Path("../x"), Path("a/../../x"), cluster_.data() / "x"}) {
    v1::WriteResultRequest request;
    request.set_worker_id("w");
    *request.mutable_key() = attempt_.key();
    request.add_paths(name);
    FillChunk("", *request.add_chunks());
    EXPECT_THAT(ErrorOf(Call("worker", request)), HasSubstr("outside its folder"));
  }
  EXPECT_THAT(ErrorOf(Call("ada", Parsed<v1::UploadRequest>("digests: '../x' data: 'x'"))),
              HasSubstr("digest"));
  EXPECT_EQ(Everything(), before);

  v1::SyncRequest sync = FirstSync();
  sync.set_sequence(2);
  v1::HeldAttempt& held = *sync.add_attempts();
  *held.mutable_key() = attempt_.key();
  held.mutable_end()->mutable_result()->add_files()->set_path("../../../../admin.json");
  Must(cluster_.ChannelOf("worker").Call<v1::SyncResponse>(sync));
  ASSERT_TRUE(Eventually([&] { return cluster_.Status(id_).jobs_failed() == 1; }));
  EXPECT_THAT(cluster_.Status(id_).reason(), HasSubstr("outside its folder"));
}

TEST_F(Gate, AWorkerOfAnotherVersionIsTurnedAway) {
  EXPECT_THAT(ErrorOf(Call("worker", FirstSync("0.0.1"))),
              HasSubstr(fmt::format("has version 0.0.1 and the coordinator has version {}", Version())));
  const Ended as_user = Swellgrid({"worker", "--backend", "cpu", "--access", cluster_.access("ada")});
  EXPECT_EQ(as_user.status, 3);
  EXPECT_THAT(as_user.err, HasSubstr("turned this worker away"));
}

TEST(Transport, PlainTextAndAnotherAuthorityAreRefused) {
  const Cluster cluster;
  const Access access = Must(ReadAccessFile(cluster.access("admin")));
  const Descriptor plain(socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address{
      AF_INET, htons(Must(ParseAddress(access.address)).port), {htonl(INADDR_LOOPBACK)}};
  ASSERT_EQ(connect(plain.number(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
  constexpr std::string_view kPreface("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0", 33);
  ASSERT_EQ(write(plain.number(), kPreface.data(), kPreface.size()), kPreface.size());
  // A server that spoke HTTP/2 would send its settings, which take nine bytes or more. A TLS alert takes
  // seven.
  std::array<char, 9> answer{};
  EXPECT_LT(recv(plain.number(), answer.data(), answer.size(), MSG_WAITALL), 9);

  const Cluster other;
  const Channel distrustful =
      Channel::Dial(access.address, Must(ReadAccessFile(other.access("admin"))).authority, access.token);
  EXPECT_TRUE(absl::IsUnavailable(distrustful.Call<v1::Done>(v1::ListTokensRequest()).status()));
}

TEST(Transport, TheHealthCheckNeedsNoTokenAndTheLabsCertificateServes) {
  const Cluster lab;
  const Path pem = lab.state() / "server.pem";
  const Cluster cluster({"--tls-cert", pem, "--tls-key", pem, "--tls-ca", lab.state() / "authority.pem"});
  const Access access = Must(ReadAccessFile(cluster.access("ada")));
  EXPECT_EQ(access.authority, Must(ReadAccessFile(lab.access("ada"))).authority);

  protobuf::DescriptorPool pool;
  const protobuf::FileDescriptor& health = *pool.BuildFile(Parsed<protobuf::FileDescriptorProto>(R"(
      name: "health.proto" package: "grpc.health.v1" message_type { name: "Ask" }
      message_type { name: "Answer" field { name: "status" number: 1 type: TYPE_INT32 } }
      service { name: "Health" method { name: "Check" input_type: "Ask" output_type: "Answer" } })"));
  protobuf::DynamicMessageFactory factory;
  const std::unique_ptr<protobuf::Message> answer(factory.GetPrototype(health.message_type(1))->New());
  Must(Channel::Dial(access.address, access.authority, "")
           .Call(*factory.GetPrototype(health.message_type(0)), *answer));
  EXPECT_EQ(answer->ShortDebugString(), "status: 1");
}

TEST(StateFolder, IsOutOfReachEvenUnderADataRoot) {
  const Cluster cluster({"--data-root", fs::temp_directory_path()});
  const DemoRecording recording = TinyRecording(cluster.home("ada") / "mouse");
  fs::create_symlink(cluster.access("admin"), cluster.home("ada") / "sheet.csv");
  for (const Path& sheet : {cluster.access("admin"), cluster.home("ada") / "sheet.csv"}) {
    const Ended ended = cluster.As(
        "admin", {"submit", recording.project, "--metadata", sheet, "-o", cluster.home("ada") / "x"});
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, HasSubstr("outside"));
  }
}

TEST(Accounts, TheSubmitterReadsAndDeletesTheResultsAndAThirdGainsNothing) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can act as three accounts";
  // Numbers that need no entry in /etc/passwd. The service and the submitter share the lab's group.
  constexpr uid_t kService = 61'001, kSubmitter = 61'002, kThird = 61'003;
  constexpr gid_t kLab = 61'000;
  // The build folder may be closed to them.
  const Scratch programs;
  fs::permissions(programs.path(), fs::perms(0755));
  fs::copy(SWELLGRID_PROGRAM, programs / "swellgrid");
  const auto as = [&](uid_t user, const Path& program) {
    return Launch{.program = program,
                  .working_folder = "/",
                  .user = user,
                  .groups = user == kThird ? std::vector<gid_t>{user} : std::vector<gid_t>{user, kLab}};
  };
  Cluster cluster({}, as(kService, programs / "swellgrid"));
  const Path home = cluster.home("ada");
  const DemoRecording recording = TinyRecording(home / "mouse");
  fs::copy(cluster.access("ada"), programs / "ada.json");
  for (const Path& path : {home, programs / "ada.json"}) ASSERT_EQ(chown(path.c_str(), kSubmitter, kLab), 0);
  fs::permissions(home, fs::perms(02750));
  // The third account can pass through, so that only the export's own permissions keep it from writing.
  fs::permissions(home, fs::perms::others_exec, fs::perm_options::add);
  for (const auto& entry : fs::recursive_directory_iterator(home))
    fs::permissions(entry.path(), fs::perms(0755));
  cluster.AddWorker(as(kService, programs / "swellgrid"));

  const Ended submitted = Swellgrid(
      {"submit", "--wait", recording.project, "-o", home / "export", "--access", programs / "ada.json"},
      as(kSubmitter, programs / "swellgrid"));
  ASSERT_EQ(submitted.status, 0) << submitted.err;
  struct stat found{};
  ASSERT_EQ(stat((home / "export/SD 1/event_summary.json").c_str(), &found), 0);
  EXPECT_EQ(found.st_uid, kService);
  EXPECT_EQ(found.st_gid, kLab);

  const Path summary = home / "export/SD 1/event_summary.json";
  EXPECT_NE(Swellgrid({summary}, as(kThird, "/bin/cat")).status, 0);
  EXPECT_NE(Swellgrid({"-f", summary}, as(kThird, "/bin/rm")).status, 0);
  for (const uid_t user : {kSubmitter, kThird})
    EXPECT_NE(Swellgrid({cluster.access("admin")}, as(user, "/bin/cat")).status, 0);
  EXPECT_EQ(Swellgrid({"-cf", "/dev/zero", home / "export"}, as(kSubmitter, "/bin/tar")).status, 0);
  EXPECT_EQ(Swellgrid({"-rf", home / "export"}, as(kSubmitter, "/bin/rm")).status, 0);
  EXPECT_FALSE(fs::exists(home / "export"));
}

}  // namespace
}  // namespace swellgrid
