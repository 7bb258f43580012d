// Digests of what a file is made from. While its pin stays the same, the file is up to date.

#ifndef SWELLGRID_CORE_LEDGER_PINS_H_
#define SWELLGRID_CORE_LEDGER_PINS_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/base/digest.h"
#include "core/outputs/outputs.h"
#include "core/project/project.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// In every pin: the oldest release whose results still count as up to date. A release that corrects the
// numbers of ordinary files puts its own number here, and so makes all earlier results stale.
inline constexpr std::string_view kResultsEdition = "0.1.0";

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
// An error that names the file, unless `now` has the size and time that were pinned.
absl::Status CheckUnchanged(const v1::SourceFile& pinned, const FileInfo& now);

// One for each of the table's files. Neither moving the stack nor saving a project that embeds it changes
// them.
std::vector<uint64_t> SourcePins(const v1::FrameTable& table);

// `plan` has its request, frames and trace; `digest` is Project::EventDigest.
v1::EventPins PinsOf(const v1::ProjectPlan& plan, std::span<const uint64_t> source_pins, const Event& event,
                     std::string_view digest);
uint64_t PinOf(const v1::EventPins& pins, v1::Output output);

// The project with the command line's baseline count and calibration, as the pins take it.
absl::StatusOr<std::shared_ptr<const Project>> OpenProject(FileSystem& files, const v1::ProjectPlan& plan);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_LEDGER_PINS_H_
