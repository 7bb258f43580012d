// `--upload` and `fetch`, for a computer that shares no disk with the cluster. Only the jobs run there: the
// projects are admitted here, and their exports are published and assembled here, by the same steps as in
// `run`.

#ifndef SWELLGRID_CLIENT_CONNECTION_UPLOAD_H_
#define SWELLGRID_CLIENT_CONNECTION_UPLOAD_H_

#include <string>

#include "client/connection/connection.h"

namespace swellgrid {

// Sends those parts of the jobs' inputs that the coordinator does not have yet, then submits. Gives the id.
absl::StatusOr<std::string> UploadAndSubmit(const Connection& connection, const v1::Request& request,
                                            const ProgressCallback& progress);

// Brings an ended submission's results into the export `output`, or its own if that is empty. What is there
// already is not brought again. A result that was made from other inputs than the project now has fails its
// event.
absl::StatusOr<v1::Outcome> Fetch(const Connection& connection, const std::string& id,
                                  const std::string& output, bool overwrite, const ProgressCallback& progress,
                                  const std::stop_token& stop);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_CONNECTION_UPLOAD_H_
