// A tarball's bin/NAME, which starts libexec/NAME with the tarball's own loader and libraries.
//
// The kernel takes a loader only from a fixed path, and after an exec of ours /proc/self/exe would name that
// loader, though the coordinator starts its children and Slurm's workers by it. So this does the kernel's
// part itself: it maps the loader into this process, and enters it as if it were the command. The environment
// is left alone, so that other programs, such as sbatch, start as they would from a shell.
//
// It is linked statically, and needs no shell and no /proc.

#include <alloca.h>
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

namespace swellgrid {
namespace {

// As a shell gives for a command that it cannot run.
constexpr int kCannotStart = 127;
constexpr uintptr_t kPageBytes = 4096;

void Require(bool held, const std::string& path) {
  if (!held) err(kCannotStart, "%s (the tarball's folders must stay together)", path.c_str());
}

void ReadAt(int file, void* into, ssize_t bytes, off_t offset, const std::string& path) {
  if (pread(file, into, bytes, offset) != bytes) errx(kCannotStart, "%s is cut short", path.c_str());
}

int ProtectionOf(const Elf64_Phdr& segment) {
  return PROT_READ | (segment.p_flags & PF_W ? PROT_WRITE : 0) | (segment.p_flags & PF_X ? PROT_EXEC : 0);
}

// Gives the address at which it is entered.
uintptr_t MapLoader(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  Require(file >= 0, path);
  Elf64_Ehdr header;
  ReadAt(file, &header, sizeof(header), 0, path);
  std::vector<Elf64_Phdr> segments(header.e_phnum);
  ReadAt(file, segments.data(), segments.size() * sizeof(Elf64_Phdr), header.e_phoff, path);
  std::erase_if(segments, [](const Elf64_Phdr& segment) { return segment.p_type != PT_LOAD; });

  // Zeros, for the variables that are not in the file.
  char* const base = static_cast<char*>(mmap(nullptr, segments.back().p_vaddr + segments.back().p_memsz,
                                             PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  Require(base != MAP_FAILED, path);
  for (const Elf64_Phdr& segment : segments) {
    const uintptr_t lead = segment.p_vaddr % kPageBytes, end = segment.p_vaddr + segment.p_filesz;
    Require(mmap(base + segment.p_vaddr - lead, segment.p_filesz + lead, ProtectionOf(segment),
                 MAP_PRIVATE | MAP_FIXED, file, segment.p_offset - lead) != MAP_FAILED,
            path);
    if (segment.p_flags & PF_W) std::memset(base + end, 0, -end % kPageBytes);
  }
  close(file);
  return reinterpret_cast<uintptr_t>(base + header.e_entry);
}

// Lays out a new process's stack, as the System V ABI has it: the count of arguments, the arguments, the
// environment and the kernel's auxiliary vector, which follows `environment` on this process's own stack.
[[noreturn]] void Enter(uintptr_t entry, const std::vector<const char*>& arguments, char** environment) {
  std::vector<uintptr_t> words = {arguments.size()};
  for (const char* argument : arguments) words.push_back(reinterpret_cast<uintptr_t>(argument));
  words.push_back(0);
  for (; *environment != nullptr; ++environment) words.push_back(reinterpret_cast<uintptr_t>(*environment));
  words.push_back(0);
  // The loader knows that it is the command by finding its own address as the entry.
  for (auto* fact = reinterpret_cast<Elf64_auxv_t*>(environment + 1); fact->a_type != AT_NULL; ++fact)
    words.insert(words.end(), {fact->a_type, fact->a_type == AT_ENTRY ? entry : fact->a_un.a_val});
  words.insert(words.end(), {AT_NULL, 0});

  auto* const stack = static_cast<uintptr_t*>(alloca(words.size() * sizeof(uintptr_t)));
  std::copy(words.begin(), words.end(), stack);
  asm volatile("mov %0, %%rsp; jmp *%1" : : "r"(stack), "r"(entry) : "memory");
  __builtin_unreachable();
}

[[noreturn]] void Launch(int argc, char** argv, char** environment) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the path's address as a number.
  const auto* const started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  const char* const resolved = realpath(started_as, nullptr);
  Require(resolved != nullptr, started_as);
  const std::string self = resolved;
  const std::string bin = self.substr(0, self.rfind('/'));
  const std::string loader = bin + "/../lib/libc/ld-linux-x86-64.so.2";
  const std::string program = bin + "/../libexec" + self.substr(bin.size());
  Require(access(program.c_str(), R_OK) == 0, program);

  // The loader expands $ORIGIN, so the folder's name may hold a colon. Ours come first; the machine's own
  // list, which this one replaces, may be where the GPU's driver is.
  std::string libraries = "$ORIGIN/../lib:$ORIGIN/../lib/libc";
  if (const char* others = std::getenv("LD_LIBRARY_PATH"); others != nullptr && *others != '\0')
    libraries.append(":").append(others);

  std::vector<const char*> arguments = {loader.c_str(), "--library-path", libraries.c_str()};
  if (argc > 0) arguments.insert(arguments.end(), {"--argv0", argv[0]});
  arguments.push_back(program.c_str());
  arguments.insert(arguments.end(), argv + std::min(argc, 1), argv + argc);
  Enter(MapLoader(loader), arguments, environment);
}

}  // namespace
}  // namespace swellgrid

int main(int argc, char** argv, char** environment) { swellgrid::Launch(argc, argv, environment); }
