#include "kernels/outline_math.h"

namespace swellgrid {

void AppendBoxes(std::span<const Point> points, std::vector<Extent>& boxes) {
  constexpr int kFan = BoxedPolygon::kFan;
  const BoxedPolygon polygon{points.data(), static_cast<int>(points.size())};
  const size_t smalls = boxes.size(), larges = smalls + polygon.small_boxes();
  boxes.resize(larges + polygon.large_boxes());
  for (int box = 0; box < polygon.small_boxes(); ++box) {
    Extent extent;
    const int end = Lesser((box + 1) * kFan, polygon.count);
    for (int place = box * kFan; place < end; ++place) extent.Add(points[place]);
    extent.Add(polygon.after(end - 1));
    boxes[smalls + box] = extent;
    boxes[larges + box / kFan].Add({extent.left, extent.top});
    boxes[larges + box / kFan].Add({extent.right, extent.bottom});
  }
}

}  // namespace swellgrid
