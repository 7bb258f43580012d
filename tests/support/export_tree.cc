#include "tests/support/export_tree.h"

#include <sstream>

#include "tests/support/scratch.h"

namespace swellgrid {
namespace {

std::string WithoutTimes(const std::string& text) {
  std::istringstream lines(text);
  std::string kept;
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with(R"("stage_seconds": {)")) {
      while (std::getline(lines, line) && line.find('}') == std::string::npos) {
      }
    } else if (line.find("run_timestamp_utc") == std::string::npos && line.find("(UTC)") == std::string::npos)
      kept += line + "\n";
  }
  return kept;
}

}  // namespace

Tree VisibleFiles(const Path& folder) {
  Tree tree;
  if (!std::filesystem::exists(folder)) return tree;
  for (auto entry = std::filesystem::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
    const Path& path = entry->path();
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      const bool timed = path.extension() == ".json" || path.extension() == ".md";
      tree[path.lexically_relative(folder).string()] =
          timed ? WithoutTimes(ContentsOf(path)) : ContentsOf(path);
    }
  }
  return tree;
}

std::vector<std::string> Differences(const Tree& a, const Tree& b) {
  std::vector<std::string> paths;
  for (const auto& [path, contents] : a) {
    if (!b.contains(path) || b.at(path) != contents) paths.push_back(path);
  }
  for (const auto& [path, contents] : b) {
    if (!a.contains(path)) paths.push_back(path);
  }
  return paths;
}

std::vector<std::string> Leftovers(const Path& folder) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const Path& path = entry.path();
    if (path.parent_path().filename() == ".swellgrid" && path.filename() != "record" &&
        path.filename() != "found")
      paths.push_back(path.string());
  }
  return paths;
}

}  // namespace swellgrid
