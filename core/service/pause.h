#ifndef SWELLGRID_CORE_SERVICE_PAUSE_H_
#define SWELLGRID_CORE_SERVICE_PAUSE_H_

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace swellgrid {

// Sleeps. False, at once, if a stop is requested.
inline bool Pause(std::chrono::steady_clock::duration time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_PAUSE_H_
