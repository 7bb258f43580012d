#ifndef SWELLGRID_TESTS_SUPPORT_ON_EACH_BACKEND_H_
#define SWELLGRID_TESTS_SUPPORT_ON_EACH_BACKEND_H_

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "core/base/status.h"
#include "kernels/backend.h"

namespace swellgrid {

// The first GPU, opened once, or why there is none.
inline const absl::StatusOr<std::unique_ptr<Backend>>& TestGpu() {
  static const auto gpu = OpenCudaBackend(0);
  return gpu;
}

#define SKIP_WITHOUT_GPU() \
  if (!TestGpu().ok()) GTEST_SKIP() << "needs a GPU: " << Message(TestGpu().status())

// A suite that both back ends must pass. Follow it with INSTANTIATE_ON_EACH_BACKEND.
class OnEachBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cpu") return;
    SKIP_WITHOUT_GPU();
  }

  static Backend& backend() { return GetParam() == "cpu" ? CpuBackend() : **TestGpu(); }
};

#define INSTANTIATE_ON_EACH_BACKEND(suite)                          \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("cpu", "cuda"), \
                           [](const auto& named) { return named.param; })

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SUPPORT_ON_EACH_BACKEND_H_
