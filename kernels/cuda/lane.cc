#include <array>
#include <cfloat>
#include <cstring>
#include <numeric>

#include "kernels/cell_math.h"
#include "kernels/cuda/workspace.h"

namespace swellgrid::cuda {
namespace {

class CudaLane : public Lane {
 public:
  explicit CudaLane(CudaWorkspace& workspace)
      : workspace_(workspace),
        scene_(workspace.scene()),
        size_(scene_.format.size),
        memory_(workspace.pool().Take()),
        stream_(memory_->stream) {}
  ~CudaLane() override { workspace_.pool().GiveBack(std::move(memory_)); }

  absl::StatusOr<MutableBytes> FrameBuffer() override {
    SG_RETURN_IF_ERROR(stream_.Enter());
    SG_RETURN_IF_ERROR(memory_->frame_buffer.Resize(scene_.format.bytes()));
    SG_RETURN_IF_ERROR(stream_.Wait());  // The last frame may still be on its way.
    return memory_->frame_buffer.bytes();
  }

  absl::Status Load(const uint8_t* pixels, Point offset) override {
    SG_RETURN_IF_ERROR(stream_.Enter());
    // The sum reads whole vectors, and ignores what lies past the frame's end.
    if (on_host_.empty()) SG_RETURN_IF_ERROR(stream_.Fill(memory_->frame, scene_.format.bytes() + 16, 0));
    on_host_ = {pixels, scene_.format.bytes()};
    offset_ = offset;
    has_levelled_ = has_analysis_ = false;
    return stream_.Upload(on_host_, memory_->frame);
  }

  absl::Status Compose(const MaskLayers& layers, ComposedMask& mask) override {
    SG_RETURN_IF_ERROR(stream_.Enter());
    const std::array given = {layers.committed, layers.paint_plus, layers.paint_minus, layers.include,
                              layers.exclude};
    std::array<const uint64_t*, given.size()> words{};
    for (size_t i = 0; i < given.size(); ++i) {
      if (!given[i]) continue;
      // Regions stay the same over many frames.
      if (given[i] != uploaded_[i]) SG_RETURN_IF_ERROR(stream_.Upload(given[i]->words(), memory_->layers[i]));
      uploaded_[i] = given[i];
      words[i] = memory_->layers[i].data<uint64_t>();
    }
    const std::span<uint64_t> composed = mask.composed.words();
    SG_RETURN_IF_ERROR(memory_->composed.Reserve(composed.size_bytes()));
    SG_RETURN_IF_ERROR(memory_->measured.Reserve(composed.size_bytes()));
    std::array<uint32_t, 2> counts{};
    SG_RETURN_IF_ERROR(stream_.Fill(memory_->results, sizeof counts, 0));
    cuda::Compose(stream_.get(), {words[0], words[1], words[2], words[3], words[4], workspace_.roi()},
                  composed.size(), memory_->composed.data<uint64_t>(), memory_->measured.data<uint64_t>(),
                  memory_->results.data<uint32_t>());
    SG_RETURN_IF_ERROR(stream_.Copy(composed.data(), memory_->composed.data(), composed.size_bytes()));
    SG_RETURN_IF_ERROR(
        stream_.Copy(mask.measured.words().data(), memory_->measured.data(), composed.size_bytes()));
    SG_RETURN_IF_ERROR(stream_.Download(memory_->results.data(), std::span<uint32_t>(counts)));
    mask.composed_px = counts[0];
    mask.measured_px = counts[1];
    return absl::OkStatus();
  }

  absl::StatusOr<double> SumInRoi() override {
    SG_RETURN_IF_ERROR(stream_.Enter());
    std::array<double, kPartialSums> sums{};
    SG_RETURN_IF_ERROR(memory_->results.Reserve(sizeof sums));
    cuda::SumInRoi(stream_.get(), frame(), workspace_.flat_roi(), memory_->results.data<double>());
    SG_RETURN_IF_ERROR(stream_.Download(memory_->results.data(), std::span<double>(sums)));
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

  absl::Status CellMeans(int cell_px, std::span<float> means) override {
    SG_RETURN_IF_ERROR(stream_.Enter());
    SG_RETURN_IF_ERROR(
        memory_->columns.Reserve(sizeof(double) * CellsOf(size_, cell_px).height * size_.width));
    SG_RETURN_IF_ERROR(memory_->results.Reserve(means.size_bytes()));
    // A copy to memory that is not pinned would hold up the other lanes' copies.
    SG_RETURN_IF_ERROR(memory_->means.Resize(means.size_bytes()));
    cuda::CellMeans(stream_.get(), frame(), cell_px, memory_->columns.data(), memory_->results.data<float>());
    SG_RETURN_IF_ERROR(stream_.Download(memory_->results.data(), memory_->means.bytes()));
    std::memcpy(means.data(), memory_->means.bytes().data(), means.size_bytes());
    return absl::OkStatus();
  }

  absl::Status AddToBand(int slot) override {
    SG_ASSIGN_OR_RETURN(Chain chain, AnalysisChain());
    chain.baseline = nullptr;
    Process(stream_.get(), chain, workspace_.band_rows(), workspace_.band_slot(slot));
    return stream_.Wait();
  }

  absl::Status CopyProcessed(std::span<float> values) override {
    SG_ASSIGN_OR_RETURN(const Chain chain, AnalysisChain());
    SG_RETURN_IF_ERROR(memory_->results.Reserve(values.size_bytes()));
    Process(stream_.get(), chain, {0, size_.height}, memory_->results.data<float>());
    return stream_.Download(memory_->results.data(), values);
  }

  absl::Status SampleProcessed(std::span<const uint32_t> places, std::span<float> values) override {
    if (places.empty()) return absl::OkStatus();
    SG_ASSIGN_OR_RETURN(const Chain chain, AnalysisChain());
    SG_RETURN_IF_ERROR(stream_.Upload(places, memory_->arguments));
    SG_RETURN_IF_ERROR(memory_->results.Reserve(values.size_bytes()));
    Sample(stream_.get(), chain, memory_->arguments.data<uint32_t>(), places.size(),
           memory_->results.data<float>());
    return stream_.Download(memory_->results.data(), values);
  }

  absl::Status Render(Picture picture, Encoding encoding, std::optional<Range> range,
                      const PictureSink& sink) override {
    if (picture == Picture::kSource && encoding == Encoding::kPixels) return sink(on_host_);
    SG_RETURN_IF_ERROR(stream_.Enter());
    FrameView shown = frame();
    if (IsAnalysis(picture)) {
      SG_ASSIGN_OR_RETURN(const Chain chain, AnalysisChain());
      if (!std::exchange(has_analysis_, true)) SG_RETURN_IF_ERROR(Stretch(chain, range, memory_->analysis));
      shown = {{size_}, memory_->analysis.data()};
    } else if (picture != Picture::kSource && scene_.format.type != PixelType::kUint8) {
      SG_RETURN_IF_ERROR(Stretch({frame()}, std::nullopt, memory_->grey));
      shown = {{size_}, memory_->grey.data()};
    }
    return memory_->encoder.Encode(stream_, shown,
                                   IsOverlay(picture) ? workspace_.ViewOf(memory_->composed) : MaskView(),
                                   encoding, sink);
  }

  absl::Status Advances(std::span<const OutlinePair> pairs, double min_px,
                        std::span<Advance> advances) override {
    if (pairs.empty()) return absl::OkStatus();
    SG_RETURN_IF_ERROR(stream_.Enter());
    std::vector<Point> points;
    std::vector<Extent> boxes;
    for (const OutlinePair& pair : pairs) {
      points.insert(points.end(), pair.before.begin(), pair.before.end());
      points.insert(points.end(), pair.now.begin(), pair.now.end());
      AppendBoxes(pair.before, boxes);
    }
    SG_RETURN_IF_ERROR(stream_.Upload(std::span(points), memory_->points));
    SG_RETURN_IF_ERROR(stream_.Upload(std::span(boxes), memory_->boxes));
    std::vector<PolygonAndPoints> on_device;
    const Point* next_point = memory_->points.data<Point>();
    const Extent* next_box = memory_->boxes.data<Extent>();
    for (const OutlinePair& pair : pairs) {
      const BoxedPolygon polygon{next_point, static_cast<int>(pair.before.size()), next_box};
      on_device.push_back({polygon, next_point + polygon.count, static_cast<int>(pair.now.size())});
      next_point += pair.before.size() + pair.now.size();
      next_box += polygon.small_boxes() + polygon.large_boxes();
    }
    SG_RETURN_IF_ERROR(stream_.Upload(std::span(on_device), memory_->arguments));
    SG_RETURN_IF_ERROR(memory_->results.Reserve(advances.size_bytes()));
    MeasureAdvances(stream_.get(), memory_->arguments.data<PolygonAndPoints>(), pairs.size(), min_px,
                    memory_->results.data<Advance>());
    return stream_.Download(memory_->results.data(), advances);
  }

 private:
  FrameView frame() const { return {scene_.format, memory_->frame.data()}; }

  absl::StatusOr<Chain> AnalysisChain() {
    SG_RETURN_IF_ERROR(stream_.Enter());
    if (!scene_.levelled()) return Chain{frame(), scene_.smoothing, workspace_.baseline()};
    if (!std::exchange(has_levelled_, true)) {
      // The rows' medians follow the plane.
      SG_RETURN_IF_ERROR(memory_->levelled.Reserve(sizeof(float) * (size_.pixels() + size_.height + 1)));
      auto* plane = memory_->levelled.data<float>();
      ShiftBack(stream_.get(), frame(), offset_, plane);
      if (scene_.bar_denoise) RemoveBars(stream_.get(), plane, size_, plane + size_.pixels());
    }
    return Chain{
        {{size_, PixelType::kFloat32}, memory_->levelled.data()}, scene_.smoothing, workspace_.baseline()};
  }

  absl::Status Stretch(const Chain& chain, std::optional<Range> range, DeviceMemory& grey) {
    if (!range) {
      std::array<int32_t, 2> keys = {RankKey(FLT_MAX), RankKey(-FLT_MAX)};
      SG_RETURN_IF_ERROR(stream_.Upload(std::span<int32_t>(keys), memory_->results));
      FindRange(stream_.get(), chain, memory_->results.data<int32_t>());
      SG_RETURN_IF_ERROR(stream_.Download(memory_->results.data(), std::span<int32_t>(keys)));
      range = {FromRankKey(keys[0]), FromRankKey(keys[1])};
    }
    SG_RETURN_IF_ERROR(grey.Reserve(size_.pixels()));
    StretchToGrey(stream_.get(), chain, *range, grey.data());
    return absl::OkStatus();
  }

  CudaWorkspace& workspace_;
  const Scene& scene_;
  const Size size_;
  std::unique_ptr<LaneMemory> memory_;
  Stream& stream_;
  Bytes on_host_;
  Point offset_;
  bool has_levelled_ = false;
  bool has_analysis_ = false;
  std::array<std::shared_ptr<const BitMask>, 5> uploaded_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Lane>> CudaWorkspace::NewLane() { return std::make_unique<CudaLane>(*this); }

}  // namespace swellgrid::cuda
