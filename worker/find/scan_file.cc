#include "worker/find/scan_file.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/cell_math.h"
#include "worker/find/vectors/rows.h"

namespace swellgrid::finding {
namespace {

constexpr double kCellMm = 0.045;
// Cells are smaller in a view too narrow for this many, and larger in one so wide that it would have more.
constexpr int kFewestCellsAcross = 64;
constexpr double kMostCells = 40000;
constexpr double kAssumedViewMm = 6;
constexpr double kLeastAssumedPxPerMm = 16;

int CellPxOf(Size size, double px_per_mm) {
  const double across = std::max(size.height, size.width);
  const double wanted = std::min(std::round(kCellMm * px_per_mm), std::floor(across / kFewestCellsAcross));
  return static_cast<int>(std::max(wanted, std::ceil(std::sqrt(size.pixels() / kMostCells))));
}

template <typename T>
absl::Status ReadValues(const InputFile& file, uint64_t offset, std::span<T> values) {
  return file.ReadAt(offset, {reinterpret_cast<uint8_t*>(values.data()), values.size_bytes()});
}

FilmSetup SetupOf(const ScanHeader& header) {
  FilmSetup setup{{{header.height, header.width}, static_cast<PixelType>(header.pixel_type)}};
  if (header.fps > 0) setup.fps = header.fps;
  if (header.px_per_mm > 0) setup.px_per_mm = header.px_per_mm;
  return setup;
}

absl::Status NoScan(const Path& path) {
  return absl::DataLossError(
      fmt::format("{}: it is no whole scan by this version of swellgrid", path.string()));
}

absl::StatusOr<ScanHeader> HeaderOf(FileSystem& files, const Path& path) {
  SG_ASSIGN_OR_RETURN(const InputFile file, files.Open(path));
  ScanHeader header;
  if (file.info().size < sizeof header) return NoScan(path);
  SG_RETURN_IF_ERROR(ReadValues(file, 0, std::span(&header, 1)));
  const auto is_side = [](int side) { return side > 0 && side <= kMaxFrameSide; };
  if (header.magic != ScanHeader::kMagic || !is_side(header.height) || !is_side(header.width) ||
      header.frames <= 0 || header.frames > file.info().size / (2 * sizeof(double))) {
    return NoScan(path);
  }
  return header;
}

}  // namespace

Sampling::Sampling(const FilmSetup& setup)
    : fps(setup.fps.value_or(1)),
      px_per_mm(setup.px_per_mm.value_or(
          std::max(std::max(setup.format.size.height, setup.format.size.width) / kAssumedViewMm,
                   kLeastAssumedPxPerMm))),
      cell_px(CellPxOf(setup.format.size, px_per_mm)),
      cells(CellsOf(setup.format.size, cell_px)) {
  static_assert(kMaxFrameSide / kFewestCellsAcross <= kMaxCellPx);
}

// Steps end halfway between the frames of an even clock, so that its rounding moves no frame.
int64_t Sampling::StepAt(double seconds) const {
  const double frames = std::round(fps);
  return static_cast<int64_t>(std::floor(frames > 1 ? (seconds * fps + 0.5) / frames : 2 * seconds));
}

StepForm FormOf(const ScanHeader& header, size_t step, size_t steps) {
  if (step == 0 && header.continues != 0) return StepForm::kFrames;
  return step + 1 == steps ? StepForm::kSums : StepForm::kPacked;
}

void StepMean::Add(std::span<const float> cells) {
  if (frames_ == 0) return Resume(cells, 1);
  AddMultiple(sums_, 1, cells.data());
  ++frames_;
}

void StepMean::Resume(std::span<const float> sums, int frames) {
  sums_.assign(sums.begin(), sums.end());
  frames_ = frames;
}

void StepMean::Take(PackedStep& step) {
  // Far inside the range of floats, which the sums of extreme pixels may have left.
  constexpr float kLargest = 1e30F;
  const auto [low, high] = ClampAndMeasure(sums_, kLargest);
  step.codes.resize(sums_.size());
  Encode(sums_, low, high - low > 1 / kLargest ? 65535 / (high - low) : 0, step.codes.data());
  const auto frames = static_cast<float>(std::exchange(frames_, 0));
  step.low = low / frames;
  step.unit = (high - low) / 65535 / frames;
}

std::vector<int> StepStarts(const Sampling& sampling, std::span<const double> seconds) {
  std::vector<int> starts;
  for (int i = 0; i < std::ssize(seconds); ++i) {
    if (i == 0 || sampling.StepAt(seconds[i]) != sampling.StepAt(seconds[i - 1])) starts.push_back(i);
  }
  starts.push_back(static_cast<int>(seconds.size()));
  return starts;
}

absl::StatusOr<ScanReader> ScanReader::Open(FileSystem& files, std::span<const Path> scans) {
  if (scans.empty()) return absl::InternalError("there is no scan to search");
  std::vector<std::pair<ScanHeader, Path>> parts;
  for (const Path& path : scans) {
    SG_ASSIGN_OR_RETURN(const ScanHeader header, HeaderOf(files, path));
    parts.emplace_back(header, path);
  }
  std::ranges::sort(parts, {}, [](const auto& part) { return part.first.first_frame; });
  ScanReader reader;
  reader.files_ = &files;
  reader.setup_ = SetupOf(parts[0].first);
  reader.cells_ = Sampling(reader.setup_).cells.pixels();
  for (const auto& [header, path] : parts) {
    const FilmSetup setup = SetupOf(header);
    if (setup.format != reader.setup_.format || setup.fps != reader.setup_.fps ||
        setup.px_per_mm != reader.setup_.px_per_mm || header.first_frame != std::ssize(reader.seconds_)) {
      return absl::InternalError(
          fmt::format("{}: it does not follow on from the other scans", path.string()));
    }
    SG_RETURN_IF_ERROR(reader.Append(path, header));
  }
  const auto is_finite = [](double seconds) { return std::isfinite(seconds); };
  if (!std::ranges::all_of(reader.seconds_, is_finite) || !std::ranges::is_sorted(reader.seconds_))
    return BadInput("the frames' times do not go forward; give the rate with --fps");
  reader.starts_ = StepStarts(Sampling(reader.setup_), reader.seconds_);
  return reader;
}

absl::Status ScanReader::Append(const Path& path, const ScanHeader& header) {
  SG_ASSIGN_OR_RETURN(const InputFile file, files_->Open(path));
  seconds_.resize(seconds_.size() + header.frames);
  means_.resize(seconds_.size());
  const std::span<double> seconds = std::span(seconds_).last(header.frames);
  SG_RETURN_IF_ERROR(ReadValues(file, sizeof header, seconds));
  uint64_t offset = sizeof header + seconds.size_bytes();
  const std::vector<int> starts = StepStarts(Sampling(setup_), seconds);
  for (size_t step = 0; step + 1 < starts.size(); ++step) {
    const StepForm form = FormOf(header, step, starts.size() - 1);
    for (int frame = starts[step]; frame < starts[step + 1]; ++frame) {
      places_.push_back({static_cast<int>(paths_.size()), form, offset});
      if (form == StepForm::kFrames) offset += sizeof(float) * cells_;
    }
    if (form == StepForm::kSums) offset += sizeof(float) * cells_;
    if (form == StepForm::kPacked) offset += 2 * sizeof(float) + sizeof(uint16_t) * cells_;
  }
  if (offset + seconds.size_bytes() != file.info().size) return NoScan(path);
  paths_.push_back(path);
  return ReadValues(file, offset, std::span(means_).last(header.frames));
}

double ScanReader::SecondsOf(int step) const {
  return std::accumulate(seconds_.begin() + starts_[step], seconds_.begin() + starts_[step + 1], 0.0) /
         (starts_[step + 1] - starts_[step]);
}

int ScanReader::StepOf(int frame) const {
  return static_cast<int>(std::ranges::upper_bound(starts_, frame) - starts_.begin()) - 1;
}

absl::StatusOr<std::shared_ptr<const InputFile>> ScanReader::FileOf(int scan) const {
  constexpr size_t kMostOpen = 8;
  const std::lock_guard lock(open_->mutex);
  if (const auto known = open_->files.find(scan); known != open_->files.end()) return known->second;
  if (open_->files.size() == kMostOpen) open_->files.clear();
  SG_ASSIGN_OR_RETURN(InputFile file, files_->Open(paths_[scan]));
  return open_->files[scan] = std::make_shared<const InputFile>(std::move(file));
}

absl::Status ScanReader::Read(int step, PackedStep& into) const {
  const int first = starts_[step], end = starts_[step + 1];
  if (const Place& place = places_[first]; place.form == StepForm::kPacked) {
    SG_ASSIGN_OR_RETURN(const auto file, FileOf(place.scan));
    std::array<float, 2> scale{};
    SG_RETURN_IF_ERROR(ReadValues(*file, place.offset, std::span<float>(scale)));
    into.low = scale[0];
    into.unit = scale[1];
    into.codes.resize(cells_);
    return ReadValues(*file, place.offset + sizeof scale, std::span(into.codes));
  }
  StepMean mean;
  std::vector<float> cells(cells_);
  for (int frame = first; frame < end; ++frame) {
    const Place& place = places_[frame];
    const bool summed = place.form == StepForm::kSums;
    if (summed && frame + 1 < end && places_[frame + 1].scan == place.scan) continue;
    SG_ASSIGN_OR_RETURN(const auto file, FileOf(place.scan));
    SG_RETURN_IF_ERROR(ReadValues(*file, place.offset, std::span(cells)));
    summed ? mean.Resume(cells, frame + 1 - first) : mean.Add(cells);
  }
  mean.Take(into);
  return absl::OkStatus();
}

}  // namespace swellgrid::finding
