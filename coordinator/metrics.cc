#include "coordinator/metrics.h"

namespace swellgrid {
namespace {

std::vector<std::string> MethodNames() {
  const google::protobuf::FileDescriptor& file = *v1::Done::descriptor()->file();
  std::vector<std::string> names;
  for (int s = 0; s < file.service_count(); ++s) {
    for (int m = 0; m < file.service(s)->method_count(); ++m)
      names.push_back(file.service(s)->method(m)->name());
  }
  return names;
}

}  // namespace

CoordinatorMetrics::CoordinatorMetrics()
    : work(set, ""),
      submissions(set.AddCounter("submissions_total", "Answers to submit and retry.",
                                 {{"outcome", {"accepted", "refused"}}})),
      jobs_finished(set.AddCounter("jobs_finished_total", "Jobs that have left the queue.",
                                   {{"outcome", {"done", "failed", "cancelled"}}})),
      job_retries(set.AddCounter("job_retries_total", "Times that a job went back into the queue.",
                                 {{"cause", {"handed_back", "lease_expired", "no_progress"}}})),
      job_queue_time(
          set.AddHistogram("job_queue_seconds", "How long jobs waited before a worker took them.",
                           {0.01, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600, 14'400, 86'400})),
      job_run_time(set.AddHistogram("job_run_seconds",
                                    "How long workers had jobs before they reported their end.",
                                    {0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600})),
      lease_expirations(
          set.AddCounter("lease_expirations_total", "Workers that were silent past their lease.")),
      stale_reports(
          set.AddCounter("stale_reports_total", "Reports of attempts that were no longer the worker's.")),
      denied_calls(set.AddCounter("denied_calls_total", "Calls that the access gate turned away.",
                                  {{"reason", {"unauthenticated", "forbidden"}}})),
      rpc_time(set.AddHistogram("rpc_duration_seconds",
                                "How long calls took, with the time that they were held.",
                                {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 15, 60}, {{"method", MethodNames()}})),
      slurm_allocations_ended(set.AddCounter("slurm_allocations_ended_total",
                                             "Slurm allocations that have ended.",
                                             {{"outcome", {"completed", "failed", "cancelled"}}})),
      slurm_errors(set.AddCounter("slurm_errors_total", "Slurm commands that failed.",
                                  {{"command", {"sbatch", "squeue", "scancel"}}})) {}

void CoordinatorMetrics::Note(const Census& census) {
  for (const auto& [state, jobs] :
       {std::pair("waiting", census.jobs_waiting), {"running", census.jobs_running}}) {
    set.SetGauge("jobs", "Jobs in the queue.", jobs, {{"state", state}});
  }
  set.SetGauge("longest_wait_seconds", "The longest that any waiting job has waited.",
               census.longest_wait.count());
  set.SetGauge("open_submissions", "Submissions that have not ended.", census.open_submissions);
  for (const auto& [backend, workers] :
       {std::pair("cpu", census.cpu_workers), {"cuda", census.cuda_workers}}) {
    for (const auto& [state, count] :
         {std::pair("idle", workers.idle), {"busy", workers.busy}, {"draining", workers.draining}}) {
      set.SetGauge("workers", "Workers that are connected.", count, {{"state", state}, {"backend", backend}});
    }
  }
  work.SetGpuMemory(census.gpu_memory);
  set.SetGauge("state_writable", "0 while the queue cannot be written to disk.", census.state_writable);
  const v1::SlurmStatus& slurm = census.slurm;
  for (const auto& [state, count] : {std::pair("pending", slurm.pending()), {"running", slurm.running()}}) {
    set.SetGauge("slurm_allocations", "Slurm allocations that have not ended.", count, {{"state", state}});
  }
  set.SetGauge("slurm_paused", "1 while no allocation is asked for, after repeated failures.",
               slurm.state() == v1::SlurmStatus::STATE_PAUSED);
}

void CoordinatorMetrics::NoteCall(const std::string& method, std::chrono::duration<double> time,
                                  const absl::Status& answer) const {
  rpc_time.Observe(time, {{"method", method}});
  if (absl::IsUnauthenticated(answer)) denied_calls.Add({{"reason", "unauthenticated"}});
  if (absl::IsPermissionDenied(answer)) denied_calls.Add({{"reason", "forbidden"}});
}

}  // namespace swellgrid
