// A .swell project, open for reading. It may be shared between threads.

#ifndef SWELLGRID_CORE_PROJECT_PROJECT_H_
#define SWELLGRID_CORE_PROJECT_PROJECT_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/file_system.h"
#include "core/project/archive.h"
#include "core/project/event.h"

namespace swellgrid {

// What the project says of its stack.
struct StackInfo {
  std::string input_dir;
  int frame_count = 0;
  Size size;
  // Each is empty where the project has none.
  std::string dtype;
  std::string frame_names_digest;
  std::string source_fingerprint;
};

struct EmbeddedFile {
  std::string name;
  std::string entry;
};

struct TraceAttachment {
  std::string source_path;
  int channel_index = 0;
  double offset_sec = 0;
};

// What the command line puts in place of the project's values.
struct Overrides {
  std::optional<int> baseline_frames;
  std::optional<double> fps;
  std::optional<double> px_per_mm;
};

// An event's mask layers, frame after frame. For one thread at a time.
class MaskStream {
 public:
  virtual ~MaskStream() = default;

  // False for an event that nobody segmented: its mask measurements are empty, not zero.
  virtual bool has_masks() const = 0;
  virtual absl::StatusOr<MaskLayers> Next() = 0;
  // After the last frame: checks that the rest of the stored array is whole.
  virtual absl::Status Finish() = 0;
};

class Project {
 public:
  // Fails only for what spoils the whole project; a fault in one event is left to CheckEvent.
  static absl::StatusOr<std::shared_ptr<const Project>> Open(FileSystem& files, const Path& path,
                                                             const Overrides& overrides = {});

  const Path& path() const;
  const Archive& archive() const;
  const StackInfo& stack() const;
  std::span<const EmbeddedFile> embedded_files() const;
  const std::optional<TraceAttachment>& trace() const;
  // The project's own calibration, which events without settings of their own have.
  const Calibration& calibration() const;

  // In the order of (start, end, id).
  std::span<const Event> events() const;
  const Event* FindEvent(std::string_view id) const;

  // Whatever can be found wrong with the event without inflating its masks; else its notices.
  absl::StatusOr<std::vector<std::string>> CheckEvent(const Event& event) const;
  // A digest of all that the project contributes to the event's results, and of nothing else.
  absl::StatusOr<std::string> EventDigest(const Event& event) const;
  // Null where the event has none.
  absl::StatusOr<std::shared_ptr<const BitMask>> Roi(const Event& event) const;
  // The layers of `frames`. The project must outlive the stream.
  absl::StatusOr<std::unique_ptr<MaskStream>> OpenMasks(const Event& event, FrameRange frames) const;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_PROJECT_H_
