#include "coordinator/files/child_task.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <new>

#include "coordinator/admission/admission.h"
#include "coordinator/assembly/assembler.h"
#include "coordinator/jobs/stages.h"
#include "core/service/confined_file_system.h"

namespace swellgrid {
namespace {

// The task comes and the answer goes on this socket, which leaves standard output to whatever a library
// prints.
constexpr int kSocket = STDIN_FILENO;
constexpr int kOutOfMemory = 99;

absl::StatusOr<pid_t> Spawn(const Descriptor& socket) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket.number(), kSocket);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // Out of the terminal's group, so that Ctrl-C on the coordinator does not look like a crash.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const std::array<const char*, 3> words = {"swellgrid", kChildTaskCommand, nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, "/proc/self/exe", &actions, &attributes,
                                const_cast<char* const*>(words.data()), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return absl::ErrnoToStatus(error, "cannot start a process");
  return child;
}

absl::Status CauseOfDeath(int how, const v1::ChildTask& task) {
  if (WIFEXITED(how) && WEXITSTATUS(how) == kOutOfMemory) {
    return BadInput("reading its files took more than {} MiB of memory (the coordinator's --task-memory)",
                    task.memory_bytes() >> 20);
  }
  if (WIFEXITED(how))
    return BadInput("the process that read its files ended with status {}", WEXITSTATUS(how));
  if (WTERMSIG(how) == SIGALRM) return BadInput("reading its files took more than {} s", task.seconds());
  return BadInput("the process that read its files crashed ({}); one of them may be damaged",
                  sigdescr_np(WTERMSIG(how)));
}

void Limit(const v1::ChildTask& task) {
  // An orphan must not go on writing beside the child of the next coordinator.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != task.parent()) _exit(1);
  alarm(task.seconds());
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
#ifndef __SANITIZE_ADDRESS__
  const rlimit memory{task.memory_bytes(), task.memory_bytes()};
  setrlimit(RLIMIT_DATA, &memory);
#endif
  std::set_new_handler([] { _exit(kOutOfMemory); });
}

absl::Status Perform(const v1::ChildTask& task, v1::ChildAnswer& answer) {
  ConfinedFileSystem files(task.roots());
  if (task.step() == v1::ChildTask::STEP_ADMIT) {
    SG_ASSIGN_OR_RETURN(*answer.mutable_plan(), Admit(files, task.request()));
  } else if (task.step() == v1::ChildTask::STEP_NEXT_STAGE) {
    SG_ASSIGN_OR_RETURN(*answer.mutable_plan()->add_projects(),
                        NextStage(files, task.project(), task.claim(), task.results()));
  } else if (task.step() == v1::ChildTask::STEP_ASSEMBLE) {
    *answer.mutable_outcome()->add_projects() =
        Assemble(files, task.project(), task.claim(), task.outcome().projects(0));
  } else {
    *answer.mutable_outcome() = AssembleCohort(files, task.plan(), task.claim(), task.outcome());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ChildAnswer> RunChildTask(v1::ChildTask task, std::chrono::seconds limit,
                                             const std::stop_token& stop) {
  task.set_parent(getpid());
  task.set_seconds(limit.count());
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot start a process");
  }
  const Descriptor ours(ends[0]);
  SG_ASSIGN_OR_RETURN(const pid_t child, Spawn(Descriptor(ends[1])));

  v1::ChildAnswer answer;
  bool answered = false;
  {
    // The child's id cannot be reused before it is waited for, below.
    const std::stop_callback end_child(stop, [child] { kill(child, SIGKILL); });
    answered = task.SerializeToFileDescriptor(ours.number()) && shutdown(ours.number(), SHUT_WR) == 0 &&
               answer.ParseFromFileDescriptor(ours.number());
    shutdown(ours.number(), SHUT_RDWR);
  }
  int how = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &how, 0));
  if (stop.stop_requested()) return absl::CancelledError("interrupted");
  if (how != 0 || !answered) return CauseOfDeath(how, task);
  if (!answer.error().empty()) return absl::InvalidArgumentError(answer.error());
  return answer;
}

absl::Status ServeChildTask() {
  v1::ChildTask task;
  if (!task.ParseFromFileDescriptor(kSocket)) return BadInput("only a coordinator starts this command");
  Limit(task);
  v1::ChildAnswer answer;
  const absl::Status performed = Perform(task, answer);
  answer.set_error(Message(performed));
  if (!answer.SerializeToFileDescriptor(kSocket)) return absl::ErrnoToStatus(errno, "cannot answer");
  return absl::OkStatus();
}

}  // namespace swellgrid
