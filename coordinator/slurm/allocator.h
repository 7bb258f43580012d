// Decides when to ask Slurm for a worker, and when to stop asking. It is a state machine: the clock, the
// queue, Slurm and the tokens are all handed to it. For one thread at a time.
//
// Only one allocation at a time is on its way, from its submission until its worker calls. Slurm's list is
// the truth about the rest: a job is found there by its name, so no id needs to be stored.

#ifndef SWELLGRID_COORDINATOR_SLURM_ALLOCATOR_H_
#define SWELLGRID_COORDINATOR_SLURM_ALLOCATOR_H_

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "coordinator/metrics.h"
#include "coordinator/queue/demand.h"
#include "coordinator/queue/scheduler.h"
#include "coordinator/slurm/allocation_tokens.h"
#include "coordinator/slurm/slurm.h"

namespace swellgrid {

class Allocator {
 public:
  // All must outlive it.
  struct World {
    std::function<Instant()> now;
    std::function<Demand()> take_demand;
    Slurm& slurm;
    AllocationTokens& allocation_tokens;
    const CoordinatorMetrics& metrics;
  };

  // It takes on the allocations that have tokens.
  Allocator(const SlurmOptions& options, World world);

  // To be called a few times a second. It calls Slurm only when that is due.
  void Step();
  v1::SlurmStatus Status() const;

 private:
  using Duration = Instant::duration;

  struct Allocation {
    // As last listed. Absent for one from before a restart that has not been found alive.
    std::optional<SlurmJob> job;
    // Present once its worker has called.
    std::optional<WorkerNews> worker;
    // Absent while it is pending or suspended.
    std::optional<Instant> running_since;
    bool withdrawn = false;

    bool pending() const { return !worker && (!job || job->phase == SlurmJob::Phase::kPending); }
    bool starting() const { return !worker && running_since; }
  };

  void Listen();
  void Hear(Allocation& allocation, const WorkerNews& news);
  bool WantsAnother() const;
  bool IsTooSmall(const WorkerNews& worker) const;

  // False if Slurm did not answer.
  bool Survey();
  // These two say whether the allocation goes on. `job` is null if Slurm does not list it.
  bool Follow(const std::string& name, Allocation& allocation, const SlurmJob* job);
  bool Press(const std::string& name, Allocation& allocation);
  // Of an allocation that has ended; nothing if it did not fail.
  std::optional<std::string> FaultOf(const std::string& name, const Allocation& allocation) const;
  std::string LogEndOf(const std::string& name) const;
  void Submit();
  void RevokeUnused();

  void NoteCancel(const absl::Status& cancelled);
  void Fail(const std::string& why);
  // Something has changed, so more may follow.
  void Hurry();
  std::string WhatIsOnItsWay() const;

  const int max_workers_;
  const Duration time_limit_;
  const World world_;
  std::map<std::string, Allocation> allocations_;
  // Some token could not be revoked.
  bool unused_passes_ = false;

  size_t jobs_waiting_ = 0;
  uint64_t least_memory_bytes_ = 0;
  Instant waiting_since_;

  std::optional<Instant> surveyed_at_;
  Duration survey_interval_{0};
  absl::Status survey_error_;

  int failures_ = 0;
  std::string last_failure_;
  Instant resting_until_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_SLURM_ALLOCATOR_H_
