// What a caller without a token can cost the coordinator.

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>

#include <fstream>

#include "tests/support/status_matchers.h"
#include "tests/system/cluster/cluster.h"

namespace swellgrid {
namespace {

namespace protobuf = google::protobuf;

int64_t PeakMemoryMib(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  int64_t kib = -1;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kib;
  }
  return kib >> 10;
}

TEST(AStranger, IsAnsweredBeforeTheirRequestIsRead) {
  Cluster cluster;
  const Access access = Must(ReadAccessFile(cluster.access("ada")));
  const Channel stranger = Channel::Dial(access.address, access.authority, "guessed");
  const std::string load(200 << 20, 'x');
  const int64_t before_mib = PeakMemoryMib(cluster.coordinator().pid());
  ASSERT_GT(before_mib, 0);

  v1::CancelRequest cancel;
  cancel.set_submission(load);
  EXPECT_TRUE(absl::IsUnauthenticated(stranger.Call<v1::SubmissionStatus>(cancel).status()));

  protobuf::FileDescriptorProto file;
  ASSERT_TRUE(protobuf::TextFormat::ParseFromString(R"(
      name: "health.proto" package: "grpc.health.v1"
      message_type { name: "Ask" field { name: "service" number: 1 type: TYPE_BYTES } }
      service { name: "Health" method { name: "Check" input_type: "Ask" output_type: "Ask" } })",
                                                    &file));
  protobuf::DescriptorPool pool;
  const protobuf::Descriptor& type = *pool.BuildFile(file)->message_type(0);
  protobuf::DynamicMessageFactory factory;
  const std::unique_ptr<protobuf::Message> ask(factory.GetPrototype(&type)->New()), answer(ask->New());
  ask->GetReflection()->SetString(ask.get(), type.field(0), load);
  EXPECT_EQ(ErrorOf(stranger.Call(*ask, *answer)), "(no error)");

  EXPECT_LT(PeakMemoryMib(cluster.coordinator().pid()) - before_mib, 50);
}

}  // namespace
}  // namespace swellgrid
