#ifndef SWELLGRID_CORE_BASE_FRAME_INDEX_H_
#define SWELLGRID_CORE_BASE_FRAME_INDEX_H_

#include <compare>

namespace swellgrid {

// A frame's place in the stack, from 0. Places in stored arrays and in an event's own series are plain ints.
class FrameIndex {
 public:
  constexpr FrameIndex() = default;
  constexpr explicit FrameIndex(int value) : value_(value) {}

  constexpr int value() const { return value_; }

  constexpr FrameIndex operator+(int frames) const { return FrameIndex(value_ + frames); }
  constexpr FrameIndex operator-(int frames) const { return FrameIndex(value_ - frames); }
  constexpr int operator-(FrameIndex other) const { return value_ - other.value_; }
  constexpr FrameIndex& operator++() {
    ++value_;
    return *this;
  }
  constexpr auto operator<=>(const FrameIndex&) const = default;

 private:
  int value_ = 0;
};

// Consecutive frames, both ends included. It is empty when `last` is before `first`.
struct FrameRange {
  FrameIndex first;
  FrameIndex last{-1};

  constexpr int size() const { return last < first ? 0 : last - first + 1; }
  constexpr bool empty() const { return last < first; }
  constexpr bool Holds(FrameIndex frame) const { return first <= frame && frame <= last; }
  constexpr bool operator==(const FrameRange&) const = default;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_FRAME_INDEX_H_
