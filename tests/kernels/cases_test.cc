#include "kernels/cases.h"

#include <hwy/targets.h>

#include "tests/support/on_each_backend.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

TEST(Cases, TheGpuAgreesWithTheCpuOnEach) {
  SKIP_WITHOUT_GPU();
  uint32_t seed = 0;
  for (const KernelCase& kernel_case : KernelCases()) {
    for (const Size size :
         {Size{1, 1}, {3, 2}, {7, 121}, {64, 128}, {131, 517}, {5, 16384}, {2050, 8}, {552, 804}}) {
      EXPECT_EQ(ErrorOf(CompareWithCpu(**TestGpu(), kernel_case, size, ++seed)), "(no error)");
    }
  }
}

TEST(Cases, TheGpuAgreesOnMemoryThatOtherJobsHaveUsed) {
  SKIP_WITHOUT_GPU();
  // While one job runs, each that ends leaves its memory to the next.
  const auto running = Must((*TestGpu())->NewWorkspace({.format = {{1, 1}}}));
  uint32_t seed = 0;
  for (const Size size : {Size{64, 128}, {131, 517}, {3, 2}, {37, 136}}) {
    for (const KernelCase& kernel_case : KernelCases())
      EXPECT_EQ(ErrorOf(CompareWithCpu(**TestGpu(), kernel_case, size, ++seed)), "(no error)");
  }
}

TEST(Cases, EveryInstructionSetOfThisProcessorGivesTheSameValues) {
  const int64_t supported = hwy::SupportedTargets();
  for (const KernelCase& kernel_case : KernelCases()) {
    const auto outcome = [&](int64_t targets) {
      hwy::SetSupportedTargetsForTest(targets);
      const auto run = Must(CaseRun::Make(CpuBackend(), kernel_case, {45, 203}, 5));
      Must(run->Step());
      return Must(run->Outcome());
    };
    const std::vector<double> expected = outcome(supported);
    // Each turn takes away the best that is left.
    for (int64_t targets = supported; (targets &= targets - 1) != 0;)
      EXPECT_EQ(outcome(targets), expected) << kernel_case.name;
  }
  hwy::SetSupportedTargetsForTest(0);
}

// The CPU, but for one switch that it ignores.
class Unsmoothing : public Backend {
 public:
  std::string name() const override { return "faulty"; }
  std::string device_name() const override { return ""; }
  absl::StatusOr<std::unique_ptr<Workspace>> NewWorkspace(Scene scene) override {
    scene.smoothing = false;
    return CpuBackend().NewWorkspace(scene);
  }
};

TEST(SelfTest, NamesTheCaseThatABackEndGetsWrong) {
  Unsmoothing faulty;
  EXPECT_THAT(ErrorOf(SelfTest(faulty)), testing::StartsWith("baseline on 37×248: value"));
}

}  // namespace
}  // namespace swellgrid
