// The coordinator: the services of service.proto behind the access gate. It has no port of its own: an
// RpcServer hands it the calls. It may be shared between threads.

#ifndef SWELLGRID_COORDINATOR_SERVICE_H_
#define SWELLGRID_COORDINATOR_SERVICE_H_

#include <chrono>
#include <limits>
#include <memory>
#include <string>

#include "coordinator/access/tokens.h"
#include "coordinator/files/user_files.h"
#include "coordinator/metrics.h"
#include "coordinator/queue/demand.h"
#include "coordinator/queue/scheduler.h"
#include "core/service/server.h"

namespace swellgrid {

struct CoordinatorOptions {
  // An existing folder. Without one, the store is in memory.
  Path state;
  SchedulerRules rules;
  // For each user.
  int max_jobs = std::numeric_limits<int>::max();
  uint64_t max_upload_bytes = 0;
};

class Coordinator {
 public:
  // Takes up the submissions that the store holds. `user_files` must outlive it.
  static absl::StatusOr<std::unique_ptr<Coordinator>> Open(const CoordinatorOptions& options,
                                                           UserFiles& user_files);
  virtual ~Coordinator() = default;

  // The file that describes its services.
  static const google::protobuf::FileDescriptor& ServiceFile();
  virtual RpcServer::Handler handler() = 0;

  virtual Tokens& tokens() = 0;
  virtual CoordinatorMetrics& metrics() = 0;
  // All metrics as they stand, in Prometheus's text format.
  virtual std::string Scrape() = 0;
  virtual Demand TakeDemand() = 0;
  // What `status` and the metrics say of Slurm from now on.
  virtual void NoteSlurm(v1::SlurmStatus status) = 0;
  // What new access files name.
  virtual void Advertise(std::string address) = 0;
  // Removes the uploads, fetched results and submissions that nobody has needed for that long.
  virtual absl::Status Expire(std::chrono::seconds keep) = 0;
  // Ends the calls that are being held, so that the server can be destroyed, which it must be before this.
  virtual void Stop() = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_SERVICE_H_
