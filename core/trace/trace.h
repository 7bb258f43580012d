// One channel of an electrode's recording, in any format of docs/inputs/electrodes.md. It may be shared
// between threads.

#ifndef SWELLGRID_CORE_TRACE_TRACE_H_
#define SWELLGRID_CORE_TRACE_TRACE_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "core/trace/channel_reader.h"

namespace swellgrid {

class Trace {
 public:
  // The contents decide the format, not the suffix. Errors name the file.
  static absl::StatusOr<std::unique_ptr<Trace>> Open(FileSystem& files, const Path& path,
                                                     const ChannelChoice& channel);

  const std::string& channel_name() const { return reader_->info().name; }
  // `counts` where a WaveSurfer file has no scaling, and empty where a file states none.
  const std::string& unit() const { return reader_->info().unit; }
  // What was assumed where the file or the user did not say.
  const std::vector<std::string>& notices() const { return reader_->info().notices; }

  // Bin i, for i from `first` up to `first + count`, holds the samples from i / per_sec + offset_sec up to
  // the next. The samples are streamed, so memory does not grow with the recording.
  absl::StatusOr<std::vector<TraceBin>> Bins(int first, int count, double per_sec, double offset_sec) const;
  // The same for bins of any lengths: bin i lasts from edges_sec[i] up to edges_sec[i + 1], which do not
  // fall.
  absl::StatusOr<std::vector<TraceBin>> Bins(std::span<const double> edges_sec) const;

 private:
  Trace(Path path, std::unique_ptr<ChannelReader> reader)
      : path_(std::move(path)), reader_(std::move(reader)) {}

  Path path_;
  std::unique_ptr<ChannelReader> reader_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_TRACE_H_
