#include "coordinator/admission/project_search.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>

#include "core/base/unicode.h"
#include "core/ledger/record.h"
#include "core/stack/recording/recording_search.h"

namespace swellgrid {
namespace {

bool HasProjectSuffix(const Path& name) {
  const std::string suffix = CaseFolded(name.extension().string());
  return suffix == ".swell" || suffix == ".sdproj";
}

// A project may have any suffix, but is a zip file.
absl::Status CheckMayBeProject(FileSystem& files, const Path& path, const FileInfo& info) {
  std::array<uint8_t, 2> start{};
  if (HasProjectSuffix(path) || info.kind != FileInfo::Kind::kFile) return absl::OkStatus();
  const absl::StatusOr<InputFile> file = files.Open(path);
  if (!file.ok() || !file->ReadAt(0, start).ok() || AsText(Bytes(start)) == "PK") return absl::OkStatus();
  return BadInput(
      "it is no Swell project, and no recording that can be read: a TIFF file, a folder of TIFF, PNG, JPEG "
      "or BMP frames, or an AVI, MP4, MOV, MKV or GIF video");
}

class Search {
 public:
  Search(FileSystem& files, bool only_recordings) : files_(files), only_recordings_(only_recordings) {}

  void AddNamed(const Path& path) {
    const absl::StatusOr<FileInfo> info = files_.Stat(path);
    if (info.ok() && info->kind == FileInfo::Kind::kFolder) {
      if (only_recordings_ || !AddProjectsIn(path, *info)) AddRecordings(path);
    } else if (info.ok() && IsRecordingFile(path.filename().string())) {
      AddRecordings(path);
    } else if (paths_.insert(path).second) {
      found_.push_back({.path = path,
                        .export_name = path.filename(),
                        .fault = info.ok() ? CheckMayBeProject(files_, path, *info) : info.status()});
    }
  }

  bool searched() const { return searched_; }
  // Their export names still have the suffix.
  std::vector<FoundProject>& found() { return found_; }
  std::vector<std::string>& notices() { return notices_; }

 private:
  // False, with nothing added, if the folder holds no project.
  bool AddProjectsIn(const Path& folder, const FileInfo& info) {
    const size_t before = found_.size();
    AddFolder(folder, "", info);
    // A project that was also named by itself has been added before.
    const bool any = std::ranges::any_of(paths_, [&](const Path& path) {
      return HasProjectSuffix(path) &&
             std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
    });
    if (!any) found_.resize(before);
    searched_ = searched_ || any;
    return any;
  }

  void AddRecordings(const Path& named) {
    RecordingSearch search = FindRecordings(files_, named, kHiddenFolder);
    searched_ = searched_ || !search.is_one_recording;
    std::ranges::move(search.notices, std::back_inserter(notices_));
    std::map<std::string, int> in_place;
    for (const FoundRecording& found : search.recordings) ++in_place[found.place.path()];
    for (FoundRecording& found : search.recordings) {
      // Several series that share a folder are told apart by a file of each.
      const Path place = found.place.path();
      const Path path = in_place[place] > 1 ? place / found.place.member() : place;
      if (!paths_.insert(path).second) continue;
      found_.push_back({.path = path,
                        .export_name = found.name,
                        .fault = found.fault,
                        .recording = std::move(found.place)});
    }
  }

  void AddFolder(const Path& root, const Path& below, const FileInfo& info) {
    // A link may lead back up.
    if (!folders_.emplace(info.device, info.inode).second) return;
    const Path folder = below.empty() ? root : root / below;
    absl::StatusOr<std::vector<std::string>> names = files_.List(folder);
    if (!names.ok()) {
      // Every ext4 disk has this folder, which only root may read.
      if (folder.filename() == "lost+found") return;
      found_.push_back(
          {.path = folder, .export_name = below.empty() ? root.filename() : below, .fault = names.status()});
      return;
    }
    if (std::count(names->begin(), names->end(), kHiddenFolder) != 0) return;
    std::sort(names->begin(), names->end());
    for (const std::string& name : *names) {
      if (name.starts_with('.')) continue;
      const absl::StatusOr<FileInfo> entry = files_.Stat(folder / name);
      if (entry.ok() && entry->kind == FileInfo::Kind::kFolder) {
        AddFolder(root, below / name, *entry);
      } else if (HasProjectSuffix(name) && paths_.insert(folder / name).second) {
        found_.push_back({.path = folder / name, .export_name = below / name, .fault = entry.status()});
      }
    }
  }

  FileSystem& files_;
  const bool only_recordings_;
  bool searched_ = false;
  std::set<std::pair<uint64_t, uint64_t>> folders_;
  std::set<Path> paths_;
  std::vector<FoundProject> found_;
  std::vector<std::string> notices_;
};

// A folder of frames has none, whatever dots its name holds.
Path WithoutSuffix(const FoundProject& project, Path name) {
  if (!project.recording) return name.replace_extension();
  if (!IsRecordingFile(name.filename().string())) return name;
  name.replace_extension();
  return CaseFolded(name.extension().string()) == ".ome" ? name.replace_extension() : name;
}

// The groups of projects whose export names are the same in some letter case.
std::vector<std::vector<FoundProject*>> Collisions(std::vector<FoundProject>& projects) {
  std::map<std::string, std::vector<FoundProject*>> by_name;
  for (FoundProject& project : projects)
    by_name[CaseFolded(project.export_name.string())].push_back(&project);
  std::vector<std::vector<FoundProject*>> groups;
  for (auto& [name, group] : by_name) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

Path CommonFolder(const std::vector<FoundProject*>& group) {
  Path common = group.front()->path.parent_path();
  for (const FoundProject* project : group) {
    const Path folder = project->path.parent_path();
    while (std::mismatch(common.begin(), common.end(), folder.begin(), folder.end()).first != common.end()) {
      common = common.parent_path();
    }
  }
  return common;
}

void NameExports(std::vector<FoundProject>& projects) {
  for (FoundProject& project : projects) {
    project.name = project.export_name.string();
    project.export_name = WithoutSuffix(project, project.export_name);
    project.stem = project.export_name.filename().string();
  }
  for (const std::vector<FoundProject*>& group : Collisions(projects)) {
    const Path common = CommonFolder(group);
    for (FoundProject* project : group) {
      project->name = project->path.lexically_relative(common).string();
      project->export_name = WithoutSuffix(*project, project->name);
    }
  }
  // What still collides differs only in suffix, as a project and its older .sdproj do, or in letter case.
  std::set<std::string> taken;
  for (const FoundProject& project : projects) taken.insert(CaseFolded(project.export_name.string()));
  for (std::vector<FoundProject*>& group : Collisions(projects)) {
    const auto newest = std::find_if(group.begin(), group.end(),
                                     [](const auto* found) { return found->path.extension() == ".swell"; });
    if (newest != group.end()) std::rotate(group.begin(), newest, newest + 1);
    for (FoundProject* project : std::span(group).subspan(1)) {
      const std::string stem = project->export_name.string();
      for (int number = 2; !taken.insert(CaseFolded(project->export_name.string())).second; ++number) {
        project->export_name = fmt::format("{}_{}", stem, number);
      }
    }
  }
  for (FoundProject& project : projects) {
    // A file called `...swell` has the stem `..`, and a path through a link may hold that too.
    Path safe;
    for (const Path& name : project.export_name)
      safe /= name == ".." || name == "." ? "_" + name.string() + "_" : name.string();
    project.export_name = safe.empty() ? "_" : safe;
  }
}

}  // namespace

absl::StatusOr<FoundProjects> FindProjects(FileSystem& files, const v1::Request& request) {
  if (request.projects().empty()) return BadInput("no project was named");
  Search search(files, request.find());
  for (const std::string& path : request.projects()) search.AddNamed(path);
  std::vector<FoundProject> projects = std::move(search.found());
  if (projects.empty()) {
    return BadInput(
        "{} holds no {}recording, leaving aside swellgrid's own exports{}", request.projects(0),
        request.find() ? "" : ".swell or .sdproj file and no ",
        search.notices().empty()
            ? ""
            : ". A film needs eight or more numbered frames in one folder; " + search.notices().front());
  }
  for (const FoundProject& project : projects) {
    if (projects.size() == 1 || !absl::IsNotFound(project.fault) || HasProjectSuffix(project.path) ||
        IsRecordingFile(project.path.filename().string()))
      continue;
    // To go on would be to export the others without that option, and into folders of their own.
    return BadInput(
        "\"{}\" is no project or folder ({}). If it is an option, type its two hyphens again; if it is part "
        "of an option's value, put quotation marks around the value",
        project.path.filename().string(), Message(project.fault));
  }
  NameExports(projects);
  if (projects.size() == 1 && !search.searched()) projects.front().export_name.clear();
  return FoundProjects{std::move(projects), std::move(search.notices())};
}

}  // namespace swellgrid
