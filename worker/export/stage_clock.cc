#include "worker/export/stage_clock.h"

#include <utility>

namespace swellgrid {
namespace {

thread_local StageClock::Timer* innermost = nullptr;

}  // namespace

StageClock::Timer::Timer(StageClock& clock, Stage stage)
    : total_(clock.seconds_[static_cast<size_t>(stage)]),
      outer_(std::exchange(innermost, this)),
      start_(std::chrono::steady_clock::now()) {}

StageClock::Timer::~Timer() {
  const auto elapsed = std::chrono::steady_clock::now() - start_;
  total_ += std::chrono::duration<double>(elapsed).count();
  innermost = outer_;
  if (outer_ != nullptr) outer_->total_ -= std::chrono::duration<double>(elapsed).count();
}

void StageClock::Report(v1::JobResult& result) const {
  constexpr std::array kNames = {"read_frames", "read_masks", "compose", "measure",
                                 "baseline",    "render",     "write",   "tables"};
  for (size_t stage = 0; stage < seconds_.size(); ++stage)
    (*result.mutable_stage_seconds())[kNames[stage]] = seconds_[stage];
}

}  // namespace swellgrid
