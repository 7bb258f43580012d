#include "core/stack/embedded/inflated_frames.h"

#include <utility>

#include "core/stack/scratch_file.h"

namespace swellgrid {

InflatedFrames& InflatedFrames::OfProcess() {
  static InflatedFrames& frames = *new InflatedFrames;
  return frames;
}

void InflatedFrames::SetRoom(uint64_t bytes, std::chrono::seconds idle) {
  const std::lock_guard lock(mutex_);
  room_bytes_ = bytes;
  idle_ = idle;
}

void InflatedFrames::Keep(const std::string& key, Bytes contents) {
  std::unique_lock lock(mutex_);
  if (contents.size() > room_bytes_ || kept_->places.contains(key)) return;
  if (kept_->bytes + contents.size() > room_bytes_) {
    if (Clock::now() - used_ < idle_) return;
    kept_ = std::make_shared<Kept>();
  }
  const std::shared_ptr<Kept> kept = kept_;
  kept->bytes += contents.size();
  used_ = Clock::now();
  std::shared_ptr<ScratchFile> file;
  if (!kept->idle_files.empty()) {
    file = std::move(kept->idle_files.back());
    kept->idle_files.pop_back();
  }
  lock.unlock();

  if (!file) {
    absl::StatusOr<ScratchFile> created = ScratchFile::Create();
    if (!created.ok()) return;
    file = std::make_shared<ScratchFile>(*std::move(created));
  }
  const uint64_t offset = file->size();
  const bool written = file->Append(contents).ok();

  lock.lock();
  if (written) kept->places.try_emplace(key, Place{file, offset});
  kept->idle_files.push_back(std::move(file));
}

bool InflatedFrames::Holds(const std::string& key) {
  const std::lock_guard lock(mutex_);
  return kept_->places.contains(key);
}

bool InflatedFrames::Read(const std::string& key, MutableBytes into) {
  std::unique_lock lock(mutex_);
  const auto found = kept_->places.find(key);
  if (found == kept_->places.end()) return false;
  const Place place = found->second;
  used_ = Clock::now();
  lock.unlock();
  return place.file->ReadAt(place.offset, into).ok();
}

void InflatedFrames::Forget(std::string_view prefix) {
  // Its files are closed after the lock is released.
  std::shared_ptr<Kept> emptied;
  const std::lock_guard lock(mutex_);
  std::erase_if(kept_->places, [&](const auto& place) { return place.first.starts_with(prefix); });
  if (kept_->places.empty()) emptied = std::exchange(kept_, std::make_shared<Kept>());
}

}  // namespace swellgrid
