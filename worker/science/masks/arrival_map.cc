#include "worker/science/masks/arrival_map.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "core/base/numbers/quantile.h"
#include "core/results/measurements.h"

namespace swellgrid {
namespace {

double WidthOf(const ArrivalMap::Step& step) {
  // A curve of unit length parts 4/π pairs of neighbours, on average over its directions.
  const double sides = step.inner_borders > 0 && step.outer_borders > 0 ? 2 : 1;
  return step.px * 4 / std::numbers::pi * sides /
         std::max<int64_t>(step.inner_borders + step.outer_borders, 1);
}

// Where a ray passes from one step into another. `into` is -1 at ground never reached or the map's edge.
struct StepExit {
  double px = 0;
  int from = -1;
  int into = -1;
};

// The first border on the ray. While that is nearer than `reach_px`, and the ray goes on through ordinary
// steps the same way in time, the next.
StepExit ExitAlong(const ArrivalMap& map, int y, int x, double dx, double dy, double reach_px) {
  // The ray's length across one column and one row, and up to its next edge of each.
  const double column_px = 1 / std::abs(dx), row_px = 1 / std::abs(dy);
  double to_column = column_px / 2, to_row = row_px / 2;
  StepExit exit;
  for (int frame = map.row(y)[x];;) {
    const double px = std::min(to_column, to_row);
    if (px == to_column) {
      x += dx < 0 ? -1 : 1, to_column += column_px;
    } else {
      y += dy < 0 ? -1 : 1, to_row += row_px;
    }
    if (x < 0 || y < 0 || x >= map.size().width || y >= map.size().height) return exit;
    const int32_t met = map.row(y)[x];
    if (met == frame) continue;
    if (met < 0 || (exit.into >= 0 && (met > frame) != (exit.into > exit.from))) return exit;
    exit = {px, frame, met};
    if (px >= reach_px || map.steps()[met].kind != ArrivalMap::Step::Kind::kOrdinary) return exit;
    frame = met;
  }
}

}  // namespace

ArrivalMap::ArrivalMap(Size size, std::span<const int32_t> frames, std::span<const double> times,
                       double px_per_mm)
    : size_(size), frames_(frames), px_per_mm_(px_per_mm), steps_(times.size()) {
  if (has_masks()) CountSteps();
  while (!steps_.empty() && steps_.back().px == 0) steps_.pop_back();
  if (steps_.empty()) return;
  while (steps_[first_arrival_].px == 0) ++first_arrival_;
  constexpr double kTileMm = 0.2, kLeastTilePx = 6, kLeastTilesAcross = 5;
  const double grown_px = recruited_px_ - steps_[first_arrival_].px;
  usual_tile_px_ =
      std::max(std::min(kTileMm * px_per_mm, std::sqrt(grown_px) / kLeastTilesAcross), kLeastTilePx);
  TimeSteps(times);
  ClassifySteps();
}

void ArrivalMap::CountSteps() {
  const auto count_border = [this](int32_t a, int32_t b) {
    if (a < 0 || b < 0) return;
    ++steps_[std::max(a, b)].inner_borders;
    ++steps_[std::min(a, b)].outer_borders;
  };
  int left = size_.width, right = 0, top = size_.height, bottom = 0;
  for (int y = 0; y < size_.height; ++y) {
    const int32_t *here = row(y), *above = row(std::max(y - 1, 0));
    for (int begin = 0, end = 0; begin < size_.width; begin = end) {
      const int32_t frame = here[begin];
      end =
          std::find_if(here + begin, here + size_.width, [frame](int32_t other) { return other != frame; }) -
          here;
      if (frame < 0) continue;
      steps_[frame].px += end - begin;
      recruited_px_ += end - begin;
      if (begin > 0) count_border(frame, here[begin - 1]);
      for (int x = begin; x < end; ++x) {
        if (above[x] != frame) count_border(frame, above[x]);
      }
      left = std::min(left, begin), right = std::max(right, end), top = std::min(top, y), bottom = y + 1;
    }
  }
  bounds_ = {left, top, right - left, bottom - top};
}

// A step began at the last frame before it that added more than a few stray pixels. If it is no larger and no
// wider than the next, though, the front had stood still until the frame before.
void ArrivalMap::TimeSteps(std::span<const double> times) {
  constexpr double kStrayShare = 0.1, kSamePace = 0.7;
  const int count = static_cast<int>(steps_.size());
  const double mean_px = static_cast<double>(recruited_px_ - steps_[first_arrival_].px) /
                         std::max(count - 1 - first_arrival_, 1);
  for (int frame = 0; frame < count; ++frame) {
    Step& step = steps_[frame];
    const double stray_px = kStrayShare * std::min<double>(mean_px, step.px);
    int before = std::max(frame - 1, 0);
    const bool keeps_pace = frame + 1 < count && steps_[frame + 1].px >= kSamePace * step.px &&
                            WidthOf(steps_[frame + 1]) >= kSamePace * WidthOf(step);
    while (!keeps_pace && before > first_arrival_ && steps_[before].px < stray_px) --before;
    step.from = times[before], step.to = times[frame];
  }
}

void ArrivalMap::ClassifySteps() {
  constexpr double kWideShareOfTile = 0.85, kLeastWait = 1.5, kLeastJump = 4;
  constexpr int kAround = 2;
  std::vector<Step*> grown;
  Series widths;
  for (Step& step : std::span(steps_).subspan(first_arrival_ + 1)) {
    if (step.px == 0) continue;
    grown.push_back(&step);
    widths.push_back(WidthOf(step));
  }
  steps_[first_arrival_].kind = Step::Kind::kFirst;
  const int count = static_cast<int>(grown.size());
  for (int i = 0; i < count; ++i) {
    if (widths[i] <= kWideShareOfTile * usual_tile_px_) continue;
    const Series around(widths.begin() + std::max(i - kAround, 0),
                        widths.begin() + std::min(i + kAround + 1, count));
    if (grown[i]->to - grown[i]->from > kLeastWait) {
      grown[i]->kind = Step::Kind::kAfterAWait;
    } else if (widths[i] > kLeastJump * Median(around)) {
      grown[i]->kind = Step::Kind::kJump;
    }
  }
}

std::optional<ArrivalMap::Crossing> ArrivalMap::CrossingAt(int y, int x, double reach_px) const {
  // Lines through the pixel in this many directions; those this near the shortest are fitted.
  constexpr int kLines = 24, kFitted = 3;
  struct Line {
    // Forward in time. Its slope is zero unless it leads from an earlier step to a later one.
    double dx = 0, dy = 0, slope = 0, time = 0;
  };
  const int32_t frame = row(y)[x];
  std::array<Line, kLines> lines;
  for (int i = 0; i < kLines; ++i) {
    const double dx = std::cos(std::numbers::pi * i / kLines), dy = std::sin(std::numbers::pi * i / kLines);
    StepExit behind = ExitAlong(*this, y, x, -dx, -dy, reach_px),
             ahead = ExitAlong(*this, y, x, dx, dy, reach_px);
    const double forward = ahead.into > behind.into ? 1 : -1;
    if (forward < 0) std::swap(behind, ahead);
    if (behind.into < 0 || behind.into > frame || ahead.into < frame) continue;
    const double left = std::min(steps_[behind.into].to, steps_[behind.from].from),
                 reached = steps_[ahead.from].to;
    const double slope = (reached - left) / (behind.px + ahead.px);
    lines[i] = {forward * dx, forward * dy, slope, reached - slope * ahead.px};
  }
  const int shortest = std::ranges::max_element(lines, {}, &Line::slope) - lines.begin();
  const auto beside = [&](int by) { return lines[(shortest + by + kLines) % kLines]; };
  if (beside(-1).slope == 0 || beside(1).slope == 0) return std::nullopt;
  // The gradient that explains the slopes along these lines best, by least squares.
  double xx = 0, xy = 0, yy = 0, xt = 0, yt = 0;
  for (int by = -kFitted; by <= kFitted; ++by) {
    const auto [dx, dy, slope, time] = beside(by);
    xx += dx * dx, xy += dx * dy, yy += dy * dy, xt += dx * slope, yt += dy * slope;
  }
  const double determinant = xx * yy - xy * xy;
  return Crossing{{(yy * xt - xy * yt) / determinant, (xx * yt - xy * xt) / determinant}, beside(0).time};
}

}  // namespace swellgrid
