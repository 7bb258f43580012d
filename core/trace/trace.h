// One channel of a WaveSurfer recording. It may be shared between threads.

#ifndef SWELLGRID_CORE_TRACE_TRACE_H_
#define SWELLGRID_CORE_TRACE_TRACE_H_

#include <memory>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "core/trace/wavesurfer.h"

namespace swellgrid {

// Of the samples in one span of time. All are NaN where there are none.
struct TraceBin {
  double mean = 0;
  double median = 0;
  double deviation = 0;
  double min = 0;
  double max = 0;
};

class Trace {
 public:
  // Errors name the file.
  static absl::StatusOr<std::unique_ptr<Trace>> Open(FileSystem& files, const Path& path,
                                                     const ChannelChoice& channel);

  const std::string& channel_name() const { return channel_.name; }
  // `counts` where the file has no scaling.
  const std::string& unit() const { return channel_.unit; }

  // Bin i, for i from `first` up to `first + count`, holds the samples from i / per_sec + offset_sec up to
  // the next. The samples are streamed, so memory does not grow with the recording.
  absl::StatusOr<std::vector<TraceBin>> Bins(int first, int count, double per_sec, double offset_sec) const;

 private:
  Trace(Path path, std::unique_ptr<Hdf5File> file, WaveSurferChannel channel)
      : path_(std::move(path)), file_(std::move(file)), channel_(std::move(channel)) {}

  Path path_;
  std::unique_ptr<Hdf5File> file_;
  WaveSurferChannel channel_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_TRACE_H_
