// The real program, started as a user starts it.

#ifndef SWELLGRID_TESTS_SYSTEM_PROCESS_H_
#define SWELLGRID_TESTS_SYSTEM_PROCESS_H_

#include <sys/resource.h>
#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/scratch.h"

namespace swellgrid {

using Arguments = std::vector<std::string>;

struct Launch {
  // Empty for build/swellgrid.
  Path program;
  // Empty for the test's own.
  Path working_folder;
  // `NAME=value`, added to the test's environment.
  std::vector<std::string> environment;
  // Only root can change these. The first group is the process's own.
  std::optional<uid_t> user;
  std::vector<gid_t> groups;
  // As `ulimit -f`, in bytes: a write past it fails as one to a full disk does.
  std::optional<rlim_t> largest_file;
};

struct Ended {
  // As a shell gives it: 128 plus the signal for a process that was killed.
  int status = 0;
  std::string out;
  std::string err;
};

// It is killed, if it still runs, when this is destroyed or the thread that started it ends.
class Process {
 public:
  explicit Process(const Arguments& arguments, const Launch& launch = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  bool Running();
  void Signal(int number);
  // Throws if it has not ended by then.
  Ended Wait(std::chrono::seconds patience = std::chrono::seconds(120));

  // So far.
  std::string out() const { return ContentsOf(streams_ / "out"); }
  std::string err() const { return ContentsOf(streams_ / "err"); }

 private:
  Scratch streams_;
  pid_t pid_ = -1;
  std::optional<int> status_;
};

// Starts it and waits.
Ended Swellgrid(const Arguments& arguments, const Launch& launch = {});

// False if it did not come true in time.
bool Eventually(const std::function<bool()>& condition,
                std::chrono::seconds patience = std::chrono::seconds(60));

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SYSTEM_PROCESS_H_
