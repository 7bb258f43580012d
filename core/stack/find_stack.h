#ifndef SWELLGRID_CORE_STACK_FIND_STACK_H_
#define SWELLGRID_CORE_STACK_FIND_STACK_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/project/project.h"
#include "core/stack/stored_path.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

struct StackSearch {
  std::optional<Path> stack;
  std::vector<Remap> remaps;
  bool trust_stack = false;
  v1::Channel channel = v1::CHANNEL_LUMA;
};

struct FoundStack {
  // Absolute. For embedded frames, the project's file.
  Path location;
  bool embedded = false;
  v1::FrameTable table;
  std::vector<std::string> notices;
};

// Finds the project's stack, lists its frames and checks that it is the one that the events were marked on.
// The table has the frames of one channel, with their times. It reads every header, and the pixels of at most
// nine frames.
absl::StatusOr<FoundStack> FindStack(FileSystem& files, const Project& project, const StackSearch& search);

// The SHA-256 of each of the table's files, in hex, computed side by side. `after_piece` is called from
// several threads as they are read, and its error ends the reading.
absl::StatusOr<std::vector<std::string>> HashSources(
    FileSystem& files, const v1::FrameTable& table,
    const std::function<absl::Status()>& after_piece = absl::OkStatus);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_FIND_STACK_H_
