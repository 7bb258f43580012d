#include "core/outputs/event/arrival_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/formats/image/writing/image_file.h"
#include "core/formats/zip/deflater.h"

namespace swellgrid {
namespace {

constexpr int kPictureSidePx = 880;
constexpr Colour kNotReached = 0xD4D4D4;

// Darkens each pixel whose top byte differs from that of the one to its right or below it.
void DrawIsochrones(Canvas& canvas, Box area) {
  std::vector<uint32_t> as_painted(area.x + area.width);
  for (int y = area.y; y < area.y + area.height; ++y) {
    uint32_t* row = canvas.row(y);
    const uint32_t* below = canvas.row(std::min(y + 1, area.y + area.height - 1));
    const int last = area.x + area.width - 1;
    std::copy_n(row, last + 1, as_painted.begin());
    const uint32_t* here = as_painted.data();
#pragma omp simd
    for (int x = area.x; x < last; ++x) {
      const bool on_line = ((here[x] ^ here[x + 1]) | (here[x] ^ below[x])) >> 24 != 0;
      row[x] = on_line ? here[x] >> 2 & 0x3F3F3F : here[x];
    }
  }
}

void DrawArrow(Canvas& canvas, Point at, Point towards, float length_px, Colour colour) {
  const auto along = [&](float ahead, float aside) {
    return Point{at.x + length_px * (ahead * towards.x - aside * towards.y),
                 at.y + length_px * (ahead * towards.y + aside * towards.x)};
  };
  const Point tip = along(0.5, 0);
  canvas.Line(std::array{along(-0.5, 0), tip, along(0.2, 0.18), tip, along(0.2, -0.18)}, colour, 1.5);
}

}  // namespace

std::string DeflatedArrivalSeconds(const Metrics& metrics) {
  // The first is for the pixels at -1.
  std::vector<float> seconds = {std::numeric_limits<float>::quiet_NaN()};
  for (int i = 0; i < metrics.event.frames.size(); ++i)
    seconds.push_back(metrics.SecondsFromStart(metrics.event.frames.first + i));
  Deflater deflater(Deflater::Wrapper::kZlib);
  const std::vector<int32_t>& frames = metrics.measured.arrival_frame;
  std::vector<float> piece(std::min<size_t>(frames.size(), 1 << 16));
  for (size_t first = 0; first < frames.size(); first += piece.size()) {
    const size_t count = std::min(piece.size(), frames.size() - first);
    for (size_t i = 0; i < count; ++i) piece[i] = seconds[frames[first + i] + 1];
    deflater.Append({reinterpret_cast<const uint8_t*>(piece.data()), count * sizeof(float)});
  }
  return deflater.Finish();
}

std::string ArrivalTiff(const Metrics& metrics) {
  return EncodeMapTiff(metrics.measured.frame_size, DeflatedArrivalSeconds(metrics),
                       metrics.event.calibration.px_per_mm,
                       metrics.SecondsFromStart(metrics.event.frames.last));
}

FrameRange DrawArrivals(const Metrics& metrics, const WaveSpread& spread, MapFigure& figure) {
  const Event& event = metrics.event;
  const FrameRange span{event.frames.first + spread.first_arrival, event.frames.first + spread.last_arrival};
  const auto share_of = [&](int frame) {
    const double first = ClockAt(event, span.first),
                 last = ClockAt(event, std::max(span.last, span.first + 1));
    return (ClockAt(event, event.frames.first + frame) - first) / (last - first);
  };
  // By arrival frame, after one for -1. The top byte, which the canvas does not show, counts the isochrones
  // passed.
  std::vector<uint32_t> colours = {kNotReached};
  const std::vector<Tick> isochrones = TimeTicks(event, span);
  for (int frame = 0; frame <= spread.last_arrival; ++frame) {
    const double time = ClockAt(event, event.frames.first + frame);
    const uint32_t passed = std::count_if(isochrones.begin(), isochrones.end(), [time](const Tick& tick) {
      return tick.value < time * (1 - 1e-9);
    });
    colours.push_back(Viridis(share_of(frame)) | (passed + 1) << 24);
  }
  const auto arrival_at = [frames = metrics.measured.arrival_frame.data(),
                           width = metrics.measured.frame_size.width](int y, int x) {
    return frames[static_cast<size_t>(y) * width + x];
  };
  // Nothing is measured outside the ROI, so the wave may well have been there.
  const BitMask* roi = metrics.measured.roi.get();
  figure.Paint([&](int y, int x) {
    return roi == nullptr || roi->Holds(y, x) ? colours[arrival_at(y, x) + 1] : kWhite;
  });
  Canvas& canvas = figure.canvas();
  DrawIsochrones(canvas, figure.area());

  const float unit_px = std::max(figure.area().width, figure.area().height) / 100.0F;
  for (const WaveSpread::Arrow& arrow : spread.arrows) {
    const bool on_dark = share_of(arrival_at(arrow.at.y, arrow.at.x)) < 0.6;
    DrawArrow(canvas, figure.At(arrow.at), arrow.towards, 2.8F * unit_px, on_dark ? kWhite : kInk);
  }
  for (const Point origin : spread.origins) {
    canvas.Dot(figure.At(origin), 3.5 + 0.35 * unit_px, kWhite);
    canvas.Dot(figure.At(origin), 2 + 0.35 * unit_px, 0xE4002B);
  }
  return span;
}

absl::StatusOr<std::string> ArrivalPicture(const Metrics& metrics, const WaveSpread& spread) {
  MapFigure figure(metrics.measured.frame_size, kPictureSidePx);
  const FrameRange span = DrawArrivals(metrics, spread, figure);
  const double speed = metrics.MmPerMin(spread.speed.median);
  const std::string subject =
      std::isfinite(speed) ? fmt::format("Arrival map, {:#.3g} mm/min", speed) : "Arrival map";
  return figure.Finish(metrics.event, subject, span,
                       fmt::format("Isochrones at the bar's ticks. Red: origin. Grey: not reached.{}",
                                   metrics.measured.roi ? " White: outside the ROI." : ""));
}

Table DirectionTable(const Metrics& metrics, const WaveSpread& spread) {
  std::vector<Table::Row> rows;
  rows.reserve(spread.sectors.size());
  for (const auto& [direction_deg, share, speed] : spread.sectors) {
    rows.push_back({direction_deg, 100 * share, metrics.MmPerMin(speed.median), metrics.MmPerMin(speed.q1),
                    metrics.MmPerMin(speed.q3)});
  }
  return TableOf(
      {"direction_deg", "area_share_pct", "speed_mm_per_min", "speed_q1_mm_per_min", "speed_q3_mm_per_min"},
      std::move(rows));
}

}  // namespace swellgrid
