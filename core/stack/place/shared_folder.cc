#include "core/stack/place/shared_folder.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/strings/str_replace.h"
#include "core/base/json.h"
#include "core/base/unicode.h"
#include "core/project/python_json.h"

namespace swellgrid {
namespace {

// What a project says of its stack, as far as it bears on whose folder it is.
struct StackClaim {
  std::string input_dir;
  std::optional<int64_t> frame_count;
  bool embeds = false;
};

// Each of a season's projects asks about all the others, so the answers are kept.
StackClaim ClaimOf(FileSystem& files, const Path& project) {
  constexpr size_t kMostKept = 10'000;
  static std::mutex mutex;
  static auto& known = *new std::map<Path, std::pair<FileInfo, StackClaim>>;
  const absl::StatusOr<FileInfo> info = files.Stat(project);
  if (!info.ok()) return {};
  std::unique_lock lock(mutex);
  if (const auto found = known.find(project); found != known.end() && found->second.first == *info)
    return found->second.second;
  lock.unlock();
  const auto archive = Archive::Open(files, project);
  if (!archive.ok()) return {};
  const absl::StatusOr<Json> stack = ReadJson(**archive, "stack.json");
  if (!stack.ok()) return {};
  StackClaim claim{AsString(Member(*stack, "input_dir")), AsWholeNumber(Member(*stack, "frame_count")),
                   (*archive)->Find("images_embedded.json").has_value()};
  lock.lock();
  if (known.size() >= kMostKept) known.clear();
  known[project] = {*info, claim};
  return claim;
}

std::string ComparablePath(const std::string& stored) {
  const std::string path = absl::StrReplaceAll(CaseFolded(stored), {{"\\", "/"}});
  return path.substr(0, path.find_last_not_of('/') + 1);
}

bool ComesTo(FileSystem& files, const Path& project, const StackClaim& claim, const Path& folder,
             const std::vector<Remap>& remaps) {
  if (std::ranges::count(PlacesBeside(claim.input_dir, project), folder) == 0) return false;
  for (const Path& place : StatedPlacesOf(claim.input_dir, project, remaps)) {
    if (const absl::StatusOr<FileInfo> info = files.Stat(place); info.ok())
      return *info == files.Stat(folder).value_or(FileInfo());
  }
  return !claim.embeds;
}

}  // namespace

absl::Status CheckFolderIsNoOthers(FileSystem& files, const Project& project, const Path& folder,
                                   const std::vector<Remap>& remaps) {
  const std::string& stored = project.stack().input_dir;
  std::vector<std::string> names = files.List(folder.parent_path()).value_or(std::vector<std::string>());
  std::ranges::sort(names);
  for (const std::string& name : names) {
    const Path other = folder.parent_path() / name;
    const std::string suffix = CaseFolded(other.extension().string());
    if (name.starts_with('.') || (suffix != ".swell" && suffix != ".sdproj")) continue;
    const StackClaim claim = ClaimOf(files, other);
    if (claim.frame_count != project.stack().frame_count ||
        ComparablePath(claim.input_dir) == ComparablePath(stored) ||
        !ComesTo(files, other, claim, folder, remaps)) {
      continue;
    }
    return BadInput(
        "it is ambiguous whose frames {} holds: this project's were in \"{}\", and those of {} in \"{}\". "
        "Give the "
        "right folder with --stack DIR, or use --remap OLD=NEW",
        folder.string(), stored, name, claim.input_dir);
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
