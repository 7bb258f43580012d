#include "core/stack/embedded/extract_cache.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <mutex>

namespace swellgrid {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint64_t kKeptBytes = uint64_t{8} << 30;
// Each takes a descriptor.
constexpr size_t kKeptFiles = 256;
// Jobs that take turns on large files must not push out each other's.
constexpr Clock::duration kIdle = std::chrono::seconds(30);

struct Slot {
  std::mutex mutex;
  std::shared_ptr<const InputFile> file;
};

class Cache {
 public:
  std::shared_ptr<Slot> Use(const std::string& key) {
    const std::lock_guard lock(mutex_);
    auto found = Find(key);
    if (found == entries_.end())
      found = entries_.insert(found, {.key = key, .slot = std::make_shared<Slot>()});
    found->used = Clock::now();
    entries_.splice(entries_.begin(), entries_, found);
    while (entries_.size() > kKeptFiles ||
           (bytes_ > kKeptBytes && found->used - entries_.back().used > kIdle)) {
      bytes_ -= entries_.back().bytes;
      entries_.pop_back();
    }
    return found->slot;
  }

  void Filled(const std::string& key, uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto found = Find(key);
    if (found == entries_.end()) return;
    bytes_ += bytes - std::exchange(found->bytes, bytes);
    found->used = Clock::now();
    entries_.splice(entries_.begin(), entries_, found);
  }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<Slot> slot;
    uint64_t bytes = 0;
    Clock::time_point used;
  };

  std::list<Entry>::iterator Find(const std::string& key) {
    return std::find_if(entries_.begin(), entries_.end(),
                        [&](const Entry& entry) { return entry.key == key; });
  }

  std::mutex mutex_;
  // The latest used first.
  std::list<Entry> entries_;
  uint64_t bytes_ = 0;
};

}  // namespace

Extracted ExtractOnce(const std::string& key, const std::function<Extracted()>& extract) {
  static Cache& cache = *new Cache;
  const std::shared_ptr<Slot> slot = cache.Use(key);
  const std::lock_guard lock(slot->mutex);
  if (!slot->file) {
    SG_ASSIGN_OR_RETURN(slot->file, extract());
    cache.Filled(key, slot->file->info().size);
  }
  return slot->file;
}

}  // namespace swellgrid
