#include "worker/measure/components.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace swellgrid {
namespace {

DisjointSets JoinTouchingRuns(const std::vector<PixelRun>& runs) {
  DisjointSets sets(runs.size());
  int above = 0;
  for (int here = 0; here < runs.size(); ++here) {
    const PixelRun run = runs[here];
    while (runs[above].y + 1 < run.y || (runs[above].y + 1 == run.y && runs[above].end < run.begin)) ++above;
    for (int other = above; runs[other].y + 1 == run.y && runs[other].begin <= run.end; ++other)
      sets.Join(other, here);
  }
  return sets;
}

struct Sums {
  Component component;
  int64_t twice_x = 0;
  int64_t y = 0;
  std::pair<int, int> first_block;

  void Add(PixelRun run) {
    const int64_t length = run.end - run.begin;
    component.area_px += length;
    twice_x += length * (run.begin + run.end - 1);
    y += length * run.y;
    first_block = std::min(first_block, {run.y / 2, run.begin / 2});
    Box& box = component.bounds;
    const int left = std::min<int>(box.x, run.begin), right = std::max<int>(box.x + box.width, run.end);
    box = {left, box.y, right - left, run.y + 1 - box.y};
  }
};

}  // namespace

DisjointSets::DisjointSets(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

int DisjointSets::Lowest(int member) {
  while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
  return member;
}

void DisjointSets::Join(int a, int b) {
  a = Lowest(a);
  b = Lowest(b);
  parents_[std::max(a, b)] = std::min(a, b);
}

int Components::Holding(PixelRun run) const {
  const auto after = std::upper_bound(runs.begin(), runs.end(), run, [](PixelRun a, PixelRun b) {
    return std::tie(a.y, a.begin) < std::tie(b.y, b.begin);
  });
  return of_run[after - runs.begin() - 1];
}

Components FindComponents(const BitMask& mask) {
  Components found{mask.Runs()};
  DisjointSets sets = JoinTouchingRuns(found.runs);
  std::vector<Sums> sums;
  found.of_run.resize(found.runs.size());
  for (int i = 0; i < found.runs.size(); ++i) {
    const PixelRun run = found.runs[i];
    const int first = sets.Lowest(i);
    if (first == i) {
      found.of_run[i] = static_cast<int>(sums.size());
      sums.push_back({.component = {.bounds = {run.begin, run.y}, .first_run = i},
                      .first_block = {run.y / 2, run.begin / 2}});
    }
    sums[found.of_run[i] = found.of_run[first]].Add(run);
  }

  std::sort(sums.begin(), sums.end(),
            [](const Sums& a, const Sums& b) { return a.first_block < b.first_block; });
  std::vector<int> renumbered(sums.size());
  found.items.reserve(sums.size());
  for (Sums& sum : sums) {
    Component& component = sum.component;
    component.centroid_x = static_cast<double>(sum.twice_x) / static_cast<double>(2 * component.area_px);
    component.centroid_y = static_cast<double>(sum.y) / static_cast<double>(component.area_px);
    renumbered[found.of_run[component.first_run]] = static_cast<int>(found.items.size());
    found.items.push_back(component);
  }
  for (int& number : found.of_run) number = renumbered[number];
  return found;
}

std::vector<Overlap> FindOverlaps(const Components& before, const Components& now) {
  std::vector<Overlap> pieces;
  for (size_t i = 0, j = 0; i < before.runs.size() && j < now.runs.size();) {
    const PixelRun a = before.runs[i], b = now.runs[j];
    const int shared = a.y == b.y ? std::min(a.end, b.end) - std::max(a.begin, b.begin) : 0;
    if (shared > 0) pieces.push_back({before.of_run[i], now.of_run[j], shared});
    ++(std::tie(a.y, a.end) < std::tie(b.y, b.end) ? i : j);
  }
  const auto pair_of = [](const Overlap& overlap) { return std::pair(overlap.now, overlap.before); };
  std::sort(pieces.begin(), pieces.end(),
            [&](const auto& a, const auto& b) { return pair_of(a) < pair_of(b); });
  std::vector<Overlap> overlaps;
  for (const Overlap& piece : pieces) {
    if (overlaps.empty() || pair_of(overlaps.back()) != pair_of(piece))
      overlaps.push_back({piece.before, piece.now});
    overlaps.back().px += piece.px;
  }
  return overlaps;
}

}  // namespace swellgrid
