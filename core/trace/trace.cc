#include "core/trace/trace.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace swellgrid {
namespace {

constexpr int64_t kPieceSamples = 1 << 18;

struct Level {
  double value = 0;
  int64_t samples = 0;
};

TraceBin Summarise(std::vector<Level>& levels) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  if (levels.empty()) return {kNone, kNone, kNone, kNone, kNone};
  const auto by_value = [](const Level& a, const Level& b) { return a.value < b.value; };
  if (!std::is_sorted(levels.begin(), levels.end(), by_value))
    std::sort(levels.begin(), levels.end(), by_value);
  TraceBin bin{.min = levels.front().value, .max = levels.back().value};
  int64_t total = 0;
  double above_min = 0;
  for (const Level& level : levels) {
    total += level.samples;
    above_min += (level.value - bin.min) * level.samples;
  }
  bin.mean = bin.min + above_min / total;
  int64_t before = 0;
  double squares = 0;
  double lower_middle = 0;
  double upper_middle = 0;
  for (const Level& level : levels) {
    squares += (level.value - bin.mean) * (level.value - bin.mean) * level.samples;
    if (before <= (total - 1) / 2) lower_middle = level.value;
    if (before <= total / 2) upper_middle = level.value;
    before += level.samples;
  }
  bin.median = (lower_middle + upper_middle) / 2;
  bin.deviation = std::sqrt(squares / total);
  return bin;
}

// A bin's samples as a histogram of the converter's counts, so that each count is scaled once.
class CountTally {
 public:
  using Count = int16_t;

  absl::Status Add(std::span<const Count> counts) {
    size_t lowest = lowest_;
    size_t highest = highest_;
    for (const Count count : counts) {
      const size_t place = count - kLeastCount;
      ++samples_[place];
      seen_[place / 64] |= uint64_t{1} << place % 64;
      lowest = std::min(lowest, place);
      highest = std::max(highest, place);
    }
    lowest_ = lowest;
    highest_ = highest;
    return absl::OkStatus();
  }

  // In the order of the counts, which is nearly always that of the values. Leaves the tally empty.
  void Drain(const WaveSurferChannel& channel, std::vector<Level>& levels) {
    for (size_t word = lowest_ / 64; word <= highest_ / 64; ++word) {
      for (uint64_t bits = std::exchange(seen_[word], 0); bits != 0; bits &= bits - 1) {
        const int place = word * 64 + std::countr_zero(bits);
        Level& level = levels.emplace_back();
        level.value = channel.ValueOf(place + kLeastCount);
        level.samples = std::exchange(samples_[place], 0);
      }
    }
    lowest_ = kPlaces;
    highest_ = 0;
  }

 private:
  static constexpr int kLeastCount = std::numeric_limits<Count>::min();
  static constexpr size_t kPlaces = 1 << 16;

  std::vector<int64_t> samples_ = std::vector<int64_t>(kPlaces);
  // A bit for each place that has samples, and the range of those.
  std::vector<uint64_t> seen_ = std::vector<uint64_t>(kPlaces / 64);
  size_t lowest_ = kPlaces;
  size_t highest_ = 0;
};

// For files whose samples are of another type. Those that are not finite count as missing.
class SampleList {
 public:
  using Count = double;

  absl::Status Add(std::span<const Count> counts) {
    if (counts_.size() + counts.size() > 1 << 24) {
      return BadInput("one frame spans more samples than the limit of 2^24 for a trace that is not 16-bit");
    }
    std::copy_if(counts.begin(), counts.end(), std::back_inserter(counts_),
                 [](double count) { return std::isfinite(count); });
    return absl::OkStatus();
  }

  void Drain(const WaveSurferChannel& channel, std::vector<Level>& levels) {
    for (const double count : counts_) levels.push_back({channel.ValueOf(count), 1});
    counts_.clear();
  }

 private:
  std::vector<double> counts_;
};

// Fills bins in the order of time, reading ahead in large pieces.
template <typename Tally>
class Binner {
 public:
  Binner(const Hdf5File& file, const WaveSurferChannel& channel)
      : file_(file), channel_(channel), ahead_(channel.sweeps) {}

  absl::StatusOr<TraceBin> Next(double from_sec, double to_sec) {
    while (!ahead_.empty() && SampleAt(ahead_.front(), from_sec) == ahead_.front().samples)
      ahead_ = ahead_.subspan(1);
    for (const Sweep& sweep : ahead_) {
      if (sweep.start_sec >= to_sec) break;
      SG_RETURN_IF_ERROR(Add(sweep, SampleAt(sweep, from_sec), SampleAt(sweep, to_sec)));
    }
    levels_.clear();
    tally_.Drain(channel_, levels_);
    return Summarise(levels_);
  }

 private:
  // The first sample at or after a time. One that lies on the edge must not slip a bin by rounding.
  int64_t SampleAt(const Sweep& sweep, double sec) const {
    const double sample = std::ceil((sec - sweep.start_sec) * channel_.samples_per_sec - 1e-6);
    return sample > 0 ? static_cast<int64_t>(std::min<double>(sample, sweep.samples)) : 0;
  }

  absl::Status Add(const Sweep& sweep, int64_t first, int64_t end) {
    while (first < end) {
      if (piece_sweep_ != &sweep || first < piece_first_ || first >= piece_first_ + std::ssize(piece_)) {
        piece_sweep_ = &sweep;
        piece_first_ = first;
        piece_.resize(std::min(kPieceSamples, sweep.samples - first));
        SG_RETURN_IF_ERROR(file_.ReadRow(sweep.dataset, channel_.row, first, std::span(piece_)));
      }
      const int64_t count = std::min(end, piece_first_ + std::ssize(piece_)) - first;
      SG_RETURN_IF_ERROR(tally_.Add(std::span(piece_).subspan(first - piece_first_, count)));
      first += count;
    }
    return absl::OkStatus();
  }

  const Hdf5File& file_;
  const WaveSurferChannel& channel_;
  // The sweeps that do not end before the latest bin.
  std::span<const Sweep> ahead_;
  const Sweep* piece_sweep_ = nullptr;
  int64_t piece_first_ = 0;
  std::vector<typename Tally::Count> piece_;
  Tally tally_;
  std::vector<Level> levels_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Trace>> Trace::Open(FileSystem& files, const Path& path,
                                                   const ChannelChoice& channel) {
  SG_ASSIGN_OR_RETURN(InputFile input, files.Open(path));
  SG_ASSIGN_OR_RETURN(std::unique_ptr<Hdf5File> file,
                      Within(path.string(), Hdf5File::Open(std::move(input))));
  SG_ASSIGN_OR_RETURN(WaveSurferChannel found, Within(path.string(), ReadWaveSurferChannel(*file, channel)));
  return std::unique_ptr<Trace>(new Trace(path, std::move(file), std::move(found)));
}

absl::StatusOr<std::vector<TraceBin>> Trace::Bins(int first, int count, double per_sec,
                                                  double offset_sec) const {
  if (!(per_sec > 0) || !std::isfinite(per_sec) || !std::isfinite(offset_sec)) {
    return BadInput("{}: it cannot be aligned at {} frames a second with an offset of {} s", path_.string(),
                    per_sec, offset_sec);
  }
  const auto fill = [&](auto binner) -> absl::StatusOr<std::vector<TraceBin>> {
    std::vector<TraceBin> bins(std::max(count, 0));
    for (int i = 0; i < count; ++i) {
      SG_ASSIGN_OR_RETURN(
          bins[i], binner.Next((first + i) / per_sec + offset_sec, (first + i + 1) / per_sec + offset_sec));
    }
    return bins;
  };
  return Within(path_.string(), channel_.counts_are_int16 ? fill(Binner<CountTally>(*file_, channel_))
                                                          : fill(Binner<SampleList>(*file_, channel_)));
}

}  // namespace swellgrid
