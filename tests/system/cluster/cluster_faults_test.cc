// Processes that die and freeze, disks that fill, and files that change under a submission.

#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "tests/support/export_tree.h"
#include "tests/support/status_matchers.h"
#include "tests/system/cluster/cluster.h"

namespace swellgrid {
namespace {

namespace fs = std::filesystem;
using Status = v1::SubmissionStatus;
using std::chrono::milliseconds;
using testing::HasSubstr;
using testing::IsEmpty;

// Counts the times that each event's folder is put into an export, or taken out of it.
class Publications {
 public:
  explicit Publications(const Path& output) : watch_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
    fs::create_directories(output);
    inotify_add_watch(watch_.number(), output.c_str(), IN_MOVE | IN_CREATE | IN_DELETE);
  }

  std::map<std::string, int> Counts() const {
    std::map<std::string, int> counts;
    alignas(inotify_event) std::array<char, 1 << 16> buffer;
    for (ssize_t size = 0; (size = read(watch_.number(), buffer.data(), buffer.size())) > 0;) {
      for (ssize_t at = 0; at < size;) {
        const auto* change = reinterpret_cast<const inotify_event*>(buffer.data() + at);
        if (change->len > 0 && std::string_view(change->name).starts_with("SD ")) ++counts[change->name];
        at += sizeof(inotify_event) + change->len;
      }
    }
    return counts;
  }

 private:
  Descriptor watch_;
};

// One submission of 200 events, struck at moments that the seed picks.
class Storm {
 public:
  static constexpr int kEvents = 200;

  explicit Storm(unsigned seed) : random_(seed), upload_(seed % 4 == 0) {
    workers_ = {&StartWorker(0), &StartWorker(1)};
    id_ = cluster_.Submit(Arguments{recording_.project, "-o", output_} + kImages +
                          (upload_ ? Arguments{"--upload"} : Arguments{}));
    if (seed % 2 == 0) cluster_.Restart();
  }

  void Blow() {
    std::vector strikes = {&Storm::KillWorker,      &Storm::KillWorker,
                           &Storm::FreezeWorker,    &Storm::KillCoordinator,
                           &Storm::KillCoordinator, &Storm::SubmitAndKillCoordinator};
    std::ranges::shuffle(strikes, random_);
    for (size_t i = 0; i < strikes.size(); ++i) {
      // The last may fall after the last job, into the assembly.
      const int moment = (i * 100 + random_() % 120) * kEvents / 100 / strikes.size();
      ASSERT_TRUE(Eventually([&] {
        const Status status = cluster_.Status(id_);
        return status.jobs_done() + status.jobs_failed() >= std::min(moment, kEvents);
      })) << cluster_.coordinator().err();
      std::this_thread::sleep_for(std::chrono::microseconds(random_() % 10'000));
      (this->*strikes[i])();
    }
  }

  void Check() {
    const Status ended = cluster_.AwaitEnd(id_);
    EXPECT_EQ(ended.state(), Status::STATE_DONE) << ended.reason();
    EXPECT_EQ(ended.jobs_done(), kEvents);
    EXPECT_EQ(cluster_.AwaitEnd(acknowledged_).state(), Status::STATE_DONE);
    if (upload_) {
      EXPECT_EQ(cluster_.As("ada", {"fetch", id_}).status, 0);
      EXPECT_FALSE(fs::exists(cluster_.state() / "results" / id_ / "0/staging"));
    }
    const std::map<std::string, int> counts = publications_.Counts();
    EXPECT_EQ(counts.size(), kEvents);
    EXPECT_THAT(counts, testing::Each(testing::Pair(testing::_, 1)));
    EXPECT_THAT(Leftovers(cluster_.home("ada")), IsEmpty());

    const Tree found = VisibleFiles(output_);
    fs::remove_all(output_);
    ASSERT_EQ(
        Swellgrid(Arguments{"run", recording_.project, "-o", output_, "--backend", "cpu"} + kImages).status,
        0);
    EXPECT_THAT(Differences(found, VisibleFiles(output_)), IsEmpty());
  }

 private:
  // The second has no shared disk.
  Process& StartWorker(int which) {
    return cluster_.StartWorker(which == 0 ? Launch() : WithFaults({"HIDE=" + cluster_.data().string()}));
  }

  void KillWorker() {
    const int which = random_() % 2;
    workers_[which]->Signal(SIGKILL);
    workers_[which] = &StartWorker(which);
  }
  void FreezeWorker() {
    Process& worker = *workers_[random_() % 2];
    worker.Signal(SIGSTOP);
    std::this_thread::sleep_for(milliseconds(1200 + random_() % 200));
    worker.Signal(SIGCONT);
  }
  void KillCoordinator() { cluster_.Restart(); }
  void SubmitAndKillCoordinator() {
    acknowledged_ = cluster_.Submit(
        Arguments{recording_.project, "--event", "SD 7", "-o", cluster_.home("ada") / "second"} + kImages);
    cluster_.Restart();
  }

  std::mt19937 random_;
  const bool upload_;
  Cluster cluster_{{"--lease-seconds", "1"}};
  const DemoRecording recording_ = TinyRecording(cluster_.home("ada") / "mouse", kEvents);
  const Path output_ = cluster_.home("ada") / "export";
  const Publications publications_{output_};
  std::vector<Process*> workers_;
  std::string id_;
  std::string acknowledged_;
};

// SWELLGRID_SEEDS says how many; `./dev soak` sets it.
unsigned Seeds() {
  const char* count = std::getenv("SWELLGRID_SEEDS");
  return count == nullptr ? 4 : std::stoul(count);
}

class Storms : public testing::TestWithParam<unsigned> {};

TEST_P(Storms, EveryEventIsPublishedOnceAndWhole) {
  Storm storm(GetParam());
  ASSERT_NO_FATAL_FAILURE(storm.Blow());
  storm.Check();
}

INSTANTIATE_TEST_SUITE_P(Seeded, Storms, testing::Range(1U, 1 + Seeds()), testing::PrintToStringParamName());

TEST(Faults, AJobThatKillsItsWorkersFailsAloneAtTheCrashLimit) {
  Cluster cluster({"--lease-seconds", "0.7"});
  const DemoRecording recording = TinyRecording(cluster.home("ada") / "mouse", 4);
  const Path output = cluster.home("ada") / "export";
  const std::string id = cluster.Submit(Arguments{recording.project, "-o", output} + kImages);
  const Launch poisoned =
      WithFaults({fmt::format("CRASH=frame_{}.tif", recording.waves[1].frames.last.value())});
  Process* worker = &cluster.StartWorker(poisoned);
  int crashes = 0;
  ASSERT_TRUE(Eventually([&] {
    if (!worker->Running()) {
      EXPECT_EQ(worker->Wait().status, 128 + SIGSEGV);
      ++crashes;
      worker = &cluster.StartWorker(poisoned);
    }
    return cluster.Status(id).ended_at() != 0;
  }));
  // Once among its neighbours, then three times alone.
  EXPECT_EQ(crashes, 4);
  const Ended watched = cluster.As("ada", {"watch", id});
  EXPECT_EQ(watched.status, 1);
  EXPECT_THAT(watched.err, HasSubstr("event \"SD 2\": its worker crashed"));
  for (const char* event : {"SD 1", "SD 3", "SD 4"})
    EXPECT_TRUE(fs::exists(output / event / "event_summary.json"));
  EXPECT_FALSE(fs::exists(output / "SD 2"));
  EXPECT_THAT(Leftovers(output), IsEmpty());
}

TEST(Faults, AFullDiskFailsTheJobWithThatCauseAndRetryFinishesIt) {
  const Scratch flags;
  const Launch full = WithFaults({"FULL=" + (flags / "full").string()});
  Cluster cluster({}, full);
  cluster.AddWorker(full);
  const DemoRecording recording = TinyRecording(cluster.home("ada") / "mouse");
  for (const Arguments& path : {Arguments{}, Arguments{"--upload"}}) {
    const Path output = cluster.home("ada") / ("export" + std::to_string(path.size()));
    PutFile(flags / "full", "");
    const std::string id = cluster.Submit(Arguments{recording.project, "-o", output} + kImages + path);
    EXPECT_EQ(cluster.AwaitEnd(id).jobs_failed(), 2);
    EXPECT_THAT(cluster.As("ada", {"status", id}).out, HasSubstr("No space left on device"));
    EXPECT_FALSE(fs::exists(output / "SD 1"));

    fs::remove(flags / "full");
    EXPECT_EQ(cluster.As("ada", {"retry", id, "--wait"}).status, 0);
    EXPECT_EQ(cluster.Status(id).state(), Status::STATE_DONE);
    EXPECT_TRUE(fs::exists(output / "SD 2/event_summary.json"));
    EXPECT_THAT(Leftovers(output), IsEmpty());
  }
}

// Each test spoils one of two waiting submissions, with a worker that has the disk and with one that has not.
class WhileWaiting : public testing::TestWithParam<bool> {
 protected:
  // Gives the reason why the spoilt one failed.
  std::string RunBoth() {
    GetParam() ? cluster_.AddWorker() : cluster_.AddDisklessWorker();
    EXPECT_EQ(cluster_.AwaitEnd(sound_id_).state(), Status::STATE_DONE);
    const Status spoilt = cluster_.AwaitEnd(id_);
    EXPECT_EQ(spoilt.state(), Status::STATE_FAILED);
    EXPECT_EQ(spoilt.jobs_done(), 0);
    return spoilt.reason();
  }

  Cluster cluster_;
  const Path home_ = cluster_.home("ada");
  const DemoRecording recording_ = TinyRecording(home_ / "mouse");
  const std::string id_ = cluster_.Submit(Arguments{recording_.project, "-o", home_ / "export"} + kImages);
  const std::string sound_id_ =
      cluster_.Submit(Arguments{TinyRecording(home_ / "rat").project, "-o", home_ / "sound"} + kImages);
};

TEST_P(WhileWaiting, FramesSwappedForALinkOutOfTheRootAreNotRead) {
  // The very same files, so that no pin tells them apart.
  fs::rename(recording_.stack, cluster_.data() / "elsewhere");
  fs::create_directory_symlink(cluster_.data() / "elsewhere", recording_.stack);
  EXPECT_THAT(RunBoth(), HasSubstr("leads outside"));
}

TEST_P(WhileWaiting, AnExportSwappedForALinkOutOfTheRootIsNotWritten) {
  const Path elsewhere = cluster_.data() / "elsewhere";
  fs::rename(home_ / "export", elsewhere);
  fs::create_directory_symlink(elsewhere, home_ / "export");
  const std::vector<std::string> before = Leftovers(elsewhere);
  EXPECT_THAT(RunBoth(), HasSubstr((home_ / "export").string()));
  EXPECT_THAT(VisibleFiles(elsewhere), IsEmpty());
  EXPECT_EQ(Leftovers(elsewhere), before);
}

TEST_P(WhileWaiting, AProjectThatIsSavedAgainFails) {
  const DemoRecording other = Must(
      WriteRecording(LocalFileSystem(), home_ / "other",
                     {.size = {48, 64}, .event_frames = 6, .baseline_frames = 3, .speed_um_per_sec = 400}));
  fs::rename(other.project, recording_.project);
  EXPECT_THAT(RunBoth(), HasSubstr("changed"));
}

INSTANTIATE_TEST_SUITE_P(SharedDisk, WhileWaiting, testing::Bool(), testing::PrintToStringParamName());

TEST(Faults, AFileThatCrashesItsDecoderAtAdmissionFailsThatSubmissionAlone) {
  Cluster cluster({}, WithFaults({"CRASH=poison"}));
  cluster.AddWorker();
  const DemoRecording recording = TinyRecording(cluster.home("ada") / "mouse");
  const Path poison = cluster.home("ada") / "mouse/poison.swell";
  fs::copy(recording.project, poison);
  const Ended refused = cluster.As("ada", {"submit", poison, "-o", cluster.home("ada") / "a"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("crashed (Segmentation fault)"));
  EXPECT_EQ(cluster
                .As("ada", Arguments{"submit", "--wait", recording.project, "-o", cluster.home("ada") / "b"} +
                               kImages)
                .status,
            0);
}

}  // namespace
}  // namespace swellgrid
