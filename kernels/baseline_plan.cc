#include "kernels/baseline_plan.h"

#include <algorithm>

namespace swellgrid {
namespace {

// Batcher's odd-even merge sort.
std::vector<Comparator> SortingNetwork(int count) {
  std::vector<Comparator> network;
  for (int sorted = 1; sorted < count; sorted *= 2) {
    for (int gap = sorted; gap > 0; gap /= 2) {
      for (int start = gap % sorted; start + gap < count; start += 2 * gap) {
        for (int low = start; low < std::min(start + gap, count - gap); ++low) {
          if (low / (2 * sorted) == (low + gap) / (2 * sorted)) network.push_back({low, low + gap});
        }
      }
    }
  }
  return network;
}

}  // namespace

std::vector<Comparator> MedianNetwork(int count) {
  const std::vector<Comparator> sorting = SortingNetwork(count);
  std::vector<bool> matters(count);
  matters[(count - 1) / 2] = matters[count / 2] = true;
  std::vector<Comparator> network;
  for (size_t i = sorting.size(); i-- > 0;) {
    const Comparator step = sorting[i];
    if (!matters[step.low] && !matters[step.high]) continue;
    matters[step.low] = matters[step.high] = true;
    network.push_back(step);
  }
  std::reverse(network.begin(), network.end());
  return network;
}

std::vector<Rows> SplitIntoBands(int height, uint64_t bytes_per_row, uint64_t bytes) {
  const int most = static_cast<int>(std::clamp<uint64_t>(bytes / bytes_per_row, 1, height));
  const int count = (height + most - 1) / most;
  std::vector<Rows> bands;
  bands.reserve(count);
  for (int band = 0; band < count; ++band)
    bands.push_back({band * height / count, (band + 1) * height / count});
  return bands;
}

}  // namespace swellgrid
