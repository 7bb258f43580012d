// A channel that a converter sampled at one rate, in sweeps: what WaveSurfer, ABF and EDF files hold.

#ifndef SWELLGRID_CORE_TRACE_SAMPLED_CHANNEL_H_
#define SWELLGRID_CORE_TRACE_SAMPLED_CHANNEL_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/trace/channel_reader.h"

namespace swellgrid {

struct Sweep {
  // Where its counts are: in an HDF5 dataset of [active channel, sample], or from a place in the channel's
  // one run of samples.
  std::string dataset;
  int64_t first_sample = 0;
  double start_sec = 0;
  int64_t samples = 0;
};

struct SampledChannel {
  ChannelInfo info;
  // Its place among the file's channels.
  int row = 0;
  double samples_per_sec = 0;
  // Lowest power first.
  std::vector<double> coefficients = {0, 1};
  double scale = 1;
  // In the order of time. None is empty.
  std::vector<Sweep> sweeps;
  bool counts_are_int16 = true;

  double ValueOf(double count) const {
    double volts = 0;
    for (size_t power = coefficients.size(); power-- > 0;) volts = volts * count + coefficients[power];
    return volts / scale;
  }
};

// Bins the counts that a format reads.
class SampledReader : public ChannelReader {
 public:
  explicit SampledReader(SampledChannel channel) : channel_(std::move(channel)) {}

  const SampledChannel& channel() const { return channel_; }
  const ChannelInfo& info() const final { return channel_.info; }
  absl::Status Fill(std::span<const double> edges, std::span<TraceBin> bins) const final;

  // A sweep's counts from its sample `first` on. Which is called depends on `counts_are_int16`.
  virtual absl::Status Read(const Sweep& sweep, int64_t first, std::span<int16_t> counts) const = 0;
  virtual absl::Status Read(const Sweep& sweep, int64_t first, std::span<double> counts) const = 0;

 private:
  SampledChannel channel_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_SAMPLED_CHANNEL_H_
