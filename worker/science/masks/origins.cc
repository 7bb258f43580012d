#include "worker/science/masks/origins.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <queue>

namespace swellgrid {
namespace {

// Fronts are followed on a grid of this spacing, with at most this many points a side.
constexpr double kGridMm = 0.04;
constexpr int kMostGridPoints = 400;
// A patch that is swallowed before it is this large, in mm² and as a share of all, is a speck.
constexpr double kLeastFrontMm2 = 0.05;
constexpr double kLeastFrontShare = 0.005;
// An origin is the middle of this share of the pixels, or of a disc of this radius if that is less.
constexpr double kEarliestShare = 0.02;
constexpr double kEarliestRadiusMm = 0.15;

struct Pixel {
  int32_t frame = 0;
  int y = 0;
  int x = 0;

  auto operator<=>(const Pixel&) const = default;
};

// The grid's covered points, joined into patches as they arrive.
class Patches {
 public:
  Patches(Size grid, double least_points)
      : grid_(grid), least_points_(least_points), index_(grid.pixels(), -1) {}

  // In order of arrival.
  void Add(Pixel point) {
    if (!patches_.empty() && point.frame != patches_.back().seed.frame) Settle();
    int root = index_[point.y * grid_.width + point.x] = patches_.size();
    patches_.push_back({.parent = root, .seed = point});
    for (int y = std::max(point.y - 1, 0); y <= std::min(point.y + 1, grid_.height - 1); ++y) {
      for (int x = std::max(point.x - 1, 0); x <= std::min(point.x + 1, grid_.width - 1); ++x) {
        if (const int other = index_[y * grid_.width + x]; other >= 0) root = Join(RootOf(other), root);
      }
    }
  }

  // The first point of each front. If all patches are specks, the largest counts as one.
  std::vector<Pixel> Seeds() {
    Settle();
    const Patch* largest = nullptr;
    for (const Patch& patch : patches_) {
      if (&patch != &patches_[patch.parent]) continue;
      if (patch.is_front) seeds_.push_back(patch.seed);
      if (largest == nullptr || patch.points > largest->points) largest = &patch;
    }
    if (seeds_.empty() && largest != nullptr) seeds_.push_back(largest->seed);
    std::sort(seeds_.begin(), seeds_.end());
    return seeds_;
  }

 private:
  struct Patch {
    int parent = 0;
    Pixel seed;
    int points = 1;
    // These two are as at the end of the last frame. Within a frame, a speck may be joined to a long arc of
    // the front's new edge before that is joined to the front.
    int settled_points = 0;
    bool is_front = false;
  };

  // A front has grown over more than one frame.
  void Settle() {
    for (; settled_ < std::ssize(patches_); ++settled_) {
      Patch& patch = patches_[RootOf(settled_)];
      patch.settled_points = patch.points;
      patch.is_front = patches_[settled_].seed.frame > patch.seed.frame && patch.points >= least_points_;
    }
  }

  int RootOf(int i) {
    while (patches_[i].parent != i) i = patches_[i].parent = patches_[patches_[i].parent].parent;
    return i;
  }

  // Of two roots. Returns the one that is left.
  int Join(int a, int b) {
    if (a == b) return a;
    // A front outlives a speck, the earlier of two fronts the later, and the larger of two specks the
    // smaller. What has only just arrived is the edge of an older patch, however large it is.
    const auto rank = [](const Patch& patch) {
      return std::tuple(patch.is_front, patch.is_front ? -patch.seed.frame : 0, patch.settled_points,
                        patch.points);
    };
    if (rank(patches_[a]) < rank(patches_[b])) std::swap(a, b);
    Patch &kept = patches_[a], &swallowed = patches_[b];
    if (swallowed.is_front) seeds_.push_back(swallowed.seed);
    swallowed.parent = a;
    kept.points += swallowed.points;
    return a;
  }

  const Size grid_;
  const double least_points_;
  std::vector<int> index_;
  std::vector<Patch> patches_;
  int settled_ = 0;
  std::vector<Pixel> seeds_;
};

// Of places that each stand for a pixel's width, given how many there are at each.
float MedianPlace(const std::vector<int>& counts) {
  double left = std::accumulate(counts.begin(), counts.end(), 0.0) / 2;
  size_t place = 0;
  while (counts[place] < left) left -= counts[place++];
  return place - 0.5 + left / counts[place];
}

// Floods the map from `seed`, earliest pixels first, until a whole frame's have brought it to `wanted`
// pixels.
Point MiddleOfEarliest(const ArrivalMap& map, Pixel seed, int64_t wanted) {
  std::vector<bool> seen(map.size().pixels());
  std::vector<int> rows(map.size().height), columns(map.size().width);
  std::vector<Pixel> now;
  std::priority_queue<Pixel, std::vector<Pixel>, std::greater<>> later;
  int32_t level = seed.frame;
  const auto reach = [&](int y, int x) {
    if (y < 0 || y >= map.size().height || x < 0 || x >= map.size().width || map.row(y)[x] < 0) return;
    auto was_seen = seen[static_cast<size_t>(y) * map.size().width + x];
    if (was_seen) return;
    was_seen = true;
    const Pixel pixel{map.row(y)[x], y, x};
    pixel.frame <= level ? now.push_back(pixel) : later.push(pixel);
  };
  reach(seed.y, seed.x);
  for (int64_t taken = 0; !now.empty(); ++taken) {
    const auto [frame, y, x] = now.back();
    now.pop_back();
    ++rows[y];
    ++columns[x];
    for (const auto& [dy, dx] : {std::pair{0, 1}, {0, -1}, {1, 0}, {-1, 0}}) reach(y + dy, x + dx);
    if (!now.empty() || later.empty() || taken + 1 >= wanted) continue;
    for (level = later.top().frame; !later.empty() && later.top().frame == level; later.pop())
      now.push_back(later.top());
  }
  return {MedianPlace(columns), MedianPlace(rows)};
}

// A front that passes under a vessel, a harp string or the electrode comes out as a new patch, close to
// ground that the wave had already reached.
bool ComesOutOfHiding(const ArrivalMap& map, Pixel seed, int spacing) {
  constexpr double kReachMm = 0.35, kLeastShare = 0.04;
  const double reach_px = std::min(kReachMm * map.px_per_mm(), std::sqrt(map.recruited_px()) / 4);
  const int step = std::max(spacing / 2, 1), steps = reach_px / step;
  int around = 0, earlier = 0;
  for (int y = seed.y - steps * step; y <= seed.y + steps * step; y += step) {
    for (int x = seed.x - steps * step; x <= seed.x + steps * step; x += step) {
      if (std::hypot(x - seed.x, y - seed.y) > reach_px) continue;
      ++around;
      if (y < 0 || x < 0 || y >= map.size().height || x >= map.size().width) continue;
      earlier += map.row(y)[x] >= 0 && map.row(y)[x] < seed.frame ? 1 : 0;
    }
  }
  return earlier > kLeastShare * around;
}

}  // namespace

std::vector<Point> FindOrigins(const ArrivalMap& map) {
  const int64_t recruited_px = map.recruited_px();
  // A small wave gets a finer grid, so that it cannot fall between the points.
  const double wide = std::sqrt(recruited_px), longer_side = std::max(map.size().height, map.size().width);
  const int spacing = std::clamp(
      std::min(std::max(kGridMm * map.px_per_mm(), wide / kMostGridPoints), wide / 20), 1.0, longer_side);
  const Size grid{(map.size().height + spacing - 1) / spacing, (map.size().width + spacing - 1) / spacing};
  std::vector<std::vector<Pixel>> points_by_frame(map.steps().size());
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      if (const int32_t frame = map.row(y * spacing)[x * spacing]; frame >= 0)
        points_by_frame[frame].push_back({frame, y, x});
    }
  }
  const double px_per_mm2 = map.px_per_mm() * map.px_per_mm();
  Patches patches(grid,
                  std::max(kLeastFrontMm2 * px_per_mm2, kLeastFrontShare * recruited_px) / spacing / spacing);
  for (const std::vector<Pixel>& points : points_by_frame) {
    for (const Pixel point : points) patches.Add(point);
  }

  std::vector<Pixel> seeds;
  for (const Pixel on_grid : patches.Seeds()) {
    const Pixel seed{on_grid.frame, on_grid.y * spacing, on_grid.x * spacing};
    if (seeds.empty() || !ComesOutOfHiding(map, seed, spacing)) seeds.push_back(seed);
  }
  const double wanted = std::min(kEarliestShare * recruited_px / std::max<size_t>(seeds.size(), 1),
                                 std::numbers::pi * kEarliestRadiusMm * kEarliestRadiusMm * px_per_mm2);
  std::vector<Point> origins;
  origins.reserve(seeds.size());
  for (const Pixel seed : seeds) origins.push_back(MiddleOfEarliest(map, seed, wanted));
  return origins;
}

}  // namespace swellgrid
