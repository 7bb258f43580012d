#include "core/ledger/this_process.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "core/base/digest.h"

namespace swellgrid {
namespace {

std::string FirstLine(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

const std::string& BootId() {
  static const std::string id = FirstLine("/proc/sys/kernel/random/boot_id");
  return id;
}

struct ProcessState {
  bool zombie = false;
  // Empty if /proc hides the process.
  std::string started;
};

ProcessState StateOf(int pid) {
  // proc(5): the state is field 3 and the start field 22. Field 2, the name, ends at the last bracket.
  const std::string line = FirstLine(fmt::format("/proc/{}/stat", pid));
  const std::vector<std::string> fields =
      absl::StrSplit(line.substr(line.rfind(')') + 1), ' ', absl::SkipEmpty());
  if (fields.size() < 20) return {};
  return {.zombie = fields[0] == "Z", .started = fields[19]};
}

}  // namespace

v1::LockOwner ThisProcess() {
  v1::LockOwner owner;
  if (utsname names{}; uname(&names) == 0) owner.set_host(std::string(names.nodename));
  if (struct stat space{}; stat("/proc/self/ns/pid", &space) == 0) owner.set_pid_namespace(space.st_ino);
  owner.set_boot_id(BootId());
  owner.set_pid(getpid());
  owner.set_started(StateOf(getpid()).started);
  return owner;
}

uint64_t ThisBoot() {
  static const uint64_t boot = Checksum().Add(AsBytes(BootId())).value() | 1;
  return boot;
}

bool HasEnded(const v1::LockOwner& owner) {
  const v1::LockOwner self = ThisProcess();
  if (owner.host() != self.host() || owner.pid() <= 0) return false;
  if (owner.boot_id() != self.boot_id()) return true;
  if (owner.pid_namespace() != self.pid_namespace()) return false;
  if (kill(owner.pid(), 0) != 0 && errno == ESRCH) return true;
  const ProcessState state = StateOf(owner.pid());
  return state.zombie || (!state.started.empty() && state.started != owner.started());
}

}  // namespace swellgrid
