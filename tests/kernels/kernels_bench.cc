// Times each kernel case on each back end, from host memory to host memory, on one lane. Averaging
// into cells is also timed on several lanes at once.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <thread>

#include "kernels/cases.h"

namespace swellgrid {
namespace {

constexpr Size kSize = {2048, 3072};

void TimeCase(benchmark::State& state, Backend* backend, KernelCase kernel_case) {
  const auto run = CaseRun::Make(*backend, kernel_case, kSize, 1);
  absl::Status status = run.ok() ? (*run)->Step() : run.status();  // The first step allocates.
  while (status.ok() && state.KeepRunning()) status = (*run)->Step();
  if (!status.ok()) return state.SkipWithError(Message(status).c_str());
  if (kernel_case.operation == KernelCase::Operation::kCells)
    state.SetBytesProcessed(state.iterations() *
                            static_cast<int64_t>(FrameFormat{kSize, kernel_case.type}.bytes()));
  if (kernel_case.encoding == Encoding::kPng) {
    state.counters["bits_per_pixel"] = 8.0 * static_cast<double>((*run)->picture_bytes()) / kSize.pixels();
  }
}

void Register(Backend& backend) {
  benchmark::AddCustomContext(backend.name(), backend.device_name());
  for (const KernelCase& kernel_case : KernelCases()) {
    auto* timed = benchmark::RegisterBenchmark(fmt::format("{}/{}", kernel_case.name, backend.name()).c_str(),
                                               TimeCase, &backend, kernel_case);
    timed->Unit(benchmark::kMillisecond)->UseRealTime();
    // A scan has a lane for each thread, and it takes several to fill the bus.
    if (kernel_case.operation == KernelCase::Operation::kCells)
      timed->ThreadRange(1, std::max(1, static_cast<int>(std::thread::hardware_concurrency())));
  }
}

}  // namespace
}  // namespace swellgrid

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::AddCustomContext("frame", swellgrid::ToString(swellgrid::kSize));
  swellgrid::Register(swellgrid::CpuBackend());
  const auto gpu = swellgrid::OpenCudaBackend(0);
  if (gpu.ok()) {
    swellgrid::Register(**gpu);
  } else {
    benchmark::AddCustomContext("cuda", "skipped: " + swellgrid::Message(gpu.status()));
  }
  benchmark::RunSpecifiedBenchmarks();
}
