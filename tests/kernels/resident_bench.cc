// Times the GPU's streaming kernels on frames that are already on the card, against the card's own copy.
//
// A pass takes kFrames different frames, more than any cache holds, spread over kLanes streams as a job's
// lanes are. It is replayed as a graph, so that the host's time to queue it does not count. Bytes are the
// least that a kernel must read and write; the ROI and the baseline count for each frame, though frames share
// them and the cache may keep them.

#include <algorithm>
#include <cstdio>
#include <deque>
#include <functional>
#include <random>
#include <vector>

#include "kernels/backend.h"
#include "kernels/cuda/device.h"
#include "kernels/cuda/kernels.h"

namespace swellgrid::cuda {
namespace {

constexpr Size kSize = {2048, 3072};
constexpr size_t kPixels = kSize.pixels(), kMaskBytes = kPixels / 8;
constexpr int kFrames = 64, kLanes = 4;

struct Frame {
  DeviceMemory pixels, committed, exclude, composed, measured, results, floats, grey, rgb;
};

class ResidentBench {
 public:
  absl::Status Run() {
    SG_RETURN_IF_ERROR(Fill());
    const size_t copied = 4 * kPixels;
    SG_ASSIGN_OR_RETURN(const double copy_us, Microseconds([&](cudaStream_t stream, Frame& frame) {
                          cudaMemcpyAsync(frame.floats.data(), frame.rgb.data(), copied,
                                          cudaMemcpyDeviceToDevice, stream);
                        }));
    copy_bytes_per_us_ = 2 * copied / copy_us;
    fmt::print("{:<36} {:>10} {:>8} {:>8}\n", "per 2048×3072 frame", "µs", "GB/s", "of copy");
    Print("copy", copy_us, 2 * copied);

    const Step compose = [&](cudaStream_t stream, Frame& frame) {
      Compose(stream,
              {.committed = frame.committed.data<uint64_t>(),
               .exclude = frame.exclude.data<uint64_t>(),
               .roi = roi_.data<uint64_t>()},
              kPixels / 64, frame.composed.data<uint64_t>(), frame.measured.data<uint64_t>(),
              frame.results.data<uint32_t>());
    };
    const Step sum = [&](cudaStream_t stream, Frame& frame) {
      SumInRoi(stream, ViewOf(frame), roi_.data<uint32_t>(), frame.results.data<double>() + 1);
    };
    const Step smooth = [&](cudaStream_t stream, Frame& frame) {
      Process(stream, {ViewOf(frame), true}, {0, kSize.height}, frame.floats.data<float>());
    };
    const Step stretch = [&](cudaStream_t stream, Frame& frame) {
      StretchToGrey(stream, {ViewOf(frame), true, baseline_.data<float>()}, {-50, 60}, frame.grey.data());
    };
    const Step overlay = [&](cudaStream_t stream, Frame& frame) {
      PaintOverlay(stream, frame.grey.data(), {frame.composed.data<uint64_t>(), kSize.width / 64}, kSize,
                   frame.rgb.data());
    };
    const std::tuple<const char*, size_t, Step> rows[] = {
        {"compose and areas", 5 * kMaskBytes, compose},
        {"ROI sum", kPixels + kMaskBytes, sum},
        {"smooth, for the baseline", 5 * kPixels, smooth},
        {"smooth, subtract, normalize", 6 * kPixels, stretch},
        {"overlay", 4 * kPixels + kMaskBytes, overlay},
        {"the chain: all but the baseline's", 11 * kPixels + 7 * kMaskBytes,
         [&](cudaStream_t stream, Frame& frame) {
           for (const Step& step : {compose, sum, stretch, overlay}) step(stream, frame);
         }}};
    for (const auto& [name, bytes, step] : rows) {
      SG_ASSIGN_OR_RETURN(const double us, Microseconds(step));
      Print(name, us, bytes);
    }
    return absl::OkStatus();
  }

 private:
  using Step = std::function<void(cudaStream_t, Frame&)>;

  static FrameView ViewOf(const Frame& frame) { return {{kSize}, frame.pixels.data()}; }

  void Print(const char* name, double us, size_t bytes) const {
    fmt::print("{:<36} {:>10.2f} {:>8.0f} {:>7.0f}%\n", name, us, bytes / us / 1e3,
               100 * bytes / us / copy_bytes_per_us_);
  }

  absl::Status Fill() {
    for (int lane = 0; lane < kLanes; ++lane) SG_RETURN_IF_ERROR(streams_.emplace_back(0).Enter());
    Stream& stream = streams_[0];
    std::minstd_rand random;
    std::vector<uint8_t> noise(4 * kPixels + kFrames);
    std::generate(noise.begin(), noise.end(), [&] { return random() >> 8; });
    const std::vector<float> baseline(noise.begin(), noise.begin() + kPixels);
    SG_RETURN_IF_ERROR(stream.Upload(std::span(baseline), baseline_));
    SG_RETURN_IF_ERROR(stream.Upload(std::span(noise).last(kMaskBytes), roi_));
    for (Frame& frame : frames_) {
      const std::pair<DeviceMemory*, size_t> buffers[] = {
          {&frame.pixels, kPixels},      {&frame.committed, kMaskBytes},
          {&frame.exclude, kMaskBytes},  {&frame.composed, kMaskBytes},
          {&frame.measured, kMaskBytes}, {&frame.results, 8 + 8 * kPartialSums},
          {&frame.floats, 4 * kPixels},  {&frame.grey, kPixels},
          {&frame.rgb, 4 * kPixels}};
      for (const auto& [memory, bytes] : buffers)
        SG_RETURN_IF_ERROR(stream.Upload(std::span(noise).subspan(random() % kFrames, bytes), *memory));
    }
    return stream.Wait();
  }

  absl::StatusOr<cudaGraphExec_t> Capture(const Step& step, cudaEvent_t link) {
    cudaStream_t first = streams_[0].get();
    SG_CUDA(cudaStreamBeginCapture, first, cudaStreamCaptureModeGlobal);
    SG_CUDA(cudaEventRecord, link, first);
    for (int lane = 1; lane < kLanes; ++lane) SG_CUDA(cudaStreamWaitEvent, streams_[lane].get(), link, 0);
    for (int i = 0; i < kFrames; ++i) step(streams_[i % kLanes].get(), frames_[i]);
    for (int lane = 1; lane < kLanes; ++lane) {
      SG_CUDA(cudaEventRecord, link, streams_[lane].get());
      SG_CUDA(cudaStreamWaitEvent, first, link, 0);
    }
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t pass = nullptr;
    SG_CUDA(cudaStreamEndCapture, first, &graph);
    SG_CUDA(cudaGraphInstantiate, &pass, graph, 0);
    return pass;
  }

  // Per frame, in the median pass.
  absl::StatusOr<double> Microseconds(const Step& step) {
    cudaEvent_t link = nullptr, start = nullptr, end = nullptr;
    for (cudaEvent_t* event : {&link, &start, &end}) SG_CUDA(cudaEventCreate, event);
    SG_ASSIGN_OR_RETURN(cudaGraphExec_t pass, Capture(step, link));
    std::vector<float> passes_ms(21);
    for (float& ms : passes_ms) {
      SG_CUDA(cudaGraphLaunch, pass,
              streams_[0].get());  // Keeps the card busy while the timed pass is queued.
      SG_CUDA(cudaEventRecord, start, streams_[0].get());
      SG_CUDA(cudaGraphLaunch, pass, streams_[0].get());
      SG_CUDA(cudaEventRecord, end, streams_[0].get());
      SG_RETURN_IF_ERROR(streams_[0].Wait());
      SG_CUDA(cudaEventElapsedTime, &ms, start, end);
    }
    std::sort(passes_ms.begin(), passes_ms.end());
    return 1e3 * passes_ms[passes_ms.size() / 2] / kFrames;
  }

  double copy_bytes_per_us_ = 0;
  Frame frames_[kFrames];
  DeviceMemory roi_, baseline_;
  std::deque<Stream> streams_;
};

}  // namespace
}  // namespace swellgrid::cuda

int main() {
  absl::Status status = swellgrid::OpenCudaBackend(0).status();
  if (status.ok()) status = swellgrid::cuda::ResidentBench().Run();
  if (!status.ok()) fmt::print(stderr, "{}\n", swellgrid::Message(status));
  return status.ok() ? 0 : 1;
}
