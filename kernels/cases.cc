#include "kernels/cases.h"

#include <libdeflate.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "kernels/cell_math.h"

namespace swellgrid {
namespace {

using Operation = KernelCase::Operation;
using enum PixelType;

constexpr KernelCase kCases[] = {
    {.name = "compose", .operation = Operation::kCompose, .roi = true},
    {.name = "outline_distances", .operation = Operation::kAdvances},
    {.name = "sum_uint8", .operation = Operation::kSum, .roi = true},
    {.name = "sum_int16", .operation = Operation::kSum, .type = kInt16},
    {.name = "sum_float32", .operation = Operation::kSum, .type = kFloat32, .roi = true},
    {.name = "cells_uint8", .operation = Operation::kCells, .cell_px = 17},
    {.name = "cells_uint16", .operation = Operation::kCells, .type = kUint16, .cell_px = 17},
    {.name = "cells_int16_narrow", .operation = Operation::kCells, .type = kInt16, .cell_px = 2},
    {.name = "cells_float32", .operation = Operation::kCells, .type = kFloat32, .cell_px = 9},
    {.name = "baseline", .operation = Operation::kBaseline, .baseline_frames = 30},
    {.name = "baseline_levelled",
     .operation = Operation::kBaseline,
     .type = kUint16,
     .bar_denoise = true,
     .stabilized = true,
     .baseline_frames = 7},
    {.name = "sample", .operation = Operation::kSample, .baseline_frames = 2},
    {.name = "analysis", .picture = Picture::kAnalysis, .baseline_frames = 3},
    {.name = "analysis_levelled",
     .picture = Picture::kAnalysis,
     .bar_denoise = true,
     .stabilized = true,
     .baseline_frames = 3},
    {.name = "analysis_own_range",
     .type = kUint16,
     .picture = Picture::kAnalysis,
     .smoothing = false,
     .own_range = true},
    {.name = "analysis_overlay", .picture = Picture::kAnalysisOverlay, .baseline_frames = 3},
    {.name = "overlay_float32", .type = kFloat32, .picture = Picture::kOverlay},
    {.name = "png_frame", .encoding = Encoding::kPng},
    {.name = "png_frame_uint16", .type = kUint16, .encoding = Encoding::kPng},
    {.name = "png_overlay", .picture = Picture::kOverlay, .encoding = Encoding::kPng},
    {.name = "png_analysis_overlay",
     .picture = Picture::kAnalysisOverlay,
     .encoding = Encoding::kPng,
     .baseline_frames = 3},
};

constexpr size_t kGuardValues = 64;
constexpr float kGuard = -12345;
constexpr size_t kDistinctFrames = 4;

// About as noisy as a camera: a slope, bars, and a standard deviation of two levels in 8 bits.
Buffer NoisyFrame(FrameFormat format, std::minstd_rand& random) {
  Buffer frame(format.bytes());
  WithPixelType(format.type, [&]<typename T>(T) {
    const float gain = sizeof(T) == 1 ? 1 : 15.7F, black = std::is_signed_v<T> ? -60 : 0;
    T* out = frame.data<T>();
    for (int y = 0; y < format.size.height; ++y) {
      const auto bar = static_cast<float>(random() % 2);
      for (int x = 0; x < format.size.width; ++x) {
        const auto noise = static_cast<float>(__builtin_popcount(random() >> 8 & 0xffff));
        *out++ = static_cast<T>(gain * (black + 40 + 90.0F * x / format.size.width + bar + noise));
      }
    }
  });
  return frame;
}

// A ragged ellipse that reaches `share` of the way to the frame's edges.
std::shared_ptr<const BitMask> Blob(Size size, double share, std::minstd_rand& random) {
  auto mask = std::make_shared<BitMask>(size);
  for (int y = 0; y < size.height; ++y) {
    const double across = (2.0 * y + 1) / size.height - 1;
    if (std::abs(across) >= share) continue;
    const double half = size.width / 2.0 * std::sqrt(share * share - across * across);
    const auto edge = [&](double x) {
      return static_cast<uint16_t>(
          std::clamp<double>(x + static_cast<double>(random() % 5) - 2, 0, size.width));
    };
    mask->Add({static_cast<uint16_t>(y), edge(size.width / 2.0 - half), edge(size.width / 2.0 + half)});
  }
  return mask;
}

// Its lobes cross those of the outline one step smaller.
std::vector<Point> LobedOutline(Size size, int step) {
  const double radius = std::min(size.height, size.width) / 3.0 + 2 * step + 1;
  std::vector<Point> points(static_cast<size_t>(7 * radius));
  for (size_t i = 0; i < points.size(); ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(points.size());
    const double reach = radius + 3 * std::sin(5 * angle + step);
    points[i] = {static_cast<float>(size.width / 2.0 + reach * std::cos(angle)),
                 static_cast<float>(size.height / 2.0 + reach * std::sin(angle))};
  }
  return points;
}

// It checks the stream's Adler-32 too.
absl::StatusOr<std::vector<uint8_t>> Inflated(const std::vector<uint8_t>& stream, size_t size) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  std::vector<uint8_t> rows(size);
  if (libdeflate_zlib_decompress(inflater.get(), stream.data(), stream.size(), rows.data(), size, nullptr) !=
      LIBDEFLATE_SUCCESS) {
    return absl::AbortedError("its PNG stream does not inflate");
  }
  return rows;
}

absl::StatusOr<std::vector<double>> OutcomeOn(Backend& backend, const KernelCase& kernel_case, Size size,
                                              uint32_t seed) {
  SG_ASSIGN_OR_RETURN(const auto run, CaseRun::Make(backend, kernel_case, size, seed));
  SG_RETURN_IF_ERROR(run->Step());
  return run->Outcome();
}

}  // namespace

std::span<const KernelCase> KernelCases() { return kCases; }

CaseRun::CaseRun(const KernelCase& kernel_case, Size size, uint32_t seed)
    : case_(kernel_case), format_{size, kernel_case.type}, mask_{BitMask(size), BitMask(size)} {
  std::minstd_rand random(seed);
  while (frames_.size() < (case_.baseline_frames > 0 ? kDistinctFrames : 1))
    frames_.push_back(NoisyFrame(format_, random));
  layers_ = {Blob(size, 0.6, random), Blob(size, 0.62, random), Blob(size, 0.4, random),
             Blob(size, 0.3, random), Blob(size, 0.1, random)};
  for (int step = 0; case_.operation == Operation::kAdvances && step <= 16; ++step)
    outlines_.push_back(LobedOutline(size, step));
  if (case_.operation == Operation::kSample) {
    places_.resize(std::min<size_t>(size.pixels(), 8192));
    std::generate(places_.begin(), places_.end(), [&] { return random() % size.pixels(); });
    values_.assign(places_.size() + kGuardValues, kGuard);
  }
  if (case_.operation == Operation::kCells)
    values_.assign(CellsOf(size, case_.cell_px).pixels() + kGuardValues, kGuard);
  if (case_.operation == Operation::kBaseline) values_.assign(2 * (size.pixels() + kGuardValues), kGuard);
}

absl::StatusOr<std::unique_ptr<CaseRun>> CaseRun::Make(Backend& backend, const KernelCase& kernel_case,
                                                       Size size, uint32_t seed) {
  std::unique_ptr<CaseRun> run(new CaseRun(kernel_case, size, seed));
  std::minstd_rand random(seed + 1);
  const Scene scene{run->format_, kernel_case.roi ? Blob(size, 0.55, random) : nullptr,
                    kernel_case.bar_denoise, kernel_case.smoothing, kernel_case.stabilized};
  SG_ASSIGN_OR_RETURN(run->workspace_, backend.NewWorkspace(scene));
  SG_ASSIGN_OR_RETURN(run->lane_, run->workspace_->NewLane());
  if (kernel_case.baseline_frames > 0 && kernel_case.operation != Operation::kBaseline)
    SG_RETURN_IF_ERROR(run->TakeBaseline());
  return run;
}

absl::Status CaseRun::Load(size_t frame) {
  SG_ASSIGN_OR_RETURN(const MutableBytes pixels, lane_->FrameBuffer());
  std::copy_n(frames_[frame % frames_.size()].data(), pixels.size(), pixels.data());
  const auto drift = static_cast<float>(frame);
  return lane_->Load(pixels.data(), case_.stabilized ? Point{2.3F - drift, 0.7F * drift - 1.4F} : Point());
}

// In two bands, whatever would fit.
absl::Status CaseRun::TakeBaseline() {
  const int height = format_.size.height;
  for (const Rows rows : {Rows{0, height / 3}, Rows{height / 3, height}}) {
    if (rows.size() == 0) continue;
    SG_RETURN_IF_ERROR(workspace_->StartBand(case_.baseline_frames, rows));
    for (int slot = 0; slot < case_.baseline_frames; ++slot) {
      SG_RETURN_IF_ERROR(Load(slot + 1));
      SG_RETURN_IF_ERROR(lane_->AddToBand(slot));
    }
    SG_RETURN_IF_ERROR(workspace_->FinishBand());
  }
  return absl::OkStatus();
}

absl::Status CaseRun::MeasureAdvances() {
  std::vector<OutlinePair> pairs;
  for (size_t i = 1; i < outlines_.size(); ++i) pairs.push_back({outlines_[i - 1], outlines_[i]});
  std::vector<Advance> advances(pairs.size());
  SG_RETURN_IF_ERROR(lane_->Advances(pairs, 0.8, advances));
  for (const Advance& advance : advances)
    numbers_.insert(numbers_.end(), {advance.sum_px, static_cast<double>(advance.points)});
  return absl::OkStatus();
}

absl::Status CaseRun::Step() {
  numbers_.clear();
  picture_.clear();
  const size_t pixels = format_.size.pixels();
  switch (case_.operation) {
    case Operation::kCompose:
      return lane_->Compose(layers_, mask_);
    case Operation::kAdvances:
      return MeasureAdvances();
    case Operation::kSum: {
      SG_RETURN_IF_ERROR(Load(0));
      SG_ASSIGN_OR_RETURN(numbers_.emplace_back(), lane_->SumInRoi());
      return absl::OkStatus();
    }
    case Operation::kCells:
      SG_RETURN_IF_ERROR(Load(0));
      return lane_->CellMeans(case_.cell_px, std::span(values_).first(values_.size() - kGuardValues));
    case Operation::kBaseline:
      SG_RETURN_IF_ERROR(TakeBaseline());
      SG_RETURN_IF_ERROR(workspace_->CopyBaseline(std::span(values_).first(pixels)));
      SG_RETURN_IF_ERROR(Load(0));
      return lane_->CopyProcessed(std::span(values_).subspan(pixels + kGuardValues, pixels));
    case Operation::kSample:
      SG_RETURN_IF_ERROR(Load(0));
      return lane_->SampleProcessed(places_, std::span(values_).first(places_.size()));
    case Operation::kRender:
      break;
  }
  SG_RETURN_IF_ERROR(Load(0));
  if (IsOverlay(case_.picture)) SG_RETURN_IF_ERROR(lane_->Compose({.committed = layers_.committed}, mask_));
  const std::optional<Range> range = case_.own_range ? std::nullopt : std::optional(Range{-3.1F, 13.9F});
  return lane_->Render(case_.picture, case_.encoding, range, [&](Bytes piece) {
    picture_.insert(picture_.end(), piece.begin(), piece.end());
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<double>> CaseRun::Outcome() const {
  std::vector<double> outcome = numbers_;
  const auto add = [&](const auto& values) { outcome.insert(outcome.end(), values.begin(), values.end()); };
  add(std::array{mask_.composed_px, mask_.measured_px});
  for (const BitMask* mask : {&mask_.composed, &mask_.measured}) {
    for (const PixelRun run : mask->Runs()) add(std::array{run.y, run.begin, run.end});
  }
  add(values_);
  if (case_.encoding == Encoding::kPixels) {
    add(picture_);
  } else {
    const size_t pixel_bytes =
        IsOverlay(case_.picture) ? 3 : (case_.picture == Picture::kSource ? SizeOf(case_.type) : 1);
    SG_ASSIGN_OR_RETURN(const auto rows,
                        Inflated(picture_, format_.size.pixels() * pixel_bytes + format_.size.height));
    add(rows);
  }
  return outcome;
}

absl::Status CompareWithCpu(Backend& backend, const KernelCase& kernel_case, Size size, uint32_t seed) {
  const std::string context = fmt::format("{} on {}", kernel_case.name, ToString(size));
  SG_ASSIGN_OR_RETURN(const auto expected, Within(context, OutcomeOn(CpuBackend(), kernel_case, size, seed)));
  SG_ASSIGN_OR_RETURN(const auto found, Within(context, OutcomeOn(backend, kernel_case, size, seed)));
  if (found.size() != expected.size()) {
    return absl::AbortedError(fmt::format("{}: {} values, not {}", context, found.size(), expected.size()));
  }
  // Only sums may differ, by the order of their terms.
  const double tolerance =
      kernel_case.operation == Operation::kSum || kernel_case.operation == Operation::kAdvances ? 1e-9 : 0;
  for (size_t i = 0; i < found.size(); ++i) {
    if (std::abs(found[i] - expected[i]) <= tolerance * std::abs(expected[i])) continue;
    return absl::AbortedError(fmt::format("{}: value {} is {}, not {}", context, i, found[i], expected[i]));
  }
  return absl::OkStatus();
}

absl::Status SelfTest(Backend& backend) {
  uint32_t seed = 0;
  for (const KernelCase& kernel_case : kCases) {
    // In turn: rows that vectors divide, wide enough for a warp that touches no edge; and rows that they do
    // not.
    ++seed;
    SG_RETURN_IF_ERROR(CompareWithCpu(backend, kernel_case, {37, seed % 2 == 0 ? 248 : 131}, seed));
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
