#include "worker/find/scan.h"

#include <tbb/parallel_pipeline.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "worker/find/scan_file.h"
#include "worker/find/vectors/rows.h"

namespace swellgrid {
namespace {

template <typename T>
Bytes BytesOfValues(std::span<T> values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size_bytes()};
}

// The mean of the pixels, from the means of their cells. Those of the last row and column may be cut short.
double FrameMean(const finding::Sampling& sampling, Size size, std::span<const float> cells) {
  const int side = sampling.cell_px, width = sampling.cells.width;
  const int missing_columns = width * side - size.width,
            missing_rows = sampling.cells.height * side - size.height;
  const auto of_rows = [&](std::span<const float> rows) {
    double of_last_column = 0;
    for (size_t i = width - 1; i < rows.size(); i += width) of_last_column += rows[i];
    return finding::SumOf(rows) * side - of_last_column * missing_columns;
  };
  const double sum =
      of_rows(cells.first(cells.size() - width)) * side + of_rows(cells.last(width)) * (side - missing_rows);
  return sum / static_cast<double>(size.pixels());
}

// Appends in pieces of one size, which the system keeps in large pages: they are quicker to write, to read
// and to delete.
class PieceWriter {
 public:
  explicit PieceWriter(OutputFile& out) : out_(out) {}

  absl::Status Append(Bytes bytes) {
    while (!bytes.empty()) {
      const size_t count = std::min(bytes.size(), piece_.size() - filled_);
      std::copy_n(bytes.data(), count, piece_.data() + filled_);
      bytes = bytes.subspan(count);
      filled_ += count;
      if (filled_ == piece_.size()) SG_RETURN_IF_ERROR(Finish());
    }
    return absl::OkStatus();
  }

  absl::Status Finish() { return out_.Append(piece_.bytes().first(std::exchange(filled_, 0))); }

 private:
  OutputFile& out_;
  const Buffer piece_{256 << 10};
  size_t filled_ = 0;
};

// Makes the planes of one step at a time.
class StepScanner {
 public:
  StepScanner(const FilmSetup& setup, const FramesToScan& frames, Workspace& workspace,
              std::span<double> means)
      : size_(setup.format.size), sampling_(setup), frames_(frames), workspace_(workspace), means_(means) {}

  // `begin` and `end` are places in the scan's range.
  void Scan(int begin, int end, finding::StepForm form) {
    using enum finding::StepForm;
    planes_.clear();
    for (int i = begin; i < end && status_.ok(); ++i) {
      status_ = ScanFrame(i);
      form == kFrames ? Keep(BytesOfValues(std::span(cells_))) : mean_.Add(cells_);
    }
    if (form == kFrames || !status_.ok()) return;
    if (form == kSums) return Keep(BytesOfValues(mean_.sums()));
    mean_.Take(step_);
    const float scale[] = {step_.low, step_.unit};
    Keep(BytesOfValues(std::span<const float>(scale)));
    Keep(BytesOfValues(std::span(step_.codes)));
  }

  absl::Status WriteTo(PieceWriter& out) const { return status_.ok() ? out.Append(planes_) : status_; }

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
    means_[place] = FrameMean(sampling_, size_, cells_);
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
                        OutputFile& file) {
  if (frames.range.empty()) return absl::InternalError("there is no frame to scan");
  const finding::Sampling sampling(setup);
  std::vector<double> seconds, means(frames.range.size());
  for (FrameIndex frame = frames.range.first; frame <= frames.range.last; ++frame)
    seconds.push_back(frames.seconds ? frames.seconds(frame) : frame.value() / sampling.fps);
  // Of an uneven clock, it is not told the frame before.
  const int first = frames.range.first.value();
  const bool continues = first > 0 && (frames.seconds || sampling.StepAt((first - 1) / sampling.fps) ==
                                                             sampling.StepAt(seconds[0]));
  const finding::ScanHeader header{.height = setup.format.size.height,
                                   .width = setup.format.size.width,
                                   .pixel_type = static_cast<int>(setup.format.type),
                                   .fps = setup.fps.value_or(0),
                                   .px_per_mm = setup.px_per_mm.value_or(0),
                                   .first_frame = first,
                                   .frames = frames.range.size(),
                                   .continues = continues ? 1 : 0};
  PieceWriter out(file);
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
    scanners[step % width].Scan(starts[step], starts[step + 1], finding::FormOf(header, step, steps));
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
  SG_RETURN_IF_ERROR(out.Append(BytesOfValues(std::span(means))));
  return out.Finish();
}

}  // namespace swellgrid
