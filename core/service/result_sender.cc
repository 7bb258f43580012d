#include "core/service/result_sender.h"

#include <algorithm>
#include <utility>

namespace swellgrid {

class ResultSender::File : public OutputFile {
 public:
  File(ResultSender& sender, std::string name) : sender_(sender), name_(std::move(name)) {}

  absl::Status Append(Bytes bytes) override {
    while (!bytes.empty()) {
      const size_t taken = std::min<size_t>(bytes.size(), kChunkBytes - chunk_.size());
      // Growing step by step would copy a large file twice more.
      if (chunk_.size() + taken > kSmallFileBytes) chunk_.reserve(kChunkBytes);
      chunk_ += AsText(bytes.first(taken));
      bytes = bytes.subspan(taken);
      if (chunk_.size() == kChunkBytes) SG_RETURN_IF_ERROR(SendChunk());
    }
    return absl::OkStatus();
  }

  absl::Status Flush() override {
    return absl::UnimplementedError("the coordinator flushes what it is sent");
  }

  // An empty file has one empty chunk.
  absl::Status Close() override { return chunk_.empty() && offset_ > 0 ? absl::OkStatus() : SendChunk(); }

 private:
  static constexpr size_t kSmallFileBytes = 64 << 10;

  absl::Status SendChunk() {
    const uint64_t offset = std::exchange(offset_, offset_ + chunk_.size());
    return sender_.Add(name_, offset, std::exchange(chunk_, {}));
  }

  ResultSender& sender_;
  const std::string name_;
  uint64_t offset_ = 0;
  std::string chunk_;
};

absl::StatusOr<std::unique_ptr<OutputFile>> ResultSender::Create(const std::string& name) {
  std::unique_lock lock(mutex_);
  if (!names_.insert(name).second) {
    // Calls overtake each other, so the one that empties the file travels between the old and the new.
    SG_RETURN_IF_ERROR(Drain());
    lock.unlock();
    SG_RETURN_IF_ERROR(Add(name, 0, ""));
    SG_RETURN_IF_ERROR(Finish());
  }
  return std::make_unique<File>(*this, name);
}

absl::Status ResultSender::Finish() {
  const std::scoped_lock lock(mutex_);
  return Drain();
}

absl::Status ResultSender::Add(const std::string& name, uint64_t offset, std::string data) {
  v1::Chunk chunk;
  chunk.set_offset(offset);
  chunk.set_size(data.size());
  FillChunk(std::move(data), chunk);
  const std::scoped_lock lock(mutex_);
  if (!HasRoomFor(batch_.chunks(), chunk.size())) SendBatch();
  SG_RETURN_IF_ERROR(status_);
  batch_.add_paths(name);
  *batch_.add_chunks() = std::move(chunk);
  return absl::OkStatus();
}

void ResultSender::SendBatch() {
  if (calls_.size() == kCallsInFlight) AwaitOldestCall();
  if (!status_.ok() || batch_.chunks().empty()) return;
  // The batch is freed as soon as it has arrived, and not only when the call is awaited.
  const auto call = [this](v1::WriteResultRequest batch) { return send_(batch); };
  calls_.push_back(std::async(std::launch::async, call, std::exchange(batch_, {})));
}

void ResultSender::AwaitOldestCall() {
  std::future<absl::Status> call = std::move(calls_.front());
  calls_.pop_front();
  status_.Update(call.get());
}

absl::Status ResultSender::Drain() {
  SendBatch();
  while (!calls_.empty()) AwaitOldestCall();
  return status_;
}

}  // namespace swellgrid
