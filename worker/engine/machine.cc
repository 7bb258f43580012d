#include "worker/engine/machine.h"

#include <sys/resource.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "absl/strings/numbers.h"

namespace swellgrid {
namespace {

template <typename T>
void Tighten(std::optional<T>& limit, T value) {
  if (value > 0) limit = std::min(limit.value_or(value), value);
}

// A file that is missing, or that says `max` or -1, reads as no limit.
void ReadGroup(const Path& group, ResourceLimits& limits) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (uint64_t bytes = 0; std::ifstream(group / name) >> bytes) Tighten(limits.memory_bytes, bytes);
  }
  double quota = 0, period = 0;
  if (std::ifstream(group / "cpu.max") >> quota >> period ||
      (std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
       std::ifstream(group / "cpu.cfs_period_us") >> period)) {
    Tighten(limits.cores, quota / period);
  }
}

// 0 if it is not set, or no number.
uint64_t NumberIn(const char* variable) {
  const char* text = std::getenv(variable);
  uint32_t number = 0;
  return text != nullptr && absl::SimpleAtoi(text, &number) ? number : 0;
}

// Many clusters have no cgroup enforce what Slurm gave a job, and kill the job that takes more.
void ReadSlurmGrant(ResourceLimits& limits) {
  const uint64_t cpus = NumberIn("SLURM_CPUS_ON_NODE");
  Tighten<double>(limits.cores, cpus);
  for (const uint64_t mib : {NumberIn("SLURM_MEM_PER_NODE"), NumberIn("SLURM_MEM_PER_CPU") * cpus,
                             NumberIn("SLURM_MEM_PER_GPU") * NumberIn("SLURM_GPUS_ON_NODE")}) {
    Tighten(limits.memory_bytes, mib << 20);
  }
}

ResourceLimits OwnLimits() {
  ResourceLimits limits = ReadCgroupLimits("/proc/self/cgroup", "/sys/fs/cgroup");
  ReadSlurmGrant(limits);
  return limits;
}

}  // namespace

ResourceLimits ReadCgroupLimits(const Path& membership, const Path& root) {
  ResourceLimits limits;
  std::ifstream lines(membership);
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    Path group = root / controllers;
    ReadGroup(group, limits);
    for (const Path& name : Path(path).relative_path()) ReadGroup(group /= name, limits);
  }
  return limits;
}

bool SlurmGaveNoGpu() {
  if (std::getenv("SLURM_JOB_ID") == nullptr) return false;
  // Only this keeps CUDA to the job's own cards. For none, Slurm unsets it, or writes NoDevFiles.
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible == nullptr || *visible == '\0' || std::string_view(visible) == "NoDevFiles";
}

int AllowedThreads() {
  const int by_affinity = tbb::info::default_concurrency();
  return std::min(by_affinity, static_cast<int>(std::ceil(OwnLimits().cores.value_or(by_affinity))));
}

uint64_t AllowedMemoryBytes() {
  std::optional<uint64_t> bytes = OwnLimits().memory_bytes;
  Tighten<uint64_t>(bytes, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) Tighten<uint64_t>(bytes, limit.rlim_cur);
  return bytes.value_or(0);
}

}  // namespace swellgrid
