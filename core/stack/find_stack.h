#ifndef SWELLGRID_CORE_STACK_FIND_STACK_H_
#define SWELLGRID_CORE_STACK_FIND_STACK_H_

#include <optional>
#include <string>
#include <vector>

#include "core/project/project.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// `--remap OLD=NEW`: a stored path that starts with the folder OLD is looked for under NEW.
struct Remap {
  std::string from;
  Path to;
};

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
absl::StatusOr<FoundStack> FindStack(FileSystem& files, const Project& project, const StackSearch& search);

// Where a path stored in `project` may be on this computer, likeliest first: remapped, as it is, beside the project.
std::vector<Path> PlacesOf(const std::string& stored_path, const Path& project, const std::vector<Remap>& remaps);

// The SHA-256 of each of the table's files, in hex, computed side by side.
absl::StatusOr<std::vector<std::string>> HashSources(FileSystem& files, const v1::FrameTable& table);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_FIND_STACK_H_
