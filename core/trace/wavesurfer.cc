// One channel of a WaveSurfer file, in any of the program's three layouts.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <numeric>
#include <optional>
#include <tuple>

#include "core/formats/hdf5/hdf5_file.h"
#include "core/trace/sampled_channel.h"

namespace swellgrid {
namespace {

// Newer files have the first name under `header/`; older ones have one of the others under
// `header/Acquisition/`. Empty if there is none.
std::string FindField(const Hdf5File& file, std::initializer_list<std::string_view> names) {
  for (const std::string_view& name : names) {
    std::string path = fmt::format("header/{}{}", &name == names.begin() ? "" : "Acquisition/", name);
    if (file.Has(path)) return path;
  }
  return "";
}

absl::StatusOr<std::vector<double>> NumbersOf(const Hdf5File& file, const std::string& field) {
  return field.empty() ? std::vector<double>() : file.Numbers(field);
}

absl::StatusOr<std::string> TextOf(const Hdf5File& file, const std::string& field, size_t index) {
  return field.empty() ? "" : file.Text(field, index);
}

// As a decimal, so 0.97 is later than 0.912. The oldest files have none, which is 0.
absl::StatusOr<double> ReadVersion(const Hdf5File& file) {
  SG_ASSIGN_OR_RETURN(const std::string text, TextOf(file, FindField(file, {"VersionString"}), 0));
  double version = 0;
  std::from_chars(text.data(), text.data() + text.size(), version);
  return version;
}

absl::StatusOr<double> ReadRate(const Hdf5File& file, double version) {
  SG_ASSIGN_OR_RETURN(const auto stated,
                      NumbersOf(file, FindField(file, {"AcquisitionSampleRate", "SampleRate"})));
  constexpr double kBoardClock = 1e8;
  if (stated.empty()) return NotATrace("not a WaveSurfer file: it states no sample rate");
  if (!(stated[0] > 0 && stated[0] <= kBoardClock)) return BadInput("its sample rate is {}", stated[0]);
  // These stated the rate that was asked for, not the one that the board's clock could divide down to.
  return version <= 0.912 ? kBoardClock / std::floor(kBoardClock / stated[0]) : stated[0];
}

// In the order of their numbers, which outgrow their four digits.
absl::StatusOr<std::vector<std::string>> SweepNames(const Hdf5File& file) {
  SG_ASSIGN_OR_RETURN(std::vector<std::string> names, file.TopNames());
  std::erase_if(names, [](const std::string& name) {
    return !(name.starts_with("sweep_") || name.starts_with("trial_")) ||
           name.find_first_not_of("0123456789", 6) != std::string::npos;
  });
  std::sort(names.begin(), names.end(), [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  });
  return names;
}

// Early versions gave a sweep its whole planned length before it began, so one that was stopped ends in
// zeros. No converter is that quiet, on every channel at once.
absl::StatusOr<int64_t> SamplesBeforeStop(const Hdf5File& file, const Sweep& sweep, uint64_t rows) {
  constexpr int64_t kLeastZeros = 100;
  std::vector<int16_t> piece;
  int64_t recorded = 0;
  for (uint64_t row = 0; row < rows; ++row) {
    for (int64_t end = sweep.samples; end > recorded; end -= std::ssize(piece)) {
      piece.resize(std::min<int64_t>(end - recorded, 1 << 16));
      SG_RETURN_IF_ERROR(file.ReadRow(sweep.dataset, row, end - piece.size(), std::span(piece)));
      const auto last = std::find_if(piece.rbegin(), piece.rend(), [](int16_t count) { return count != 0; });
      if (last != piece.rend()) recorded = end - (last - piece.rbegin());
    }
  }
  return sweep.samples - recorded >= kLeastZeros ? recorded : sweep.samples;
}

// Fills in the sweep's length. `rows` is that of the sweeps before it, or 0.
absl::Status Measure(const Hdf5File& file, double version, Sweep& sweep, uint64_t& rows,
                     SampledChannel& channel) {
  constexpr uint64_t kMaxSamples = uint64_t{1} << 36;
  SG_ASSIGN_OR_RETURN(const Hdf5File::Shape shape, file.ShapeOf(sweep.dataset));
  if (shape.sides.size() != 2 || (rows != 0 && shape.sides[0] != rows)) {
    return BadInput("{} does not have one row for each active channel", sweep.dataset);
  }
  if (shape.sides[1] > kMaxSamples)
    return BadInput("{} has more samples than the limit of 2^36", sweep.dataset);
  if (shape.is_unwritten) return absl::OkStatus();
  rows = shape.sides[0];
  sweep.samples = static_cast<int64_t>(shape.sides[1]);
  channel.counts_are_int16 &= shape.is_int16;
  // The sweeps of 0.913 are still of a fixed length, and those of 0.933 grow.
  if (version < 0.933 && shape.is_one_fixed_chunk && shape.is_int16) {
    SG_ASSIGN_OR_RETURN(sweep.samples, SamplesBeforeStop(file, sweep, rows));
  }
  return absl::OkStatus();
}

// Timestamps come from the computer's clock, so neighbours may overlap by a little.
absl::Status PutInOrder(SampledChannel& channel) {
  // Of those that start together, the empty ones go first.
  std::sort(channel.sweeps.begin(), channel.sweeps.end(), [](const Sweep& a, const Sweep& b) {
    return std::tie(a.start_sec, a.samples, a.dataset) < std::tie(b.start_sec, b.samples, b.dataset);
  });
  const auto clash =
      std::adjacent_find(channel.sweeps.begin(), channel.sweeps.end(), [&](const Sweep& a, const Sweep& b) {
        return (b.start_sec - a.start_sec) * channel.samples_per_sec < a.samples / 2.0;
      });
  if (clash == channel.sweeps.end()) return absl::OkStatus();
  return BadInput("by their timestamps, {} and {} were recorded at the same time", clash[0].dataset,
                  clash[1].dataset);
}

// Says how many channels the sweeps hold.
absl::StatusOr<uint64_t> ReadSweeps(const Hdf5File& file, double version, SampledChannel& channel) {
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> names, SweepNames(file));
  std::optional<double> clock_start;
  double end_sec = 0;
  uint64_t rows = 0;
  for (const std::string& name : names) {
    const bool is_bare = file.IsDataset(name);
    Sweep sweep{.dataset = is_bare ? name : name + "/analogScans", .start_sec = end_sec};
    if (!is_bare && file.Has(name + "/timestamp")) {
      SG_ASSIGN_OR_RETURN(const std::vector<double> timestamp, file.Numbers(name + "/timestamp"));
      if (!timestamp.empty() && std::isfinite(timestamp[0])) {
        if (!clock_start) clock_start = timestamp[0] - end_sec;
        sweep.start_sec = timestamp[0] - *clock_start;
      }
    }
    if (file.Has(sweep.dataset)) SG_RETURN_IF_ERROR(Measure(file, version, sweep, rows, channel));
    // It was stopped before its first sample.
    if (sweep.samples == 0) continue;
    end_sec = sweep.start_sec + sweep.samples / channel.samples_per_sec;
    channel.sweeps.push_back(std::move(sweep));
  }
  if (rows == 0 || channel.sweeps.empty()) return BadInput("it has no analog samples");
  SG_RETURN_IF_ERROR(PutInOrder(channel));
  return rows;
}

// Each active channel's place among all those that were configured, by which the header lists names, units
// and scales.
absl::StatusOr<std::vector<size_t>> ConfiguredPlaces(const Hdf5File& file, uint64_t rows) {
  if (rows > kMaxChannels) return BadInput("it has more channels than the limit of {}", kMaxChannels);
  const std::string field =
      FindField(file, {"IsAIChannelActive", "IsAnalogChannelActive", "IsChannelActive"});
  SG_ASSIGN_OR_RETURN(const std::vector<double> is_active, NumbersOf(file, field));
  std::vector<size_t> active(is_active.empty() ? rows : 0);
  std::iota(active.begin(), active.end(), 0);
  for (size_t i = 0; i < is_active.size(); ++i) {
    if (is_active[i] != 0) active.push_back(i);
  }
  // The oldest list goes on with the digital channels.
  if (field.ends_with("/IsChannelActive") ? active.size() < rows : active.size() != rows) {
    return BadInput("its header lists {} active channels, but its sweeps hold {}", active.size(), rows);
  }
  active.resize(rows);
  return active;
}

absl::Status ReadScaling(const Hdf5File& file, size_t configured, uint64_t rows, SampledChannel& channel) {
  const std::string field = FindField(file, {"AIScalingCoefficients", "AnalogScalingCoefficients"});
  SG_ASSIGN_OR_RETURN(const std::vector<double> coefficients, NumbersOf(file, field));
  if (coefficients.empty()) {
    channel.info.unit = "counts";
    return absl::OkStatus();
  }
  SG_ASSIGN_OR_RETURN(const Hdf5File::Shape shape, file.ShapeOf(field));
  if (shape.sides.size() == 2 ? shape.sides[0] != rows : rows != 1) {
    return BadInput("{} does not have one row for each active channel", field);
  }
  const auto powers = static_cast<ptrdiff_t>(coefficients.size() / rows);
  constexpr int kMaxPowers = 64;
  if (powers > kMaxPowers)
    return BadInput("{} has more coefficients than the limit of {}", field, kMaxPowers);
  channel.coefficients.assign(coefficients.begin() + channel.row * powers,
                              coefficients.begin() + (channel.row + 1) * powers);

  SG_ASSIGN_OR_RETURN(
      const auto scales,
      NumbersOf(file, FindField(file, {"AIChannelScales", "AnalogChannelScales", "ChannelScales"})));
  channel.scale = configured < scales.size() ? scales[configured] : 0;
  if (!std::isfinite(channel.scale) || !std::isfinite(channel.ValueOf(1))) {
    return BadInput("channel {} has no usable scale or coefficients", channel.row);
  }
  SG_ASSIGN_OR_RETURN(
      channel.info.unit,
      TextOf(file, FindField(file, {"AIChannelUnits", "AnalogChannelUnits", "ChannelUnits"}), configured));
  return absl::OkStatus();
}

// Only the active channels count. The clock starts with the first sweep.
absl::StatusOr<SampledChannel> ReadWaveSurferChannel(const Hdf5File& file, const ChannelChoice& choice) {
  SampledChannel found;
  SG_ASSIGN_OR_RETURN(const double version, ReadVersion(file));
  SG_ASSIGN_OR_RETURN(found.samples_per_sec, ReadRate(file, version));
  SG_ASSIGN_OR_RETURN(const uint64_t rows, ReadSweeps(file, version, found));
  SG_ASSIGN_OR_RETURN(const std::vector<size_t> places, ConfiguredPlaces(file, rows));
  const std::string field = FindField(file, {"AIChannelNames", "AnalogChannelNames", "ChannelNames"});
  std::vector<std::string> names;
  for (const size_t place : places) {
    SG_ASSIGN_OR_RETURN(names.emplace_back(), TextOf(file, field, place));
  }
  SG_ASSIGN_OR_RETURN(found.row, choice.FindIn(names));
  found.info.name = names[found.row];
  SG_RETURN_IF_ERROR(ReadScaling(file, places[found.row], rows, found));
  return found;
}

class WaveSurferReader : public SampledReader {
 public:
  WaveSurferReader(std::unique_ptr<Hdf5File> file, SampledChannel channel)
      : SampledReader(std::move(channel)), file_(std::move(file)) {}

  absl::Status Read(const Sweep& sweep, int64_t first, std::span<int16_t> counts) const override {
    return file_->ReadRow(sweep.dataset, channel().row, first, counts);
  }
  absl::Status Read(const Sweep& sweep, int64_t first, std::span<double> counts) const override {
    return file_->ReadRow(sweep.dataset, channel().row, first, counts);
  }

 private:
  std::unique_ptr<Hdf5File> file_;
};

}  // namespace

OpenedChannel OpenWaveSurfer(InputFile file, const ChannelChoice& choice) {
  SG_ASSIGN_OR_RETURN(std::unique_ptr<Hdf5File> opened, Hdf5File::Open(std::move(file)));
  SG_ASSIGN_OR_RETURN(SampledChannel channel, ReadWaveSurferChannel(*opened, choice));
  return std::make_unique<WaveSurferReader>(std::move(opened), std::move(channel));
}

}  // namespace swellgrid
