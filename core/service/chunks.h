// Files travel in chunks, a batch to a call. Each call stands alone, so a transfer that breaks goes on from
// that batch, and memory does not grow with a file's size.

#ifndef SWELLGRID_CORE_SERVICE_CHUNKS_H_
#define SWELLGRID_CORE_SERVICE_CHUNKS_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "core/base/digest.h"
#include "core/service/confined_file_system.h"
#include "swellgrid/v1/service.pb.h"

namespace swellgrid {

inline constexpr uint32_t kChunkBytes = 2 << 20;
inline constexpr uint32_t kBatchBytes = 4 << 20;
inline constexpr int kBatchChunks = 256;
inline constexpr size_t kCallsInFlight = 4;

using Batch = google::protobuf::RepeatedPtrField<v1::Chunk>;

// Has this process keep the memory of one batch for the next. By default the C library hands blocks of this
// size back to the kernel, which must then map and clear them again.
void ReuseBatchMemory();

// Adds the pieces that cover a stretch of the input's file.
void AddPieces(uint64_t offset, uint64_t size, v1::Input& input);
bool HasRoomFor(const Batch& batch, uint32_t chunk_bytes);
// Adds a request for a chunk to the last batch, or to a new one if that is full.
void AddChunk(int file, uint64_t offset, uint32_t size, std::vector<Batch>& batches);
// Requests for all of the files, in order. An empty file has one empty chunk.
std::vector<Batch> BatchesOf(const google::protobuf::RepeatedPtrField<v1::WrittenFile>& files);
// Refuses a batch past the limits above.
absl::Status CheckBatch(const Batch& batch);

// It fails if the file is no longer as it was pinned.
absl::StatusOr<std::string> ReadPinned(FileSystem& files, const v1::SourceFile& pinned,
                                       const v1::Piece& piece);
// Sets the chunk's data and checksum.
void FillChunk(std::string data, v1::Chunk& chunk);
absl::Status VerifyChunk(const v1::Chunk& chunk);
// Checks that `answer` has all that `asked` did, undamaged.
absl::Status VerifyAnswer(const Batch& asked, const Batch& answer);

// Writes each chunk into the file that has the same place in `names`, below an existing folder. An empty
// chunk at offset 0 empties its file. With `flush`, they and their names are on disk when it returns.
absl::Status WriteChunks(ConfinedFileSystem& files, const Path& folder,
                         const google::protobuf::RepeatedPtrField<std::string>& names, const Batch& chunks,
                         bool flush);

// Holds a result's files against the checksums that their worker listed, so it covers every disk and call on
// their way.
class ResultCheck {
 public:
  explicit ResultCheck(const google::protobuf::RepeatedPtrField<v1::WrittenFile>& files) : files_(files) {}

  // Takes the chunks of BatchesOf in their order, each after VerifyChunk. A file that differs fails at its
  // last.
  absl::Status Add(const v1::Chunk& chunk);

 private:
  const google::protobuf::RepeatedPtrField<v1::WrittenFile>& files_;
  Checksum so_far_;
};

// Calls `step(0)` to `step(count - 1)`, a few at a time, so that disks and the network work at once. It
// begins them in order, and no more after an error, which it returns.
absl::Status Overlapped(size_t count, const std::function<absl::Status(size_t)>& step);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_CHUNKS_H_
