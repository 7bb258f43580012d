#ifndef SWELLGRID_CLIENT_TERMINAL_EXIT_STATUS_H_
#define SWELLGRID_CLIENT_TERMINAL_EXIT_STATUS_H_

namespace swellgrid {

enum class ExitStatus {
  kDone = 0,
  // Some event or project failed; the others are complete.
  kFailed = 1,
  // Before any work, and nothing was written.
  kRefused = 2,
  // The coordinator cannot be reached, or denies access.
  kUnreachable = 3,
  // What a shell reports after Ctrl-C.
  kInterrupted = 130,
};

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_TERMINAL_EXIT_STATUS_H_
