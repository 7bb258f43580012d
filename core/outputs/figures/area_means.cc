#include "core/outputs/figures/area_means.h"

#include <algorithm>
#include <cmath>

namespace swellgrid {

AreaMeans::Weights::Weights(int from, int to)
    : count(from % to == 0 ? from / to : std::min(from / to + 2, from)),
      first(to),
      values(static_cast<size_t>(to) * count) {
  constexpr double kLeastOverlap = 1e-3;
  const double side = 1.0 * from / to;
  for (int i = 0; i < to; ++i) {
    const double low = i * side, high = low + side;
    first[i] = std::min(static_cast<int>(low), from - count);
    for (int k = 0; k < count; ++k) {
      const double overlap = std::min(first[i] + k + 1.0, high) - std::max<double>(first[i] + k, low);
      if (overlap > kLeastOverlap) values[i * count + k] = static_cast<float>(overlap / side);
    }
  }
}

void AreaMeans::Reduce(FrameView frame, std::span<const PixelRun> part, std::span<float> reduced) const {
  const int count = across_.count;
  WithPixelType(frame.format.type, [&]<typename T>(T) {
    for (const PixelRun run : part) {
      float* means = &reduced[run.y * across_.first.size()];
      std::fill(means + run.begin, means + run.end, 0);
      for (int step = 0; step < down_.count; ++step) {
        const float of_row = down_.values[run.y * down_.count + step];
        if (of_row == 0) continue;
        const T* row = frame.row<T>(down_.first[run.y] + step);
        for (int x = run.begin; x < run.end; ++x) {
          const T* pixels = row + across_.first[x];
          const float* weights = &across_.values[static_cast<size_t>(x) * count];
          float sum = 0;
          for (int k = 0; k < count; ++k) sum += static_cast<float>(pixels[k]) * weights[k];
          means[x] += of_row * sum;
        }
      }
    }
  });
}

}  // namespace swellgrid
