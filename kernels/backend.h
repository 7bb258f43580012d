// The per-pixel and per-point work of finding and exporting, on the CPU or a GPU. Both give the same pixels
// and counts.
//
// A Backend makes a Workspace for each job, which holds what the job's threads share. Each thread works
// through a Lane of its own, one frame at a time. On a GPU a lane is a stream with pinned buffers, so one
// lane's copies overlap another's kernels. A lane allocates when it first does something, and never again for
// that.
//
// Only a GPU fails, always with kAborted. An error from a sink is passed on as it is.

#ifndef SWELLGRID_KERNELS_BACKEND_H_
#define SWELLGRID_KERNELS_BACKEND_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/bit_mask.h"
#include "core/base/image.h"
#include "kernels/outline_math.h"
#include "kernels/pixel_math.h"

namespace swellgrid {

// What holds for all frames of a job.
struct Scene {
  FrameFormat format;
  // Null for the whole frame.
  std::shared_ptr<const BitMask> roi;
  bool bar_denoise = false;
  bool smoothing = true;
  // Whether frames come with offsets.
  bool stabilized = false;

  // Whether frames pass through a plane of floats, shifted and rid of bars, before they are smoothed.
  bool levelled() const { return bar_denoise || stabilized; }
};

struct ComposedMask {
  BitMask composed;
  // Inside the ROI.
  BitMask measured;
  int64_t composed_px = 0;
  int64_t measured_px = 0;
};

// kGrey is the frame in 8 bits, stretched from its minimum to its maximum if it has another type.
enum class Picture { kSource, kGrey, kOverlay, kAnalysis, kAnalysisOverlay };

constexpr bool IsAnalysis(Picture picture) {
  return picture == Picture::kAnalysis || picture == Picture::kAnalysisOverlay;
}

constexpr bool IsOverlay(Picture picture) {
  return picture == Picture::kOverlay || picture == Picture::kAnalysisOverlay;
}

enum class Encoding {
  // Row after row; overlays are RGB.
  kPixels,
  // The zlib stream of a PNG file. For Picture::kSource the frame must be unsigned, of 8 or 16 bits.
  kPng,
};

// Takes a picture's bytes piece by piece. A piece is gone when the call returns.
using PictureSink = std::function<absl::Status(Bytes)>;

struct OutlinePair {
  std::span<const Point> before;
  std::span<const Point> now;
};

// For one thread at a time.
class Lane {
 public:
  virtual ~Lane() = default;

  // The cheapest place to Load a frame from.
  virtual absl::StatusOr<MutableBytes> FrameBuffer() = 0;
  // Makes `pixels` the lane's frame; they must not change while it is. The analysis chain shifts it back by
  // `offset`.
  virtual absl::Status Load(const uint8_t* pixels, Point offset) = 0;
  // Fills `mask`, whose bit masks have the frame's size. The lane's overlays show it for as long as it lives.
  virtual absl::Status Compose(const MaskLayers& layers, ComposedMask& mask) = 0;

  // Of the frame as it was loaded.
  virtual absl::StatusOr<double> SumInRoi() = 0;
  // The frame as it was loaded, averaged into the cells of cell_math.h. A lane keeps to one size of cell.
  virtual absl::Status CellMeans(int cell_px, std::span<float> means) = 0;
  // Puts the frame in place `slot` of the workspace's band.
  virtual absl::Status AddToBand(int slot) = 0;
  // The frame shifted, denoised, smoothed and, once the workspace has one, less the baseline: all of it, or
  // the pixels at some row-major places.
  virtual absl::Status CopyProcessed(std::span<float> values) = 0;
  virtual absl::Status SampleProcessed(std::span<const uint32_t> places, std::span<float> values) = 0;
  // Analysis pictures are stretched over `range`, the same for both, or else from their own minimum to
  // maximum.
  virtual absl::Status Render(Picture picture, Encoding encoding, std::optional<Range> range,
                              const PictureSink& sink) = 0;

  // For each pair, over the points of `now` that lie outside the polygon `before` by more than `min_px`.
  virtual absl::Status Advances(std::span<const OutlinePair> pairs, double min_px,
                                std::span<Advance> advances) = 0;
};

// NewLane and the lanes may be used side by side. The baseline is for one thread.
class Workspace {
 public:
  virtual ~Workspace() = default;

  // The workspace must outlive the lane.
  virtual absl::StatusOr<std::unique_ptr<Lane>> NewLane() = 0;

  // The baseline is the per-pixel median of `frames` processed frames. It is taken in bands of rows that fit
  // in the back end's memory, of which the host may give `host_bytes`. For each band in turn: StartBand,
  // AddToBand for every frame, FinishBand.
  virtual absl::StatusOr<std::vector<Rows>> PlanBands(int frames, uint64_t host_bytes) = 0;
  virtual absl::Status StartBand(int frames, Rows rows) = 0;
  virtual absl::Status FinishBand() = 0;
  virtual absl::Status CopyBaseline(std::span<float> values) = 0;
};

// It may be shared between threads.
class Backend {
 public:
  virtual ~Backend() = default;

  // `cpu` or `cuda`.
  virtual std::string name() const = 0;
  // The vector instructions in use, or the card.
  virtual std::string device_name() const = 0;
  virtual absl::StatusOr<std::unique_ptr<Workspace>> NewWorkspace(Scene scene) = 0;
};

Backend& CpuBackend();

// An error says why there is no GPU to use: none in the machine, an old driver, a build without CUDA.
absl::StatusOr<std::unique_ptr<Backend>> OpenCudaBackend(int device);
// `sm_75 sm_80 sm_90`, or empty in a build without CUDA.
std::string CudaArchitectures();

}  // namespace swellgrid

#endif  // SWELLGRID_KERNELS_BACKEND_H_
