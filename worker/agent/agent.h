// The worker's side of the protocol: it asks the coordinator for jobs, runs them on the engine and reports
// their ends.

#ifndef SWELLGRID_WORKER_AGENT_AGENT_H_
#define SWELLGRID_WORKER_AGENT_AGENT_H_

#include <chrono>
#include <optional>
#include <stop_token>

#include "core/service/channel.h"
#include "worker/engine/engine.h"

namespace swellgrid {

class AgentMetrics;

struct AgentOptions {
  // For `run`: the worker has the user's own files, and fails a job that is too large, since no other worker
  // will come.
  bool local = false;
  // It leaves once it has had no job for this long.
  std::optional<std::chrono::milliseconds> idle_exit;
  // How long it has. It takes no job in the last fifth of that, or five minutes if that is less, and hands
  // back what it still holds in the last tenth, or thirty seconds.
  std::optional<std::chrono::milliseconds> time_limit;
  // Where it makes a private folder for transfers, when it first needs one.
  Path scratch;
  // May be null.
  AgentMetrics* metrics = nullptr;
};

// Works until `stop` is requested, it is idle or its time is up, through any break in the connection. Then it
// stops its jobs, waits for them and hands them back. It fails if the coordinator turns it away.
absl::Status RunAgent(const Channel& coordinator, Engine& engine, const AgentOptions& options,
                      const std::stop_token& stop);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_AGENT_AGENT_H_
