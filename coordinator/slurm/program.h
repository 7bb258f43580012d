// Runs another program to its end, with no shell between.

#ifndef SWELLGRID_COORDINATOR_SLURM_PROGRAM_H_
#define SWELLGRID_COORDINATOR_SLURM_PROGRAM_H_

#include <chrono>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/status.h"

namespace swellgrid {

struct ProgramCall {
  // The first is looked for in PATH.
  std::vector<std::string> words;
  // `NAME=value`: all that it gets.
  std::vector<std::string> environment;
  std::string input;
  std::chrono::milliseconds time_limit = std::chrono::minutes(2);
};

// Gives its standard output. If it fails, the error is what it said on standard error, in one line, or
// kUnknown if it said nothing. At its time limit it is killed, and so it is at a stop, which gives
// kCancelled.
absl::StatusOr<std::string> RunProgram(const ProgramCall& call, const std::stop_token& stop);

// The last lines of a program's messages, as one short line.
std::string LastLinesOf(const std::string& messages);

bool IsInPath(const std::string& program);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_SLURM_PROGRAM_H_
