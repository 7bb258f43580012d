#include "core/results/regions.h"

#include <algorithm>
#include <cmath>

#include "core/results/thresholds.h"

namespace swellgrid {
namespace {

void AddDisc(RoiPoint centre, double radius_px, BitMask& mask) {
  const Size size = mask.size();
  for (int y = std::max(std::ceil(centre.y - radius_px), 0.0); y < size.height && y <= centre.y + radius_px;
       ++y) {
    const double half_px = std::sqrt(std::max(radius_px * radius_px - (y - centre.y) * (y - centre.y), 0.0));
    const auto inside = [&](double x) { return static_cast<uint16_t>(std::clamp<double>(x, 0, size.width)); };
    mask.Add({static_cast<uint16_t>(y), inside(std::ceil(centre.x - half_px)),
              inside(std::floor(centre.x + half_px) + 1)});
  }
}

}  // namespace

void SetRegions(std::span<const FijiRoi> regions, v1::Settings& settings) {
  settings.clear_regions();
  for (const FijiRoi& region : regions) {
    v1::Region& stored = *settings.add_regions();
    stored.set_name(region.name);
    stored.set_kind(static_cast<v1::Region::Kind>(region.kind));
    stored.set_line_width(region.line_width);
    for (const std::vector<RoiPoint>& path : region.paths) {
      v1::Region::Path& points = *stored.add_paths();
      for (const auto [x, y] : path) points.add_x(x), points.add_y(y);
    }
  }
}

absl::StatusOr<std::vector<FijiRoi>> RegionsOf(const v1::Settings& settings) {
  constexpr double kFarthestPx = 1e6;
  std::vector<FijiRoi> regions;
  for (const v1::Region& stored : settings.regions()) {
    FijiRoi& region = regions.emplace_back(
        FijiRoi{stored.name(), static_cast<FijiRoi::Kind>(stored.kind()), {}, stored.line_width()});
    bool sound = v1::Region::Kind_IsValid(stored.kind()) && !stored.paths().empty() &&
                 region.line_width >= 0 && region.line_width < kFarthestPx;
    for (const v1::Region::Path& points : stored.paths()) {
      std::vector<RoiPoint>& path = region.paths.emplace_back();
      sound = sound && points.x_size() > 0 && points.x_size() == points.y_size();
      for (int i = 0; sound && i < points.x_size(); ++i) {
        path.push_back({points.x(i), points.y(i)});
        sound = std::hypot(points.x(i), points.y(i)) < kFarthestPx;
      }
    }
    if (!sound) return BadInput("the region \"{}\" has no usable shape", region.name);
  }
  return regions;
}

BitMask PixelsOf(const FijiRoi& region, Size frame, double px_per_mm) {
  constexpr double kLeastSpotPx = 1.5, kLeastLinePx = 0.75, kMostStops = 4 * kMaxFrameSide;
  if (region.kind == FijiRoi::Kind::kArea) return MaskOf(region, frame);
  BitMask mask(frame);
  const std::vector<RoiPoint>& path = region.paths[0];
  if (region.kind == FijiRoi::Kind::kPoint) {
    AddDisc(path[0], std::clamp<double>(kSpotRadiusMm * px_per_mm, kLeastSpotPx, kMaxFrameSide), mask);
    return mask;
  }
  const double radius_px = std::max(region.line_width / 2, kLeastLinePx);
  const double step_px = std::max(radius_px / 4, 0.5);
  for (const LineStop& stop : StopsAlong(path, std::min(std::ceil(LengthOf(path) / step_px), kMostStops)))
    AddDisc(stop.at, radius_px, mask);
  return mask;
}

double LengthOf(std::span<const RoiPoint> line) {
  double px = 0;
  for (size_t i = 1; i < line.size(); ++i)
    px += std::hypot(line[i].x - line[i - 1].x, line[i].y - line[i - 1].y);
  return px;
}

std::vector<LineStop> StopsAlong(std::span<const RoiPoint> line, int count) {
  const double part_px = LengthOf(line) / std::max(count, 1);
  std::vector<LineStop> stops;
  double passed_px = 0;
  for (size_t i = 1; i < line.size(); ++i) {
    const RoiPoint from = line[i - 1];
    const double px = LengthOf(line.subspan(i - 1, 2));
    while (px > 0 && std::ssize(stops) < count) {
      const double ahead_px = (stops.size() + 0.5) * part_px - passed_px;
      if (ahead_px > px) break;
      const RoiPoint along{(line[i].x - from.x) / px, (line[i].y - from.y) / px};
      stops.push_back({{from.x + ahead_px * along.x, from.y + ahead_px * along.y}, along});
    }
    passed_px += px;
  }
  return stops;
}

}  // namespace swellgrid
