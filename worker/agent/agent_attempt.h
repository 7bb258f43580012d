// One attempt at a job, from its assignment to its end, on the shared disk or through transfers.

#ifndef SWELLGRID_WORKER_AGENT_AGENT_ATTEMPT_H_
#define SWELLGRID_WORKER_AGENT_AGENT_ATTEMPT_H_

#include <stop_token>

#include "swellgrid/v1/service.pb.h"
#include "worker/agent/agent_transfers.h"
#include "worker/engine/engine.h"

namespace swellgrid {

// Without `transfers`, the job has all the files of this account. It returns soon after `stop` is requested.
absl::StatusOr<v1::JobResult> RunAttempt(v1::Assignment assignment, Engine& engine, Transfers* transfers,
                                         JobControl& control, const std::stop_token& stop);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_AGENT_AGENT_ATTEMPT_H_
