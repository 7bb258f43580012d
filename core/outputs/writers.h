// What the writer of one output is given. output_table.cc names the writers.

#ifndef SWELLGRID_CORE_OUTPUTS_WRITERS_H_
#define SWELLGRID_CORE_OUTPUTS_WRITERS_H_

#include <string>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/frame_index.h"
#include "core/base/image.h"
#include "core/base/status.h"

namespace swellgrid {

class OutputFile;
class StagedFolder;
struct EventResults;
struct ExportContents;

// A job's frames, for a writer that reads them again once the event is measured. It may be shared between
// threads. Once the job is cancelled, reading gives kCancelled.
class EventFilm {
 public:
  virtual ~EventFilm() = default;

  virtual FrameFormat format() const = 0;
  // Those that can be read, ascending: the event's baseline and its own frames, and if the arrival map is
  // measured, some before and after them.
  virtual std::vector<FrameIndex> frames() const = 0;
  // Fills `into`, of format().bytes(), with the frame as it was recorded.
  virtual absl::Status Read(FrameIndex frame, MutableBytes into) const = 0;
  // The frame stretched to 8 bits, to draw on. The view is of `pixels`.
  virtual absl::StatusOr<FrameView> Grey(FrameIndex frame, Buffer& pixels) const = 0;
  // The largest outline of an event frame's mask; no points if the mask is empty. Only a job with the contour
  // map keeps outlines: the last, and those for which ContourMapMayShow holds.
  virtual std::vector<Point> OutlineOf(FrameIndex frame) const = 0;
};

struct EventWriting {
  const EventResults& results;
  const EventFilm& film;
  // The event's folder.
  StagedFolder& folder;
  // For what the user should know about the files, or about their absence.
  std::vector<std::string>& notices;
  // Whether `--only` names the output by itself. If it then cannot be made, that is an error.
  bool required = false;
};

// Runs in a worker, beside the event's other writers.
using EventWriterFunction = absl::Status(const EventWriting& writing);

// Runs once a project's jobs have ended, if the file is missing or anything that it is made from has changed.
// It appends to `out`, and does not close it.
using TopWriterFunction = absl::Status(const ExportContents& contents, OutputFile& out);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_WRITERS_H_
