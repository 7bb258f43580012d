// The one list of cases behind the back ends' comparison test, the worker's self-test and the benchmark.

#ifndef SWELLGRID_KERNELS_CASES_H_
#define SWELLGRID_KERNELS_CASES_H_

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "kernels/backend.h"

namespace swellgrid {

struct KernelCase {
  enum class Operation { kCompose, kAdvances, kSum, kCells, kBaseline, kSample, kRender };

  std::string_view name;
  Operation operation = Operation::kRender;
  PixelType type = PixelType::kUint8;
  Picture picture = Picture::kSource;
  Encoding encoding = Encoding::kPixels;
  bool roi = false;
  bool bar_denoise = false;
  bool smoothing = true;
  bool stabilized = false;
  bool own_range = false;
  int baseline_frames = 0;
  int cell_px = 0;
};

std::span<const KernelCase> KernelCases();

// A case set up on a back end, over made-up frames of noise under a wave. The same seed gives the same input.
class CaseRun {
 public:
  static absl::StatusOr<std::unique_ptr<CaseRun>> Make(Backend& backend, const KernelCase& kernel_case,
                                                       Size size, uint32_t seed);

  // Does the case's operation, from the host's memory to the host's memory. It may be repeated.
  absl::Status Step();
  // All that the last step gave, PNG streams inflated, and the guard values that it was to leave alone.
  absl::StatusOr<std::vector<double>> Outcome() const;
  size_t picture_bytes() const { return picture_.size(); }

 private:
  CaseRun(const KernelCase& kernel_case, Size size, uint32_t seed);
  absl::Status Load(size_t frame);
  absl::Status TakeBaseline();
  absl::Status MeasureAdvances();

  const KernelCase case_;
  const FrameFormat format_;
  std::vector<Buffer> frames_;
  MaskLayers layers_;
  std::vector<std::vector<Point>> outlines_;
  std::vector<uint32_t> places_;
  std::unique_ptr<Workspace> workspace_;
  std::unique_ptr<Lane> lane_;

  ComposedMask mask_;
  std::vector<double> numbers_;
  std::vector<float> values_;
  std::vector<uint8_t> picture_;
};

// An error names the first value in which `backend` differs from the CPU.
absl::Status CompareWithCpu(Backend& backend, const KernelCase& kernel_case, Size size, uint32_t seed);

// Every case, on small frames.
absl::Status SelfTest(Backend& backend);

}  // namespace swellgrid

#endif  // SWELLGRID_KERNELS_CASES_H_
