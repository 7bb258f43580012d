#include "core/stack/time/frame_times.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace swellgrid {
namespace {

// The mean of the positive values near the one that has `share` of them below it; 0 if there are none.
double UsualStep(std::span<const double> steps, double share, double nearness) {
  std::vector<double> sorted;
  std::ranges::copy_if(steps, std::back_inserter(sorted), [](double step) { return step > 0; });
  if (sorted.empty()) return 0;
  std::ranges::sort(sorted);
  const double chosen = sorted[static_cast<size_t>(share * (sorted.size() - 1))];
  const auto first = std::ranges::lower_bound(sorted, chosen * (1 - nearness));
  const auto end = std::ranges::upper_bound(sorted, chosen * (1 + nearness));
  return std::accumulate(first, end, 0.0) / (end - first);
}

// Whether no value is further than `tolerance` from the line through the first, which is 0, and the last.
bool IsStraight(const std::vector<double>& values, double tolerance) {
  const double slope = values.back() / (values.size() - 1);
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::abs(values[i] - i * slope) > tolerance) return false;
  }
  return true;
}

struct Stamp {
  size_t frame = 0;
  // Since the stamp before it; 0 where the clock has started again.
  double seconds_since = 0;
};

// Leaves out those that repeat the one before, or that fall back within a part.
std::vector<Stamp> RisingStamps(std::span<const double> stamps, std::span<const int> parts) {
  std::vector<Stamp> rising;
  for (size_t frame = 0; frame < stamps.size(); ++frame) {
    if (!(std::abs(stamps[frame]) < 1e11)) continue;
    const size_t before = rising.empty() ? frame : rising.back().frame;
    const double since = stamps[frame] - stamps[before];
    if (rising.empty() || since > 0 || (since < 0 && parts[frame] != parts[before]))
      rising.push_back({frame, std::max(since, 0.0)});
  }
  return rising;
}

}  // namespace

std::vector<double> PeriodsOf(std::span<const double> steps, bool rounded) {
  const double period = UsualStep(steps, 0.2, 0.25);
  std::vector<double> periods = {0};
  size_t gaps = 0;
  for (const double step : steps) {
    const double exact = step > 0 ? step / period : 1, whole = std::round(exact);
    if (whole < 1 || (whole < 4 && std::abs(exact - whole) > 0.3)) return {};
    gaps += whole > 1 ? 1 : 0;
    periods.push_back(periods.back() + whole);
  }
  // An interval of 1.5 s gives the names 0, 2, 3, 5, 6.
  const bool only_rounding = rounded && period == 1 && gaps * 10 >= steps.size() && IsStraight(periods, 1);
  if (gaps == 0 || only_rounding) return {};
  return periods;
}

double RateOfInterval(double seconds) {
  const double scale = std::pow(10, 6 + std::ceil(std::log10(seconds)));
  return std::round(scale / seconds) / scale;
}

std::optional<RecordedTimes> TimesOf(std::span<const double> stamps, std::span<const int> parts) {
  const std::vector<Stamp> rising = RisingStamps(stamps, parts);
  std::vector<double> intervals;
  for (size_t i = 1; i < rising.size(); ++i)
    intervals.push_back(rising[i].seconds_since / (rising[i].frame - rising[i - 1].frame));
  const double usual = UsualStep(intervals, 0.5, 0.6);
  if (usual < 1e-6 || std::ranges::count(intervals, 0.0) * 3 > std::ssize(intervals)) return std::nullopt;
  RecordedTimes times{.fps = RateOfInterval(usual),
                      .estimated = static_cast<int>(stamps.size() - rising.size())};
  if ((rising.back().frame - rising.front().frame + 1) * 2 < stamps.size()) return times;

  double seconds = 0;
  times.seconds = {0};
  for (size_t frame = 1, next = 0; frame < stamps.size(); ++frame) {
    while (next < rising.size() && rising[next].frame < frame) ++next;
    const bool between = next > 0 && next < rising.size() && intervals[next - 1] > 0;
    seconds += between ? intervals[next - 1] : usual;
    times.seconds.push_back(std::max(std::round(seconds * 1e6), std::round(times.seconds.back() * 1e6) + 1) /
                            1e6);
  }
  // Stamps are often whole milliseconds.
  if (IsStraight(times.seconds, std::max(usual / 1000, std::min(0.00101, usual / 20)))) {
    times.fps = RateOfInterval(seconds / (stamps.size() - 1));
    times.seconds.clear();
  }
  return times;
}

std::optional<Rollover> RolloverOf(std::vector<int64_t> counts, int digits) {
  std::ranges::sort(counts);
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  if (counts.size() < 3) return std::nullopt;
  size_t after_gap = 1;
  for (size_t i = 2; i < counts.size(); ++i) {
    if (counts[i] - counts[i - 1] > counts[after_gap] - counts[after_gap - 1]) after_gap = i;
  }
  const int64_t gap = counts[after_gap] - counts[after_gap - 1];
  const double step = static_cast<double>(counts.back() - counts.front() - gap) / (counts.size() - 2);
  const double decimal = std::pow(10, digits > 0 ? digits : std::ceil(std::log10(counts.back() + 1.0)));
  for (const double modulus : {decimal, 256.0, 4096.0, 32768.0, 65536.0}) {
    const double across = modulus - counts.back() + counts.front();
    if (counts.back() >= modulus || modulus > 1e15 || across > 5 * step || gap < 10 * step ||
        gap * 5.0 < modulus)
      continue;
    // A camera goes from 9999 to 0001.
    const int64_t skipped = counts.front() == 1 && counts.back() == modulus - 1 ? 1 : 0;
    return Rollover{counts[after_gap - 1], static_cast<int64_t>(modulus) - skipped, gap * 2.0 > modulus};
  }
  return std::nullopt;
}

}  // namespace swellgrid
