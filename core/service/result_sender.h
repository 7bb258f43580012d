// Sends a job's files to the coordinator while they are being written, so that the job, the network and the
// coordinator's disk work at once. A writer waits when a few batches are on their way. It may be shared
// between threads.

#ifndef SWELLGRID_CORE_SERVICE_RESULT_SENDER_H_
#define SWELLGRID_CORE_SERVICE_RESULT_SENDER_H_

#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "core/service/chunks.h"

namespace swellgrid {

class ResultSender {
 public:
  // Called from several threads at once.
  using Send = std::function<absl::Status(v1::WriteResultRequest&)>;

  explicit ResultSender(Send send) : send_(std::move(send)) {}

  // A name that is given again, as by a job that starts over, replaces what was sent under it. Once a call
  // has failed, all files fail with its error.
  absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::string& name);
  // Waits until the files that were closed have arrived.
  absl::Status Finish();

 private:
  class File;

  absl::Status Add(const std::string& name, uint64_t offset, std::string data);
  // These three are called with the mutex held.
  void SendBatch();
  void AwaitOldestCall();
  absl::Status Drain();

  const Send send_;
  std::mutex mutex_;
  std::set<std::string> names_;
  v1::WriteResultRequest batch_;
  absl::Status status_;
  std::deque<std::future<absl::Status>> calls_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_RESULT_SENDER_H_
