// A coordinator as its user sees it: a daemon on the network, or the one that `run` starts inside this
// process. Both are reached through the same calls. It may be shared between threads.
//
// A coordinator that cannot be reached gives kUnavailable, and one that denies access kUnauthenticated.

#ifndef SWELLGRID_CLIENT_CONNECTION_CONNECTION_H_
#define SWELLGRID_CLIENT_CONNECTION_CONNECTION_H_

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "client/terminal/progress_bar.h"
#include "core/service/channel.h"
#include "swellgrid/v1/plan.pb.h"
#include "worker/engine/engine.h"

namespace swellgrid {

namespace v1 {
class SubmitRequest;
}

// Called on the waiting thread, several times a second and at the end. Work is counted in frames.
using ProgressCallback = std::function<void(const Progress&)>;

class Connection {
 public:
  // A request of `stop` ends every call, at once, with kCancelled. It cancels no submission.
  Connection(Channel channel, std::stop_token stop) : channel_(std::move(channel)), stop_(std::move(stop)) {}

  // Gives the submission's id once it is stored, or why it was refused.
  absl::StatusOr<std::string> Submit(const v1::Request& request) const;
  // The same for a request that is filled in but for its id and version.
  absl::StatusOr<std::string> Submit(v1::SubmitRequest request) const;
  // Waits for the submission to end, through restarts of the coordinator.
  absl::Status Follow(const std::string& id, const ProgressCallback& progress) const;
  // Admits it again, or queues its failed jobs again.
  absl::Status Retry(const std::string& id) const;
  // As it stands.
  absl::StatusOr<v1::Outcome> OutcomeOf(const std::string& id) const;

  // Any call of service.proto. Once the coordinator has answered one, a break in the connection is waited
  // out.
  template <typename Response>
  absl::StatusOr<Response> Call(const google::protobuf::Message& request,
                                std::chrono::milliseconds timeout = std::chrono::minutes(5)) const {
    Response response;
    SG_RETURN_IF_ERROR(Call(request, response, timeout));
    return response;
  }

 private:
  absl::Status Call(const google::protobuf::Message& request, google::protobuf::Message& response,
                    std::chrono::milliseconds timeout) const;

  const Channel channel_;
  const std::stop_token stop_;
  mutable std::atomic<bool> answered_ = false;
};

// The whole job on this machine: starts a coordinator and a worker in this process, with no port and an
// in-memory store, submits, and waits. An error means that nothing was written, except for kCancelled: then
// `stop` was requested, the jobs have ended and the exports are released.
absl::StatusOr<v1::Outcome> RunHere(const v1::Request& request, const EngineOptions& engine,
                                    const ProgressCallback& progress, const std::stop_token& stop);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_CONNECTION_CONNECTION_H_
