// A .swell project, open for reading. It may be shared between threads.

#ifndef SWELLGRID_CORE_PROJECT_PROJECT_H_
#define SWELLGRID_CORE_PROJECT_PROJECT_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/file_system.h"
#include "core/formats/zip/archive.h"
#include "core/project/event.h"

namespace swellgrid {

// The newest schema version of a project that is read, and the one that is written.
inline constexpr int kProjectSchema = 3;

// What the project says of its stack.
struct StackInfo {
  std::string input_dir;
  int frame_count = 0;
  Size size;
  // Each is empty where the project has none.
  std::string dtype;
  std::string frame_names_digest;
  std::string source_fingerprint;
  // In a project made for a recording that the desktop app cannot read as it lies: the name of its movie in
  // `input_dir`, and the name of a member, as a v1::RecordingPlace has them.
  std::string recording_movie;
  std::string recording_member;
  // The `--channel N` that the project was written with, or 0.
  int recording_channel = 0;

  bool names_recording() const { return !recording_movie.empty() || !recording_member.empty(); }
};

// The key in stack.json of an object with those three, as `movie`, `member` and `channel`.
inline constexpr const char* kRecordingKey = "swellgrid_recording";

// What the stack's files add to the project's account of it.
struct StackTiming {
  // The rate that they state, or that their times come to.
  std::optional<double> fps;
  // Null if frames are evenly spaced.
  std::shared_ptr<const FrameTimes> times;
  // Frame i of the stack is the project's frame `stored_first + i * stored_step`, where one channel is
  // picked.
  int stored_first = 0;
  int stored_step = 1;
  // Of the stack, after picking.
  int frame_count = 0;

  bool changes_nothing() const { return !fps && !times && stored_first == 0 && stored_step == 1; }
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
  bool fps_from_files = false;
  // `--channel N`, or 0.
  int channel_number = 0;
  // Whether the project's rates hold as the desktop app takes them, whatever the files say.
  bool desktop_rates = false;
  // Absent until the stack has been found.
  std::optional<StackTiming> timing;
};

// An event's mask layers, frame after frame. For one thread at a time.
class MaskStream {
 public:
  virtual ~MaskStream() = default;

  // False for an event with no stored masks, no brush strokes and no region to include. Stored masks may be
  // empty.
  virtual bool has_masks() const = 0;
  // The layers may be kept, and handed to other threads.
  virtual absl::StatusOr<MaskLayers> Next() = 0;
  // After the last frame: checks that the stored array is whole. Until then its checksum is unchecked.
  virtual absl::Status Finish() = 0;
};

struct StoredEvent;

class Project {
 public:
  // Fails only for what spoils the whole project; a fault in one event is left to CheckEvent.
  static absl::StatusOr<std::shared_ptr<const Project>> Open(FileSystem& files, const Path& path,
                                                             const Overrides& overrides = {});

  ~Project();

  const Path& path() const { return path_; }
  const Archive& archive() const { return *archive_; }
  const Overrides& overrides() const { return overrides_; }
  const StackInfo& stack() const { return stack_; }
  // Whether the project asks that its frames be saved inside it.
  bool embeds_sources() const { return embeds_sources_; }
  // In stored order. No name holds a slash.
  std::span<const EmbeddedFile> embedded_files() const { return embedded_files_; }
  const std::optional<TraceAttachment>& trace() const { return trace_; }
  // The project's own calibration, which events without settings of their own have.
  const Calibration& calibration() const { return calibration_; }
  // About the project as a whole.
  const std::vector<std::string>& notices() const { return notices_; }

  // In the order of (start, end, id). Ids are unique: events that share one are listed once, and fail
  // CheckEvent.
  std::span<const Event> events() const { return events_; }
  const Event* FindEvent(std::string_view id) const;

  // These take one of events(). Their errors give the cause; the caller names the project and the event.

  // Whatever can be found wrong with the event without inflating its masks; else its notices.
  absl::StatusOr<std::vector<std::string>> CheckEvent(const Event& event) const;
  // A digest of all that the project contributes to the event's results, and of nothing else: not its label,
  // not other events, not where the file lies.
  // `parts`, if given, receives digests that tell which part has changed.
  struct DigestParts {
    std::string masks;
    std::string roi;
  };
  absl::StatusOr<std::string> EventDigest(const Event& on_stack, DigestParts* parts = nullptr) const;
  // Null where the event has none. The project's own ROI is decoded once.
  absl::StatusOr<std::shared_ptr<const BitMask>> Roi(const Event& event) const;
  // The layers of `frames`. The project must outlive the stream.
  absl::StatusOr<std::unique_ptr<MaskStream>> OpenMasks(const Event& event, FrameRange frames) const;

  // The event with the frames and the clock that it has on a stack, as events() have them if the project was
  // opened with Overrides::timing. The result may stand for one of events() in the calls above.
  absl::StatusOr<Event> OnStack(const Event& event, const StackTiming& timing) const;

  // For the project's writer.
  const StoredEvent& Stored(const Event& event) const;

 private:
  Project(Path path, const Overrides& overrides);
  absl::Status Load();

  const Path path_;
  const Overrides overrides_;
  std::shared_ptr<const Archive> archive_;
  StackInfo stack_;
  bool embeds_sources_ = false;
  std::vector<EmbeddedFile> embedded_files_;
  std::optional<TraceAttachment> trace_;
  Calibration calibration_;
  std::vector<std::string> notices_;
  // Side by side.
  std::vector<Event> events_;
  std::vector<StoredEvent> stored_;
  std::unordered_map<std::string, size_t> places_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_PROJECT_H_
