#include <algorithm>
#include <map>
#include <mutex>

#include "core/project/marks/event_marks.h"

namespace swellgrid {
namespace {

// Masks come back here when their last user lets go, so that a frame costs no new pages.
class MaskPool : public std::enable_shared_from_this<MaskPool> {
 public:
  explicit MaskPool(Size size) : size_(size) {}

  // It holds whatever it held before.
  std::shared_ptr<BitMask> Take() {
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) spare_.push_back(std::make_unique<BitMask>(size_));
    BitMask* mask = spare_.back().release();
    spare_.pop_back();
    return {mask, [pool = shared_from_this()](BitMask* returned) {
              const std::scoped_lock returning(pool->mutex_);
              pool->spare_.emplace_back(returned);
            }};
  }

  // Null if there are no runs.
  std::shared_ptr<const BitMask> Union(const std::vector<std::span<const PixelRun>>& parts) {
    if (std::all_of(parts.begin(), parts.end(), [](auto runs) { return runs.empty(); })) return nullptr;
    const std::shared_ptr<BitMask> mask = Take();
    mask->Clear();
    for (const std::span<const PixelRun> runs : parts) {
      for (const PixelRun& run : runs) mask->Add(run);
    }
    return mask;
  }

 private:
  const Size size_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<BitMask>> spare_;
};

// The union of the regions of one mode, frame after frame. Each region is filled once, and the union is made
// again only when one starts or ends.
class RegionUnion {
 public:
  RegionUnion(const std::vector<Region>& regions, bool exclude, Size size) : size_(size) {
    for (const Region& region : regions) {
      if (region.exclude == exclude) waiting_.emplace(region.frames.first, &region);
    }
  }

  std::shared_ptr<const BitMask> At(FrameIndex frame, MaskPool& pool) {
    bool changed = !active_.empty() && active_.begin()->first < frame;
    active_.erase(active_.begin(), active_.lower_bound(frame));
    for (; !waiting_.empty() && waiting_.begin()->first <= frame; waiting_.erase(waiting_.begin())) {
      const Region& region = *waiting_.begin()->second;
      if (!region.frames.Holds(frame)) continue;
      active_.emplace(region.frames.last, FillRegion(region.polygon, size_));
      changed = true;
    }
    if (changed) {
      std::vector<std::span<const PixelRun>> parts;
      for (const auto& [last, runs] : active_) parts.emplace_back(runs);
      mask_ = pool.Union(parts);
    }
    return mask_;
  }

 private:
  const Size size_;
  // By first frame, and by last.
  std::multimap<FrameIndex, const Region*> waiting_;
  std::multimap<FrameIndex, std::vector<PixelRun>> active_;
  std::shared_ptr<const BitMask> mask_;
};

class MarksStream : public MaskStream {
 public:
  MarksStream(EventMarks marks, Size size, FrameRange frames)
      : marks_(std::move(marks)),
        pool_(std::make_shared<MaskPool>(size)),
        include_(marks_.prompts.regions, false, size),
        exclude_(marks_.prompts.regions, true, size),
        next_(frames.first) {
    if (!marks_.masks) return;
    const FrameIndex origin = marks_.masks_origin.frames.first;
    stored_ = {std::max(origin, frames.first), std::min(origin + (marks_.masks->count() - 1), frames.last)};
    if (!stored_.empty()) reader_ = marks_.masks->Read(stored_.first - origin, stored_.size());
  }

  bool has_masks() const override {
    const Prompts& prompts = marks_.prompts;
    return marks_.masks ||
           std::any_of(prompts.regions.begin(), prompts.regions.end(),
                       [](const Region& region) { return !region.exclude; }) ||
           std::any_of(prompts.paint.begin(), prompts.paint.end(),
                       [](const auto& frame) { return !frame.second.plus.empty(); });
  }

  absl::StatusOr<MaskLayers> Next() override {
    MaskLayers layers{.include = include_.At(next_, *pool_), .exclude = exclude_.At(next_, *pool_)};
    if (stored_.Holds(next_)) {
      const std::shared_ptr<BitMask> committed = pool_->Take();
      SG_RETURN_IF_ERROR(reader_->Next(*committed));
      layers.committed = committed;
    }
    if (const auto paint = marks_.prompts.paint.find(next_); paint != marks_.prompts.paint.end()) {
      layers.paint_plus = pool_->Union({paint->second.plus});
      layers.paint_minus = pool_->Union({paint->second.minus});
    }
    ++next_;
    return layers;
  }

  absl::Status Finish() override { return reader_ ? reader_->Finish() : absl::OkStatus(); }

 private:
  const EventMarks marks_;
  const std::shared_ptr<MaskPool> pool_;
  RegionUnion include_;
  RegionUnion exclude_;
  FrameIndex next_;
  // Those of the stream's frames that have a stored mask.
  FrameRange stored_;
  std::unique_ptr<MaskReader> reader_;
};

}  // namespace

std::unique_ptr<MaskStream> StreamMarks(EventMarks marks, Size size, FrameRange frames) {
  return std::make_unique<MarksStream>(std::move(marks), size, frames);
}

}  // namespace swellgrid
