// Digests of what a file is made from. While its pin stays the same, the file is up to date.

#ifndef SWELLGRID_CORE_LEDGER_PINS_H_
#define SWELLGRID_CORE_LEDGER_PINS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/base/digest.h"
#include "core/base/pinned_file.h"
#include "core/outputs/outputs.h"
#include "core/project/project.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// Each value is added with its length, so that two lists of values never run together into the same bytes.
class Pin {
 public:
  template <typename... Values>
  explicit Pin(const Values&... values) {
    Add(values...);
  }

  template <typename... Values>
  Pin& Add(const Values&... values) {
    (AddOne(values), ...);
    return *this;
  }
  uint64_t value() const { return checksum_.value(); }

 private:
  void AddOne(std::string_view text) {
    AddOne(text.size());
    checksum_.Add(AsBytes(text));
  }
  template <typename Number>
    requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  void AddOne(Number number) {
    checksum_.Add({reinterpret_cast<const uint8_t*>(&number), sizeof(number)});
  }

  Checksum checksum_;
};

v1::SourceFile PinnedFile(const Path& path, const FileInfo& info);

// One for each of the table's files. Neither moving the stack nor saving a project that embeds it changes
// them.
std::vector<uint64_t> SourcePins(const v1::FrameTable& table);
// The same, but they also tell a stack from another whose files have the same names, sizes and times.
std::vector<uint64_t> HashPins(const v1::ProjectPlan& plan);

// A digest of a few kilobytes from the files of each of five frames that are spread over `frames`. It decodes
// nothing. Embedded files are left out, since their pins hold a checksum.
absl::StatusOr<uint64_t> SampleOf(FileSystem& files, const v1::FrameTable& table, FrameRange frames);

// Sets `plan.stack_sample` to that of all its frames.
absl::Status SampleStack(FileSystem& files, v1::ProjectPlan& plan);

// What is known of an event's inputs, beside the plan's request, frames and trace.
struct EventInputs {
  const Project& project;
  const Event& event;
  std::span<const uint64_t> source_pins;
  // From Project::EventDigest.
  std::string_view digest;
  const Project::DigestParts& parts;
  // SampleOf its frames.
  uint64_t sample = 0;
};

v1::EventPins PinsOf(const v1::ProjectPlan& plan, const EventInputs& inputs);
// `on_stated_rate` gives the pin that its first edition had, whose clock took nothing from the stack.
uint64_t TraceTablePin(const v1::ProjectPlan& plan, const Project& project, bool on_stated_rate = false);

// For the record of one of the output's files.
uint64_t PinOf(const v1::EventPins& pins, v1::Output output);
// Whether `outputs`, made under the pins `then`, would be made from the same inputs `now`.
bool SameInputs(const v1::EventPins& then, const v1::EventPins& now, OutputSet outputs);
// The names of the inputs that are not the same, such as `the ROI`.
std::vector<std::string> ChangedInputs(const v1::EventPins& then, const v1::EventPins& now,
                                       OutputSet outputs);
// Pins from before frames were sampled take the sample of `now`, if their frames seem the same. From then on,
// other frames of the same names, sizes and times are noticed.
void AdoptSample(const v1::EventPins& now, v1::EventPins& then);

// The .swell file: for a recording, that of its waves.
const v1::SourceFile& ProjectFileOf(const v1::ProjectPlan& plan);
// The project with the command line's baseline count and calibration, as the pins take it.
absl::StatusOr<std::shared_ptr<const Project>> OpenProject(FileSystem& files, const v1::ProjectPlan& plan);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_LEDGER_PINS_H_
