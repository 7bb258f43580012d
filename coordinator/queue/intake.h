// The admission gate: what happens to a submission before it is acknowledged. It may be shared between
// threads.

#ifndef SWELLGRID_COORDINATOR_QUEUE_INTAKE_H_
#define SWELLGRID_COORDINATOR_QUEUE_INTAKE_H_

#include <condition_variable>
#include <mutex>
#include <set>
#include <string>

#include "coordinator/queue/dispatcher.h"
#include "coordinator/transfer/upload_store.h"

namespace swellgrid {

class Intake {
 public:
  // A user may have `max_jobs` waiting or running.
  Intake(Store& store, UserFiles& user_files, UploadStore& uploads, Dispatcher& dispatcher,
         const CoordinatorMetrics& metrics, int max_jobs, std::stop_token shutdown)
      : store_(store),
        user_files_(user_files),
        uploads_(uploads),
        dispatcher_(dispatcher),
        metrics_(metrics),
        max_jobs_(max_jobs),
        shutdown_(std::move(shutdown)) {}

  // After a restart, takes up the submissions that had not ended.
  absl::Status Recover();

  absl::StatusOr<v1::SubmitResponse> Submit(const Caller& caller, const v1::SubmitRequest& request);
  // An upload's failed and cancelled jobs wait again. Any other submission is admitted anew, like a repeated
  // `run`.
  absl::StatusOr<v1::SubmitResponse> Retry(const Caller& caller, const v1::RetryRequest& request);

 private:
  class Turn;

  absl::Status Accept(const Caller& caller, const std::string& id, const v1::SubmitRequest& request);
  absl::Status AdmitAndQueue(v1::SubmissionRecord record);
  absl::Status Queue(v1::SubmissionRecord record, v1::Plan plan,
                     const google::protobuf::RepeatedPtrField<v1::Inputs>& inputs);
  absl::Status Requeue(v1::SubmissionRecord record);
  absl::Status CheckQuota(const std::string& user, int more_jobs);
  absl::Status Resume(const std::string& id);
  std::unique_ptr<Destination> DestinationOf(const v1::SubmissionRecord& record, int project,
                                             v1::ProjectPlan head);
  absl::StatusOr<v1::SubmitResponse> Answer(const Caller& caller, const char* action, const std::string& id,
                                            const absl::Status& status);

  Store& store_;
  UserFiles& user_files_;
  UploadStore& uploads_;
  Dispatcher& dispatcher_;
  const CoordinatorMetrics& metrics_;
  const int max_jobs_;
  const std::stop_token shutdown_;

  std::mutex mutex_;
  std::condition_variable turn_ended_;
  // The users who are being served.
  std::set<std::string> busy_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_QUEUE_INTAKE_H_
