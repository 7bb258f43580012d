#include "core/outputs/figures/change_film.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "core/base/numbers/quantile.h"
#include "core/draw/map_figure.h"

namespace swellgrid {
namespace {

constexpr int kLongestFilmSide = 720;
constexpr double kFilmSmoothingPx = 1;
constexpr int kFilmSmoothingReach = 4;
constexpr int kMostBaselineFrames = 16;
// At most this much is shown before the event; and after it, if the wave is not seen to recover.
constexpr double kShownBeforeSec = 30, kShownAfterSec = 120;
constexpr Colour kTooDark = 0x9A9A9A;

cv::Mat MatOf(FloatImage& image) {
  return {image.size.height, image.size.width, CV_32F, image.values.data()};
}

// The next of 1, 1.5, 2, 3, 4, 6, 8, 10, 15…
double RoundedUp(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double digits : {1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0}) {
    if (digits * power >= value) return digits * power;
  }
  return 10 * power;
}

Colour ChangeColour(double share) { return BlueToRed(2 * share - 1); }

Size ReducedSize(Size size) {
  return std::max(size.height, size.width) > kLongestFilmSide
             ? FittedInto(size, {kLongestFilmSide, kLongestFilmSide})
             : size;
}

}  // namespace

Size FittedInto(Size size, Size room) {
  const double zoom = std::min(1.0 * room.height / size.height, 1.0 * room.width / size.width);
  return {std::max<int>(std::lround(size.height * zoom), 1),
          std::max<int>(std::lround(size.width * zoom), 1)};
}

ChangeFilm::ChangeFilm(const EventWriting& writing)
    : film_(&writing.film),
      results_(&writing.results),
      means_(frame_size(), ReducedSize(frame_size())),
      crossing_(event().frames),
      frames_(writing.film.frames()) {
  for (int y = 0; y < means_.size().height; ++y) whole_.emplace_back(y, 0, means_.size().width);
  const Findings& findings = results_->findings;
  const FrameRange own = event().frames;
  if (findings.spread && findings.spread->recruited_px > 0)
    crossing_ = {own.first + findings.spread->first_arrival, own.first + findings.spread->last_arrival};
  // A change that decays exponentially is down to an eighth after three durations.
  const double recovered =
      TimeOf(crossing_.last) + findings.signal.onset_sec + 3 * findings.signal.duration_sec;
  const double end =
      std::max(std::isfinite(recovered) ? recovered : TimeOf(own.last) + kShownAfterSec, TimeOf(own.last));
  const FrameIndex first = event().baseline.empty() ? frames_.front() : event().baseline.first;
  std::erase_if(frames_, [&](FrameIndex frame) {
    return frame < first || (frame + 1 < own.first && TimeOf(frame) < TimeOf(own.first) - kShownBeforeSec) ||
           TimeOf(frame) > end;
  });
  constexpr int kColours = 255;
  for (int i = 0; i < kColours; ++i) palette_.push_back(ChangeColour(i / (kColours - 1.0)));
}

absl::StatusOr<ChangeFilm> ChangeFilm::Open(const EventWriting& writing) {
  ChangeFilm film(writing);
  const Event& event = film.event();
  std::vector<FrameIndex> before = writing.film.frames();
  std::erase_if(before, [&](FrameIndex frame) {
    return event.baseline.empty() ? frame >= event.frames.first : !event.baseline.Holds(frame);
  });
  if (before.empty()) {
    before = {event.frames.first};
    writing.notices.emplace_back(
        "the film has no frame before the event, so pictures of ΔI/I₀ take its first frame as I₀");
  }
  SG_RETURN_IF_ERROR(film.MeasureBaseline(std::move(before)));
  const v1::Settings& settings = writing.results.settings;
  if (settings.has_map_percent()) {
    film.range_pct_ = settings.map_percent();
  } else {
    SG_RETURN_IF_ERROR(film.MeasureRange());
  }
  return film;
}

double ChangeFilm::TimeOf(FrameIndex frame) const {
  return ClockAt(event(), frame) - ClockAt(event(), crossing_.first);
}

std::string ChangeFilm::TimeLabel() const {
  const bool has_wave = results_->findings.spread && results_->findings.spread->recruited_px > 0;
  if (!has_wave) return ClockLabel(event());
  return event().calibration.fps ? "Time from wave onset (s)" : "Frames from wave onset";
}

std::string ChangeFilm::TimeText(FrameIndex frame) const {
  const std::optional<double> fps = event().calibration.fps;
  // Whole seconds only if each frame is at one.
  const bool whole =
      !fps || (event().calibration.clock().even() && std::abs(std::remainder(1 / *fps, 1)) < 1e-6);
  const std::string number =
      fmt::format("{}{:.{}f}", frame < crossing_.first ? "−" : "", std::abs(TimeOf(frame)), whole ? 0 : 1);
  return fps ? number + " s" : "frame " + number;
}

FrameIndex ChangeFilm::FrameAt(double time) const {
  const auto after =
      std::ranges::partition_point(frames_, [&](FrameIndex frame) { return TimeOf(frame) < time; });
  if (after == frames_.end()) return frames_.back();
  return after != frames_.begin() && time - TimeOf(after[-1]) < TimeOf(*after) - time ? after[-1] : *after;
}

std::vector<FrameIndex> ChangeFilm::EvenFrames(int most) const {
  const auto [first, last] = times();
  const int steps =
      std::clamp(std::round((last - first) * event().calibration.fps.value_or(1)), 1.0, most - 1.0);
  std::vector<FrameIndex> frames;
  for (int step = 0; step <= steps; ++step) frames.push_back(FrameAt(first + (last - first) * step / steps));
  return frames;
}

absl::StatusOr<FloatImage> ChangeFilm::Reduced(FrameIndex frame, std::span<const PixelRun> part) const {
  const FrameFormat format = film_->format();
  const Buffer stored(format.bytes());
  SG_RETURN_IF_ERROR(film_->Read(frame, stored.bytes()));
  FloatImage image{means_.size(), std::vector<float>(means_.size().pixels())};
  if (image.size == format.size) {
    WithPixelType(format.type, [&](auto zero) {
      std::copy_n(stored.data<decltype(zero)>(), image.values.size(), image.values.begin());
    });
  } else {
    means_.Reduce({format, stored.data()}, part, image.values);
  }
  constexpr int kSide = 2 * kFilmSmoothingReach + 1;
  cv::GaussianBlur(MatOf(image), MatOf(image), {kSide, kSide}, kFilmSmoothingPx);
  return image;
}

std::vector<PixelRun> ChangeFilm::PartAround(std::span<const LineStop> places, int reach) const {
  const Size size = means_.size(), whole = frame_size();
  reach += kFilmSmoothingReach + 1;
  BitMask part(size);
  for (const LineStop& place : places) {
    const int x = std::clamp<double>((place.at.x + 0.5) * size.width / whole.width, 0, size.width - 1),
              y = std::clamp<double>((place.at.y + 0.5) * size.height / whole.height, 0, size.height - 1);
    for (int row = std::max(y - reach, 0); row <= std::min(y + reach, size.height - 1); ++row)
      part.Add(PixelRun(row, std::max(x - reach, 0), std::min(x + reach + 1, size.width)));
  }
  return part.Runs();
}

absl::Status ChangeFilm::MeasureBaseline(std::vector<FrameIndex> frames) {
  const size_t count = std::min<size_t>(frames.size(), kMostBaselineFrames);
  std::vector<FloatImage> images(count);
  std::vector<float> levels(count);
  for (size_t i = 0; i < count; ++i) {
    SG_ASSIGN_OR_RETURN(images[i], Reduced(frames[i * frames.size() / count], whole_));
    levels[i] = cv::mean(MatOf(images[i]))[0];
  }
  // A black frame or a flash would tint every picture.
  const double usual = Quantile<float>(levels, 0.5);
  std::erase_if(images, [&](FloatImage& image) {
    return std::abs(static_cast<float>(cv::mean(MatOf(image))[0]) - usual) > 0.1 * std::abs(usual);
  });
  baseline_ = images.front();
  for (size_t i = 1; i < images.size(); ++i) cv::add(MatOf(baseline_), MatOf(images[i]), MatOf(baseline_));
  std::vector<float> sorted = baseline_.values;
  const double too_dark = std::max(0.05 * Quantile<float>(sorted, 0.9), 0.0);
  for (float& sum : baseline_.values) sum = sum > too_dark ? sum / images.size() : NAN;
  return absl::OkStatus();
}

absl::Status ChangeFilm::MeasureRange() {
  const std::vector<int32_t>& arrivals = results_->measurements.arrival_frame;
  const Size whole = frame_size(), size = baseline_.size;
  std::vector<float> peaks;
  for (const FrameIndex frame : EvenFrames(12)) {
    SG_ASSIGN_OR_RETURN(const FloatImage change, Change(frame));
    std::vector<float> sizes;
    for (int y = 0; y < size.height; y += 2) {
      const size_t row = static_cast<size_t>(y * whole.height / size.height) * whole.width;
      for (int x = 0; x < size.width; x += 2) {
        const bool reached = arrivals.empty() || arrivals[row + x * whole.width / size.width] >= 0;
        if (reached && std::isfinite(change.at(y, x))) sizes.push_back(std::abs(change.at(y, x)));
      }
    }
    peaks.push_back(Quantile<float>(sizes, 0.98));
  }
  // Not the largest, which may be a black frame's.
  range_pct_ = RoundedUp(std::max(100.0 * Quantile<float>(peaks, 0.95), 0.1));
  return absl::OkStatus();
}

absl::StatusOr<FloatImage> ChangeFilm::Change(FrameIndex frame, std::span<const PixelRun> part) const {
  SG_ASSIGN_OR_RETURN(FloatImage image, Reduced(frame, part));
  for (const PixelRun run : part) {
    const size_t start = static_cast<size_t>(run.y) * image.size.width;
    float* row = &image.values[start];
    const float* baseline = &baseline_.values[start];
#pragma omp simd
    for (int x = run.begin; x < run.end; ++x) row[x] = row[x] / baseline[x] - 1;
  }
  return image;
}

ColourScale ChangeFilm::colour_scale() const {
  return {.values = {-range_pct_, range_pct_}, .colour = ChangeColour, .label = "ΔI/I₀ (%)"};
}

Canvas ChangeFilm::Coloured(const FloatImage& change) const {
  Canvas picture(change.size);
  const double middle = (palette_.size() - 1) / 2.0, steps_per_unit = middle * 100 / range_pct_;
  std::ranges::transform(change.values, picture.row(0), [&](float value) {
    return std::isfinite(value)
               ? palette_[std::lrint(std::clamp(middle + value * steps_per_unit, 0.0, 2 * middle))]
               : kTooDark;
  });
  return picture;
}

}  // namespace swellgrid
