#include "client/terminal/interrupt.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>

#include "client/terminal/terminal.h"

namespace swellgrid {
namespace {

constexpr int kSignals[] = {SIGINT, SIGTERM, SIGHUP};

// A semaphore is one of the few things that a signal handler may touch.
sem_t wake;
std::atomic<int> caught = 0;
std::atomic<bool> finished = false;
struct sigaction before[std::size(kSignals)];

void OnSignal(int number) {
  caught = number;
  sem_post(&wake);
}

void Watch(const std::function<void()>& stop, std::chrono::nanoseconds grace) {
  TEMP_FAILURE_RETRY(sem_wait(&wake));
  if (finished) return;
  timespec deadline{};
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += (deadline.tv_nsec + grace.count()) / 1'000'000'000;
  deadline.tv_nsec = (deadline.tv_nsec + grace.count()) % 1'000'000'000;
  stop();
  TEMP_FAILURE_RETRY(sem_clockwait(&wake, CLOCK_MONOTONIC, &deadline));
  if (!finished) EndIfInterrupted();
}

}  // namespace

InterruptWatch::InterruptWatch(std::function<void()> stop, std::chrono::milliseconds grace) {
  sem_init(&wake, 0, 0);
  finished = false;
  struct sigaction action{};
  action.sa_handler = OnSignal;
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < std::size(kSignals); ++i) {
    sigaction(kSignals[i], nullptr, &before[i]);
    const bool under_nohup = kSignals[i] == SIGHUP && before[i].sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(kSignals[i], &action, nullptr);
  }
  watcher_ = std::thread(Watch, std::move(stop), grace);
}

InterruptWatch::~InterruptWatch() {
  for (size_t i = 0; i < std::size(kSignals); ++i) sigaction(kSignals[i], &before[i], nullptr);
  finished = true;
  sem_post(&wake);
  watcher_.join();
}

bool Interrupted() { return caught != 0; }

void EndIfInterrupted() {
  if (!Interrupted()) return;
  if (TerminalWidth(stderr) > 0) std::fputs("\r\x1b[K", stderr);
  PrintError("interrupted; what was finished is kept, and the same command continues from there");
  std::signal(caught, SIG_DFL);
  std::raise(caught);
  // The first process of a container cannot die of its own signal.
  _exit(128 + caught);
}

}  // namespace swellgrid
