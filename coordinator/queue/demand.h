// What the dispatcher tells whoever starts workers.

#ifndef SWELLGRID_COORDINATOR_QUEUE_DEMAND_H_
#define SWELLGRID_COORDINATOR_QUEUE_DEMAND_H_

#include <cstdint>
#include <map>
#include <string>

namespace swellgrid {

// Of a worker that has called.
struct WorkerNews {
  uint64_t memory_bytes = 0;
  bool took_job = false;
  bool finished_job = false;
  // It said goodbye.
  bool left = false;
};

struct Demand {
  size_t jobs_waiting = 0;
  // The least that any of them needs.
  uint64_t least_memory_bytes = 0;
  // These two cover the time since it was last taken. Retries count as submissions.
  bool submitted = false;
  // By the name of their token.
  std::map<std::string, WorkerNews> workers;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_QUEUE_DEMAND_H_
