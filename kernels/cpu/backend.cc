#include "kernels/backend.h"

#include <hwy/targets.h>
#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/cpu/kernels.h"

namespace swellgrid {
namespace {

using cpu::Chain;

class CpuWorkspace : public Workspace {
 public:
  explicit CpuWorkspace(Scene scene) : scene_(std::move(scene)) {
    const auto [height, width] = scene_.format.size;
    if (scene_.roi) roi_runs_ = scene_.roi->Runs();
    for (uint16_t y = 0; !scene_.roi && y < height; ++y)
      roi_runs_.push_back({y, 0, static_cast<uint16_t>(width)});
  }

  absl::StatusOr<std::unique_ptr<Lane>> NewLane() override;

  absl::StatusOr<std::vector<Rows>> PlanBands(int frames, uint64_t host_bytes) override {
    return SplitIntoBands(scene_.format.size.height, frames * scene_.format.row_bytes(), host_bytes);
  }

  // A band keeps its frames before they are levelled and smoothed, which for 8-bit frames is a quarter of the
  // memory.
  absl::Status StartBand(int frames, Rows rows) override {
    band_ = rows;
    kept_.Reserve(frames * slot_bytes());
    band_frames_.assign(frames, {});
    return absl::OkStatus();
  }

  absl::Status FinishBand() override {
    baseline_.Reserve(scene_.format.size.pixels() * sizeof(float));
    const std::vector<Comparator> network = MedianNetwork(static_cast<int>(band_frames_.size()));
    tbb::parallel_for(tbb::blocked_range(band_.begin, band_.end, 8),
                      [&](const auto& rows) { TakeMedians(network, {rows.begin(), rows.end()}); });
    if (band_.end == scene_.format.size.height) kept_ = Buffer();
    return absl::OkStatus();
  }

  absl::Status CopyBaseline(std::span<float> values) override {
    std::copy_n(baseline_.data<float>(), values.size(), values.begin());
    return absl::OkStatus();
  }

  const Scene& scene() const { return scene_; }
  std::span<const PixelRun> roi_runs() const { return roi_runs_; }
  const float* baseline() const { return baseline_.data<float>(); }
  FrameFormat levelled_format() const {
    return {scene_.format.size, scene_.levelled() ? PixelType::kFloat32 : scene_.format.type};
  }

  void Keep(int slot, FrameView frame, Point offset, cpu::Bars bars) {
    // A shifted row is a blend of two.
    const Rows wanted = WithNeighbours(band_);
    const int down = scene_.levelled() ? Shift(offset).dy : 0, last_row = scene_.format.size.height - 1;
    const int first = std::clamp(wanted.begin + down, 0, last_row),
              last = std::clamp(wanted.end + down, 0, last_row);
    uint8_t* rows = kept_.data() + slot * slot_bytes();
    const size_t row_bytes = scene_.format.row_bytes();
    std::memcpy(rows, frame.data + first * row_bytes, (last - first + 1) * row_bytes);
    band_frames_[slot] = {{scene_.format, rows}, first, offset, std::move(bars)};
  }

 private:
  // A frame's rows from `first_row` on.
  struct BandFrame {
    FrameView rows;
    int first_row = 0;
    Point offset;
    cpu::Bars bars;
  };

  // The rows that these are smoothed from.
  Rows WithNeighbours(Rows rows) const {
    return {std::max(rows.begin - kSmoothingRadius, 0),
            std::min(rows.end + kSmoothingRadius, scene_.format.size.height)};
  }

  size_t slot_bytes() const { return (WithNeighbours(band_).size() + 1) * scene_.format.row_bytes(); }

  void TakeMedians(std::span<const Comparator> network, Rows rows) const {
    constexpr int kRowsAtOnce = 8;
    const size_t levelled_bytes = (kRowsAtOnce + 2 * kSmoothingRadius) * levelled_format().row_bytes();
    const Buffer levelled(scene_.levelled() ? band_frames_.size() * levelled_bytes : 0);
    std::vector<Chain> chains;
    chains.reserve(band_frames_.size());
    for (const BandFrame& frame : band_frames_)
      chains.push_back({frame.rows, frame.first_row, scene_.smoothing});
    for (int y = rows.begin; y < rows.end; y += kRowsAtOnce) {
      const Rows some{y, std::min(y + kRowsAtOnce, rows.end)}, wanted = WithNeighbours(some);
      for (size_t i = 0; scene_.levelled() && i < chains.size(); ++i) {
        const BandFrame& frame = band_frames_[i];
        uint8_t* room = levelled.data() + i * levelled_bytes;
        cpu::LevelRows(frame.rows, frame.first_row, frame.offset, frame.bars, wanted,
                       reinterpret_cast<float*>(room));
        chains[i] = {{levelled_format(), room}, wanted.begin, scene_.smoothing};
      }
      cpu::MedianOf(chains, network, some, baseline_.data<float>());
    }
  }

  const Scene scene_;
  std::vector<PixelRun> roi_runs_;
  Rows band_;
  Buffer kept_;
  std::vector<BandFrame> band_frames_;
  Buffer baseline_;
};

class CpuLane : public Lane {
 public:
  explicit CpuLane(CpuWorkspace& workspace) : workspace_(workspace), scene_(workspace.scene()) {}

  absl::StatusOr<MutableBytes> FrameBuffer() override {
    frame_buffer_.Reserve(scene_.format.bytes());
    return frame_buffer_.bytes();
  }

  absl::Status Load(const uint8_t* pixels, Point offset) override {
    frame_ = {scene_.format, pixels};
    offset_ = offset;
    has_levelled_ = has_analysis_ = false;
    return absl::OkStatus();
  }

  absl::Status Compose(const MaskLayers& layers, ComposedMask& mask) override {
    cpu::Compose(layers, scene_.roi.get(), mask);
    mask_ = &mask.composed;
    return absl::OkStatus();
  }

  absl::StatusOr<double> SumInRoi() override { return cpu::SumOver(frame_, workspace_.roi_runs()); }

  absl::Status CellMeans(int cell_px, std::span<float> means) override {
    cpu::CellMeans(frame_, cell_px, columns_, means.data());
    return absl::OkStatus();
  }

  absl::Status AddToBand(int slot) override {
    if (scene_.bar_denoise) Level();
    workspace_.Keep(slot, frame_, offset_, bars_);
    return absl::OkStatus();
  }

  absl::Status CopyProcessed(std::span<float> values) override {
    cpu::Process(AnalysisChain(), {0, scene_.format.size.height}, values.data());
    return absl::OkStatus();
  }

  absl::Status SampleProcessed(std::span<const uint32_t> places, std::span<float> values) override {
    const Chain chain = AnalysisChain();
    WithPixelType(chain.frame.format.type, [&]<typename T>(T) {
      const Plane<T> plane{chain.frame.row<T>(0), scene_.format.size};
      for (size_t i = 0; i < places.size(); ++i)
        values[i] = ProcessedAt(plane, chain.smoothing, chain.baseline, places[i]);
    });
    return absl::OkStatus();
  }

  absl::Status Render(Picture picture, Encoding encoding, std::optional<Range> range,
                      const PictureSink& sink) override {
    FrameView shown = frame_;
    if (IsAnalysis(picture)) {
      if (!std::exchange(has_analysis_, true)) Stretch(AnalysisChain(), range, analysis_);
      shown = {{scene_.format.size}, analysis_.data()};
    } else if (picture != Picture::kSource && scene_.format.type != PixelType::kUint8) {
      Stretch({frame_}, std::nullopt, grey_);
      shown = {{scene_.format.size}, grey_.data()};
    }
    return cpu::Encode(shown, IsOverlay(picture) ? mask_ : nullptr, encoding, scratch_, sink);
  }

  absl::Status Advances(std::span<const OutlinePair> pairs, double min_px,
                        std::span<Advance> advances) override {
    for (size_t i = 0; i < pairs.size(); ++i) advances[i] = cpu::AdvanceOf(pairs[i], min_px);
    return absl::OkStatus();
  }

 private:
  void Level() {
    levelled_.Reserve(workspace_.levelled_format().bytes());
    if (!std::exchange(has_levelled_, true))
      bars_ = cpu::Level(frame_, offset_, scene_.bar_denoise, levelled_.data<float>());
  }

  Chain AnalysisChain() {
    if (!scene_.levelled()) return {frame_, 0, scene_.smoothing, workspace_.baseline()};
    Level();
    return {{workspace_.levelled_format(), levelled_.data()}, 0, scene_.smoothing, workspace_.baseline()};
  }

  void Stretch(const Chain& chain, std::optional<Range> range, Buffer& grey) const {
    grey.Reserve(scene_.format.size.pixels());
    cpu::StretchToGrey(chain, range ? *range : cpu::RangeOf(chain), grey.data());
  }

  CpuWorkspace& workspace_;
  const Scene& scene_;
  FrameView frame_;
  Point offset_;
  const BitMask* mask_ = nullptr;
  bool has_levelled_ = false;
  bool has_analysis_ = false;
  Buffer frame_buffer_;
  Buffer levelled_;
  cpu::Bars bars_;
  Buffer analysis_;
  Buffer grey_;
  Buffer columns_;
  cpu::PictureScratch scratch_;
};

absl::StatusOr<std::unique_ptr<Lane>> CpuWorkspace::NewLane() { return std::make_unique<CpuLane>(*this); }

class Cpu : public Backend {
 public:
  std::string name() const override { return "cpu"; }
  std::string device_name() const override {
    return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
  }
  absl::StatusOr<std::unique_ptr<Workspace>> NewWorkspace(Scene scene) override {
    return std::make_unique<CpuWorkspace>(std::move(scene));
  }
};

}  // namespace

Backend& CpuBackend() {
  static Cpu backend;
  return backend;
}

}  // namespace swellgrid
