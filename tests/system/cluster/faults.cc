// Preloaded into the real program, so that it needs no switches of its own for tests. Each variable holds a
// text:
//
//   FAULT_CRASH   opening a file whose name holds it is a segmentation fault, as in a decoder
//   FAULT_HIDE    paths that start with it do not exist, as on a machine without that disk
//   FAULT_FULL    while a file of this name exists, writing into a staging folder finds the disk full
//   FAULT_HOLD    while a file of this name exists, opening a frame takes 100 ms
//   FAULT_HANG    opening a file whose name holds it never ends, and what is left of an alarm passes at once
//   FAULT_GREED   opening a file whose name holds it asks for 1 GiB, as a decoder might
//   FAULT_NFS     paths that start with it are on NFS
//   FAULT_DISK    every disk holds 1,000 MiB, and the file of this name says how many KiB are free
//   FAULT_ACCEPT  while a file of this name exists, the port for calls finds too many files open

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/socket.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>

namespace {

bool Holds(std::string_view text, const char* part) {
  return part != nullptr && text.find(part) != text.npos;
}

bool Flagged(const char* variable) {
  const char* flag = std::getenv(variable);
  return flag != nullptr && access(flag, F_OK) == 0;
}

int Open(int folder, const char* path, int flags, va_list rest) {
  const std::string_view name = path;
  const mode_t mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  if (Holds(name, std::getenv("FAULT_CRASH"))) std::raise(SIGSEGV);
  if (Holds(name, std::getenv("FAULT_HANG"))) {
    if (alarm(0) > 0) alarm(1);
    while (true) pause();
  }
  if (Holds(name, std::getenv("FAULT_GREED"))) {
    void* volatile taken = operator new(size_t{1} << 30);
    operator delete(taken);
  }
  if (const char* hidden = std::getenv("FAULT_HIDE"); hidden != nullptr && name.starts_with(hidden)) {
    errno = ENOENT;
    return -1;
  }
  if (name.ends_with(".tif") && Flagged("FAULT_HOLD")) usleep(100'000);
  return syscall(SYS_openat, folder, path, flags, mode);
}

bool IsFull(int file) {
  if (!Flagged("FAULT_FULL")) return false;
  std::array<char, PATH_MAX> path{};
  const std::string link = "/proc/self/fd/" + std::to_string(file);
  if (readlink(link.c_str(), path.data(), path.size() - 1) < 0 || !Holds(path.data(), "/staging"))
    return false;
  errno = ENOSPC;
  return true;
}

}  // namespace

extern "C" {

int open(const char* name, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int opened = Open(AT_FDCWD, name, flags, rest);
  va_end(rest);
  return opened;
}

int openat(int folder, const char* name, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int opened = Open(folder, name, flags, rest);
  va_end(rest);
  return opened;
}

int statfs(const char* path, struct statfs* found) {
  const int result = syscall(SYS_statfs, path, found);
  const char* mount = std::getenv("FAULT_NFS");
  if (mount != nullptr && std::string_view(path).starts_with(mount)) found->f_type = NFS_SUPER_MAGIC;
  return result;
}

int statvfs(const char* path, struct statvfs* found) {
  const int result = reinterpret_cast<decltype(&statvfs)>(dlsym(RTLD_NEXT, "statvfs"))(path, found);
  if (Flagged("FAULT_DISK")) {
    found->f_frsize = 1024;
    found->f_blocks = 1'024'000;
    std::ifstream(std::getenv("FAULT_DISK")) >> found->f_bavail;
  }
  return result;
}

// The HTTP port calls accept.
int accept4(int socket, sockaddr* address, socklen_t* size, int flags) {
  if (!Flagged("FAULT_ACCEPT")) return syscall(SYS_accept4, socket, address, size, flags);
  errno = EMFILE;
  return -1;
}

ssize_t write(int file, const void* bytes, size_t size) {
  return IsFull(file) ? -1 : syscall(SYS_write, file, bytes, size);
}

ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  return IsFull(file) ? -1 : syscall(SYS_pwrite64, file, bytes, size, offset);
}
}
