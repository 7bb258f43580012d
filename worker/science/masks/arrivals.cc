#include "worker/science/masks/arrivals.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "worker/measure/components.h"
#include "worker/measure/mask_faults.h"
#include "worker/science/masks/specks.h"

namespace swellgrid {
namespace {

// A pixel's stay is the stretch of frames in which it is covered more often than not. Its length is the
// frames covered less those not covered, so a flickering edge arrives when it is covered half the time, and a
// hole of a frame or two does not end it. Only frames that have a mask count.
class PixelStays {
 public:
  // `tick` counts the frames with a mask before `frame`.
  void Toggle(int frame, int tick) {
    covered_ = !covered_;
    if (covered_) {
      const int length = std::max(balance_ - tick, 0);
      if (length == 0) start_ = frame;
      balance_ = length - tick;
    } else {
      const int length = balance_ + tick;
      Offer(length);
      balance_ = length + tick;
    }
  }

  // Returns whether the best stay lasts to the end. Such a stay may have been cut short, so it wins over any
  // brief one.
  bool Finish(int ticks, int brief) {
    if (!covered_) return false;
    if (best_start_ != start_ && best_length_ <= brief) best_length_ = 0;
    Offer(balance_ + ticks);
    return best_start_ == start_;
  }

  int start() const { return best_start_; }
  int length() const { return best_length_; }

 private:
  // Of two like stays, as two waves leave them, the first is the arrival.
  void Offer(int length) {
    if (best_start_ != start_ && 2 * int64_t{length} <= 3 * int64_t{best_length_}) return;
    best_length_ = std::max(best_length_, length);
    best_start_ = start_;
  }

  int start_ = -1;
  // The present stay's length, less the tick while the pixel is covered and plus the tick while it is not.
  int balance_ = 0;
  int best_start_ = -1;
  int best_length_ = 0;
  bool covered_ = false;
};

constexpr uint16_t kStaysToTheEnd = std::numeric_limits<uint16_t>::max();

struct StayMap {
  Size size;
  // By pixel.
  std::vector<int32_t> arrivals;
  std::vector<uint16_t> lengths;
  int median_length = 0;
  // The pixels that have a stay, and those of them whose stay lasts to the end.
  int64_t covered_px = 0;
  int64_t staying_px = 0;
  // By frame: the last frame before it whose mask changed, or -1.
  std::vector<int> changed_before;
};

StayMap BestStays(const MaskHistory& history, int brief) {
  // So few rows at a time that their pixels' state stays in the cache.
  constexpr int kBandPixels = 1 << 15;
  const Size size = history.size();
  const std::vector<MaskHistory::Frame>& frames = history.frames();
  StayMap stays{size, std::vector<int32_t>(size.pixels(), -1), std::vector<uint16_t>(size.pixels())};
  std::vector<size_t> next_run(frames.size());
  std::vector<int64_t> of_length(std::min<size_t>(frames.size(), kStaysToTheEnd) + 1);
  const int rows = std::max(kBandPixels / size.width, 1);
  std::vector<PixelStays> band;
  for (int top = 0; top < size.height; top += rows) {
    const int bottom = std::min(top + rows, size.height);
    band.assign(static_cast<size_t>(bottom - top) * size.width, {});
    int tick = 0;
    for (int frame = 0; frame < std::ssize(frames); ++frame) {
      const std::vector<PixelRun>& runs = frames[frame].changes;
      for (size_t& i = next_run[frame]; i < runs.size() && runs[i].y < bottom; ++i) {
        PixelStays* row = &band[static_cast<size_t>(runs[i].y - top) * size.width];
        for (int x = runs[i].begin; x < runs[i].end; ++x) row[x].Toggle(frame, tick);
      }
      tick += frames[frame].area_px > 0 ? 1 : 0;
    }
    size_t at = static_cast<size_t>(top) * size.width;
    for (PixelStays& pixel : band) {
      const bool to_the_end = pixel.Finish(tick, brief);
      if (pixel.start() >= 0) {
        const int length = std::min(pixel.length(), kStaysToTheEnd - 1);
        stays.arrivals[at] = pixel.start();
        stays.lengths[at] = to_the_end ? kStaysToTheEnd : length;
        ++of_length[length];
        stays.staying_px += to_the_end ? 1 : 0;
      }
      ++at;
    }
  }
  std::partial_sum(of_length.begin(), of_length.end(), of_length.begin());
  stays.covered_px = of_length.back();
  stays.median_length = std::ranges::lower_bound(of_length, (of_length.back() + 1) / 2) - of_length.begin();
  for (int frame = 0, last = -1; frame < std::ssize(frames); ++frame) {
    stays.changed_before.push_back(last);
    if (!frames[frame].changes.empty()) last = frame;
  }
  return stays;
}

// Pixels that were covered only briefly, in an event where most stay long, are leaks or else the fading rim
// of the wave. The rim continues the front at a pace that a wave can have; a leak does not.
class BriefPixels {
 public:
  BriefPixels(StayMap& stays, const EventMasks& masks) : stays_(stays), masks_(masks) {
    constexpr int kBriefShare = 4;
    for (size_t at = 0; at < stays.lengths.size(); ++at) {
      const int length = stays.lengths[at];
      if (length > 0 && length != kStaysToTheEnd && kBriefShare * length <= stays.median_length)
        pixels_.emplace_back(stays.arrivals[at], at);
    }
    std::ranges::sort(pixels_);
  }

  void DropLeaks() {
    if (pixels_.empty()) return;
    state_.resize(stays_.arrivals.size(), kKept);
    for (const int direction : {1, -1}) {
      for (const auto& [frame, at] : pixels_) state_[at] = kDoubtful;
      for (const auto& [frame, at] : pixels_) {
        if (state_[at] == kDoubtful) JudgePatch(at, direction);
      }
      std::erase_if(pixels_, [this](const auto& pixel) { return state_[pixel.second] == kKept; });
      std::ranges::reverse(pixels_);
    }
    for (const auto& [frame, at] : pixels_) stays_.arrivals[at] = -1;
  }

 private:
  enum State : uint8_t { kKept, kDoubtful, kRefused };

  // Keeps the doubtful pixels that are joined to `seed` and arrived with it, if they lie thinly along kept
  // pixels that arrived just before them (`direction` 1) or just after (-1).
  void JudgePatch(size_t seed, int direction) {
    constexpr double kFastestMmPerSec = 12.0 / 60, kRoundingPx = 2, kNeighboursAlongAnEdge = 3;
    const auto [height, width] = stays_.size;
    const int frame = stays_.arrivals[seed], before = stays_.changed_before[frame];
    const int elapsed = before < 0 ? 1 : frame - before, recent = elapsed + SpeckFrames(masks_.fps);
    int64_t contacts = 0;
    patch_ = {seed};
    state_[seed] = kRefused;
    for (size_t i = 0; i < patch_.size(); ++i) {
      const int centre_y = static_cast<int>(patch_[i] / width),
                centre_x = static_cast<int>(patch_[i] % width);
      for (int y = std::max(centre_y - 1, 0); y < std::min(centre_y + 2, height); ++y) {
        for (int x = std::max(centre_x - 1, 0); x < std::min(centre_x + 2, width); ++x) {
          const size_t at = static_cast<size_t>(y) * width + x;
          const int apart = direction * (frame - stays_.arrivals[at]);
          if (state_[at] == kDoubtful && apart == 0) {
            state_[at] = kRefused;
            patch_.push_back(at);
          }
          contacts +=
              state_[at] == kKept && stays_.arrivals[at] >= 0 && apart >= 0 && apart <= recent ? 1 : 0;
        }
      }
    }
    const double most_px = kFastestMmPerSec * masks_.px_per_mm * elapsed / masks_.fps + kRoundingPx;
    if (contacts == 0 || patch_.size() > most_px * std::max(contacts / kNeighboursAlongAnEdge, 1.0)) return;
    for (const size_t at : patch_) state_[at] = kKept;
  }

  StayMap& stays_;
  const EventMasks& masks_;
  // Each with its arrival.
  std::vector<std::pair<int, size_t>> pixels_;
  std::vector<State> state_;
  std::vector<size_t> patch_;
};

// Where the masks keep what they have covered, a small patch that stands apart and is soon gone again was no
// wave, even if it grew meanwhile.
void DropVanishedPatches(StayMap& stays) {
  constexpr double kLeastStaying = 0.8, kMostShareOfArea = 0.1, kMostShareOfTime = 1.0 / 3;
  if (stays.staying_px == stays.covered_px || stays.staying_px < kLeastStaying * stays.covered_px) return;
  const auto start_of = [&](int y) { return static_cast<ptrdiff_t>(y) * stays.size.width; };
  BitMask reached(stays.size);
  std::vector<uint8_t> row(stays.size.width);
  for (int y = 0; y < stays.size.height; ++y) {
    std::ranges::transform(std::span(stays.arrivals).subspan(start_of(y), row.size()), row.begin(),
                           [](int32_t frame) { return frame >= 0; });
    reached.PackRow(y, row.data());
  }
  const Components patches = FindComponents(reached);
  const double longest = std::min(kMostShareOfTime * stays.changed_before.size(), kStaysToTheEnd - 1.0);
  std::vector<bool> vanished;
  vanished.reserve(patches.items.size());
  for (const Component& patch : patches.items)
    vanished.push_back(patch.area_px < kMostShareOfArea * stays.covered_px);
  for (size_t i = 0; i < patches.runs.size(); ++i) {
    const PixelRun run = patches.runs[i];
    const auto lengths = stays.lengths.begin() + start_of(run.y);
    if (vanished[patches.of_run[i]] && *std::max_element(lengths + run.begin, lengths + run.end) > longest)
      vanished[patches.of_run[i]] = false;
  }
  for (size_t i = 0; i < patches.runs.size(); ++i) {
    const PixelRun run = patches.runs[i];
    const auto arrivals = stays.arrivals.begin() + start_of(run.y);
    if (vanished[patches.of_run[i]]) std::fill(arrivals + run.begin, arrivals + run.end, -1);
  }
}

// While its masks were lost or held, a band crossed ground that no mask shows. It is the gap, along a row or
// a column, between where the band was last seen and where it was seen next.
void FillUnseenGround(const EventMasks& masks, StayMap& stays) {
  const int width = stays.size.width, recent = SpeckFrames(masks.fps) / 2;
  const auto follows = [&](size_t later, size_t earlier) {
    const int frame = stays.arrivals[later], before = stays.changed_before[frame];
    const int older_by = before - stays.arrivals[earlier];
    return older_by >= 0 && older_by <= recent && frame > before + 1 &&
           masks.faults[frame - 1] != MaskFault::kNone && stays.lengths[earlier] != kStaysToTheEnd;
  };
  const auto fill = [&](size_t first, size_t last, size_t step) {
    if (last == first + step || (!follows(first, last) && !follows(last, first))) return;
    for (size_t at = first + step; at < last; at += step) {
      if (masks.roi == nullptr || masks.roi->Holds(at / width, at % width))
        stays.arrivals[at] = std::max(stays.arrivals[first], stays.arrivals[last]);
    }
  };
  std::vector<int64_t> above(width, -1);
  for (size_t row = 0; row < stays.arrivals.size(); row += width) {
    int64_t left = -1;
    for (size_t at = row; at < row + width; ++at) {
      if (stays.arrivals[at] < 0) continue;
      if (left >= 0) fill(left, at, 1);
      if (above[at - row] >= 0) fill(above[at - row], at, width);
      left = above[at - row] = static_cast<int64_t>(at);
    }
  }
}

}  // namespace

std::vector<int32_t> FindArrivals(const EventMasks& masks) {
  const int brief = SpeckFrames(masks.fps);
  StayMap stays = BestStays(WithoutSpecks(masks.history, masks.faults, brief), brief);
  BriefPixels(stays, masks).DropLeaks();
  DropVanishedPatches(stays);
  if (std::ranges::count(masks.faults, MaskFault::kNone) < std::ssize(masks.faults))
    FillUnseenGround(masks, stays);
  return std::move(stays.arrivals);
}

}  // namespace swellgrid
