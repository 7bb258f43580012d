#include "worker/measure/lineage.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

namespace swellgrid {
namespace {

Box Grown(Box box, int px) { return {box.x - px, box.y - px, box.width + 2 * px, box.height + 2 * px}; }

bool Meet(Box a, Box b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

// Finds the components near a box without trying them all, as a frame of many specks needs.
class BoxGrid {
 public:
  // It holds the components that have no track yet.
  BoxGrid(const std::vector<Component>& components, const std::vector<int>& tracks, int cell_px)
      : components_(components), cell_px_(cell_px) {
    for (const Component& component : components) {
      columns_ = std::max(columns_, (component.bounds.x + component.bounds.width) / cell_px + 1);
      rows_ = std::max(rows_, (component.bounds.y + component.bounds.height) / cell_px + 1);
    }
    last_in_cell_.assign(static_cast<size_t>(rows_) * columns_, -1);
    for (int i = 0; i < components.size(); ++i) {
      if (tracks[i] >= 0) continue;
      EachCell(components[i].bounds, [&](int row, int column) {
        const int added = static_cast<int>(entries_.size());
        entries_.push_back({i, std::exchange(last_in_cell_[row * columns_ + column], added)});
      });
    }
  }

  // Each is visited once: in the cell where its overlap with the box begins.
  template <typename Visit>
  void EachThatMeets(Box box, Visit visit) const {
    EachCell(box, [&](int row, int column) {
      for (int at = last_in_cell_[row * columns_ + column]; at >= 0; at = entries_[at].previous) {
        const Box other = components_[entries_[at].component].bounds;
        if (Meet(box, other) && std::max(box.y, other.y) >= row * cell_px_ &&
            std::max(box.x, other.x) >= column * cell_px_) {
          visit(entries_[at].component);
        }
      }
    });
  }

 private:
  struct Entry {
    int component;
    // In the same cell, or -1.
    int previous;
  };

  template <typename Visit>
  void EachCell(Box box, Visit visit) const {
    const int last_row = std::min((box.y + box.height - 1) / cell_px_, rows_ - 1);
    const int last_column = std::min((box.x + box.width - 1) / cell_px_, columns_ - 1);
    for (int row = std::max(box.y, 0) / cell_px_; row <= last_row; ++row) {
      for (int column = std::max(box.x, 0) / cell_px_; column <= last_column; ++column) visit(row, column);
    }
  }

  const std::vector<Component>& components_;
  int cell_px_;
  int rows_ = 0;
  int columns_ = 0;
  std::vector<int> last_in_cell_;
  std::vector<Entry> entries_;
};

// The same for centroids near a point. They lie in the order of their cells, so a row of cells is read at
// once.
class CentroidGrid {
 public:
  CentroidGrid(const std::vector<Component>& components, const std::vector<int>& tracks, int reach_px)
      : reach_px_(reach_px) {
    for (const Component& component : components) {
      columns_ = std::max(columns_, CellOf(component.centroid_x) + 1);
      rows_ = std::max(rows_, CellOf(component.centroid_y) + 1);
    }
    const auto each_untracked = [&](auto visit) {
      for (int i = 0; i < components.size(); ++i) {
        const Entry entry{components[i].centroid_x, components[i].centroid_y, i};
        if (tracks[i] < 0) visit(entry, starts_[CellOf(entry.y) * columns_ + CellOf(entry.x)]);
      }
    };
    starts_.resize(static_cast<size_t>(rows_) * columns_ + 1);
    each_untracked([](const Entry&, int& count) { ++count; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    entries_.resize(starts_.back());
    each_untracked([&](const Entry& entry, int& end) { entries_[--end] = entry; });
  }

  // Visits each component within reach, with its distance.
  template <typename Visit>
  void EachNear(double x, double y, Visit visit) const {
    const int left = std::clamp(CellOf(x) - 1, 0, columns_), right = std::min(CellOf(x) + 2, columns_);
    // It has room for rounding, and spares most calls of hypot.
    const double most_squared = 1.0 * reach_px_ * reach_px_ + 1;
    for (int row = std::max(CellOf(y) - 1, 0); row < std::min(CellOf(y) + 2, rows_); ++row) {
      for (int at = starts_[row * columns_ + left]; at < starts_[row * columns_ + right]; ++at) {
        const double dx = entries_[at].x - x, dy = entries_[at].y - y;
        if (dx * dx + dy * dy > most_squared) continue;
        if (const double px = std::hypot(dx, dy); px <= reach_px_) visit(entries_[at].component, px);
      }
    }
  }

 private:
  struct Entry {
    double x = 0;
    double y = 0;
    int component = 0;
  };

  int CellOf(double px) const { return static_cast<int>(px) / reach_px_; }

  int reach_px_;
  int rows_ = 0;
  int columns_ = 0;
  std::vector<int> starts_;
  std::vector<Entry> entries_;
};

// The least distance between the points of two contours, if it is at most `reach`; else something more than
// that.
double ContourGap(std::span<const Point> a, Box a_bounds, std::span<const Point> b, Box b_bounds, int reach) {
  const auto near = [reach](Point point, Box box) {
    return Meet({static_cast<int>(point.x), static_cast<int>(point.y), 1, 1}, Grown(box, reach));
  };
  double least = std::numeric_limits<double>::infinity();
  if (!Meet(Grown(a_bounds, reach), b_bounds)) return least;
  std::vector<Point> of_a;
  std::copy_if(a.begin(), a.end(), std::back_inserter(of_a),
               [&](Point point) { return near(point, b_bounds); });
  for (const Point point : b) {
    if (!near(point, a_bounds)) continue;
    for (const Point other : of_a) {
      const double dx = point.x - other.x, dy = point.y - other.y;
      least = std::min(least, dx * dx + dy * dy);
    }
  }
  return std::sqrt(least);
}

int WholePixels(double px) { return static_cast<int>(std::ceil(std::min<double>(px, 2 * kMaxFrameSide))); }

}  // namespace

// A track that a component might continue. The lowest is taken first.
struct Tracker::Candidate {
  double score;
  int track;
  int now;
  int before;

  bool operator<(const Candidate& other) const {
    return std::tie(score, track, now) < std::tie(other.score, other.track, other.now);
  }
};

int Tracker::StartTrack() {
  tracks_.push_back({.id = static_cast<int>(tracks_.size()) + 1});
  contours_.emplace_back();
  return tracks_.back().id - 1;
}

void Tracker::EndTrack(int track, Track::Ending how) {
  tracks_[track].ending = how;
  tracks_[track].points.shrink_to_fit();
  contours_[track].short_contours.shrink_to_fit();
}

void Tracker::StartMerges(FrameIndex frame, const std::vector<Overlap>& overlaps) {
  for (auto first = overlaps.begin(), end = first; first != overlaps.end(); first = end) {
    end = std::find_if(first, overlaps.end(),
                       [&](const Overlap& overlap) { return overlap.now != first->now; });
    if (end - first < 2) continue;
    Track& child = tracks_[assigned_[first->now] = StartTrack()];
    for (auto overlap = first; overlap != end; ++overlap) {
      Track& parent = tracks_[waiting_[overlap->before]];
      EndTrack(parent.id - 1, Track::Ending::kMerged);
      parent.merge_frame = frame;
      parent.merged_into_id = child.id;
      parent.child_ids.push_back(child.id);
      child.parent_ids.push_back(parent.id);
    }
    std::sort(child.parent_ids.begin(), child.parent_ids.end());
  }
  for (int& track : waiting_) track = tracks_[track].ending == Track::Ending::kMerged ? -1 : track;
}

std::vector<Tracker::Candidate> Tracker::CentroidsWithin(const FrameShapes& now, int px) const {
  const CentroidGrid grid(now.components.items, assigned_, px);
  std::vector<Candidate> candidates;
  for (int before = 0; before < waiting_.size(); ++before) {
    if (waiting_[before] < 0) continue;
    const Component& last = before_.components.items[before];
    grid.EachNear(last.centroid_x, last.centroid_y,
                  [&](int i, double score) { candidates.push_back({score, waiting_[before], i, before}); });
  }
  return candidates;
}

// All whose centroids or contours are near enough to count.
std::vector<Tracker::Candidate> Tracker::NearPairs(const FrameShapes& now) const {
  const double max_centroid_px = kMaxCentroidDistanceMm * px_per_mm_,
               max_gap_px = kMaxBoundaryDistanceMm * px_per_mm_;
  const int reach = WholePixels(max_centroid_px);
  const std::vector<Component>& components = now.components.items;
  const BoxGrid grid(components, assigned_, std::max(reach, 8));
  std::vector<Candidate> candidates;
  for (int before = 0; before < waiting_.size(); ++before) {
    if (waiting_[before] < 0) continue;
    const Component& last = before_.components.items[before];
    grid.EachThatMeets(Grown(last.bounds, reach), [&](int i) {
      const Component& next = components[i];
      double score = std::hypot(next.centroid_x - last.centroid_x, next.centroid_y - last.centroid_y);
      if (score > max_centroid_px) {
        const double gap = ContourGap(before_.contours[before], last.bounds, now.contours[i], next.bounds,
                                      WholePixels(max_gap_px));
        if (gap > max_gap_px) return;
        score = max_centroid_px + gap;
      }
      candidates.push_back({score, waiting_[before], i, before});
    });
  }
  return candidates;
}

// Nearer pairs go first, so seeking them in widening rings changes nothing. Among many specks it leaves few
// for the wide rings, in which each would have hundreds of partners.
void Tracker::ContinueNear(const FrameShapes& now) {
  constexpr int kMany = 256;
  const auto unassigned = [&] { return std::count(assigned_.begin(), assigned_.end(), -1); };
  const double max_centroid_px = kMaxCentroidDistanceMm * px_per_mm_;
  for (int px = 4; px < std::min<double>(max_centroid_px, kMaxFrameSide) && unassigned() > kMany; px *= 2)
    Continue(CentroidsWithin(now, px));
  if (unassigned() > 0) Continue(NearPairs(now));
}

void Tracker::Continue(std::vector<Candidate> candidates) {
  std::sort(candidates.begin(), candidates.end());
  for (const Candidate& pair : candidates) {
    if (waiting_[pair.before] >= 0 && assigned_[pair.now] < 0)
      assigned_[pair.now] = std::exchange(waiting_[pair.before], -1);
  }
}

void Tracker::AddPoints(FrameIndex frame, const FrameShapes& now) {
  // Among many specks each track is out of the cache, and so is the end of its points.
  constexpr size_t kAhead = 8;
  for (size_t i = 0; i < assigned_.size(); ++i) {
    if (i + 2 * kAhead < assigned_.size()) {
      const int near = assigned_[i + kAhead], far = assigned_[i + 2 * kAhead];
      __builtin_prefetch(&tracks_[far].points), __builtin_prefetch(&contours_[far]);
      __builtin_prefetch(std::to_address(tracks_[near].points.end()));
      __builtin_prefetch(std::to_address(contours_[near].short_contours.end()));
    }
    const Component& component = now.components.items[i];
    const Shape& shape = now.shapes[i];
    tracks_[assigned_[i]].points.push_back(
        {frame, static_cast<int32_t>(component.area_px), static_cast<int32_t>(shape.area_in_roi_px),
         PixelBox::Of(component.bounds), component.centroid_x, component.centroid_y});
    TrackContours& contours = contours_[assigned_[i]];
    contours.short_contours.push_back(shape.short_contour);
    if (shape.outline) contours.outlines.push_back(shape.outline);
  }
}

void Tracker::Add(FrameIndex frame, FrameShapes now) {
  assigned_.assign(now.shapes.size(), -1);
  const std::vector<Overlap> overlaps = FindOverlaps(before_.components, now.components);
  StartMerges(frame, overlaps);
  std::vector<Candidate> overlapping;
  overlapping.reserve(overlaps.size());
  for (const Overlap& overlap : overlaps) {
    overlapping.push_back(
        {-static_cast<double>(overlap.px), waiting_[overlap.before], overlap.now, overlap.before});
  }
  Continue(std::move(overlapping));
  ContinueNear(now);
  for (const int track : waiting_) {
    if (track >= 0) EndTrack(track, Track::Ending::kEnded);
  }
  for (int& track : assigned_) track = track < 0 ? StartTrack() : track;
  AddPoints(frame, now);
  waiting_ = assigned_;
  before_ = std::move(now);
}

TrackedEvent Tracker::Finish() && {
  TrackedEvent event;
  Lineage& lineage = event.lineage;
  lineage.raw_track_count = static_cast<int>(tracks_.size());
  lineage.min_area_px =
      static_cast<int64_t>(std::min(std::ceil(kMinTrackAreaMm2 * (px_per_mm_ * px_per_mm_)), 1e18));
  std::vector<bool> noise(tracks_.size() + 1);
  for (const Track& track : tracks_)
    noise[track.id] = track.points.size() == 1 && track.points[0].area_px < lineage.min_area_px;
  const auto is_noise = [&](int id) -> bool { return noise[id]; };

  DisjointSets families(noise.size());
  for (Track& track : tracks_) {
    if (noise[track.id]) continue;
    std::erase_if(track.parent_ids, is_noise);
    std::erase_if(track.child_ids, is_noise);
    if (track.merged_into_id && noise[*track.merged_into_id]) track.merged_into_id.reset();
    for (const int parent : track.parent_ids) families.Join(parent, track.id);
    event.contours.push_back(std::move(contours_[track.id - 1]));
  }
  lineage.tracks = std::move(tracks_);
  std::erase_if(lineage.tracks, [&](const Track& track) { return is_noise(track.id); });
  for (Track& track : lineage.tracks) track.root_id = families.Lowest(track.id);
  return event;
}

}  // namespace swellgrid
