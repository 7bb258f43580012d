#include <csignal>
#include <cstdio>

#include "absl/synchronization/mutex.h"
#include "client/options/command_line.h"
#include "client/terminal/terminal.h"
#include "core/base/process/heap.h"

int main(int argc, char** argv) {
  using swellgrid::ExitStatus;
  // Debian's Abseil checks every lock for cycles, which costs gRPC most of its speed.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // Past `ulimit -f`, a write is to fail its event with the cause, as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  swellgrid::FitHeapsToAddressLimit();
  const ExitStatus status = swellgrid::RunCommandLine(argc, argv);
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return static_cast<int>(status);
  swellgrid::PrintError("the results could not be written to standard output");
  return static_cast<int>(status == ExitStatus::kDone ? ExitStatus::kFailed : status);
}
