// EDF, BDF and their continuous `+` forms, through EDFlib.

#include <edflib.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/base/unicode.h"
#include "core/trace/sampled_channel.h"

namespace swellgrid {
namespace {

// EDFlib keeps a table of at most 64 open files, and no lock. So one file is open at a time, for one read.
class OpenEdfFile {
 public:
  explicit OpenEdfFile(const InputFile& file)
      : is_open_(edfopen_file_readonly(fmt::format("/proc/self/fd/{}", file.descriptor()).c_str(),
                                       header_.get(), EDFLIB_DO_NOT_READ_ANNOTATIONS) == 0) {}
  OpenEdfFile(const OpenEdfFile&) = delete;
  OpenEdfFile& operator=(const OpenEdfFile&) = delete;
  ~OpenEdfFile() {
    if (is_open_) edfclose_file(header_->handle);
  }

  const edf_hdr_struct& header() const { return *header_; }
  absl::Status status() const {
    if (is_open_) return absl::OkStatus();
    if (header_->filetype == EDFLIB_FILE_IS_DISCONTINUOUS)
      return BadInput(
          "it is an EDF+ file with pauses (EDF+D); save it as a continuous one (EDF+C), or as text");
    return BadInput("the EDF file is cut short, or its header does not keep to the format");
  }

 private:
  static inline std::mutex library;

  const std::scoped_lock<std::mutex> lock_{library};
  const std::unique_ptr<edf_hdr_struct> header_ = std::make_unique<edf_hdr_struct>();
  const bool is_open_;
};

class EdfReader : public SampledReader {
 public:
  EdfReader(InputFile file, SampledChannel channel)
      : SampledReader(std::move(channel)), file_(std::move(file)) {}

  absl::Status Read(const Sweep& /*sweep*/, int64_t first, std::span<int16_t> counts) const override {
    return ReadCounts(first, counts);
  }
  absl::Status Read(const Sweep& /*sweep*/, int64_t first, std::span<double> counts) const override {
    return ReadCounts(first, counts);
  }

 private:
  template <typename Count>
  absl::Status ReadCounts(int64_t first, std::span<Count> counts) const {
    const OpenEdfFile edf(file_);
    SG_RETURN_IF_ERROR(edf.status());
    const int handle = edf.header().handle, size = static_cast<int>(counts.size());
    std::vector<int> digital(size);
    if (edfseek(handle, channel().row, first, EDFSEEK_SET) != first ||
        edfread_digital_samples(handle, channel().row, size, digital.data()) != size) {
      return BadInput("the file is cut short");
    }
    std::ranges::transform(digital, counts.begin(), [](int count) { return static_cast<Count>(count); });
    return absl::OkStatus();
  }

  InputFile file_;
};

absl::StatusOr<SampledChannel> ReadEdfChannel(const InputFile& file, const ChannelChoice& choice) {
  const OpenEdfFile edf(file);
  SG_RETURN_IF_ERROR(edf.status());
  const edf_hdr_struct& header = edf.header();
  if (header.edfsignals < 1 || header.datarecord_duration <= 0) return BadInput("it has no samples");
  std::vector<std::string> names;
  for (const edf_param_struct& signal : std::span(header.signalparam, header.edfsignals))
    names.emplace_back(Trimmed(signal.label));
  SG_ASSIGN_OR_RETURN(const int row, choice.FindIn(names));
  const edf_param_struct& signal = header.signalparam[row];
  const double step = (signal.phys_max - signal.phys_min) / (signal.dig_max - signal.dig_min);
  if (!std::isnormal(step)) return BadInput("channel {} has no usable scale", row);
  return SampledChannel{.info = DescribeChannel(names, row, signal.physdimension, choice),
                        .row = row,
                        .samples_per_sec = static_cast<double>(signal.smp_in_datarecord) *
                                           EDFLIB_TIME_DIMENSION / header.datarecord_duration,
                        .coefficients = {signal.phys_min - step * signal.dig_min, step},
                        .sweeps = {{.samples = signal.smp_in_file}},
                        .counts_are_int16 = header.filetype == EDFLIB_FILETYPE_EDF ||
                                            header.filetype == EDFLIB_FILETYPE_EDFPLUS};
}

}  // namespace

OpenedChannel OpenEdf(InputFile file, const ChannelChoice& choice) {
  SG_ASSIGN_OR_RETURN(SampledChannel channel, ReadEdfChannel(file, choice));
  return std::make_unique<EdfReader>(std::move(file), std::move(channel));
}

}  // namespace swellgrid
