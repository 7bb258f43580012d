#include "core/formats/zip/entry_reader.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>

#include "core/formats/zip/run_inflater.h"

namespace swellgrid {
namespace {

// Small enough that a piece is still in the cache for its CRC.
constexpr size_t kPieceBytes = 128 << 10;

// An entry that deflated to less than one part in this many is nearly all long runs.
constexpr uint64_t kRunsRatio = 50;

class IsalInflater : public EntryReader {
 public:
  explicit IsalInflater(std::unique_ptr<EntryReader> compressed) : compressed_(std::move(compressed)) {
    isal_inflate_init(&state_);
  }

  absl::StatusOr<size_t> Read(MutableBytes into) override {
    state_.next_out = into.data();
    state_.avail_out = into.size();
    while (state_.avail_out > 0 && state_.block_state != ISAL_BLOCK_FINISH) {
      if (state_.avail_in == 0) {
        SG_ASSIGN_OR_RETURN(state_.avail_in, compressed_->Read(input_));
        state_.next_in = input_.data();
      }
      const uint32_t had_in = state_.avail_in, had_out = state_.avail_out;
      if (isal_inflate(&state_) < 0) return BadInput("it is damaged: it does not inflate");
      if (state_.avail_in == had_in && state_.avail_out == had_out) break;
    }
    return into.size() - state_.avail_out;
  }

 private:
  const std::unique_ptr<EntryReader> compressed_;
  // Neither is zeroed: that would be most of the cost of reading a small entry.
  inflate_state state_;
  std::array<uint8_t, 32 << 10> input_;
};

// Holds inflated bytes against the size and CRC that their entry states.
class CheckedReader : public EntryReader {
 public:
  CheckedReader(std::unique_ptr<EntryReader> inflated, const ZipEntry& entry)
      : inflated_(std::move(inflated)), entry_(entry), left_(entry.size) {}

  absl::StatusOr<size_t> Read(MutableBytes into) override {
    const size_t count = std::min<uint64_t>(into.size(), left_);
    for (size_t at = 0; at < count; at += kPieceBytes) {
      const MutableBytes piece = into.subspan(at, std::min(kPieceBytes, count - at));
      SG_RETURN_IF_ERROR(inflated_->ReadExactly(piece));
      crc_ = crc32_gzip_refl(crc_, piece.data(), piece.size());
    }
    left_ -= count;
    if (left_ == 0) SG_RETURN_IF_ERROR(CheckEnd());
    return count;
  }

 private:
  absl::Status CheckEnd() {
    std::array<uint8_t, 1> beyond{};
    SG_ASSIGN_OR_RETURN(const size_t more, inflated_->Read(beyond));
    if (more > 0)
      return BadInput("it is damaged: it inflates beyond its stated size of {} bytes", entry_.size);
    return crc_ == entry_.crc ? absl::OkStatus() : BadInput("it is damaged: its checksum is wrong");
  }

  const std::unique_ptr<EntryReader> inflated_;
  const ZipEntry entry_;
  uint64_t left_;
  uint32_t crc_ = 0;
};

}  // namespace

absl::Status EntryReader::ReadExactly(MutableBytes into) {
  SG_ASSIGN_OR_RETURN(const size_t count, Read(into));
  return count == into.size() ? absl::OkStatus() : BadInput("it is cut short");
}

absl::Status EntryReader::Skip(uint64_t count) {
  if (count == 0) return absl::OkStatus();
  const Buffer piece(std::min<uint64_t>(count, kPieceBytes));
  for (; count > piece.size(); count -= piece.size()) SG_RETURN_IF_ERROR(ReadExactly(piece.bytes()));
  return ReadExactly(piece.bytes().first(count));
}

std::unique_ptr<EntryReader> Inflating(std::unique_ptr<EntryReader> compressed, const ZipEntry& entry) {
  const bool runs = entry.size / kRunsRatio > entry.compressed_size;
  return std::make_unique<CheckedReader>(
      runs ? InflatingRuns(std::move(compressed)) : std::make_unique<IsalInflater>(std::move(compressed)),
      entry);
}

}  // namespace swellgrid
