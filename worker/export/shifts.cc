#include "worker/export/shifts.h"

#include <algorithm>
#include <unordered_map>

namespace swellgrid {
namespace {

absl::Status MeasureBatch(Lane& lane, std::span<const OutlineStep> steps, double min_px, double* shifts) {
  // Neighbouring steps share outlines.
  std::unordered_map<const Outline*, std::vector<Point>> points;
  const auto points_of = [&](const Outline* outline) -> std::span<const Point> {
    if (!outline->plain_points().empty()) return outline->plain_points();
    std::vector<Point>& known = points[outline];
    if (known.empty()) known = outline->Points();
    return known;
  };
  std::vector<OutlinePair> pairs;
  for (const OutlineStep& step : steps) pairs.push_back({points_of(step.before), points_of(step.now)});
  std::vector<Advance> advances(pairs.size());
  SG_RETURN_IF_ERROR(lane.Advances(pairs, min_px, advances));
  for (const Advance& advance : advances) {
    *shifts++ = advance.points > 0 ? advance.sum_px / static_cast<double>(advance.points) : kEmpty;
  }
  return absl::OkStatus();
}

}  // namespace

MeasureShifts ShiftsOn(LanePool& lanes, StageClock& clock) {
  return [&](std::span<const OutlineStep> steps, double min_px) -> absl::StatusOr<Series> {
    const size_t batch = std::clamp<size_t>(steps.size() / 256, 16, 512);
    Series shifts(steps.size());
    SG_RETURN_IF_ERROR(
        lanes.ForEach(static_cast<int>((steps.size() + batch - 1) / batch), [&](Lane& lane, int i) {
          const auto timer = clock.Time(Stage::kMeasure);
          const size_t first = i * batch;
          return MeasureBatch(lane, steps.subspan(first, std::min(batch, steps.size() - first)), min_px,
                              &shifts[first]);
        }));
    return shifts;
  };
}

}  // namespace swellgrid
