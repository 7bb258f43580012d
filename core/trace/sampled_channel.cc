#include "core/trace/sampled_channel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace swellgrid {
namespace {

constexpr int64_t kPieceSamples = 1 << 18;

// A bin's samples as a histogram of the converter's counts, so that each count is scaled once.
class CountTally {
 public:
  using Count = int16_t;

  absl::Status Add(const SampledChannel& /*channel*/, std::span<const Count> counts) {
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

  // Leaves the tally empty.
  TraceBin Drain(const SampledChannel& channel) {
    levels_.clear();
    // The order of the counts is nearly always that of the values.
    for (size_t word = lowest_ / 64; word <= highest_ / 64; ++word) {
      for (uint64_t bits = std::exchange(seen_[word], 0); bits != 0; bits &= bits - 1) {
        const int place = word * 64 + std::countr_zero(bits);
        TraceLevel& level = levels_.emplace_back();
        level.value = channel.ValueOf(place + kLeastCount);
        level.samples = std::exchange(samples_[place], 0);
      }
    }
    lowest_ = kPlaces;
    highest_ = 0;
    return Summarise(levels_);
  }

 private:
  static constexpr int kLeastCount = std::numeric_limits<Count>::min();
  static constexpr size_t kPlaces = 1 << 16;

  std::vector<int64_t> samples_ = std::vector<int64_t>(kPlaces);
  // A bit for each place that has samples, and the range of those.
  std::vector<uint64_t> seen_ = std::vector<uint64_t>(kPlaces / 64);
  size_t lowest_ = kPlaces;
  size_t highest_ = 0;
  std::vector<TraceLevel> levels_;
};

// For files whose samples are of another type.
class SampleList {
 public:
  using Count = double;

  absl::Status Add(const SampledChannel& channel, std::span<const Count> counts) {
    for (const double count : counts) SG_RETURN_IF_ERROR(values_.Add(channel.ValueOf(count)));
    return absl::OkStatus();
  }
  TraceBin Drain(const SampledChannel& /*channel*/) { return values_.Drain(); }

 private:
  ValueList values_;
};

// Fills bins in the order of time, reading ahead in large pieces.
template <typename Tally>
class Binner {
 public:
  explicit Binner(const SampledReader& reader)
      : reader_(reader), channel_(reader.channel()), ahead_(channel_.sweeps) {}

  absl::StatusOr<TraceBin> Next(double from_sec, double to_sec) {
    while (!ahead_.empty() && SampleAt(ahead_.front(), from_sec) == ahead_.front().samples)
      ahead_ = ahead_.subspan(1);
    for (const Sweep& sweep : ahead_) {
      if (sweep.start_sec >= to_sec) break;
      SG_RETURN_IF_ERROR(Add(sweep, SampleAt(sweep, from_sec), SampleAt(sweep, to_sec)));
    }
    return tally_.Drain(channel_);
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
        SG_RETURN_IF_ERROR(reader_.Read(sweep, first, std::span(piece_)));
      }
      const int64_t count = std::min(end, piece_first_ + std::ssize(piece_)) - first;
      SG_RETURN_IF_ERROR(tally_.Add(channel_, std::span(piece_).subspan(first - piece_first_, count)));
      first += count;
    }
    return absl::OkStatus();
  }

  const SampledReader& reader_;
  const SampledChannel& channel_;
  // The sweeps that do not end before the latest bin.
  std::span<const Sweep> ahead_;
  const Sweep* piece_sweep_ = nullptr;
  int64_t piece_first_ = 0;
  std::vector<typename Tally::Count> piece_;
  Tally tally_;
};

}  // namespace

absl::Status SampledReader::Fill(std::span<const double> edges, std::span<TraceBin> bins) const {
  const auto fill = [&](auto binner) -> absl::Status {
    for (int i = 0; i < std::ssize(bins); ++i) {
      SG_ASSIGN_OR_RETURN(bins[i], binner.Next(edges[i], edges[i + 1]));
    }
    return absl::OkStatus();
  };
  return channel_.counts_are_int16 ? fill(Binner<CountTally>(*this)) : fill(Binner<SampleList>(*this));
}

}  // namespace swellgrid
