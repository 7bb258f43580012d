// One `.roi` file. All its numbers are big-endian.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/base/unicode.h"
#include "core/formats/image/source.h"
#include "core/formats/roi/fiji_roi.h"

namespace swellgrid {
namespace {

using RoiPath = std::vector<RoiPoint>;

enum RoiType {
  kPolygon,
  kRectangle,
  kOval,
  kStraightLine,
  kFreeLine,
  kPolyline,
  kNoRoi,
  kFreehand,
  kTraced,
  kAngle,
  kPoints
};

constexpr size_t kRoiHeaderBytes = 64;
constexpr size_t kMaxRoiVertices = 1'000'000;

absl::Status DamagedRoi() { return BadInput("it is cut short or damaged"); }

// Whatever lies past the end reads as zero.
struct RoiBytes {
  bool Holds(uint64_t offset, uint64_t size) const { return offset + size <= bytes.size(); }
  uint32_t Unsigned(uint64_t offset, size_t size) const {
    return Holds(offset, size) ? NumberIn(bytes.subspan(offset, size), ByteOrder::kBig) : 0;
  }
  // ImageJ's coordinates run from -5,000 to 60,535.
  double Coordinate(uint64_t offset) const {
    const uint32_t stored = Unsigned(offset, 2);
    return stored >= 65'536 - 5'000 ? stored - 65'536.0 : stored;
  }
  double Float(uint64_t offset) const { return std::bit_cast<float>(Unsigned(offset, 4)); }
  RoiPoint FloatPoint(uint64_t offset) const { return {Float(offset), Float(offset + 4)}; }

  RoiPoint top_left() const { return {Coordinate(10), Coordinate(8)}; }
  RoiPoint bottom_right() const { return {Coordinate(14), Coordinate(12)}; }

  Bytes bytes;
};

// The stored rectangle, with corners that are quarters of an ellipse of at most `width` by `height`.
RoiPath RoundedBox(const RoiBytes& roi, double width, double height) {
  const RoiPoint low = roi.top_left(), high = roi.bottom_right();
  const RoiPoint radius = {std::min(width, high.x - low.x) / 2, std::min(height, high.y - low.y) / 2};
  const int steps = width > 0 ? 512 : 1;
  RoiPath path;
  for (int quarter = 0; quarter < 4; ++quarter) {
    const RoiPoint centre = {quarter == 0 || quarter == 3 ? high.x - radius.x : low.x + radius.x,
                             quarter < 2 ? high.y - radius.y : low.y + radius.y};
    for (int step = 0; step <= steps; ++step) {
      const double angle = (quarter + 1.0 * step / steps) * std::numbers::pi / 2;
      path.push_back({centre.x + radius.x * std::cos(angle), centre.y + radius.y * std::sin(angle)});
    }
  }
  return path;
}

// All x and then all y, from the top left corner; then the same as floats, from the image's corner.
absl::StatusOr<RoiPath> StoredVertices(const RoiBytes& roi) {
  constexpr uint32_t kHasFloats = 128, kSplineFit = 1, kFirstVersionWithFloats = 222;
  const uint32_t options = roi.Unsigned(50, 2);
  if ((options & kSplineFit) != 0)
    return BadInput(
        "it is a fitted spline; in Fiji, use Edit > Selection > Interpolate on it and save it again");
  const uint64_t count = roi.Unsigned(16, 2) != 0 ? roi.Unsigned(16, 2) : roi.Unsigned(18, 4);
  const bool has_floats = (options & kHasFloats) != 0 && roi.Unsigned(4, 2) >= kFirstVersionWithFloats;
  if (count == 0 || count > kMaxRoiVertices || !roi.Holds(kRoiHeaderBytes, count * (has_floats ? 12 : 4)))
    return DamagedRoi();
  RoiPath path;
  const RoiPoint corner = roi.top_left();
  for (uint64_t i = 0; i < count; ++i) {
    path.push_back(has_floats ? RoiPoint{roi.Float(kRoiHeaderBytes + 4 * (count + i)),
                                         roi.Float(kRoiHeaderBytes + 4 * (2 * count + i))}
                              : RoiPoint{corner.x + roi.Coordinate(kRoiHeaderBytes + 2 * i),
                                         corner.y + roi.Coordinate(kRoiHeaderBytes + 2 * (count + i))});
  }
  return path;
}

// Adds the Bézier curve from the path's end, in straight steps.
void AddCurve(RoiPath controls, RoiPath& path) {
  const int steps = controls.size() == 1 ? 1 : 32;
  controls.insert(controls.begin(), path.back());
  for (int step = 1; step <= steps; ++step) {
    const double along = 1.0 * step / steps;
    RoiPath points = controls;
    for (; points.size() > 1; points.pop_back()) {
      for (size_t i = 0; i + 1 < points.size(); ++i)
        points[i] = {std::lerp(points[i].x, points[i + 1].x, along),
                     std::lerp(points[i].y, points[i + 1].y, along)};
    }
    path.push_back(points[0]);
  }
}

// A selection made of several, as Java's path of floats: each segment is its kind and then its points.
absl::StatusOr<std::vector<RoiPath>> CompositeOutlines(const RoiBytes& roi, uint64_t floats) {
  constexpr double kMove = 0, kClose = 4;
  if (floats > 3 * kMaxRoiVertices || !roi.Holds(kRoiHeaderBytes, 4 * floats)) return DamagedRoi();
  std::vector<RoiPath> paths;
  for (uint64_t at = kRoiHeaderBytes, end = at + 4 * floats; at < end;) {
    const double kind = roi.Float(at);
    at += 4;
    if (kind == kClose) continue;
    if (kind != kMove && (paths.empty() || (kind != 1 && kind != 2 && kind != 3))) return DamagedRoi();
    RoiPath points(kind == kMove ? 1 : static_cast<size_t>(kind));
    for (RoiPoint& point : points) point = roi.FloatPoint(std::exchange(at, at + 8));
    if (at > end) return DamagedRoi();
    if (kind == kMove) {
      paths.push_back(points);
    } else {
      AddCurve(points, paths.back());
    }
  }
  return paths;
}

absl::StatusOr<FijiRoi> ReadShape(const RoiBytes& roi) {
  using enum FijiRoi::Kind;
  constexpr uint32_t kText = 1, kImage = 4;
  if (const uint32_t floats = roi.Unsigned(36, 4); floats != 0) {
    SG_ASSIGN_OR_RETURN(std::vector<RoiPath> outlines, CompositeOutlines(roi, floats));
    return FijiRoi{.paths = std::move(outlines)};
  }
  const uint32_t type = roi.Unsigned(6, 1), subtype = roi.Unsigned(48, 2);
  if (type == kNoRoi || type == kAngle || type > kPoints || subtype == kText || subtype == kImage)
    return BadInput("it is not an area, a point or a line; delete it in Fiji's ROI Manager and save again");
  if (type == kRectangle || type == kOval) {
    const double corner = type == kOval ? INFINITY : roi.Unsigned(54, 2);
    return FijiRoi{.paths = {RoundedBox(roi, corner, corner)}};
  }
  if (type == kStraightLine)
    return FijiRoi{.kind = kLine, .paths = {{roi.FloatPoint(18), roi.FloatPoint(26)}}};
  SG_ASSIGN_OR_RETURN(const RoiPath path, StoredVertices(roi));
  if (type != kPoints)
    return FijiRoi{.kind = type == kFreeLine || type == kPolyline ? kLine : kArea, .paths = {path}};
  FijiRoi points{.kind = kPoint};
  for (const RoiPoint point : path) points.paths.push_back({point});
  return points;
}

}  // namespace

absl::StatusOr<FijiRoi> ParseFijiRoi(Bytes file) {
  if (!AsText(file).starts_with("Iout"))
    return BadInput("not a selection saved by Fiji (.roi or RoiSet.zip)");
  const RoiBytes bytes{file};
  if (!bytes.Holds(0, kRoiHeaderBytes)) return DamagedRoi();
  SG_ASSIGN_OR_RETURN(FijiRoi roi, ReadShape(bytes));
  // ImageJ counts an area's outline from the pixels' corners, but points and lines from their centres.
  const double shift = roi.kind == FijiRoi::Kind::kArea ? 0.5 : 0;
  for (RoiPath& path : roi.paths) {
    for (RoiPoint& point : path) {
      point = {point.x - shift, point.y - shift};
      if (!(std::abs(point.x) < 1e6 && std::abs(point.y) < 1e6)) return DamagedRoi();
    }
  }
  double width = bytes.Unsigned(34, 2);
  if (const uint64_t more = bytes.Unsigned(60, 4); more != 0) {
    const uint64_t name = bytes.Unsigned(more + 16, 4), length = bytes.Unsigned(more + 20, 4);
    if (!bytes.Holds(more, 24) || !bytes.Holds(name, 2 * length)) return DamagedRoi();
    roi.name = ToUtf8(std::string(AsText(file.subspan(name, 2 * length))), TextEncoding::kUtf16Big);
    roi.name.resize(ValidLength(roi.name));
    if (const double exact = bytes.Float(more + 36); exact > 0 && exact < 65'536) width = exact;
  }
  roi.line_width = std::max(width, 1.0);
  return roi;
}

}  // namespace swellgrid
