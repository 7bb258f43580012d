#include "core/outputs/figures/kymograph.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace swellgrid {
namespace {

constexpr int kKymographRows = 300, kMostKymographColumns = 400;
// The pixels of the reduced frame that are averaged on each side of the line.
constexpr int kKymographHalfWidth = 3;

float MeanAcross(const FloatImage& change, Size frame, LineStop stop) {
  const double x = (stop.at.x + 0.5) * change.size.width / frame.width,
               y = (stop.at.y + 0.5) * change.size.height / frame.height;
  float sum = 0;
  int count = 0;
  for (int aside = -kKymographHalfWidth; aside <= kKymographHalfWidth; ++aside) {
    const double column = x - aside * stop.along.y, row = y + aside * stop.along.x;
    if (column < 0 || row < 0 || column >= change.size.width || row >= change.size.height) continue;
    const float value = change.at(static_cast<int>(row), static_cast<int>(column));
    if (!std::isfinite(value)) continue;
    sum += value;
    ++count;
  }
  return count > 0 ? sum / count : NAN;
}

}  // namespace

absl::StatusOr<std::vector<Kymograph>> MakeKymographs(const ChangeFilm& film,
                                                      std::span<const std::vector<RoiPoint>> lines) {
  if (lines.empty()) return std::vector<Kymograph>();
  const std::vector<FrameIndex> frames = film.EvenFrames(kMostKymographColumns);
  const Size size{kKymographRows, static_cast<int>(frames.size())};
  std::vector<Kymograph> kymographs;
  // Of all lines, and the row that each fills.
  std::vector<LineStop> stops;
  std::vector<float*> rows;
  kymographs.reserve(lines.size());
  for (const std::vector<RoiPoint>& line : lines) {
    Kymograph& kymograph = kymographs.emplace_back(
        Kymograph{.change = {size, std::vector<float>(size.pixels(), NAN)}, .times = film.times()});
    kymograph.length_px = LengthOf(line);
    size_t row = size.height;
    for (const LineStop& stop : StopsAlong(line, kKymographRows)) {
      stops.push_back(stop);
      rows.push_back(&kymograph.change.values[--row * size.width]);
    }
  }
  const std::vector<PixelRun> part = film.PartAround(stops, kKymographHalfWidth);
  std::vector<absl::Status> statuses(frames.size());
  tbb::parallel_for(size_t{0}, frames.size(), [&](size_t first) {
    if (first > 0 && frames[first] == frames[first - 1]) return;
    const absl::StatusOr<FloatImage> change = film.Change(frames[first], part);
    statuses[first] = change.status();
    for (size_t i = 0; change.ok() && i < stops.size(); ++i) {
      const float value = MeanAcross(*change, film.frame_size(), stops[i]);
      for (size_t column = first; column < frames.size() && frames[column] == frames[first]; ++column)
        rows[i][column] = value;
    }
  });
  for (const absl::Status& status : statuses) SG_RETURN_IF_ERROR(status);
  return kymographs;
}

void DrawKymograph(const Kymograph& kymograph, const ChangeFilm& film, Surface& surface) {
  constexpr int kMargin = 12, kForYAxis = 70, kForXAxis = 56;
  const std::optional<double> px_per_mm = film.event().calibration.px_per_mm;
  const auto [height, width] = surface.size();
  const Box box{kForYAxis, kMargin, width - kForYAxis - kMargin - kColourBarPx, height - kMargin - kForXAxis};
  // A column's time is at its middle.
  const Axes axes{box,
                  kymograph.times.Padded(0.5 / (kymograph.change.size.width - 1)),
                  {0, kymograph.length_px / px_per_mm.value_or(1)}};
  surface.Image(box, film.Coloured(kymograph.change));
  DrawAxes(surface, axes);
  DrawXLabel(surface, box, film.TimeLabel());
  DrawYLabel(surface, box, px_per_mm ? "Distance (mm)" : "Distance (px)");
  DrawColourBar(surface, {width - kColourBarPx, box.y, 14, box.height}, film.colour_scale());
}

}  // namespace swellgrid
