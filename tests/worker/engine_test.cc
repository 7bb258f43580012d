// Whole jobs on a made-up recording.

#include "worker/engine/engine.h"

#include <rapidcheck.h>

#include <future>

#include "client/demo/demo_recording.h"
#include "core/outputs/outputs.h"
#include "core/stack/find_stack.h"
#include "core/stack/stack.h"
#include "tests/support/on_each_backend.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"
#include "worker/engine/device_gate.h"
#include "worker/engine/machine.h"
#include "worker/export/event_job.h"
#ifdef SWELLGRID_CUDA
#include "kernels/cuda/faults.h"
#endif

namespace swellgrid {
namespace {

using testing::HasSubstr;
using Checksums = std::map<std::string, uint64_t>;

class EngineTest : public testing::Test {
 protected:
  void Record(const RecordingPlan& plan, std::string_view only, v1::Layout layout = v1::LAYOUT_REFERENCE) {
    const Path path = Must(WriteRecording(files_, NewFolder(), plan)).project;
    const auto project = Must(Project::Open(files_, path));
    const Event& event = project->events()[0];
    job_.Clear();
    job_.set_project_path(path);
    job_.set_event_id(event.id);
    job_.set_event_digest(Must(project->EventDigest(event)));
    job_.mutable_settings()->set_layout(layout);
    for (const v1::Output output : Must(ParseOutputs(only, layout)).outputs.List()) job_.add_outputs(output);
    *job_.mutable_frames() =
        SliceOf(Must(FindStack(files_, *project, {})).table, event.baseline_and_frames());
  }

  absl::StatusOr<v1::JobResult> Run(const EngineOptions& options = {.backend = BackendChoice::kCpu}) {
    job_.set_staging_path(NewFolder());
    std::promise<absl::StatusOr<v1::JobResult>> result;
    Must(Engine::Make(options))->Start(job_, files_, control_, [&](auto done) {
      result.set_value(std::move(done));
    });
    return result.get_future().get();
  }

  Path NewFolder() {
    Path folder = scratch_ / std::to_string(folders_++);
    Must(files_.MakeFolder(folder));
    return folder;
  }

  static Checksums ChecksumsOf(const v1::JobResult& result) {
    Checksums checksums;
    for (const v1::WrittenFile& file : result.files()) checksums[file.path()] = file.checksum();
    return checksums;
  }

  static constexpr std::string_view kImages = "baseline,frames,analysis,analysis-overlays,overlays,masks";
  const RecordingPlan kSmall = {
      .size = {61, 83}, .events = 1, .event_frames = 12, .baseline_frames = 5, .speed_um_per_sec = 200};

  FileSystem& files_ = LocalFileSystem();
  Scratch scratch_;
  int folders_ = 0;
  v1::Job job_;
  JobControl control_;
};

TEST_F(EngineTest, ARoundWavesSpeedHoldsAtEveryFrameRate) {
  for (const double fps : {0.5, 2.0, 12.0}) {
    Record({.size = {400, 640},
            .events = 1,
            .event_frames = static_cast<int>(20 * fps),
            .baseline_frames = 1,
            .fps = fps},
           "speed");
    EXPECT_NEAR(Must(Run()).figures().mean_speed_um_per_sec(), 50, 2.5) << fps;
  }
}

TEST_F(EngineTest, TheDesktopLayoutCountsStallsAsZeroOnlyBesideATableOfSpeeds) {
  // At a twentieth of a pixel a frame, many frames have the mask of the one before.
  const auto mean_speed = [&](std::string_view only, v1::StallPolicy stalls) {
    Record({.size = {61, 83}, .events = 1, .event_frames = 60, .baseline_frames = 1, .speed_um_per_sec = 5},
           only, v1::LAYOUT_DESKTOP);
    job_.mutable_settings()->set_stalls(stalls);
    return Must(Run()).figures().mean_speed_um_per_sec();
  };
  const double as_measured = mean_speed("area", v1::STALL_POLICY_ZERO);
  EXPECT_EQ(mean_speed("area", v1::STALL_POLICY_STOP), as_measured);
  EXPECT_LT(mean_speed("speed", v1::STALL_POLICY_ZERO), as_measured);
}

TEST_F(EngineTest, ThreadsAndMemoryChangeNoByte) {
  Record(kSmall, "all");
  const Checksums one_thread = ChecksumsOf(Must(Run({.backend = BackendChoice::kCpu, .threads = 1})));
  EXPECT_EQ(control_.frames_done, 17);
  EXPECT_GT(one_thread.size(), 17 * 2 + 12 * 5);
  EXPECT_EQ(ChecksumsOf(Must(Run({.backend = BackendChoice::kCpu, .threads = 7}))), one_thread);
  // The baseline then takes two bands.
  EXPECT_EQ(ChecksumsOf(Must(Run({.backend = BackendChoice::kCpu, .memory_bytes = 1}))), one_thread);
}

TEST_F(EngineTest, AnyRecordingGivesTheSameBytesFromOneThreadAndFromMany) {
  EXPECT_TRUE(rc::check([&] {
    Record({.size = {*rc::gen::inRange(40, 80), *rc::gen::inRange(40, 140)},
            .events = 1,
            .event_frames = *rc::gen::inRange(2, 9),
            .baseline_frames = *rc::gen::inRange(1, 5),
            .speed_um_per_sec = 1.0 * *rc::gen::inRange(100, 900)},
           std::string(kImages) + ",lineage,project",
           *rc::gen::element(v1::LAYOUT_REFERENCE, v1::LAYOUT_DESKTOP));
    const auto bytes_from = [&](int threads) {
      return ChecksumsOf(Must(Run({.backend = BackendChoice::kCpu, .threads = threads})));
    };
    RC_ASSERT(bytes_from(*rc::gen::inRange(2, 17)) == bytes_from(1));
  }));
}

TEST_F(EngineTest, AJobFailsIfItsEventChangedSinceAdmission) {
  Record(kSmall, "area");
  job_.mutable_settings()->set_fps(3);
  EXPECT_THAT(ErrorOf(Run()), HasSubstr("changed after it was admitted"));
}

TEST_F(EngineTest, AFrameThatVanishesIsNamed) {
  Record(kSmall, "intensity");
  Must(files_.RemoveFile(job_.frames().files(8).path()));
  EXPECT_THAT(ErrorOf(Run()), HasSubstr("frame_9.tif"));
}

TEST_F(EngineTest, ACancelledJobSaysSo) {
  Record(kSmall, "area");
  control_.cancelled = true;
  EXPECT_TRUE(absl::IsCancelled(Run().status()));
}

// The desktop layout's TIFF files hold pixels as they are, so equal checksums are equal pictures.
TEST_F(EngineTest, TheGpuWritesTheCpusImagesAndFigures) {
  SKIP_WITHOUT_GPU();
  Record(kSmall, std::string(kImages) + ",speed,area", v1::LAYOUT_DESKTOP);
  const v1::JobResult cpu = Must(Run()), gpu = Must(Run({.backend = BackendChoice::kCuda, .threads = 4}));
  EXPECT_EQ(gpu.backend(), "cuda");
  EXPECT_EQ(gpu.figures().peak_area_px(), cpu.figures().peak_area_px());
  EXPECT_NEAR(gpu.figures().mean_speed_um_per_sec(), cpu.figures().mean_speed_um_per_sec(), 1e-9);
  const auto images = [](Checksums files) {
    std::erase_if(files, [](const auto& file) { return file.first.starts_with("metrics/"); });
    return files;
  };
  EXPECT_EQ(images(ChecksumsOf(gpu)), images(ChecksumsOf(cpu)));
}

#ifdef SWELLGRID_CUDA
class EngineOnAGpuThatFails : public EngineTest {
 protected:
  // Fails each CUDA call of a job in turn. Whichever back end then finishes it must give the same files.
  void FailEachCall(cuda::Fault fault, const std::function<void(const v1::JobResult&, DeviceGate&)>& check) {
    Record({.size = {48, 64}, .events = 1, .event_frames = 2, .baseline_frames = 1, .speed_um_per_sec = 900},
           std::string(kImages) + ",speed,intensity,arrival");
    const Checksums on_cpu = ChecksumsOf(Must(Run()));
    const auto project = Must(Project::Open(files_, job_.project_path()));
    const auto attempt = [&](Backend& backend, const JobBudget& budget) {
      return RunEventJob(job_, *project, files_, backend, budget, control_);
    };
    for (int calls = 0; !HasFailure(); ++calls) {
      DeviceGate gate(BackendChoice::kAuto, [] { return OpenCudaBackend(0); }, [] { return MemoryOfGpu(0); });
      Must(gate.Gpu().status());
      job_.set_staging_path(NewFolder());
      cuda::FailCallAfter(calls, fault);
      const v1::JobResult result =
          Must(gate.Run(true, files_, job_.staging_path(), BudgetOf(job_, 1, 1 << 30), attempt));
      if (cuda::FailCallAfter(-1) >= 0) {
        EXPECT_GT(calls, 100);
        EXPECT_EQ(result.backend(), "cuda");
        break;
      }
      SCOPED_TRACE(calls);
      EXPECT_EQ(result.backend(), "cpu");
      EXPECT_EQ(ChecksumsOf(result), on_cpu);
      check(result, gate);
    }
  }
};

TEST_F(EngineOnAGpuThatFails, AnErrorAtAnyCallEndsInTheCpusResult) {
  SKIP_WITHOUT_GPU();
  FailEachCall(cuda::Fault::kUnknown, [](const v1::JobResult& result, DeviceGate& gate) {
    EXPECT_THAT(result.fallback_reason(), HasSubstr("unknown error"));
    EXPECT_FALSE(gate.Gpu().ok());
  });
}

TEST_F(EngineOnAGpuThatFails, RunningOutOfMemoryAtAnyCallLeavesItOpen) {
  SKIP_WITHOUT_GPU();
  FailEachCall(cuda::Fault::kOutOfMemory, [](const v1::JobResult& result, DeviceGate& gate) {
    EXPECT_THAT(result.fallback_reason(), HasSubstr("out of memory"));
    EXPECT_TRUE(gate.Gpu().ok());
  });
}
#endif

// The CPU's work under another name, but for a fault that the test sets.
class PretendGpu : public Backend {
 public:
  explicit PretendGpu(const absl::Status& fault) : fault_(fault) {}

  std::string name() const override { return "pretend"; }
  std::string device_name() const override { return "Pretend 1"; }
  absl::StatusOr<std::unique_ptr<Workspace>> NewWorkspace(Scene scene) override {
    SG_RETURN_IF_ERROR(fault_);
    return CpuBackend().NewWorkspace(std::move(scene));
  }

 private:
  const absl::Status& fault_;
};

class DeviceGateTest : public EngineTest {
 protected:
  void SetUp() override { Record(kSmall, "area,overlays"); }

  DeviceGate Gate(BackendChoice choice) {
    return {choice, [&] { return std::unique_ptr<Backend>(std::make_unique<PretendGpu>(fault_)); },
            [&] { return GpuMemory{.free_bytes = free_bytes_}; }};
  }

  // A job of eight threads. A GPU's attempt fails only after it has written everything: with `lose_it`, or
  // with more lanes than `most_lanes_`.
  absl::StatusOr<v1::JobResult> Through(DeviceGate& gate, bool worth_gpu, bool lose_it = false) {
    const auto project = Must(Project::Open(files_, job_.project_path()));
    job_.set_staging_path(NewFolder());
    const auto attempt = [&](Backend& backend, const JobBudget& budget) -> absl::StatusOr<v1::JobResult> {
      auto result = RunEventJob(job_, *project, files_, backend, budget, control_);
      if (backend.name() == "cpu") return result;
      lanes_tried_.push_back(budget.width);
      if (lose_it) return absl::AbortedError("device lost");
      if (budget.width > most_lanes_) return Within("frame 3", GpuOutOfMemory("out of memory"));
      return result;
    };
    return gate.Run(worth_gpu, files_, job_.staging_path(), BudgetOf(job_, 8, 1 << 30), attempt);
  }

  absl::Status fault_;
  uint64_t free_bytes_ = 1 << 30;
  int most_lanes_ = 8;
  std::vector<int> lanes_tried_;
};

TEST_F(DeviceGateTest, AutoUsesASoundGpuOnlyForJobsThatAreWorthIt) {
  DeviceGate gate = Gate(BackendChoice::kAuto);
  EXPECT_EQ(Must(Through(gate, false)).backend(), "cpu");
  EXPECT_FALSE(gate.tried());
  EXPECT_EQ(Must(Through(gate, true)).backend(), "pretend");
  EXPECT_EQ(gate.device_name(), "Pretend 1");
}

TEST_F(DeviceGateTest, AutoFallsBackAfterAFailedSelfTestAndSaysWhy) {
  fault_ = absl::AbortedError("device lost");
  DeviceGate gate = Gate(BackendChoice::kAuto);
  const v1::JobResult result = Must(Through(gate, true));
  EXPECT_EQ(result.backend(), "cpu");
  EXPECT_THAT(result.fallback_reason(), HasSubstr("self-test"));
}

TEST_F(DeviceGateTest, AutoRedoesAJobOnTheCpuAfterADeviceErrorAndStaysThere) {
  DeviceGate gate = Gate(BackendChoice::kAuto);
  const v1::JobResult result = Must(Through(gate, true, true));
  EXPECT_EQ(result.fallback_reason(), "device lost");
  EXPECT_EQ(ChecksumsOf(result), ChecksumsOf(Must(Run())));
  EXPECT_EQ(Must(Through(gate, true)).backend(), "cpu");
  EXPECT_EQ(gate.device_name(), "");
}

TEST_F(DeviceGateTest, AJobTakesNoMoreLanesThanFitInHalfOfTheCardsFreeMemory) {
  DeviceGate gate = Gate(BackendChoice::kAuto);
  free_bytes_ = 7 * BudgetOf(job_, 8, 1 << 30).gpu_lane_bytes;
  EXPECT_EQ(Must(Through(gate, true)).backend(), "pretend");
  EXPECT_THAT(lanes_tried_, testing::ElementsAre(3));
}

TEST_F(DeviceGateTest, AJobThatRunsOutOfMemoryIsTriedWithFewerLanes) {
  DeviceGate gate = Gate(BackendChoice::kCuda);
  most_lanes_ = 3;
  const v1::JobResult result = Must(Through(gate, true));
  EXPECT_THAT(lanes_tried_, testing::ElementsAre(8, 4, 2));
  EXPECT_EQ(result.backend(), "pretend");
  EXPECT_EQ(ChecksumsOf(result), ChecksumsOf(Must(Run())));
}

TEST_F(DeviceGateTest, AFullCardSendsOnlyThatJobToTheCpu) {
  DeviceGate gate = Gate(BackendChoice::kAuto);
  most_lanes_ = 0;
  const v1::JobResult result = Must(Through(gate, true));
  EXPECT_EQ(result.backend(), "cpu");
  EXPECT_EQ(result.fallback_reason(), "frame 3: out of memory");
  most_lanes_ = 8;
  EXPECT_EQ(Must(Through(gate, true)).backend(), "pretend");
}

TEST_F(DeviceGateTest, ACardThatWasTooFullForItsSelfTestIsTestedAgain) {
  DeviceGate gate = Gate(BackendChoice::kAuto);
  fault_ = GpuOutOfMemory("out of memory");
  EXPECT_EQ(Must(Through(gate, true)).backend(), "cpu");
  fault_ = absl::OkStatus();
  EXPECT_EQ(Must(Through(gate, true)).backend(), "pretend");
}

TEST_F(DeviceGateTest, WhenCudaIsAskedForADeviceErrorIsAnError) {
  DeviceGate gate = Gate(BackendChoice::kCuda);
  EXPECT_EQ(ErrorOf(Through(gate, false, true)), "device lost");
  EXPECT_THAT(ErrorOf(Engine::Make({.backend = BackendChoice::kCuda, .device = 999})),
              HasSubstr("--backend cuda: "));
}

TEST(Cgroups, TheTightestAncestorCountsInEitherVersion) {
  const Scratch root;
  PutFile(root / "v2", "0::/slurm/job_7/step_0\n");
  PutFile(root / "slurm/memory.max", "9000\n");
  PutFile(root / "slurm/job_7/memory.max", "4096\n");
  PutFile(root / "slurm/job_7/cpu.max", "250000 100000\n");
  PutFile(root / "slurm/job_7/step_0/memory.max", "max\n");
  PutFile(root / "slurm/job_7/step_0/cpu.max", "max 100000\n");
  const ResourceLimits v2 = ReadCgroupLimits(root / "v2", root.path());
  EXPECT_EQ(v2.memory_bytes, 4096);
  EXPECT_EQ(v2.cores, 2.5);

  PutFile(root / "v1", "5:memory:/job_8\n3:cpu,cpuacct:/job_8\n");
  PutFile(root / "memory/job_8/memory.limit_in_bytes", "8192\n");
  PutFile(root / "cpu,cpuacct/job_8/cpu.cfs_quota_us", "-1\n");
  PutFile(root / "cpu,cpuacct/job_8/cpu.cfs_period_us", "100000\n");
  const ResourceLimits v1 = ReadCgroupLimits(root / "v1", root.path());
  EXPECT_EQ(v1.memory_bytes, 8192);
  EXPECT_EQ(v1.cores, std::nullopt);
}

}  // namespace
}  // namespace swellgrid
