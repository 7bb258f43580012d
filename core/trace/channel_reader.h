// What Trace needs of each format, and what the formats share.

#ifndef SWELLGRID_CORE_TRACE_CHANNEL_READER_H_
#define SWELLGRID_CORE_TRACE_CHANNEL_READER_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "core/trace/channel_choice.h"
#include "core/trace/trace_bin.h"

namespace swellgrid {

struct ChannelInfo {
  std::string name;
  std::string unit;
  // What was assumed where the file or the user did not say.
  std::vector<std::string> notices;
};

// It may be shared between threads. Errors give the cause only: the caller adds the file's name.
class ChannelReader {
 public:
  virtual ~ChannelReader() = default;

  virtual const ChannelInfo& info() const = 0;
  // Bin i lasts from edges[i] up to edges[i + 1], in seconds on the trace's clock.
  virtual absl::Status Fill(std::span<const double> edges, std::span<TraceBin> bins) const = 0;
};

using OpenedChannel = absl::StatusOr<std::unique_ptr<ChannelReader>>;

OpenedChannel OpenWaveSurfer(InputFile file, const ChannelChoice& choice);
OpenedChannel OpenAbf(InputFile file, const ChannelChoice& choice);
OpenedChannel OpenEdf(InputFile file, const ChannelChoice& choice);
OpenedChannel OpenTextTrace(InputFile file, const ChannelChoice& choice);

// Of the channel at `place` among `names`, for a format that the desktop app cannot attach.
ChannelInfo DescribeChannel(std::span<const std::string> names, int place, std::string_view unit,
                            const ChannelChoice& choice);

// Refuses a file for `cause`, with the list of the formats that are read.
absl::Status NotATrace(std::string_view cause);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_CHANNEL_READER_H_
