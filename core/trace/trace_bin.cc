#include "core/trace/trace_bin.h"

#include <algorithm>
#include <cmath>

namespace swellgrid {
namespace {

constexpr TraceBin kEmptyBin = {NAN, NAN, NAN, NAN, NAN};

}  // namespace

TraceBin Summarise(std::vector<TraceLevel>& levels) {
  if (levels.empty()) return kEmptyBin;
  const auto by_value = [](const TraceLevel& a, const TraceLevel& b) { return a.value < b.value; };
  if (!std::is_sorted(levels.begin(), levels.end(), by_value))
    std::sort(levels.begin(), levels.end(), by_value);
  TraceBin bin{.min = levels.front().value, .max = levels.back().value};
  int64_t total = 0;
  double above_min = 0;
  for (const TraceLevel& level : levels) {
    total += level.samples;
    above_min += (level.value - bin.min) * level.samples;
  }
  bin.mean = bin.min + above_min / total;
  int64_t before = 0;
  double squares = 0;
  double lower_middle = 0;
  double upper_middle = 0;
  for (const TraceLevel& level : levels) {
    squares += (level.value - bin.mean) * (level.value - bin.mean) * level.samples;
    if (before <= (total - 1) / 2) lower_middle = level.value;
    if (before <= total / 2) upper_middle = level.value;
    before += level.samples;
  }
  bin.median = (lower_middle + upper_middle) / 2;
  bin.deviation = std::sqrt(squares / total);
  return bin;
}

absl::Status ValueList::Add(double value) {
  if (values_.size() == 1 << 24) {
    return BadInput("one frame spans more samples than the limit of 2^24 for a trace that is not 16-bit");
  }
  if (std::isfinite(value)) values_.push_back(value);
  return absl::OkStatus();
}

TraceBin ValueList::Drain() {
  if (values_.empty()) return kEmptyBin;
  const auto [min, max] = std::ranges::minmax(values_);
  const auto count = static_cast<double>(values_.size());
  double above_min = 0;
  for (const double value : values_) above_min += value - min;
  const double mean = min + above_min / count;
  double squares = 0;
  for (const double value : values_) squares += (value - mean) * (value - mean);
  const auto middle = values_.begin() + std::ssize(values_) / 2;
  std::nth_element(values_.begin(), middle, values_.end());
  const double below = values_.size() % 2 == 1 ? *middle : *std::max_element(values_.begin(), middle);
  const TraceBin bin{mean, (below + *middle) / 2, std::sqrt(squares / count), min, max};
  values_.clear();
  return bin;
}

}  // namespace swellgrid
