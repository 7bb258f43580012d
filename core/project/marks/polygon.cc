#include "core/project/marks/polygon.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <opencv2/imgproc.hpp>

#include "core/base/json.h"
#include "core/project/python_json.h"
#include "core/project/size_limits.h"

namespace swellgrid {
namespace {

// An edge of an ROI polygon that is not level.
struct Edge {
  Edge(cv::Point from, cv::Point to)
      : start(from),
        top(std::min(from.y, to.y)),
        bottom(std::max(from.y, to.y)),
        slope(static_cast<float>(to.x - from.x) / static_cast<float>(to.y - from.y)) {}

  float XAt(int y) const { return static_cast<float>(y - start.y) * slope + static_cast<float>(start.x); }

  cv::Point start;
  int top;
  int bottom;
  float slope;
};

// Where two flat edges meet in a corner, the corner's row reaches out to touch the next row's pixels.
float CornerReach(float x, float next_a, float next_b) {
  if (x > std::max(next_a, next_b) + 1) return std::round(std::max(next_a, next_b)) + 1;
  if (x < std::min(next_a, next_b) - 1) return std::round(std::min(next_a, next_b)) - 1;
  return x;
}

// In pairs, each the ends of a span inside the polygon.
std::vector<float> Crossings(const std::vector<Edge>& edges, int y, int last_row) {
  std::vector<float> crossings;
  // The first slanted edge that ends at each x of this row, by the row that it goes on to.
  std::map<std::pair<float, int>, const Edge*> corners;
  for (const Edge& edge : edges) {
    if (y < edge.top || y > edge.bottom) continue;
    const float x = crossings.emplace_back(edge.XAt(y));
    if (y == edge.bottom && y < last_row) crossings.push_back(x);
    if (edge.slope == 0 || (y != edge.top && y != edge.bottom)) continue;
    const int next = y == edge.top ? y + 1 : y - 1;
    const auto [other, first] = corners.try_emplace({std::round(x), next}, &edge);
    if (!first && (y == edge.top || y == last_row)) {
      crossings.back() = CornerReach(x, edge.XAt(next), other->second->XAt(next));
    }
  }
  std::sort(crossings.begin(), crossings.end());
  return crossings;
}

// Both ends are inside. Any part of it may lie outside the frame.
void AddSpan(int y, double left, double right, BitMask& mask) {
  if (y < 0 || y >= mask.size().height) return;
  const auto column = [&](double x) {
    return static_cast<uint16_t>(std::clamp<double>(x, 0, mask.size().width));
  };
  mask.Add({static_cast<uint16_t>(y), column(left), column(right + 1)});
}

}  // namespace

absl::StatusOr<Polygon> ParsePolygon(const Json& vertices) {
  if (!vertices.is_null() && !vertices.is_array())
    return BadInput("its polygon is {}, not a list", Shown(vertices));
  if (vertices.size() > kMaxVertices) {
    return BadInput("its polygon has {} vertices, and the limit is {}", vertices.size(), kMaxVertices);
  }
  Polygon polygon;
  for (const Json& pair : vertices) {
    const auto number = [&](size_t i) {
      return pair.is_array() && i < pair.size() ? AsNumber(pair[i]) : std::nullopt;
    };
    const Vertex vertex{number(0).value_or(NAN), number(1).value_or(NAN)};
    if (!std::isfinite(vertex.x) || !std::isfinite(vertex.y)) {
      return BadInput("vertex {} of its polygon is not two finite numbers", polygon.size() + 1);
    }
    polygon.push_back(vertex);
  }
  return polygon;
}

std::vector<PixelRun> FillRegion(const Polygon& polygon, Size frame) {
  if (polygon.size() < 3) return {};
  std::vector<cv::Point> points;
  for (const Vertex& vertex : polygon) {
    points.emplace_back(cvRound(std::clamp<double>(vertex.x, 0, frame.width - 1)),
                        cvRound(std::clamp<double>(vertex.y, 0, frame.height - 1)));
  }
  const cv::Rect box = cv::boundingRect(points);
  cv::Mat1b filled = cv::Mat1b::zeros(box.size());
  cv::fillPoly(filled, std::vector<std::vector<cv::Point>>{points}, 1, cv::LINE_8, 0, -box.tl());

  BitMask packed({box.height, box.width});
  for (int y = 0; y < box.height; ++y) packed.PackRow(y, filled[y]);
  std::vector<PixelRun> runs = packed.Runs();
  for (PixelRun& run : runs) {
    run.y += box.y;
    run.begin += box.x;
    run.end += box.x;
  }
  return runs;
}

void FillRoiPolygon(const Polygon& polygon, BitMask& roi) {
  if (polygon.size() < 3) return;
  const auto point = [&](size_t i) {
    const auto whole = [](double value) { return static_cast<int>(std::clamp(value, -1e9, 1e9)); };
    return cv::Point(whole(polygon[i % polygon.size()].x), whole(polygon[i % polygon.size()].y));
  };
  std::vector<Edge> edges;
  int last_row = 0;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const cv::Point from = point(i), to = point(i + 1);
    last_row = std::clamp(from.y, last_row, roi.size().height);
    if (from.y == to.y) {
      AddSpan(from.y, std::min(from.x, to.x), std::max(from.x, to.x), roi);
    } else {
      edges.emplace_back(from, to);
    }
  }
  for (int y = 0; y <= last_row; ++y) {
    const std::vector<float> crossings = Crossings(edges, y, last_row);
    for (size_t i = 1; i < crossings.size(); i += 2) {
      // A span's left end rounds halves away from zero, and its right end towards zero.
      const float right = std::copysign(std::ceil(std::abs(crossings[i]) - 0.5F), crossings[i]);
      AddSpan(y, std::round(crossings[i - 1]), right, roi);
    }
  }
}

}  // namespace swellgrid
