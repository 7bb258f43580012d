#include "core/stack/recording/film_reader.h"

#include <fcntl.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "core/stack/frame_names.h"

namespace swellgrid {
namespace {

// It advances only while this thread does not run.
int64_t WaitingClockNs() {
  const auto read = [](clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
  };
  return read(CLOCK_MONOTONIC) - read(CLOCK_THREAD_CPUTIME_ID);
}

}  // namespace

std::map<int, ByteRange> BytesOfNextFrames(const v1::FrameTable& table, int place,
                                           std::span<const ByteRange> read, int count) {
  uint64_t page_bytes = 0, end = 0;
  for (const ByteRange range : read) {
    // The short reads are of directories, which may lie anywhere.
    if (range.size <= Source::kBlock) continue;
    page_bytes += range.size;
    end = std::max(end, range.offset + range.size);
  }
  const v1::FrameSource& now = table.frames(place);
  std::map<int, ByteRange> ranges;
  for (int ahead = 1; ahead <= count && place + ahead < table.frames_size(); ++ahead) {
    const v1::FrameSource& next = table.frames(place + ahead);
    const int pages = next.page() - now.page();
    if (IsFrameFile(next.name())) {
      ranges[next.file()] = {0, table.files(next.file()).size()};
    } else if (next.file() == now.file() && pages > 0 && pages <= 2 * ahead) {
      ranges[next.file()] = {end, pages * page_bytes};
    }
  }
  return ranges;
}

// Whatever is wrong with the file shows when it is read.
void FilmReader::Fetch(int file, ByteRange range) const {
  // Linux fetches no more in one call than the disk's read-ahead, which is at least this by default.
  constexpr uint64_t kPieceBytes = 128 << 10;
  const auto input = stack_.opener_.OpenOnDisk(stack_.table_.files(file));
  for (uint64_t done = 0; input.ok() && done < range.size; done += kPieceBytes)
    posix_fadvise((*input)->descriptor(), range.offset + done, kPieceBytes, POSIX_FADV_WILLNEED);
}

absl::Status FilmReader::Read(FrameIndex frame, MutableBytes into) {
  constexpr uint64_t kAheadBytes = 32 << 20;
  constexpr int64_t kLeastWaitNs = 20'000'000;
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(std::make_unique<Reader>(stack_));
  std::unique_ptr<Reader> reader = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  reader->read.clear();
  const int64_t started_ns = WaitingClockNs();
  SG_RETURN_IF_ERROR(reader->frames.Read(frame, into));
  const int64_t waited_ns = WaitingClockNs() - started_ns;

  const v1::FrameTable& table = stack_.table_;
  const int place = frame - FrameIndex(table.first_frame());
  const int count = std::clamp<uint64_t>(kAheadBytes / stack_.format().bytes(), 2, 1000);
  std::map<int, ByteRange> ranges;
  lock.lock();
  // Above about a byte a nanosecond, the system's own read-ahead is quicker, as it takes larger pages.
  waited_ns_ += waited_ns;
  slow_disk_ |= waited_ns_ > kLeastWaitNs + static_cast<int64_t>(stack_.bytes_read());
  if (slow_disk_ && place >= next_fetch_ && !table.video()) {
    ranges = BytesOfNextFrames(table, place, reader->read, count);
    next_fetch_ = place + count / 2;
  }
  idle_.push_back(std::move(reader));
  lock.unlock();
  for (const auto& [file, range] : ranges) Fetch(file, range);
  return absl::OkStatus();
}

}  // namespace swellgrid
