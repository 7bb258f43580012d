#include "core/trace/trace.h"

#include <algorithm>
#include <cmath>

namespace swellgrid {
namespace {

OpenedChannel OpenChannel(InputFile file, const ChannelChoice& choice) {
  std::string head(std::min<uint64_t>(file.info().size, 8192), '\0');
  SG_RETURN_IF_ERROR(file.ReadAt(0, {reinterpret_cast<uint8_t*>(head.data()), head.size()}));
  if (head.starts_with("ABF ") || head.starts_with("ABF2")) return OpenAbf(std::move(file), choice);
  // An EDF header is one line of at least this length. A row of text may start as it does.
  constexpr size_t kEdfHeadBytes = 256;
  if ((head.starts_with("0       ") || head.starts_with("\xFF"
                                                        "BIOSEMI")) &&
      head.find_first_of("\r\n") >= kEdfHeadBytes)
    return OpenEdf(std::move(file), choice);
  // HDF5 allows for a block of the user's before its signature.
  for (size_t at = 0; at < head.size(); at = std::max<size_t>(512, 2 * at)) {
    if (head.compare(at, 4, "\x89HDF") == 0) return OpenWaveSurfer(std::move(file), choice);
  }
  return OpenTextTrace(std::move(file), choice);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Trace>> Trace::Open(FileSystem& files, const Path& path,
                                                   const ChannelChoice& channel) {
  SG_ASSIGN_OR_RETURN(InputFile file, files.Open(path));
  SG_ASSIGN_OR_RETURN(auto reader, Within(path.string(), OpenChannel(std::move(file), channel)));
  return std::unique_ptr<Trace>(new Trace(path, std::move(reader)));
}

absl::StatusOr<std::vector<TraceBin>> Trace::Bins(int first, int count, double per_sec,
                                                  double offset_sec) const {
  if (!(per_sec > 0) || !std::isfinite(per_sec) || !std::isfinite(offset_sec)) {
    return BadInput("{}: it cannot be aligned at {} frames a second with an offset of {} s", path_.string(),
                    per_sec, offset_sec);
  }
  std::vector<double> edges(std::max(count, 0) + 1);
  for (int i = 0; i < std::ssize(edges); ++i) edges[i] = (first + i) / per_sec + offset_sec;
  return Bins(edges);
}

absl::StatusOr<std::vector<TraceBin>> Trace::Bins(std::span<const double> edges_sec) const {
  std::vector<TraceBin> bins(std::max<size_t>(edges_sec.size(), 1) - 1);
  SG_RETURN_IF_ERROR(Within(path_.string(), reader_->Fill(edges_sec, bins)));
  return bins;
}

}  // namespace swellgrid
