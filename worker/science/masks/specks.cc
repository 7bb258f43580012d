#include "worker/science/masks/specks.h"

#include <algorithm>
#include <utility>

#include "core/base/numbers/quantile.h"
#include "worker/measure/components.h"

namespace swellgrid {
namespace {

// For each component of `now`, how many frames its object has lasted, given that of the frame beside it.
std::vector<int> AgesAfter(const Components& beside, const std::vector<int>& ages_beside,
                           const Components& now) {
  std::vector<int> ages(now.items.size(), 1);
  const size_t count = beside.runs.size();
  for (const int dy : {-1, 0, 1}) {
    size_t first = 0;
    for (size_t i = 0; i < now.runs.size(); ++i) {
      const PixelRun run = now.runs[i];
      const int y = run.y + dy;
      const PixelRun* others = beside.runs.data();
      while (first < count &&
             (others[first].y < y || (others[first].y == y && others[first].end < run.begin)))
        ++first;
      int& age = ages[now.of_run[i]];
      for (size_t j = first; j < count && others[j].y == y && others[j].begin <= run.end; ++j)
        age = std::max(age, ages_beside[beside.of_run[j]] + 1);
    }
  }
  return ages;
}

// What a pass from the last frame to the first tells.
struct ObjectFutures {
  // By frame and component: for how many frames, this one among them, its object goes on.
  std::vector<std::vector<int>> frames_ahead;
  int shown_frames = 0;
  // The median over frames of the largest component's area.
  double usual_px = 0;
};

ObjectFutures LookAhead(const MaskHistory& history, std::span<const MaskFault> faults) {
  ObjectFutures futures{.frames_ahead = std::vector<std::vector<int>>(faults.size())};
  BitMask mask = history.last();
  Components later;
  Series largest_px;
  for (int frame = std::ssize(faults) - 1, later_frame = frame; frame >= 0; --frame) {
    if (ShowsWave(faults[frame])) {
      Components now = FindComponents(mask);
      futures.frames_ahead[frame] = AgesAfter(later, futures.frames_ahead[later_frame], now);
      largest_px.push_back(std::ranges::max(now.items, {}, &Component::area_px).area_px);
      later = std::move(now), later_frame = frame;
    }
    history.Toggle(frame, mask);
  }
  futures.shown_frames = static_cast<int>(largest_px.size());
  if (!largest_px.empty()) futures.usual_px = Median(largest_px);
  return futures;
}

}  // namespace

MaskHistory WithoutSpecks(const MaskHistory& history, std::span<const MaskFault> faults, int speck_frames) {
  constexpr double kLeastShareOfUsual = 0.1;
  const ObjectFutures futures = LookAhead(history, faults);
  MaskHistory kept(history.size());
  BitMask mask(history.size()), cleaned(history.size());
  Components earlier;
  std::vector<int> ages;
  int frames_left = futures.shown_frames;
  for (int frame = 0; frame < std::ssize(faults); ++frame) {
    history.Toggle(frame, mask);
    if (!ShowsWave(faults[frame])) {
      kept.AddEmpty();
      continue;
    }
    Components now = FindComponents(mask);
    ages = AgesAfter(earlier, ages, now);
    const std::vector<int>& ahead = futures.frames_ahead[frame];
    // The event's end may cut an object short.
    const auto lasts = [&](int i) {
      return ages[i] + ahead[i] - 1 > (ahead[i] == frames_left ? (speck_frames + 1) / 2 : speck_frames);
    };
    int64_t lasting_px = 0, kept_px = 0;
    for (int i = 0; i < std::ssize(now.items); ++i) lasting_px += lasts(i) ? now.items[i].area_px : 0;
    // A band may move by more than its width in a frame. It is then the large thing in a frame where little
    // or nothing lasts.
    const double least_px = std::max<double>(lasting_px, kLeastShareOfUsual * futures.usual_px);
    cleaned.Clear();
    for (size_t i = 0; i < now.runs.size(); ++i) {
      if (!lasts(now.of_run[i]) && now.items[now.of_run[i]].area_px <= least_px) continue;
      cleaned.Add(now.runs[i]);
      kept_px += now.runs[i].end - now.runs[i].begin;
    }
    kept.Add(cleaned, kept_px);
    earlier = std::move(now), --frames_left;
  }
  return kept;
}

}  // namespace swellgrid
