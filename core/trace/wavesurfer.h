// What a WaveSurfer file's header says of one channel, in any of the program's three layouts.

#ifndef SWELLGRID_CORE_TRACE_WAVESURFER_H_
#define SWELLGRID_CORE_TRACE_WAVESURFER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/formats/hdf5/hdf5_file.h"
#include "core/trace/channel_choice.h"

namespace swellgrid {

struct Sweep {
  // Counts, as [active channel, sample].
  std::string dataset;
  // On the clock that starts with the first sweep.
  double start_sec = 0;
  int64_t samples = 0;
};

struct WaveSurferChannel {
  std::string name;
  std::string unit;
  // Its row in each sweep.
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

// Only the active channels count.
absl::StatusOr<WaveSurferChannel> ReadWaveSurferChannel(const Hdf5File& file, const ChannelChoice& choice);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_WAVESURFER_H_
