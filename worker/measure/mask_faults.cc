#include "worker/measure/mask_faults.h"

#include <algorithm>
#include <cmath>

#include "core/base/numbers/quantile.h"
#include "core/results/thresholds.h"

namespace swellgrid {
namespace {

// A frame whose mask differs from the last one that was not empty.
struct MaskChange {
  int frame = 0;
  // Since the change before, in frames and in periods of the usual rate.
  int elapsed = 0;
  double periods = 0;
  double area_px = 0;
  double rise_px = 0;
  double gained_px = 0;
  bool abrupt = false;
};

std::vector<MaskChange> ChangesOf(const MaskHistory& history, const Event& event) {
  const FrameClock clock = event.calibration.clock();
  std::vector<MaskChange> changes;
  for (int i = 0; i < std::ssize(history.frames()); ++i) {
    const MaskHistory::Frame& frame = history.frames()[i];
    if (frame.changes.empty()) continue;
    const MaskChange before = changes.empty() ? MaskChange{.frame = i} : changes.back();
    const auto area_px = static_cast<double>(frame.area_px);
    changes.push_back({i, i - before.frame,
                       clock.PeriodsAfter(event.frames.first + before.frame, i - before.frame), area_px,
                       area_px - before.area_px, 1.0 * frame.gained_px});
  }
  return changes;
}

// A change of area is abrupt beside the growth of the changes around it, or if the mask all but vanishes.
void MarkAbrupt(std::vector<MaskChange>& changes) {
  constexpr int kAround = 5;
  constexpr double kLeastShare = 0.05, kCollapse = 3;
  const int count = static_cast<int>(changes.size());
  for (int i = 1; i < count; ++i) {
    Series gains, waits;
    for (int j = std::max(i - kAround, 1); j < std::min(i + kAround + 1, count); ++j) {
      if (changes[j].gained_px == 0) continue;
      gains.push_back(changes[j].gained_px);
      waits.push_back(changes[j].periods);
    }
    if (gains.empty()) continue;
    MaskChange& change = changes[i];
    // A mask that was lost or held for a while has more to make up.
    const double steps = change.rise_px > 0 ? std::max(change.periods / Median(waits), 1.0) : 1;
    change.abrupt = -change.rise_px > kCollapse * change.area_px ||
                    std::abs(change.rise_px) >
                        kAbruptChange * Median(gains) * steps +
                            kLeastShare * std::max(change.area_px, change.area_px - change.rise_px);
  }
}

// The change that undoes change `i` within `frames`, or -1.
int UndoneBy(const std::vector<MaskChange>& changes, int i, int frames) {
  // The wave goes on meanwhile, so a leak has less to fall than it rose. A fall far below where it rose from
  // is the end of tracking.
  constexpr double kLeastBack = 0.25, kLeastLeft = 0.7;
  const MaskChange& change = changes[i];
  for (int j = i + 1; j < std::ssize(changes) && changes[j].frame - change.frame <= frames; ++j) {
    const double back = -changes[j].rise_px / change.rise_px;
    if (back >= (changes[j].abrupt ? kLeastBack : 1))
      return changes[j].area_px >= kLeastLeft * (change.area_px - change.rise_px) ? j : -1;
  }
  return -1;
}

void MarkFault(int first, int end, MaskFault fault, std::vector<MaskFault>& faults) {
  std::replace(faults.begin() + first, faults.begin() + end, MaskFault::kNone, fault);
}

void MarkLeaksAndDropouts(const std::vector<MaskChange>& changes, int brief, std::vector<MaskFault>& faults) {
  // Nothing after them can show that a leap in the last frames was a leak, or that it was not.
  const int last_frames = std::max(std::min(brief, static_cast<int>(faults.size()) / 10), 2);
  const int frames = static_cast<int>(faults.size());
  const int end = faults.rend() - std::find(faults.rbegin(), faults.rend(), MaskFault::kNone);
  for (int i = 1; i < std::ssize(changes); ++i) {
    const MaskChange& change = changes[i];
    if (!change.abrupt) continue;
    const bool leaps = change.rise_px > 0, at_start = change.frame - changes[0].frame <= brief;
    const int reach = leaps ? std::max(frames / 3, brief) : (at_start ? brief : frames);
    if (const int back = UndoneBy(changes, i, reach); back >= 0) {
      MarkFault(change.frame, changes[back].frame, leaps ? MaskFault::kLeak : MaskFault::kLost, faults);
      i = back;
    } else if (!leaps && at_start) {
      MarkFault(0, change.frame, MaskFault::kLeak, faults);
    } else if (leaps && end - change.frame <= last_frames) {
      MarkFault(change.frame, end, MaskFault::kLeak, faults);
    }
  }
}

// A slow straight front also stands for some frames, and then gains a row of pixels. No line of one pixel's
// width is longer than the way round its bounds.
bool AdvancesSeveralPixels(const MaskHistory::Frame& frame) {
  const int width = std::ranges::max(frame.changes, {}, &PixelRun::end).end -
                    std::ranges::min(frame.changes, {}, &PixelRun::begin).begin;
  return frame.gained_px > 2 * (width + frame.changes.back().y - frame.changes.front().y + 1);
}

// A front that really stalls goes on at its old pace. Masks that were held make up for the wait at once.
void MarkHeld(const MaskHistory& history, const std::vector<MaskChange>& changes,
              std::vector<MaskFault>& faults) {
  constexpr int kLeastWait = 3;
  const int count = static_cast<int>(changes.size());
  bool any = false;
  for (int i = 1; i < count; ++i) {
    const MaskChange& change = changes[i];
    const auto keeps_pace = [&](int j) {
      return j > 0 && j < count && changes[j].elapsed == 1 && 2 * changes[j].gained_px >= change.gained_px;
    };
    if (change.elapsed < kLeastWait || keeps_pace(i - 1) || keeps_pace(i + 1) ||
        !AdvancesSeveralPixels(history.frames()[change.frame]))
      continue;
    MarkFault(changes[i - 1].frame + 1, change.frame, MaskFault::kHeld, faults);
    any = i == count - 1;
  }
  if (any) MarkFault(changes.back().frame + 1, static_cast<int>(faults.size()), MaskFault::kHeld, faults);
}

}  // namespace

int SpeckFrames(double fps) { return std::lround(std::clamp(kSpeckSec * fps, 1.0, 1e6)); }

std::vector<MaskFault> FindMaskFaults(const MaskHistory& history, const Event& event) {
  std::vector<MaskFault> faults;
  faults.reserve(history.frames().size());
  for (const MaskHistory::Frame& frame : history.frames())
    faults.push_back(frame.area_px == 0 ? MaskFault::kLost : MaskFault::kNone);
  std::vector<MaskChange> changes = ChangesOf(history, event);
  MarkAbrupt(changes);
  MarkLeaksAndDropouts(changes, SpeckFrames(event.calibration.fps.value_or(1)), faults);
  MarkHeld(history, changes, faults);
  return faults;
}

}  // namespace swellgrid
