#include "client/connection/connection.h"

#include "core/base/version.h"
#include "core/service/random_text.h"
#include "swellgrid/v1/service.pb.h"

namespace swellgrid {
namespace {

// Long enough for a coordinator's machine to start again.
constexpr std::chrono::minutes kPatience{10};
// Admission has a shorter limit of its own; this one also covers the user's earlier submissions.
constexpr std::chrono::hours kAdmissionTime{2};
constexpr int kProgressMs = 100;

absl::StatusOr<std::string> IdIn(const absl::StatusOr<v1::SubmitResponse>& response) {
  if (!response.ok()) return response.status();
  if (!response->refusal().empty()) return absl::InvalidArgumentError(response->refusal());
  return response->id();
}

Progress ProgressOf(const v1::SubmissionStatus& status) {
  const bool waiting = status.state() == v1::SubmissionStatus::STATE_WAITING && !status.reason().empty();
  const char* const work = status.recordings_pending() > 0 ? "finding waves" : "exporting";
  return {.activity = waiting ? "waiting: " + status.reason() : work,
          .done = status.frames_done(),
          .total = waiting ? 0 : status.frames(),
          .events_done = status.events_ended(),
          .events = status.events()};
}

}  // namespace

absl::Status Connection::Call(const google::protobuf::Message& request, google::protobuf::Message& response,
                              std::chrono::milliseconds timeout) const {
  absl::Status status =
      channel_.CallPatiently(request, response, answered_ ? kPatience : std::chrono::minutes(0),
                             {.timeout = timeout, .stop = stop_});
  if (!status.ok() && stop_.stop_requested()) return absl::CancelledError("interrupted");
  if (IsUnreachable(status))
    return absl::UnavailableError("cannot reach the coordinator: " + Message(status));
  answered_ = true;
  if (absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status)) {
    return absl::UnauthenticatedError("access denied: " + Message(status));
  }
  return status;
}

absl::StatusOr<std::string> Connection::Submit(const v1::Request& request) const {
  v1::SubmitRequest submit;
  *submit.mutable_request() = request;
  return Submit(std::move(submit));
}

absl::StatusOr<std::string> Connection::Submit(v1::SubmitRequest request) const {
  request.set_request_id(RandomText(16));
  request.set_version(Version());
  return IdIn(Call<v1::SubmitResponse>(request, kAdmissionTime));
}

absl::Status Connection::Retry(const std::string& id) const {
  v1::RetryRequest request;
  request.set_submission(id);
  request.set_request_id(RandomText(16));
  return IdIn(Call<v1::SubmitResponse>(request, kAdmissionTime)).status();
}

absl::Status Connection::Follow(const std::string& id, const ProgressCallback& progress) const {
  v1::GetStatusRequest request;
  request.set_submission(id);
  request.set_hold_ms(kProgressMs);
  while (true) {
    SG_ASSIGN_OR_RETURN(const auto status, Call<v1::SubmissionStatus>(request));
    if (progress) progress(ProgressOf(status));
    if (status.ended_at() != 0) return absl::OkStatus();
  }
}

absl::StatusOr<v1::Outcome> Connection::OutcomeOf(const std::string& id) const {
  v1::GetOutcomeRequest request;
  request.set_submission(id);
  v1::Outcome outcome;
  while (true) {
    request.set_first_project(outcome.projects_size());
    SG_ASSIGN_OR_RETURN(const auto page, Call<v1::Outcome>(request));
    if (page.projects().empty()) return outcome;
    outcome.MergeFrom(page);
  }
}

}  // namespace swellgrid
