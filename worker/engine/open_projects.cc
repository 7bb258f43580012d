#include "worker/engine/open_projects.h"

#include "core/outputs/overrides.h"

namespace swellgrid {

absl::StatusOr<std::shared_ptr<const Project>> OpenProjects::Of(const v1::Job& job, FileSystem& files) {
  constexpr size_t kMost = 4;
  SG_ASSIGN_OR_RETURN(const FileInfo info, files.Stat(job.project_path()));
  std::string settings = job.settings().SerializeAsString();
  std::unique_lock lock(mutex_);
  for (const auto& [known_settings, known] : entries_) {
    if (known_settings == settings && known->path() == job.project_path() && known->archive().info() == info)
      return known;
  }
  lock.unlock();
  SG_ASSIGN_OR_RETURN(auto project, Project::Open(files, job.project_path(), OverridesOf(job.settings())));
  lock.lock();
  entries_.push_front({std::move(settings), project});
  if (entries_.size() > kMost) entries_.pop_back();
  return project;
}

}  // namespace swellgrid
