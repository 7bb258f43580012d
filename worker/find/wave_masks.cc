#include "worker/find/wave_masks.h"

#include <algorithm>
#include <cmath>

namespace swellgrid {
namespace {

// So that a wave still reaches the edge of the view when the stage has moved a little.
constexpr int kBeyondBox = 3;

int CellAt(const Box& box, int row, int x) {
  return std::clamp(row, 0, box.height - 1) * box.width + std::clamp(x, 0, box.width - 1);
}

// From when the front enters the square below and to the right of a cell's centre until it has filled it.
// Either may be never.
Range FillingOf(const CellArrivals& arrivals, int row, int x) {
  float first = INFINITY, last = -INFINITY;
  int reached = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const int cell = CellAt(arrivals.box, row + corner / 2, x + corner % 2);
    first = std::min(first, arrivals.seconds[cell]);
    last = std::max(last, arrivals.seconds[cell]);
    reached += arrivals.reached[cell] >= 0 ? 1 : 0;
  }
  return {reached > 0 ? first : INFINITY, reached == 4 ? last : INFINITY};
}

// Where, from 0 to 1, a value that goes straight from `from` to `to` is not negative.
inline Range NotNegative(float from, float to) {
  if (from >= 0 && to >= 0) return {0, 1};
  if (from < 0 && to < 0) return {1, 0};
  const float zero = from / (from - to);
  return from >= 0 ? Range{0, zero} : Range{zero, 1};
}

// Draws the squares between the centres of cells, so that the work goes by the mask's outline and not by its
// area. Cells are counted from the box's corner; the box's outermost cells hold for kBeyondBox cells beyond
// it.
class MaskPainter {
 public:
  MaskPainter(const CellArrivals& arrivals, const TimelineFrame& frame, BitMask& mask)
      : arrivals_(arrivals),
        now_(static_cast<float>(frame.seconds)),
        side_(static_cast<float>(arrivals.cell_px)),
        origin_{arrivals.box.x * side_ + (side_ - 1) / 2 + frame.shift_px.x,
                arrivals.box.y * side_ + (side_ - 1) / 2 + frame.shift_px.y},
        mask_(mask) {}

  // The squares between this row of cells and the next, given the times during which each fills.
  void PaintBelow(int row, const Range* squares) {
    const int top = PixelAt(origin_.y, row, mask_.size().height);
    const int bottom = PixelAt(origin_.y, row + 1, mask_.size().height);
    const int end = arrivals_.box.width - 1 + kBeyondBox;
    int full_from = -kBeyondBox;
    for (int x = full_from; x < end; ++x) {
      const Range& filling = *squares++;
      if (now_ >= filling.high) continue;
      for (int y = top; y < bottom && full_from < x; ++y) Paint(y, full_from, x);
      if (now_ < filling.low) {
        for (; x + 1 < end && now_ < squares->low; ++x) ++squares;
        full_from = x + 1;
        continue;
      }
      full_from = x + 1;
      const Column left = ColumnAt(row, x), right = ColumnAt(row, x + 1);
      for (int y = top; y < bottom; ++y) PaintPart(y, (y - origin_.y) / side_ - row, x, left, right);
    }
    for (int y = top; y < bottom; ++y) Paint(y, full_from, end);
  }

 private:
  // A cell and the one below it.
  struct Column {
    float since[2];
    float reached[2];
  };

  Column ColumnAt(int row, int x) const {
    const int above = CellAt(arrivals_.box, row, x), below = CellAt(arrivals_.box, row + 1, x);
    return {{now_ - arrivals_.seconds[above], now_ - arrivals_.seconds[below]},
            {arrivals_.reached[above], arrivals_.reached[below]}};
  }

  // The first pixel at or after a place among the cells.
  int PixelAt(float origin, float cell, int pixels) const {
    // Without SSE4, std::ceil takes several times as long.
    const float place = std::clamp<float>(origin + cell * side_, 0, pixels);
    const int whole = static_cast<int>(place);
    return whole + (whole < place ? 1 : 0);
  }

  void Paint(int y, float from, float to) {
    const int begin = PixelAt(origin_.x, from, mask_.size().width),
              end = PixelAt(origin_.x, to, mask_.size().width);
    if (begin < end)
      mask_.Add({static_cast<uint16_t>(y), static_cast<uint16_t>(begin), static_cast<uint16_t>(end)});
  }

  void PaintPart(int y, float down, int x, const Column& left, const Column& right) {
    const auto at = [down](const float (&pair)[2]) { return pair[0] + down * (pair[1] - pair[0]); };
    const Range arrived = NotNegative(at(left.since), at(right.since));
    const Range reached = NotNegative(at(left.reached), at(right.reached));
    Paint(y, x + std::max(arrived.low, reached.low), x + std::min(arrived.high, reached.high));
  }

  const CellArrivals& arrivals_;
  const float now_;
  const float side_;
  // The centre of the box's first cell, in this frame.
  const Point origin_;
  BitMask& mask_;
};

}  // namespace

WaveMasks::WaveMasks(const FilmFindings& findings, const WaveCandidate& wave)
    : findings_(findings), arrivals_(wave.arrivals) {
  for (int row = -kBeyondBox; row < arrivals_.box.height - 1 + kBeyondBox && !arrivals_.seconds.empty();
       ++row) {
    std::vector<Range>& squares = fillings_.emplace_back();
    for (int x = -kBeyondBox; x < arrivals_.box.width - 1 + kBeyondBox; ++x)
      squares.push_back(FillingOf(arrivals_, row, x));
  }
  if (findings.region.empty()) return;
  region_ = BitMask(findings.setup.format.size);
  FillRoiPolygon(findings.region, region_);
}

BitMask WaveMasks::At(FrameIndex frame) const {
  BitMask mask(findings_.setup.format.size);
  MaskPainter painter(arrivals_, findings_.timeline[frame.value()], mask);
  for (int i = 0; i < std::ssize(fillings_); ++i) painter.PaintBelow(i - kBeyondBox, fillings_[i].data());
  for (size_t i = 0; i < region_.words().size(); ++i) mask.words()[i] &= region_.words()[i];
  return mask;
}

}  // namespace swellgrid
