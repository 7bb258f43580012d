#include "tests/system/process.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <thread>

namespace swellgrid {
namespace {

std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Between fork and exec, where nothing may allocate.
bool BecomeAsAsked(const Launch& launch) {
  if (!launch.working_folder.empty() && chdir(launch.working_folder.c_str()) != 0) return false;
  const rlimit limit{launch.largest_file.value_or(0), launch.largest_file.value_or(0)};
  if (launch.largest_file && setrlimit(RLIMIT_FSIZE, &limit) != 0) return false;
  if (launch.user) {
    const gid_t group = launch.groups.empty() ? *launch.user : launch.groups.front();
    if (setgroups(launch.groups.size(), launch.groups.data()) != 0 || setgid(group) != 0 ||
        setuid(*launch.user) != 0)
      return false;
  }
  return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0;
}

}  // namespace

Process::Process(const Arguments& arguments, const Launch& launch) {
  Arguments words = {launch.program.empty() ? SWELLGRID_PROGRAM : launch.program.string()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  // The first of two settings of one name holds.
  std::vector<std::string> environment = launch.environment;
  for (char** setting = environ; *setting != nullptr; ++setting) environment.emplace_back(*setting);
  const std::vector<char*> argv = Pointers(words);
  const std::vector<char*> envp = Pointers(environment);
  const Descriptor in(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor out(open((streams_ / "out").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const Descriptor err(open((streams_ / "err").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("cannot start " + words.front());
  if (pid_ > 0) return;
  dup2(in.number(), STDIN_FILENO);
  dup2(out.number(), STDOUT_FILENO);
  dup2(err.number(), STDERR_FILENO);
  if (BecomeAsAsked(launch)) execve(argv[0], argv.data(), envp.data());
  _exit(127);
}

Process::~Process() {
  if (!Running()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Process::Running() {
  if (int how = 0; !status_ && waitpid(pid_, &how, WNOHANG) == pid_) {
    status_ = WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how);
  }
  return !status_;
}

void Process::Signal(int number) {
  if (Running()) kill(pid_, number);
}

Ended Process::Wait(std::chrono::seconds patience) {
  if (!Eventually([&] { return !Running(); }, patience))
    throw std::runtime_error("it still runs, having said: " + err());
  return {*status_, out(), err()};
}

Ended Swellgrid(const Arguments& arguments, const Launch& launch) {
  return Process(arguments, launch).Wait();
}

bool Eventually(const std::function<bool()>& condition, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace swellgrid
