// Serves workers that share no disk: it reads their attempts' inputs for them, and writes their results into
// the staging folders. The gate has checked that the caller holds the attempt. It may be shared between
// threads.

#ifndef SWELLGRID_COORDINATOR_TRANSFER_RELAY_H_
#define SWELLGRID_COORDINATOR_TRANSFER_RELAY_H_

#include "coordinator/queue/dispatcher.h"
#include "coordinator/transfer/upload_store.h"

namespace swellgrid {

class Relay {
 public:
  Relay(Store& store, UploadStore& uploads, Dispatcher& dispatcher)
      : store_(store), uploads_(uploads), dispatcher_(dispatcher) {}

  absl::StatusOr<v1::Inputs> ListInputs(const Caller& caller, const v1::ListInputsRequest& request);
  absl::StatusOr<v1::Chunks> ReadInput(const Caller& caller, const v1::ReadInputRequest& request);
  absl::StatusOr<v1::Done> WriteResult(const Caller& caller, const v1::WriteResultRequest& request);

 private:
  absl::StatusOr<OpenJob> JobOf(const Caller& caller, const std::string& worker_id,
                                const v1::AttemptKey& key);
  absl::StatusOr<std::shared_ptr<const v1::Inputs>> InputsOf(const OpenJob& job);
  absl::StatusOr<v1::Inputs> FindInputs(const OpenJob& job);

  Store& store_;
  UploadStore& uploads_;
  Dispatcher& dispatcher_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_TRANSFER_RELAY_H_
