#include <array>
#include <cfloat>
#include <cstring>
#include <numeric>

#include "kernels/cell_math.h"
#include "kernels/cuda/picture_encoder.h"
#include "kernels/cuda/workspace.h"

namespace swellgrid::cuda {
namespace {

class CudaLane : public Lane {
 public:
  explicit CudaLane(CudaWorkspace& workspace)
      : workspace_(workspace),
        scene_(workspace.scene()),
        size_(scene_.format.size),
        stream_(workspace.device()) {}

  absl::StatusOr<MutableBytes> FrameBuffer() override {
    SG_RETURN_IF_ERROR(stream_.Enter());
    SG_RETURN_IF_ERROR(frame_buffer_.Reserve(scene_.format.bytes()));
    SG_RETURN_IF_ERROR(stream_.Wait());  // The last frame may still be on its way.
    return frame_buffer_.bytes();
  }

  absl::Status Load(const uint8_t* pixels, Point offset) override {
    SG_RETURN_IF_ERROR(stream_.Enter());
    on_host_ = {pixels, scene_.format.bytes()};
    offset_ = offset;
    has_levelled_ = has_analysis_ = false;
    // The sum reads whole vectors, and ignores what lies past the frame's end.
    if (frame_.data() == nullptr) SG_RETURN_IF_ERROR(stream_.Fill(frame_, on_host_.size() + 16, 0));
    return stream_.Upload(on_host_, frame_);
  }

  absl::Status Compose(const MaskLayers& layers, ComposedMask& mask) override {
    SG_RETURN_IF_ERROR(stream_.Enter());
    const std::array given = {layers.committed, layers.paint_plus, layers.paint_minus, layers.include,
                              layers.exclude};
    std::array<const uint64_t*, given.size()> words{};
    for (size_t i = 0; i < given.size(); ++i) {
      if (!given[i]) continue;
      // Regions stay the same over many frames.
      if (given[i] != uploaded_[i]) SG_RETURN_IF_ERROR(stream_.Upload(given[i]->words(), layers_[i]));
      uploaded_[i] = given[i];
      words[i] = layers_[i].data<uint64_t>();
    }
    const std::span<uint64_t> composed = mask.composed.words();
    SG_RETURN_IF_ERROR(composed_.Reserve(composed.size_bytes()));
    SG_RETURN_IF_ERROR(measured_.Reserve(composed.size_bytes()));
    std::array<uint32_t, 2> counts{};
    SG_RETURN_IF_ERROR(stream_.Fill(results_, sizeof counts, 0));
    cuda::Compose(stream_.get(), {words[0], words[1], words[2], words[3], words[4], workspace_.roi()},
                  composed.size(), composed_.data<uint64_t>(), measured_.data<uint64_t>(),
                  results_.data<uint32_t>());
    SG_RETURN_IF_ERROR(stream_.Copy(composed.data(), composed_.data(), composed.size_bytes()));
    SG_RETURN_IF_ERROR(stream_.Copy(mask.measured.words().data(), measured_.data(), composed.size_bytes()));
    SG_RETURN_IF_ERROR(stream_.Download(results_.data(), std::span<uint32_t>(counts)));
    mask.composed_px = counts[0];
    mask.measured_px = counts[1];
    return absl::OkStatus();
  }

  absl::StatusOr<double> SumInRoi() override {
    SG_RETURN_IF_ERROR(stream_.Enter());
    std::array<double, kPartialSums> sums{};
    SG_RETURN_IF_ERROR(results_.Reserve(sizeof sums));
    cuda::SumInRoi(stream_.get(), frame(), workspace_.flat_roi(), results_.data<double>());
    SG_RETURN_IF_ERROR(stream_.Download(results_.data(), std::span<double>(sums)));
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

  absl::Status CellMeans(int cell_px, std::span<float> means) override {
    SG_RETURN_IF_ERROR(stream_.Enter());
    SG_RETURN_IF_ERROR(columns_.Reserve(sizeof(double) * CellsOf(size_, cell_px).height * size_.width));
    SG_RETURN_IF_ERROR(results_.Reserve(means.size_bytes()));
    // A copy to memory that is not pinned would hold up the other lanes' copies.
    SG_RETURN_IF_ERROR(means_.Reserve(means.size_bytes()));
    cuda::CellMeans(stream_.get(), frame(), cell_px, columns_.data(), results_.data<float>());
    SG_RETURN_IF_ERROR(stream_.Download(results_.data(), means_.bytes()));
    std::memcpy(means.data(), means_.bytes().data(), means.size_bytes());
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
    SG_RETURN_IF_ERROR(results_.Reserve(values.size_bytes()));
    Process(stream_.get(), chain, {0, size_.height}, results_.data<float>());
    return stream_.Download(results_.data(), values);
  }

  absl::Status SampleProcessed(std::span<const uint32_t> places, std::span<float> values) override {
    if (places.empty()) return absl::OkStatus();
    SG_ASSIGN_OR_RETURN(const Chain chain, AnalysisChain());
    SG_RETURN_IF_ERROR(stream_.Upload(places, arguments_));
    SG_RETURN_IF_ERROR(results_.Reserve(values.size_bytes()));
    Sample(stream_.get(), chain, arguments_.data<uint32_t>(), places.size(), results_.data<float>());
    return stream_.Download(results_.data(), values);
  }

  absl::Status Render(Picture picture, Encoding encoding, std::optional<Range> range,
                      const PictureSink& sink) override {
    if (picture == Picture::kSource && encoding == Encoding::kPixels) return sink(on_host_);
    SG_RETURN_IF_ERROR(stream_.Enter());
    FrameView shown = frame();
    if (IsAnalysis(picture)) {
      SG_ASSIGN_OR_RETURN(const Chain chain, AnalysisChain());
      if (!std::exchange(has_analysis_, true)) SG_RETURN_IF_ERROR(Stretch(chain, range, analysis_));
      shown = {{size_}, analysis_.data()};
    } else if (picture != Picture::kSource && scene_.format.type != PixelType::kUint8) {
      SG_RETURN_IF_ERROR(Stretch({frame()}, std::nullopt, grey_));
      shown = {{size_}, grey_.data()};
    }
    return encoder_.Encode(stream_, shown, IsOverlay(picture) ? workspace_.ViewOf(composed_) : MaskView(),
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
    SG_RETURN_IF_ERROR(stream_.Upload(std::span(points), points_));
    SG_RETURN_IF_ERROR(stream_.Upload(std::span(boxes), boxes_));
    std::vector<PolygonAndPoints> on_device;
    const Point* next_point = points_.data<Point>();
    const Extent* next_box = boxes_.data<Extent>();
    for (const OutlinePair& pair : pairs) {
      const BoxedPolygon polygon{next_point, static_cast<int>(pair.before.size()), next_box};
      on_device.push_back({polygon, next_point + polygon.count, static_cast<int>(pair.now.size())});
      next_point += pair.before.size() + pair.now.size();
      next_box += polygon.small_boxes() + polygon.large_boxes();
    }
    SG_RETURN_IF_ERROR(stream_.Upload(std::span(on_device), arguments_));
    SG_RETURN_IF_ERROR(results_.Reserve(advances.size_bytes()));
    MeasureAdvances(stream_.get(), arguments_.data<PolygonAndPoints>(), pairs.size(), min_px,
                    results_.data<Advance>());
    return stream_.Download(results_.data(), advances);
  }

 private:
  FrameView frame() const { return {scene_.format, frame_.data()}; }

  absl::StatusOr<Chain> AnalysisChain() {
    SG_RETURN_IF_ERROR(stream_.Enter());
    if (!scene_.levelled()) return Chain{frame(), scene_.smoothing, workspace_.baseline()};
    if (!std::exchange(has_levelled_, true)) {
      // The rows' medians follow the plane.
      SG_RETURN_IF_ERROR(levelled_.Reserve(sizeof(float) * (size_.pixels() + size_.height + 1)));
      auto* plane = levelled_.data<float>();
      ShiftBack(stream_.get(), frame(), offset_, plane);
      if (scene_.bar_denoise) RemoveBars(stream_.get(), plane, size_, plane + size_.pixels());
    }
    return Chain{{{size_, PixelType::kFloat32}, levelled_.data()}, scene_.smoothing, workspace_.baseline()};
  }

  absl::Status Stretch(const Chain& chain, std::optional<Range> range, DeviceMemory& grey) {
    if (!range) {
      std::array<int32_t, 2> keys = {RankKey(FLT_MAX), RankKey(-FLT_MAX)};
      SG_RETURN_IF_ERROR(stream_.Upload(std::span<int32_t>(keys), results_));
      FindRange(stream_.get(), chain, results_.data<int32_t>());
      SG_RETURN_IF_ERROR(stream_.Download(results_.data(), std::span<int32_t>(keys)));
      range = {FromRankKey(keys[0]), FromRankKey(keys[1])};
    }
    SG_RETURN_IF_ERROR(grey.Reserve(size_.pixels()));
    StretchToGrey(stream_.get(), chain, *range, grey.data());
    return absl::OkStatus();
  }

  CudaWorkspace& workspace_;
  const Scene& scene_;
  const Size size_;
  Bytes on_host_;
  Point offset_;
  bool has_levelled_ = false;
  bool has_analysis_ = false;
  std::array<std::shared_ptr<const BitMask>, 5> uploaded_;

  PinnedMemory frame_buffer_, means_;
  std::array<DeviceMemory, 5> layers_;
  DeviceMemory frame_, composed_, measured_, levelled_, analysis_, grey_, points_, boxes_, columns_;
  // Of the operation at hand.
  DeviceMemory arguments_, results_;
  PictureEncoder encoder_;
  Stream stream_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Lane>> CudaWorkspace::NewLane() { return std::make_unique<CudaLane>(*this); }

}  // namespace swellgrid::cuda
