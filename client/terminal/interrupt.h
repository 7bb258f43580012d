#ifndef SWELLGRID_CLIENT_TERMINAL_INTERRUPT_H_
#define SWELLGRID_CLIENT_TERMINAL_INTERRUPT_H_

#include <chrono>
#include <functional>
#include <thread>

namespace swellgrid {

// While it lives, Ctrl-C, SIGTERM or SIGHUP calls `stop` on a thread of its own. If it is not destroyed
// within `grace` of that, or the signal comes again, the process ends there and then: an export recovers from
// that. One at a time.
class InterruptWatch {
 public:
  // The default leaves some of a second for the process to end in.
  explicit InterruptWatch(std::function<void()> stop,
                          std::chrono::milliseconds grace = std::chrono::milliseconds(800));
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch();

 private:
  std::thread watcher_;
};

// Whether such a signal has come.
bool Interrupted();
// If one has, says so and dies of it, so that a shell's loop stops too.
void EndIfInterrupted();

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_TERMINAL_INTERRUPT_H_
