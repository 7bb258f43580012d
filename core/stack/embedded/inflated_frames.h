// Embedded frames that were inflated once, kept in $TMPDIR. Admission, hashing and the export each read them,
// and inflating camera noise takes several times as long as writing it and reading it back.

#ifndef SWELLGRID_CORE_STACK_EMBEDDED_INFLATED_FRAMES_H_
#define SWELLGRID_CORE_STACK_EMBEDDED_INFLATED_FRAMES_H_

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/buffer.h"

namespace swellgrid {

class ScratchFile;

// It only saves time, so it never fails: what it cannot keep is inflated again. It may be shared between
// threads.
class InflatedFrames {
 public:
  // It keeps nothing until it is given room.
  static InflatedFrames& OfProcess();

  // Once `bytes` are taken it keeps no more, until it has served no frame for `idle`. Then it starts afresh.
  void SetRoom(uint64_t bytes, std::chrono::seconds idle = std::chrono::seconds(30));

  void Keep(const std::string& key, Bytes contents);
  bool Holds(const std::string& key);
  // Fills `into` with what was kept under `key`, which has that size. False if nothing was.
  bool Read(const std::string& key, MutableBytes into);
  // Drops the frames whose keys start with `prefix`. Their room comes free once no others are kept.
  void Forget(std::string_view prefix);

 private:
  using Clock = std::chrono::steady_clock;
  struct Place {
    std::shared_ptr<const ScratchFile> file;
    uint64_t offset = 0;
  };

  // All that is dropped together.
  struct Kept {
    std::unordered_map<std::string, Place> places;
    // Writes to one file would take turns, so each thread borrows its own.
    std::vector<std::shared_ptr<ScratchFile>> idle_files;
    uint64_t bytes = 0;
  };

  std::mutex mutex_;
  uint64_t room_bytes_ = 0;
  Clock::duration idle_{};
  Clock::time_point used_;
  std::shared_ptr<Kept> kept_ = std::make_shared<Kept>();
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_EMBEDDED_INFLATED_FRAMES_H_
