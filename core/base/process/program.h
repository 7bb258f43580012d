// Runs another program, with no shell between.

#ifndef SWELLGRID_CORE_BASE_PROCESS_PROGRAM_H_
#define SWELLGRID_CORE_BASE_PROCESS_PROGRAM_H_

#include <sys/types.h>

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "core/base/status.h"

namespace swellgrid {

struct ProgramCall {
  // The first is looked for in PATH.
  std::vector<std::string> words;
  // `NAME=value`: all that it gets.
  std::vector<std::string> environment;
  std::string input;
  std::chrono::milliseconds time_limit = std::chrono::minutes(2);
  // An open file, if not negative, which the program finds under kPassedFile.
  int passed_file = -1;
};

inline constexpr const char* kPassedFile = "/dev/fd/3";

// Gives its standard output. If it fails, the error is what it said on standard error, in one line, or
// kUnknown if it said nothing. At its time limit it is killed, and so it is at a stop, which gives
// kCancelled.
absl::StatusOr<std::string> RunProgram(const ProgramCall& call, const std::stop_token& stop);

// A program whose output is read while it runs. It has no time limit, and is killed with this object.
class RunningProgram {
 public:
  static absl::StatusOr<std::unique_ptr<RunningProgram>> Start(const ProgramCall& call);
  RunningProgram(const RunningProgram&) = delete;
  RunningProgram& operator=(const RunningProgram&) = delete;
  ~RunningProgram();

  // Fills `into`. If the output ends sooner, the error is kOutOfRange.
  absl::Status Read(MutableBytes into);
  // What it has said on standard error so far, in one line.
  std::string complaints() const;

 private:
  RunningProgram(pid_t child, Descriptor output, Descriptor errors)
      : child_(child), output_(std::move(output)), errors_(std::move(errors)) {}

  pid_t child_;
  Descriptor output_;
  Descriptor errors_;
};

// The last lines of a program's messages, as one short line.
std::string LastLinesOf(const std::string& messages);

bool IsInPath(const std::string& program);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_PROCESS_PROGRAM_H_
