// What the state folder holds for clients that share no disk: the pieces of their inputs, named by digest and
// apart for each user, and their results. It keeps each user within a quota, and a part of the disk
// free for the queue. It may be shared between threads.

#ifndef SWELLGRID_COORDINATOR_TRANSFER_UPLOAD_STORE_H_
#define SWELLGRID_COORDINATOR_TRANSFER_UPLOAD_STORE_H_

#include <map>
#include <mutex>
#include <shared_mutex>
#include <string>

#include "coordinator/access/gate.h"
#include "coordinator/store/store.h"
#include "core/base/file_system.h"

namespace swellgrid {

class UploadStore {
 public:
  // A user's pieces and results may take `max_bytes` together.
  UploadStore(Database& database, Store& store, const Path& state, uint64_t max_bytes)
      : database_(database),
        store_(store),
        pieces_(state / "uploads"),
        held_(state / "results"),
        max_bytes_(max_bytes) {}

  const Path& held_folder() const { return held_; }

  absl::StatusOr<v1::FindMissingResponse> FindMissing(const Caller& caller,
                                                      const v1::FindMissingRequest& request);
  absl::StatusOr<v1::Done> Upload(const Caller& caller, const v1::UploadRequest& request);
  // Sets the chunk's data and checksum. A piece that was damaged on disk is an error, and is forgotten.
  absl::Status FillWithPiece(const std::string& user, const v1::Piece& piece, v1::Chunk& chunk);

  // Checks a client's own plan, of which nothing is trusted: its shape, the limits, that the user has
  // uploaded every piece, and that its results will fit the quota.
  absl::Status Vet(const std::string& user, const v1::SubmitRequest& request);
  // The estimate was the client's own, so results are counted again as they arrive.
  absl::Status CheckWithinQuota(const std::string& user);
  absl::Status CheckInputsKept(const v1::SubmissionStatus& submission);

  absl::StatusOr<v1::ListResultsResponse> ListResults(const Caller& caller,
                                                      const v1::ListResultsRequest& request);
  absl::StatusOr<v1::Chunks> Download(const Caller& caller, const v1::DownloadRequest& request);
  absl::StatusOr<v1::Done> MarkFetched(const Caller& caller, const v1::MarkFetchedRequest& request);

  // Removes the uploads, the fetched results and the submissions that nobody has needed since that time.
  absl::Status Expire(int64_t unix_time);

 private:
  Path PiecePath(const std::string& user, const std::string& digest) const;
  // Its size, or 0 if the user has not uploaded it.
  absl::StatusOr<int64_t> Touch(const std::string& user, const std::string& digest);
  // With `room_mutex_` held.
  absl::Status CheckRoom(const std::string& user, uint64_t more_bytes);
  absl::Status CheckDiskReserve(uint64_t more_bytes) const;
  absl::Status Keep(const std::string& user, const std::string& digest, const std::string& data);
  absl::StatusOr<v1::SubmissionRecord> UploadedSubmission(const std::string& id);

  Database& database_;
  Store& store_;
  FileSystem& files_ = LocalFileSystem();
  const Path pieces_;
  const Path held_;
  const uint64_t max_bytes_;

  // Expire has it alone.
  std::shared_mutex expiry_mutex_;
  std::mutex room_mutex_;
  // By user: the bytes of the pieces that are kept or arriving. Summed when first needed.
  std::map<std::string, uint64_t> piece_bytes_;
  // Of all users: the pieces that were let in and may not be on the disk yet.
  uint64_t arriving_bytes_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_TRANSFER_UPLOAD_STORE_H_
