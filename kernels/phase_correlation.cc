#include "kernels/phase_correlation.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "kernels/pixel_math.h"

namespace swellgrid {
namespace {

using cpu::ComplexLanes;

constexpr int kLanes = ComplexLanes::kCount;
// Real columns are transformed in pairs, as the two parts of a complex one: an Eight is 16 pixels of a row.
constexpr int kColumns = 2 * kLanes;

// The conjugate of `first` times `now`, at unit length. The epsilon silences what neither frame holds.
void KeepPhase(const ComplexLanes& first, const ComplexLanes& now, ComplexLanes& out) {
#pragma omp simd
  for (int i = 0; i < kLanes; ++i) {
    const float a = first.re[i], b = first.im[i], c = now.re[i], d = now.im[i];
    const float length = std::sqrt(a * a + b * b) * std::sqrt(c * c + d * d);
    const float scale = 1 / (length + FLT_EPSILON / length);
    out.re[i] = (a * c + b * d) * scale;
    out.im[i] = (a * d - b * c) * scale;
  }
}

float ColumnOf(const ComplexLanes& row, int column) {
  return column < kLanes ? row.re[column] : row.im[column - kLanes];
}

float HighestOf(std::span<const ComplexLanes> rows) {
  float highest[kLanes];
  std::fill_n(highest, kLanes, -FLT_MAX);
  for (const ComplexLanes& row : rows) {
#pragma omp simd
    for (int i = 0; i < kLanes; ++i) highest[i] = Greater(highest[i], Greater(row.re[i], row.im[i]));
  }
  return *std::max_element(highest, highest + kLanes);
}

// The peak is sought on the surface turned so that no offset is in the middle.
int Centred(int place, int length) { return (place + length / 2) % length; }
int Uncentred(int place, int length) { return (place + length - length / 2) % length; }

}  // namespace

PhaseCorrelator::PhaseCorrelator(Size size, std::span<const float> first)
    : size_(size), down_(size.height), across_(size.width), band_count_(down_.length() / 2 / kLanes + 1) {
  const Room room = RoomIn(first_);
  TransformColumns(first, room);
  for (int band = 0; band < band_count_; ++band) {
    ComplexLanes* values = BandOf(room.bands, band);
    std::memmove(values, across_.Transform(values, room.spare), across_.length() * sizeof(ComplexLanes));
  }
}

// The surface is the inverse transform of the cross-power spectrum. Since it is real, it is also the forward
// transform of that spectrum's conjugate.
Correlation PhaseCorrelator::Of(std::span<const float> frame, Buffer& scratch) const {
  const Room room = RoomIn(scratch);
  TransformColumns(frame, room);
  for (int band = 0; band < band_count_; ++band) {
    const ComplexLanes* first = BandOf(first_.data<ComplexLanes>(), band);
    ComplexLanes* values = BandOf(room.bands, band);
    ComplexLanes* now = across_.Transform(values, room.spare);
    for (int x = 0; x < across_.length(); ++x) KeepPhase(first[x], now[x], now[x]);
    // As many passes again bring the result back to where it began.
    across_.Transform(now, now == values ? room.spare : values);
  }
  return PeakOf(room);
}

ComplexLanes* PhaseCorrelator::BandOf(ComplexLanes* bands, int band) const {
  return bands + static_cast<size_t>(band) * (across_.length() + kColumns);
}

PhaseCorrelator::Room PhaseCorrelator::RoomIn(Buffer& scratch) const {
  const size_t bands = static_cast<size_t>(band_count_) * (across_.length() + kColumns);
  const size_t line = std::max(down_.length(), across_.length());
  scratch.Reserve((bands + 2 * line) * sizeof(ComplexLanes));
  auto* start = scratch.data<ComplexLanes>();
  return {start, start + bands, start + bands + line};
}

void PhaseCorrelator::TransformColumns(std::span<const float> frame, Room room) const {
  const int height = down_.length();
  for (int left = 0; left < across_.length(); left += kColumns) {
    const int count = std::clamp(size_.width - left, 0, kColumns);
    const int whole_rows = count == kColumns ? size_.height : 0;
    std::fill(room.line + whole_rows, room.line + height, ComplexLanes{});
    for (int y = 0; count > 0 && y < size_.height; ++y) {
      const float* pixels = &frame[static_cast<size_t>(y) * size_.width + left];
      // With a constant size the copy is two moves.
      count == kColumns ? std::memcpy(&room.line[y], pixels, sizeof(ComplexLanes))
                        : std::memcpy(&room.line[y], pixels, count * sizeof(float));
    }
    const ComplexLanes* paired = down_.Transform(room.line, room.spare);
    for (int band = 0; band < band_count_; ++band) {
      ComplexLanes* columns = BandOf(room.bands, band) + left;
      for (int lane = 0; lane < kLanes; ++lane) {
        const int k = std::min(band * kLanes + lane, height / 2);
        const ComplexLanes &here = paired[k], &mirrored = paired[k == 0 ? 0 : height - k];
#pragma omp simd
        for (int i = 0; i < kLanes; ++i) {
          columns[i].re[lane] = (here.re[i] + mirrored.re[i]) / 2;
          columns[i].im[lane] = (here.im[i] - mirrored.im[i]) / 2;
          columns[i + kLanes].re[lane] = (here.im[i] + mirrored.im[i]) / 2;
          columns[i + kLanes].im[lane] = (mirrored.re[i] - here.re[i]) / 2;
        }
      }
    }
  }
}

// Sixteen columns of the surface, from `left`, until the room is next used.
const ComplexLanes* PhaseCorrelator::SurfaceColumns(int left, Room room) const {
  const int height = down_.length();
  for (int k = 0; k <= height / 2; ++k) {
    const ComplexLanes* columns = BandOf(room.bands, k / kLanes) + left;
    const int lane = k % kLanes;
    ComplexLanes &here = room.line[k], &mirrored = room.line[k == 0 ? 0 : height - k];
#pragma omp simd
    for (int i = 0; i < kLanes; ++i) {
      const float a = columns[i].re[lane], b = columns[i].im[lane];
      const float c = columns[i + kLanes].re[lane], d = columns[i + kLanes].im[lane];
      mirrored.re[i] = a + d;
      mirrored.im[i] = c - b;
      here.re[i] = a - d;
      here.im[i] = c + b;
    }
  }
  return down_.Transform(room.line, room.spare);
}

Correlation PhaseCorrelator::PeakOf(Room room) const {
  const int height = down_.length(), width = across_.length();
  for (int band = 0; band < band_count_; ++band)
    std::fill_n(BandOf(room.bands, band) + width, kColumns, ComplexLanes{});
  // Of equal heights, the first in reading order.
  float highest = -FLT_MAX;
  std::pair peak(0, 0);
  for (int left = 0; left < width; left += kColumns) {
    const ComplexLanes* rows = SurfaceColumns(left, room);
    if (HighestOf({rows, rows + height}) < highest) continue;
    for (int y = 0; y < height; ++y) {
      for (int x = left; x < std::min(left + kColumns, width); ++x) {
        const float value = ColumnOf(rows[y], x - left);
        if (!(value >= highest)) continue;
        const std::pair place(Centred(y, height), Centred(x, width));
        if (value > highest || place < peak) peak = place;
        highest = value;
      }
    }
  }

  // The centroid of the 5×5 pixels around it, as far as they lie on the surface.
  constexpr int kReach = 2;
  double sum = 0, sum_x = 0, sum_y = 0;
  for (int x = std::max(peak.second - kReach, 0); x <= std::min(peak.second + kReach, width - 1); ++x) {
    const ComplexLanes* rows = SurfaceColumns(Uncentred(x, width), room);
    for (int y = std::max(peak.first - kReach, 0); y <= std::min(peak.first + kReach, height - 1); ++y) {
      const double value = rows[Uncentred(y, height)].re[0];
      sum += value;
      sum_x += x * value;
      sum_y += y * value;
    }
  }
  return {{static_cast<float>(width / 2.0 - sum_x / sum), static_cast<float>(height / 2.0 - sum_y / sum)},
          sum / height / width};
}

}  // namespace swellgrid
