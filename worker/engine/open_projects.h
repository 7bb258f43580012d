#ifndef SWELLGRID_WORKER_ENGINE_OPEN_PROJECTS_H_
#define SWELLGRID_WORKER_ENGINE_OPEN_PROJECTS_H_

#include <deque>
#include <memory>
#include <mutex>

#include "core/project/project.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// The last few projects that jobs used, so that one of 1,000 events is not parsed 1,000 times. It may be
// shared between threads.
class OpenProjects {
 public:
  // The job's project as it is on disk now, with the job's settings.
  absl::StatusOr<std::shared_ptr<const Project>> Of(const v1::Job& job, FileSystem& files);

 private:
  struct Entry {
    std::string settings;
    std::shared_ptr<const Project> project;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_ENGINE_OPEN_PROJECTS_H_
