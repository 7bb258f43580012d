#include "worker/measure/shapes.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace swellgrid {
namespace {

// Picks the contour of largest area. OpenCV lists contours from the last in raster order, and the first of
// equals wins.
struct Largest {
  std::pair<double, int> rank = {-1, 0};
  int component = -1;

  void Offer(int candidate, const Components& components, double area) {
    const std::pair offered(area, components.items[candidate].first_run);
    if (offered < rank) return;
    rank = offered;
    component = candidate;
  }
};

PixelRun FirstRunOf(const Components& components, int component) {
  return components.runs[components.items[component].first_run];
}

// A component of the measured mask. In descending order, pieces rank as `Largest` ranks them.
struct RankedPiece {
  double area = 0;
  int first_run = 0;
  int piece = 0;
  int shape = 0;

  auto operator<=>(const RankedPiece&) const = default;
};

// Leaves the few that are large enough to be taken for the largest in another frame, or to disturb it when
// they merge with it.
void KeepFronts(std::vector<RankedPiece>& pieces) {
  constexpr size_t kMostFronts = 6;
  constexpr double kLeastShare = 0.05;
  const size_t count = std::min(pieces.size(), kMostFronts);
  std::partial_sort(pieces.begin(), pieces.begin() + count, pieces.end(), std::greater());
  pieces.resize(count);
  while (pieces.size() > 1 && pieces.back().area <= kLeastShare * pieces[0].area) pieces.pop_back();
}

}  // namespace

OutlineRef FrameShapes::ComposedOutline() const {
  Largest largest;
  for (int i = 0; i < shapes.size(); ++i) largest.Offer(i, components, PolygonArea(contours[i]));
  if (shapes.empty()) return nullptr;
  const Shape& shape = shapes[largest.component];
  const bool whole = shape.area_in_roi_px == components.items[largest.component].area_px;
  return whole && shape.outline ? shape.outline : Outline::Of(contours[largest.component]);
}

FrameShapes FindShapes(const ComposedMask& mask, bool outline_each) {
  FrameShapes found{.components = FindComponents(mask.composed)};
  found.shapes.resize(found.components.items.size());
  for (int i = 0; i < found.shapes.size(); ++i)
    found.contours.Trace(mask.composed, FirstRunOf(found.components, i));

  // The ROI cuts a shape into pieces, each of them a component of the measured mask.
  const bool cut = mask.measured_px != mask.composed_px;
  const Components cut_pieces = cut ? FindComponents(mask.measured) : Components();
  const Components& pieces = cut ? cut_pieces : found.components;
  Contours cut_contours;
  std::vector<Largest> largest_of_shape(found.shapes.size());
  std::vector<RankedPiece> ranked;
  ranked.reserve(pieces.items.size());
  const auto contour_of = [&](int piece, int shape) {
    return cut_contours[piece].empty() ? found.contours[shape] : cut_contours[piece];
  };
  for (int piece = 0; piece < pieces.items.size(); ++piece) {
    const int shape = cut ? found.components.Holding(FirstRunOf(pieces, piece)) : piece;
    const int64_t area_px = pieces.items[piece].area_px;
    found.shapes[shape].area_in_roi_px += area_px;
    if (area_px != found.components.items[shape].area_px) {
      cut_contours.Trace(mask.measured, FirstRunOf(pieces, piece));
    } else {
      cut_contours.AddEmpty();
    }
    const double area = PolygonArea(contour_of(piece, shape));
    largest_of_shape[shape].Offer(piece, pieces, area);
    ranked.push_back({area, pieces.items[piece].first_run, piece, shape});
  }
  for (int shape = 0; outline_each && shape < found.shapes.size(); ++shape) {
    const int piece = largest_of_shape[shape].component;
    if (piece < 0) continue;
    if (const std::span<const Point> contour = contour_of(piece, shape); contour.size() > kMostSpeckPoints) {
      found.shapes[shape].outline = Outline::Of(contour);
      found.shapes[shape].short_contour = ShortContour::TooLong();
    } else {
      found.shapes[shape].short_contour = ShortContour(contour);
    }
  }
  KeepFronts(ranked);
  for (const auto& [area, first_run, piece, shape] : ranked) {
    const bool known = found.shapes[shape].outline && piece == largest_of_shape[shape].component;
    OutlineRef outline = known ? found.shapes[shape].outline : Outline::Of(contour_of(piece, shape));
    if (outline) found.fronts.emplace_back(std::move(outline), contour_of(piece, shape));
  }
  return found;
}

}  // namespace swellgrid
