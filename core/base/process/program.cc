#include "core/base/process/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace swellgrid {
namespace {

constexpr size_t kLongestMessage = 600;
constexpr std::chrono::milliseconds kWaitStep{10};

// Standard input, output and error. As files in memory, none can fill up and stop the program.
using Streams = std::array<Descriptor, 3>;

std::vector<char*> PointersTo(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

absl::StatusOr<pid_t> Spawn(const ProgramCall& call, const Streams& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < std::ssize(streams); ++stream) {
    posix_spawn_file_actions_adddup2(&actions, streams[stream].number(), stream);
  }
  int unused = STDERR_FILENO + 1;
  if (call.passed_file >= 0) posix_spawn_file_actions_adddup2(&actions, call.passed_file, unused++);
  posix_spawn_file_actions_addclosefrom_np(&actions, unused);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // A group of its own, so that what a site's wrapper script has started ends with it.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, call.words[0].c_str(), &actions, &attributes,
                                 PointersTo(call.words).data(), PointersTo(call.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return absl::ErrnoToStatus(error, "cannot start " + call.words[0]);
  return child;
}

void Kill(pid_t child) {
  kill(-child, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
}

// Gives waitpid's status.
absl::StatusOr<int> Await(pid_t child, const ProgramCall& call, const std::stop_token& stop) {
  const auto deadline = std::chrono::steady_clock::now() + call.time_limit;
  int how = 0;
  while (waitpid(child, &how, WNOHANG) == 0) {
    std::this_thread::sleep_for(kWaitStep);
    if (!stop.stop_requested() && std::chrono::steady_clock::now() < deadline) continue;
    Kill(child);
    if (stop.stop_requested()) return absl::CancelledError("interrupted");
    return absl::DeadlineExceededError(
        fmt::format("{} did not end within {} s", call.words[0], call.time_limit.count() / 1000.0));
  }
  return how;
}

// It leaves the program's place in the stream where it is.
absl::StatusOr<std::string> TextIn(const Descriptor& stream, const std::string& program) {
  struct stat now = {};
  if (fstat(stream.number(), &now) != 0) return absl::ErrnoToStatus(errno, "the output of " + program);
  if (now.st_size == 0) return "";
  return InputFile(Descriptor(fcntl(stream.number(), F_DUPFD_CLOEXEC, 0)), "the output of " + program,
                   {.size = static_cast<uint64_t>(now.st_size)})
      .ReadAll();
}

absl::StatusOr<Streams> StreamsFor(const ProgramCall& call) {
  const std::string& program = call.words[0];
  Streams streams;
  for (Descriptor& stream : streams) {
    stream = Descriptor(memfd_create(program.c_str(), MFD_CLOEXEC));
    if (stream.number() < 0) return absl::ErrnoToStatus(errno, "cannot start " + program);
  }
  if (pwrite(streams[STDIN_FILENO].number(), call.input.data(), call.input.size(), 0) !=
      std::ssize(call.input)) {
    return absl::ErrnoToStatus(errno, "cannot start " + program);
  }
  return streams;
}

}  // namespace

absl::StatusOr<std::string> RunProgram(const ProgramCall& call, const std::stop_token& stop) {
  const std::string& program = call.words[0];
  SG_ASSIGN_OR_RETURN(const Streams streams, StreamsFor(call));
  SG_ASSIGN_OR_RETURN(const pid_t child, Spawn(call, streams));
  const absl::StatusOr<int> how = Await(child, call, stop);
  if (how.ok() && *how == 0) return TextIn(streams[STDOUT_FILENO], program);
  const std::string said = LastLinesOf(TextIn(streams[STDERR_FILENO], program).value_or(""));
  if (!how.ok()) return said.empty() ? how.status() : Within(said, how.status());
  if (!said.empty()) return absl::FailedPreconditionError(said);
  return absl::UnknownError(WIFEXITED(*how)
                                ? fmt::format("{} ended with status {}", program, WEXITSTATUS(*how))
                                : fmt::format("{} died of signal {}", program, WTERMSIG(*how)));
}

absl::StatusOr<std::unique_ptr<RunningProgram>> RunningProgram::Start(const ProgramCall& call) {
  SG_ASSIGN_OR_RETURN(Streams streams, StreamsFor(call));
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot start " + call.words[0]);
  Descriptor output(ends[0]);
  streams[STDOUT_FILENO] = Descriptor(ends[1]);
  // The most that an ordinary account may ask for. A smaller pipe is only slower.
  fcntl(output.number(), F_SETPIPE_SZ, 1 << 20);
  SG_ASSIGN_OR_RETURN(const pid_t child, Spawn(call, streams));
  return std::unique_ptr<RunningProgram>(
      new RunningProgram(child, std::move(output), std::move(streams[STDERR_FILENO])));
}

RunningProgram::~RunningProgram() { Kill(child_); }

absl::Status RunningProgram::Read(MutableBytes into) {
  while (!into.empty()) {
    const ssize_t got = TEMP_FAILURE_RETRY(read(output_.number(), into.data(), into.size()));
    if (got < 0) return absl::ErrnoToStatus(errno, "cannot read a program's output");
    if (got == 0) return absl::OutOfRangeError("its output ends too soon");
    into = into.subspan(got);
  }
  return absl::OkStatus();
}

std::string RunningProgram::complaints() const {
  return LastLinesOf(TextIn(errors_, "a program").value_or(""));
}

std::string LastLinesOf(const std::string& messages) {
  std::vector<std::string> lines = absl::StrSplit(messages, '\n', absl::SkipWhitespace());
  std::string kept;
  for (; !lines.empty(); lines.pop_back()) {
    absl::StripAsciiWhitespace(&lines.back());
    if (kept.empty()) {
      kept = lines.back().substr(0, kLongestMessage);
    } else if (lines.back().size() + kept.size() < kLongestMessage) {
      kept.insert(0, lines.back() + "; ");
    } else {
      break;
    }
  }
  return kept;
}

bool IsInPath(const std::string& program) {
  const char* path = std::getenv("PATH");
  // posix_spawnp's default.
  const std::vector<std::string> folders = absl::StrSplit(path == nullptr ? "/bin:/usr/bin" : path, ':');
  return std::ranges::any_of(
      folders, [&](const Path& folder) { return access((folder / program).c_str(), X_OK) == 0; });
}

}  // namespace swellgrid
