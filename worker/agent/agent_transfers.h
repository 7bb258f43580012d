// For a worker that does not share the disk: it brings a job's inputs into a scratch folder, and sends its
// results back as they are written. What the next jobs of the same submission read again is not brought
// twice. It may be shared between threads.

#ifndef SWELLGRID_WORKER_AGENT_AGENT_TRANSFERS_H_
#define SWELLGRID_WORKER_AGENT_AGENT_TRANSFERS_H_

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>

#include "core/service/channel.h"
#include "swellgrid/v1/service.pb.h"
#include "worker/engine/engine.h"

namespace swellgrid {

class Transfers {
 public:
  using Work = std::function<absl::StatusOr<v1::JobResult>(v1::Job, FileSystem&)>;

  // It makes a private folder in `scratch` when first needed, and removes it again.
  Transfers(Channel coordinator, std::string worker_id, Path scratch);
  ~Transfers();

  // `work` gets files in which the inputs have their own paths, sizes and times, and nothing else can be
  // read.
  absl::StatusOr<v1::JobResult> Run(const v1::Assignment& assignment, JobControl& control,
                                    const std::stop_token& stop, const Work& work);
  // Removes the inputs that are kept for later jobs.
  void Forget();

 private:
  class Copy;
  struct Task;
  using Copies = std::vector<std::shared_ptr<Copy>>;

  absl::StatusOr<Path> NewPath();
  absl::StatusOr<Copies> CopiesOf(const std::string& submission, const v1::Inputs& inputs);
  void Keep(const Copies& copies);
  absl::Status Bring(const Task& task, const v1::Inputs& inputs, const Copies& copies);

  const Channel coordinator_;
  const std::string worker_id_;
  const Path scratch_;

  // One job brings its inputs at a time: the first can start sooner, and the next finds what they share.
  std::mutex bringing_mutex_;
  // By submission, path, size and time. A copy lives while a job uses it, or it is kept.
  std::map<std::string, std::weak_ptr<Copy>> copies_;
  // Those of the last jobs that read frames, the latest first.
  std::deque<Copies> kept_;

  std::mutex folder_mutex_;
  Path folder_;
  Descriptor folder_lock_;
  int64_t names_given_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_AGENT_AGENT_TRANSFERS_H_
