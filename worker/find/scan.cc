#include "worker/find/scan.h"

#include <tbb/parallel_pipeline.h>

#include <algorithm>
#include <atomic>

#include "worker/find/scan_file.h"

namespace swellgrid {
namespace {

template <typename T>
Bytes BytesOfValues(std::span<T> values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size_bytes()};
}

// The mean of the pixels, from the means of their cells.
double FrameMean(const finding::Sampling& sampling, Size size, const float* cells) {
  const int side = sampling.cell_px, last = sampling.cells.width - 1;
  double sum = 0;
  for (int top = 0; top < size.height; top += side, cells += last + 1) {
    double of_row = 0;
#pragma omp simd reduction(+ : of_row)
    for (int x = 0; x < last; ++x) of_row += cells[x];
    sum += (of_row * side + double{cells[last]} * (size.width - last * side)) *
           std::min(side, size.height - top);
  }
  return sum / static_cast<double>(size.pixels());
}

// Makes the planes of one step at a time.
class StepScanner {
 public:
  StepScanner(const FilmSetup& setup, const FramesToScan& frames, Workspace& workspace,
              std::span<double> means)
      : size_(setup.format.size), sampling_(setup), frames_(frames), workspace_(workspace), means_(means) {}

  // `begin` and `end` are places in the scan's range.
  void Scan(int begin, int end, bool packed) {
    planes_.clear();
    for (int i = begin; i < end && status_.ok(); ++i) {
      status_ = ScanFrame(i);
      packed ? mean_.Add(cells_) : Keep(BytesOfValues(std::span(cells_)));
    }
    if (!packed || !status_.ok()) return;
    mean_.Take(step_);
    const float scale[] = {step_.low, step_.unit};
    Keep(BytesOfValues(std::span<const float>(scale)));
    Keep(BytesOfValues(std::span(step_.codes)));
  }

  absl::Status WriteTo(OutputFile& out) const { return status_.ok() ? out.Append(planes_) : status_; }

 private:
  absl::Status ScanFrame(int place) {
    if (!lane_) {
      cells_.resize(sampling_.cells.pixels());
      SG_ASSIGN_OR_RETURN(lane_, workspace_.NewLane());
    }
    SG_ASSIGN_OR_RETURN(const MutableBytes pixels, lane_->FrameBuffer());
    SG_RETURN_IF_ERROR(frames_.read(frames_.range.first + place, pixels));
    SG_RETURN_IF_ERROR(lane_->Load(pixels.data(), {}));
    SG_RETURN_IF_ERROR(lane_->CellMeans(sampling_.cell_px, cells_));
    means_[place] = FrameMean(sampling_, size_, cells_.data());
    return absl::OkStatus();
  }

  void Keep(Bytes bytes) { planes_.insert(planes_.end(), bytes.begin(), bytes.end()); }

  Size size_;
  finding::Sampling sampling_;
  const FramesToScan& frames_;
  Workspace& workspace_;
  std::span<double> means_;
  std::unique_ptr<Lane> lane_;
  std::vector<float> cells_;
  finding::StepMean mean_;
  finding::PackedStep step_;
  std::vector<uint8_t> planes_;
  absl::Status status_;
};

}  // namespace

absl::Status ScanFrames(const FilmSetup& setup, const FramesToScan& frames, Backend& backend, int threads,
                        OutputFile& out) {
  if (frames.range.empty()) return absl::InternalError("there is no frame to scan");
  const finding::Sampling sampling(setup);
  std::vector<double> seconds, means(frames.range.size());
  for (FrameIndex frame = frames.range.first; frame <= frames.range.last; ++frame)
    seconds.push_back(frames.seconds ? frames.seconds(frame) : frame.value() / sampling.fps);
  const finding::ScanHeader header{.height = setup.format.size.height,
                                   .width = setup.format.size.width,
                                   .pixel_type = static_cast<int>(setup.format.type),
                                   .fps = setup.fps.value_or(0),
                                   .px_per_mm = setup.px_per_mm.value_or(0),
                                   .first_frame = frames.range.first.value(),
                                   .frames = frames.range.size()};
  SG_RETURN_IF_ERROR(out.Append(BytesOfValues(std::span(&header, 1))));
  SG_RETURN_IF_ERROR(out.Append(BytesOfValues(std::span(seconds))));

  const std::vector<int> starts = finding::StepStarts(sampling, seconds);
  const size_t steps = starts.size() - 1, width = std::max(threads, 1);
  SG_ASSIGN_OR_RETURN(const auto workspace, backend.NewWorkspace({.format = setup.format}));
  // Steps enter and leave in order, at most `width` at a time, so no two of them share a scanner.
  std::vector<StepScanner> scanners;
  while (scanners.size() < width) scanners.emplace_back(setup, frames, *workspace, means);
  absl::Status status;
  std::atomic<bool> failed = false;
  size_t next = 0;
  const auto start = [&](tbb::flow_control& flow) {
    if (next == steps || failed) flow.stop();
    return next++;
  };
  const auto scan = [&](size_t step) {
    scanners[step % width].Scan(starts[step], starts[step + 1], step > 0 && step + 1 < steps);
    return step;
  };
  const auto write = [&](size_t step) {
    if (status.ok()) status = scanners[step % width].WriteTo(out);
    failed = !status.ok();
  };
  tbb::parallel_pipeline(width, tbb::make_filter<void, size_t>(tbb::filter_mode::serial_in_order, start) &
                                    tbb::make_filter<size_t, size_t>(tbb::filter_mode::parallel, scan) &
                                    tbb::make_filter<size_t, void>(tbb::filter_mode::serial_in_order, write));
  SG_RETURN_IF_ERROR(status);
  return out.Append(BytesOfValues(std::span(means)));
}

}  // namespace swellgrid
