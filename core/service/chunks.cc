#include "core/service/chunks.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <set>
#include <thread>

#include "core/base/pinned_file.h"
#include "core/base/process/heap.h"
#include "core/service/direct_io.h"

namespace swellgrid {
namespace {

uint64_t BytesIn(const Batch& batch) {
  uint64_t bytes = 0;
  for (const v1::Chunk& chunk : batch) bytes += chunk.size();
  return bytes;
}

absl::Status CloseAll(std::vector<std::pair<Path, Descriptor>> files, bool flush) {
  for (auto& [path, file] : files) {
    if ((flush && fdatasync(file.number()) != 0) || close(file.Release()) != 0) return LastError(path);
  }
  return absl::OkStatus();
}

}  // namespace

void ReuseBatchMemory() {
  // Each call holds its batch about four times: as a message, serialized, encrypted and received.
  KeepFreedBlocks(size_t{2} * kBatchBytes, 4 * kCallsInFlight * kBatchBytes);
}

void AddPieces(uint64_t offset, uint64_t size, v1::Input& input) {
  for (uint64_t done = 0; done < size; done += kChunkBytes) {
    v1::Piece& piece = *input.add_pieces();
    piece.set_offset(offset + done);
    piece.set_size(std::min<uint64_t>(kChunkBytes, size - done));
  }
}

bool HasRoomFor(const Batch& batch, uint32_t chunk_bytes) {
  return batch.size() < kBatchChunks && BytesIn(batch) + chunk_bytes <= kBatchBytes;
}

void AddChunk(int file, uint64_t offset, uint32_t size, std::vector<Batch>& batches) {
  if (batches.empty() || !HasRoomFor(batches.back(), size)) batches.emplace_back();
  v1::Chunk& chunk = *batches.back().Add();
  chunk.set_file(file);
  chunk.set_offset(offset);
  chunk.set_size(size);
}

std::vector<Batch> BatchesOf(const google::protobuf::RepeatedPtrField<v1::WrittenFile>& files) {
  std::vector<Batch> batches;
  for (int file = 0; file < files.size(); ++file) {
    const uint64_t size = files[file].size();
    for (uint64_t offset = 0; offset == 0 || offset < size; offset += kChunkBytes) {
      AddChunk(file, offset, std::min<uint64_t>(kChunkBytes, size - offset), batches);
    }
  }
  return batches;
}

absl::Status CheckBatch(const Batch& batch) {
  if (batch.size() <= kBatchChunks && BytesIn(batch) <= kBatchBytes) return absl::OkStatus();
  return BadInput("a call may carry {} chunks and {} bytes", kBatchChunks, kBatchBytes);
}

absl::StatusOr<std::string> ReadPinned(FileSystem& files, const v1::SourceFile& pinned,
                                       const v1::Piece& piece) {
  SG_ASSIGN_OR_RETURN(const InputFile file, files.Open(pinned.path()));
  SG_RETURN_IF_ERROR(CheckUnchanged(pinned, file.info()));
  std::string data(piece.size(), '\0');
  SG_RETURN_IF_ERROR(file.ReadAt(piece.offset(), {reinterpret_cast<uint8_t*>(data.data()), data.size()}));
  return data;
}

void FillChunk(std::string data, v1::Chunk& chunk) {
  chunk.set_checksum(Checksum().Add(AsBytes(data)).value());
  chunk.set_data(std::move(data));
}

absl::Status VerifyChunk(const v1::Chunk& chunk) {
  if (chunk.data().size() == chunk.size() &&
      Checksum().Add(AsBytes(chunk.data())).value() == chunk.checksum()) {
    return absl::OkStatus();
  }
  return absl::DataLossError("a file was damaged on its way");
}

absl::Status VerifyAnswer(const Batch& asked, const Batch& answer) {
  const auto same = [](const v1::Chunk& a, const v1::Chunk& b) {
    return a.file() == b.file() && a.offset() == b.offset() && a.size() == b.size();
  };
  if (!std::ranges::equal(asked, answer, same))
    return absl::DataLossError("the coordinator sent other chunks");
  for (const v1::Chunk& chunk : answer) SG_RETURN_IF_ERROR(VerifyChunk(chunk));
  return absl::OkStatus();
}

absl::Status WriteChunks(ConfinedFileSystem& files, const Path& folder,
                         const google::protobuf::RepeatedPtrField<std::string>& names, const Batch& chunks,
                         bool flush) {
  constexpr size_t kMostOpenFiles = 16;
  std::set<Path> folders = {folder};
  std::vector<std::pair<Path, Descriptor>> written;
  for (int i = 0; i < chunks.size(); ++i) {
    Path path = folder;
    // One by one, so that a staging folder that was swept away is not made again.
    for (const Path& part : Path(names[i]).parent_path()) {
      path /= part;
      if (folders.insert(path).second) SG_RETURN_IF_ERROR(files.EnsureFolder(path));
    }
    path = folder / names[i];
    SG_ASSIGN_OR_RETURN(Descriptor file, files.OpenForWriting(path));
    SG_RETURN_IF_ERROR(WriteDirectly(file, path, chunks[i].offset(), AsBytes(chunks[i].data())));
    if (chunks[i].size() == 0 && chunks[i].offset() == 0 && ftruncate(file.number(), 0) != 0)
      return LastError(path);
    // Only a hint, so that the disk has several files to write before the first is waited for.
    if (flush) sync_file_range(file.number(), chunks[i].offset(), chunks[i].size(), SYNC_FILE_RANGE_WRITE);
    written.emplace_back(std::move(path), std::move(file));
    if (written.size() == kMostOpenFiles) SG_RETURN_IF_ERROR(CloseAll(std::exchange(written, {}), flush));
  }
  SG_RETURN_IF_ERROR(CloseAll(std::move(written), flush));
  for (const Path& path : folders) SG_RETURN_IF_ERROR(flush ? files.FlushFolder(path) : absl::OkStatus());
  return absl::OkStatus();
}

absl::Status ResultCheck::Add(const v1::Chunk& chunk) {
  const v1::WrittenFile& listed = files_[chunk.file()];
  const bool whole = chunk.size() == listed.size();
  if (!whole) {
    if (chunk.offset() == 0) so_far_ = Checksum();
    so_far_.Add(AsBytes(chunk.data()));
    if (chunk.offset() + chunk.size() < listed.size()) return absl::OkStatus();
  }
  if ((whole ? chunk.checksum() : so_far_.value()) == listed.checksum()) return absl::OkStatus();
  return absl::DataLossError(fmt::format("{} did not arrive whole", listed.path()));
}

absl::Status Overlapped(size_t count, const std::function<absl::Status(size_t)>& step) {
  std::mutex mutex;
  size_t next = 0;
  absl::Status status;
  const auto work = [&] {
    std::unique_lock lock(mutex);
    while (status.ok() && next < count) {
      const size_t index = next++;
      lock.unlock();
      const absl::Status stepped = step(index);
      lock.lock();
      status.Update(stepped);
    }
  };
  {
    std::vector<std::jthread> threads;
    while (threads.size() + 1 < std::min(count, kCallsInFlight)) threads.emplace_back(work);
    work();
  }
  return status;
}

}  // namespace swellgrid
