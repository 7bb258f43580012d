// The first step of finding waves, and the only one that reads pixels: frames are averaged into cells of
// about 45 µm and steps of about a second. Ranges of one film may be scanned apart, on either back end. What
// is found in the scans does not depend on where the film was split.

#ifndef SWELLGRID_WORKER_FIND_SCAN_H_
#define SWELLGRID_WORKER_FIND_SCAN_H_

#include <functional>
#include <optional>

#include "core/base/file_system.h"
#include "core/base/frame_index.h"
#include "core/base/image.h"
#include "kernels/backend.h"

namespace swellgrid {

// What holds for the whole film. All of its scans must be given the same.
struct FilmSetup {
  FrameFormat format;
  // For an uneven clock, the usual rate. Without one, frames are taken to be a second apart.
  std::optional<double> fps;
  std::optional<double> px_per_mm;
};

struct FramesToScan {
  FrameRange range;
  // Fills a buffer of format.bytes(). It is called once for each frame, from several threads. Its error ends
  // the scan, so it is also the place to count progress and to cancel.
  std::function<absl::Status(FrameIndex, MutableBytes)> read;
  // A frame's time since the film's first frame. Without it, frames are evenly spaced.
  std::function<double(FrameIndex)> seconds;
};

// Appends the scan to `file`, and does not close it: about 45 KB for each second or frame, whichever are
// fewer. At most `threads` frames are in memory.
absl::Status ScanFrames(const FilmSetup& setup, const FramesToScan& frames, Backend& backend, int threads,
                        OutputFile& file);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_FIND_SCAN_H_
