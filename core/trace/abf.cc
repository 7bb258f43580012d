// pClamp's Axon Binary Format, versions 1 and 2. Comments give the fields their names in Axon's headers.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "absl/strings/str_split.h"
#include "core/base/unicode.h"
#include "core/trace/sampled_channel.h"

namespace swellgrid {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kAbfBlock = 512;
constexpr int kMaxAbfChannels = 16;
constexpr uint64_t kMaxAbfPartBytes = 16 << 20;

absl::Status DamagedAbf(std::string_view how) { return BadInput("the ABF file is damaged: {}", how); }

// Some bytes of the file. Whatever lies past their end reads as zero.
class AbfPart {
 public:
  static absl::StatusOr<AbfPart> Read(const InputFile& file, uint64_t offset, uint64_t size) {
    if (offset > file.info().size || size > file.info().size - offset)
      return BadInput("the file is cut short");
    if (size > kMaxAbfPartBytes) return DamagedAbf("a part of its header is larger than 16 MiB");
    AbfPart part;
    part.bytes_.resize(size);
    SG_RETURN_IF_ERROR(file.ReadAt(offset, part.bytes_));
    return part;
  }

  // Element `index` of the array at `offset`.
  template <typename T>
  T At(size_t offset, size_t index = 0) const {
    T value{};
    offset += index * sizeof(T);
    if (offset + sizeof(T) <= bytes_.size()) std::memcpy(&value, &bytes_[offset], sizeof(T));
    return value;
  }
  std::string_view From(size_t offset) const {
    return AsText(bytes_).substr(std::min(offset, bytes_.size()));
  }
  size_t size() const { return bytes_.size(); }

 private:
  std::vector<uint8_t> bytes_;
};

std::string AbfText(std::string_view field) {
  return std::string(Trimmed(InstrumentText(field.substr(0, field.find('\0')))));
}

// What the two versions both say.
struct AbfHeader {
  struct Input {
    std::string unit;
    // All the gains between the electrode and the converter, in volts for each of `unit`.
    double gain = 1;
    double offset = 0;
  };

  bool is_gap_free = true;
  bool is_averaged = false;
  bool has_floats = false;
  int64_t episodes = 0;
  // From one sample of a channel to its next.
  double interval_us = 0;
  double volts_per_count = 0;
  // The samples of all channels, interleaved.
  uint64_t data_offset = 0;
  uint64_t data_count = 0;
  // The start and length of each sweep. Starts count in `sweep_unit_us`, or in samples if that is 0.
  uint64_t sweeps_offset = 0;
  uint64_t sweep_count = 0;
  double sweep_unit_us = 0;
  std::vector<std::string> names;
  std::vector<Input> inputs;

  size_t sample_bytes() const { return has_floats ? sizeof(float) : sizeof(int16_t); }
};

constexpr int16_t kGapFreeMode = 3, kEpisodicMode = 5;

absl::StatusOr<AbfHeader> ReadAbf1(const InputFile& file) {
  constexpr uint64_t kShortHeader = 2048, kLongHeader = 6144;
  SG_ASSIGN_OR_RETURN(AbfPart head, AbfPart::Read(file, 0, kShortHeader));
  const uint64_t data_offset = head.At<uint32_t>(40) * kAbfBlock;  // lDataSectionPtr
  const bool is_long = head.At<float>(4) > 1.59F && data_offset >= kLongHeader;
  if (is_long) {
    SG_ASSIGN_OR_RETURN(head, AbfPart::Read(file, 0, kLongHeader));
  }
  const int mode = head.At<int16_t>(8), channels = head.At<int16_t>(120);
  if (channels < 1 || channels > kMaxAbfChannels) return DamagedAbf("its count of channels is not 1 to 16");
  const double interval_us = head.At<float>(122), second_interval_us = head.At<float>(126);
  if (mode == kEpisodicMode && second_interval_us != 0 && second_interval_us != interval_us)
    return NotATrace("its sweeps change their sample rate part of the way through");
  AbfHeader header{
      .is_gap_free = mode == kGapFreeMode,
      .is_averaged = mode == kEpisodicMode && head.At<int32_t>(150) > 1,  // lRunsPerTrial
      .has_floats = head.At<int16_t>(100) != 0,
      .episodes = head.At<int32_t>(16),
      .interval_us = interval_us * channels,
      .volts_per_count = double{head.At<float>(244)} / head.At<int32_t>(252),  // fADCRange, lADCResolution
      .data_count = head.At<uint32_t>(10),
      .sweeps_offset = head.At<uint32_t>(92) * kAbfBlock,  // lSynchArrayPtr
      .sweep_count = head.At<uint32_t>(96),
      .sweep_unit_us = head.At<float>(130)};
  header.data_offset = data_offset + head.At<uint16_t>(14) * header.sample_bytes();  // nNumPointsIgnored
  for (int i = 0; i < channels; ++i) {
    const int input = head.At<int16_t>(410, i);  // nADCSamplingSeq
    if (input < 0 || input >= kMaxAbfChannels) return DamagedAbf("it samples an input that does not exist");
    // fADCProgrammableGain, fInstrumentScaleFactor and fSignalGain; then the gain that the amplifier
    // reported.
    double gain =
        double{head.At<float>(730, input)} * head.At<float>(922, input) * head.At<float>(1050, input);
    if (is_long && head.At<int16_t>(4512, input) == 1) gain *= head.At<float>(4576, input);
    if (!is_long && head.At<int16_t>(262) != 0 && head.At<int16_t>(264) == input) gain *= head.At<float>(268);
    header.names.push_back(AbfText(head.From(442 + 10 * input).substr(0, 10)));
    // fInstrumentOffset less fSignalOffset.
    header.inputs.push_back({AbfText(head.From(602 + 8 * input).substr(0, 8)), gain,
                             double{head.At<float>(986, input)} - head.At<float>(1114, input)});
  }
  return header;
}

absl::StatusOr<AbfHeader> ReadAbf2(const InputFile& file) {
  struct Section {
    uint32_t block;
    uint32_t entry_bytes;
    uint64_t entries;

    uint64_t offset() const { return block * kAbfBlock; }
  };
  SG_ASSIGN_OR_RETURN(const AbfPart head, AbfPart::Read(file, 0, kAbfBlock));
  const auto section = [&](int place) { return head.At<Section>(76, place); };
  const Section inputs = section(1), data = section(10), sweeps = section(15);
  SG_ASSIGN_OR_RETURN(const AbfPart protocol,
                      AbfPart::Read(file, section(0).offset(), section(0).entry_bytes));
  SG_ASSIGN_OR_RETURN(const AbfPart strings,
                      AbfPart::Read(file, section(9).offset(), section(9).entry_bytes));
  if (inputs.entries < 1 || inputs.entries > kMaxAbfChannels)
    return DamagedAbf("its count of channels is not 1 to 16");
  if (protocol.At<uint8_t>(6) != 0) return NotATrace("it was saved with pClamp's data reduction");
  const int mode = protocol.At<int16_t>(0);
  AbfHeader header{.is_gap_free = mode == kGapFreeMode,
                   .is_averaged = mode == kEpisodicMode && protocol.At<int32_t>(34) > 1,  // lRunsPerTrial
                   .has_floats = head.At<uint16_t>(30) != 0,
                   .episodes = head.At<uint32_t>(12),
                   .interval_us = protocol.At<float>(2),
                   .volts_per_count = double{protocol.At<float>(110)} /
                                      protocol.At<int32_t>(118),  // fADCRange, lADCResolution
                   .data_offset = data.offset(),
                   .data_count = data.entries,
                   .sweeps_offset = sweeps.offset(),
                   .sweep_count = sweeps.entries,
                   .sweep_unit_us = protocol.At<float>(14)};
  if (data.entry_bytes != header.sample_bytes()) return DamagedAbf("its samples are of an unknown size");

  // The strings count from 1, after a header of their own.
  constexpr size_t kStringsHeaderBytes = 44;
  const std::string_view listed = strings.From(kStringsHeaderBytes);
  const auto text = [&](uint32_t number) {
    uint32_t place = 0;
    for (const absl::string_view one :
         absl::StrSplit(absl::string_view(listed.data(), listed.size()), '\0')) {
      if (++place == number) return AbfText({one.data(), one.size()});
    }
    return std::string();
  };
  for (uint64_t i = 0; i < inputs.entries; ++i) {
    SG_ASSIGN_OR_RETURN(const AbfPart input,
                        AbfPart::Read(file, inputs.offset() + i * inputs.entry_bytes, inputs.entry_bytes));
    // The same gains and offsets as in version 1.
    double gain = double{input.At<float>(28)} * input.At<float>(40) * input.At<float>(48);
    if (input.At<int16_t>(2) != 0) gain *= input.At<float>(6);
    header.names.push_back(text(input.At<uint32_t>(74)));
    header.inputs.push_back(
        {text(input.At<uint32_t>(78)), gain, double{input.At<float>(44)} - input.At<float>(52)});
  }
  return header;
}

// A gap-free recording is one sweep, unless it was paused.
absl::StatusOr<std::vector<Sweep>> ReadAbfSweeps(const InputFile& file, const AbfHeader& header) {
  const int64_t channels = std::ssize(header.inputs);
  const int64_t samples = static_cast<int64_t>(header.data_count) / channels;
  if (samples == 0) return BadInput("it has no samples");
  if (header.is_averaged)
    return NotATrace("its sweeps are averages of several runs, so they have no one time");
  if (header.sweep_count == 0) {
    if (header.is_gap_free || header.episodes <= 1) return std::vector<Sweep>{{.samples = samples}};
    return NotATrace("it is not gap-free, and does not say when its sweeps began");
  }
  SG_ASSIGN_OR_RETURN(const AbfPart list, AbfPart::Read(file, header.sweeps_offset,
                                                        8 * std::min(header.sweep_count, kMaxAbfPartBytes)));
  const double unit_us = header.sweep_unit_us != 0 ? header.sweep_unit_us : header.interval_us / channels;
  std::vector<Sweep> sweeps;
  int64_t first = 0;
  for (size_t at = 0; at < list.size(); at += 8) {
    const Sweep sweep{.first_sample = first,
                      .start_sec = list.At<uint32_t>(at) * unit_us / 1e6,
                      .samples = list.At<uint32_t>(at + 4) / channels};
    first += sweep.samples;
    if (first > samples) return DamagedAbf("its sweeps hold more samples than it has");
    if (sweep.samples == 0) continue;
    // A triggered sweep may repeat the end of the one before it, but not start before that did.
    if (!std::isfinite(sweep.start_sec) || (!sweeps.empty() && sweep.start_sec <= sweeps.back().start_sec))
      return DamagedAbf("its sweeps are not in the order of time");
    sweeps.push_back(sweep);
  }
  if (sweeps.empty()) return BadInput("it has no samples");
  return sweeps;
}

class AbfReader : public SampledReader {
 public:
  AbfReader(InputFile file, const AbfHeader& header, SampledChannel channel)
      : SampledReader(std::move(channel)),
        file_(std::move(file)),
        data_offset_(header.data_offset),
        channels_(header.inputs.size()) {}

  absl::Status Read(const Sweep& sweep, int64_t first, std::span<int16_t> counts) const override {
    return ReadStored<int16_t>(sweep.first_sample + first, counts);
  }
  absl::Status Read(const Sweep& sweep, int64_t first, std::span<double> counts) const override {
    return ReadStored<float>(sweep.first_sample + first, counts);
  }

 private:
  template <typename Stored, typename Count>
  absl::Status ReadStored(int64_t first, std::span<Count> counts) const {
    const Buffer stored(counts.size() * channels_ * sizeof(Stored));
    SG_RETURN_IF_ERROR(file_.ReadAt(data_offset_ + first * channels_ * sizeof(Stored), stored.bytes()));
    const Stored* own = stored.data<Stored>() + channel().row;
    for (size_t i = 0; i < counts.size(); ++i) counts[i] = own[i * channels_];
    return absl::OkStatus();
  }

  InputFile file_;
  uint64_t data_offset_;
  size_t channels_;
};

}  // namespace

OpenedChannel OpenAbf(InputFile file, const ChannelChoice& choice) {
  SG_ASSIGN_OR_RETURN(const AbfPart signature, AbfPart::Read(file, 0, 4));
  SG_ASSIGN_OR_RETURN(const AbfHeader header, signature.From(0) == "ABF2" ? ReadAbf2(file) : ReadAbf1(file));
  const uint64_t size = file.info().size;
  if (header.data_offset > size || header.data_count > (size - header.data_offset) / header.sample_bytes())
    return BadInput("the file is cut short");
  if (!std::isfinite(header.interval_us) || header.interval_us <= 0)
    return DamagedAbf("it has no sample rate");
  SG_ASSIGN_OR_RETURN(const int row, choice.FindIn(header.names));
  const AbfHeader::Input& input = header.inputs[row];
  SampledChannel channel{.info = DescribeChannel(header.names, row, input.unit, choice),
                         .row = row,
                         .samples_per_sec = 1e6 / header.interval_us,
                         .counts_are_int16 = !header.has_floats};
  if (!header.has_floats) channel.coefficients = {input.offset, header.volts_per_count / input.gain};
  if (!std::isfinite(channel.coefficients[0]) || !std::isnormal(channel.coefficients[1]))
    return BadInput("channel {} has no usable scale", row);
  SG_ASSIGN_OR_RETURN(channel.sweeps, ReadAbfSweeps(file, header));
  return std::make_unique<AbfReader>(std::move(file), header, std::move(channel));
}

}  // namespace swellgrid
