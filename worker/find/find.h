// The second step of finding waves: from a film's scans to its waves. docs/finding.md gives the method.

#ifndef SWELLGRID_WORKER_FIND_FIND_H_
#define SWELLGRID_WORKER_FIND_FIND_H_

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/file_system.h"
#include "core/base/frame_index.h"
#include "core/project/marks/polygon.h"
#include "worker/find/scan.h"

namespace swellgrid {

struct FindOptions {
  // Waves are looked for inside it only. Empty for the whole frame.
  Polygon region;
  // A range and a candidate match if they share half of the shorter one's frames. Each range to accept that
  // matches no wave makes one of its largest doubtful candidate. A wave that matches a range to drop becomes
  // doubtful.
  std::vector<FrameRange> accept;
  std::vector<FrameRange> drop;
  // Asked several times a second, from the calling thread. True ends the search with kCancelled.
  std::function<bool()> cancelled;
};

// A front's passage over a box of cells, on the tissue as it lay in the first frame.
struct CellArrivals {
  int cell_px = 1;
  Box box;
  // Row after row. Both are interpolated between the cells' centres: the front came where `reached` is
  // positive, at `seconds`.
  std::vector<float> seconds;
  std::vector<float> reached;
};

// A wave, or something that looked like one.
struct WaveCandidate {
  // From the first arrival to the last.
  FrameRange frames;
  // The change at the leading edge as a share of the light before it: negative if the tissue darkens.
  double change = 0;
  // From 0 to 1, and at least a half for what passes as a wave. It ranks candidates and is no probability.
  double confidence = 0;
  double area_px = 0;
  // Why it is no wave, as a sentence. Empty for a wave.
  std::string doubt;
  // Whether it is a wave only because FindOptions::accept says so.
  bool accepted = false;
  // Empty for a doubtful candidate.
  CellArrivals arrivals;
};

struct TimelineFrame {
  // The frame's index, in a film with no rate.
  double seconds = 0;
  double mean_intensity = 0;
  // How far the tissue lies from where it was in the first frame: right and down.
  Point shift_px;
  // The area that waves reached since the frame before.
  double arriving_px = 0;
};

struct FilmFindings {
  FilmSetup setup;
  Polygon region;
  // Each in the order of their first frames.
  std::vector<WaveCandidate> waves;
  std::vector<WaveCandidate> doubtful;
  // One for each frame of the film.
  std::vector<TimelineFrame> timeline;
  // For the user: what was assumed, and options that had no effect.
  std::vector<std::string> notices;
};

// `scans` are files written by ScanFrames, in any order, that together hold each frame once. They are read
// piece by piece, so memory does not grow with the film but for the timeline and the waves.
absl::StatusOr<FilmFindings> FindWaves(FileSystem& files, std::span<const Path> scans,
                                       const FindOptions& options = {});

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_FIND_FIND_H_
