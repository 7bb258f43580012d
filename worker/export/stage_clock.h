#ifndef SWELLGRID_WORKER_EXPORT_STAGE_CLOCK_H_
#define SWELLGRID_WORKER_EXPORT_STAGE_CLOCK_H_

#include <array>
#include <atomic>
#include <chrono>

#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

enum class Stage { kReadFrames, kReadMasks, kCompose, kMeasure, kBaseline, kRender, kWrite, kTables };

// A job's time by stage, summed over its threads.
class StageClock {
 public:
  // Counts its own lifetime, less that of the timers inside it on the same thread.
  class Timer {
   public:
    Timer(StageClock& clock, Stage stage);
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer();

   private:
    std::atomic<double>& total_;
    Timer* outer_;
    std::chrono::steady_clock::time_point start_;
  };

  [[nodiscard]] Timer Time(Stage stage) { return {*this, stage}; }
  void Report(v1::JobResult& result) const;

 private:
  std::array<std::atomic<double>, static_cast<size_t>(Stage::kTables) + 1> seconds_{};
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_STAGE_CLOCK_H_
