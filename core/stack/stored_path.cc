#include "core/stack/stored_path.h"

#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/base/unicode.h"
#include "core/stack/frame_names.h"

namespace swellgrid {
namespace {

using Names = std::vector<std::string>;

Names NamesIn(const std::string& path) {
  Names names = absl::StrSplit(path, absl::ByAnyChar("/\\"), absl::SkipEmpty());
  std::erase(names, ".");
  return names;
}

bool IsWindows(const std::string& path) {
  return path.starts_with('\\') || (path.size() >= 2 && absl::ascii_isalpha(path[0]) && path[1] == ':');
}

bool IsAbsolute(const std::string& path) { return path.starts_with('/') || IsWindows(path); }

void Add(const Path& place, std::vector<Path>& places) {
  const Path absolute = AbsolutePath(place);
  if (std::find(places.begin(), places.end(), absolute) == places.end()) places.push_back(absolute);
}

// A copy from macOS may have kept its decomposed accents or composed them, and one to it the reverse.
void AddUnder(const Path& folder, std::span<const std::string> names, std::vector<Path>& places) {
  Path below;
  for (const std::string& name : names) below /= name;
  Add(folder / below, places);
  Add(folder / Composed(below.string()), places);
  Add(folder / Decomposed(below.string()), places);
}

}  // namespace

Path AbsolutePath(const Path& path) {
  std::error_code no_working_folder;
  Path plain;
  for (const Path& name : std::filesystem::absolute(path, no_working_folder)) {
    if (!name.empty() && name != ".") plain /= name;
  }
  return plain;
}

std::vector<Path> StatedPlacesOf(const std::string& stored_path, const Path& project,
                                 const std::vector<Remap>& remaps) {
  std::vector<Path> places;
  if (stored_path.empty() || stored_path.find('\0') != std::string::npos) return places;
  const Names names = NamesIn(stored_path);
  const auto comparable = IsWindows(stored_path) ? CaseFolded : Composed;
  const auto same = [&](const std::string& a, const std::string& b) {
    return comparable(a) == comparable(b);
  };
  for (const Remap& remap : remaps) {
    const Names start = NamesIn(remap.from);
    if (IsAbsolute(remap.from) == IsAbsolute(stored_path) && start.size() <= names.size() &&
        std::equal(start.begin(), start.end(), names.begin(), same)) {
      AddUnder(remap.to, std::span(names).subspan(start.size()), places);
    }
  }
  if (IsWindows(stored_path)) return places;
  const Path folder = AbsolutePath(project).parent_path();
  if (IsAbsolute(stored_path)) Add(stored_path, places);
  AddUnder(IsAbsolute(stored_path) ? "/" : folder, names, places);
  return places;
}

std::vector<Path> PlacesBeside(const std::string& stored_path, const Path& project) {
  std::vector<Path> places;
  const Names names = NamesIn(stored_path);
  if (names.empty() || names.back() == ".." || stored_path.find('\0') != std::string::npos) return places;
  AddUnder(AbsolutePath(project).parent_path(), std::span(names).last(1), places);
  return places;
}

std::vector<Path> PlacesOf(const std::string& stored_path, const Path& project,
                           const std::vector<Remap>& remaps) {
  std::vector<Path> places = StatedPlacesOf(stored_path, project, remaps);
  for (const Path& place : PlacesBeside(stored_path, project)) Add(place, places);
  return places;
}

}  // namespace swellgrid
