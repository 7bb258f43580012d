// `status`, `cancel` and `workers`.

#include <fmt/chrono.h>

#include "absl/strings/ascii.h"
#include "client/commands/cluster_commands.h"
#include "client/terminal/results.h"
#include "client/terminal/terminal.h"
#include "core/base/json.h"
#include "swellgrid/v1/service.pb.h"

namespace swellgrid {
namespace {

using Status = v1::SubmissionStatus;

template <typename Stated>
std::string WordOf(const Stated& stated) {
  return Stated::State_IsValid(stated.state())
             ? absl::AsciiStrToLower(Stated::State_Name(stated.state()).substr(sizeof("STATE")))
             : "?";
}

Json TimeJson(int64_t unix_time) {
  return unix_time == 0 ? Json() : Json(fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(unix_time)));
}

Json StatusJson(const Status& status) {
  return {{"submission", status.id()},
          {"user", status.user()},
          {"state", WordOf(status)},
          {"reason", status.reason().empty() ? Json() : Json(status.reason())},
          {"output", status.output()},
          {"uploaded", status.uploaded()},
          {"fetched", status.fetched()},
          {"submitted_at", TimeJson(status.submitted_at())},
          {"ended_at", TimeJson(status.ended_at())},
          {"recordings_pending", status.recordings_pending()},
          {"jobs", status.jobs()},
          {"jobs_running", status.jobs_running()},
          {"jobs_done", status.jobs_done()},
          {"jobs_failed", status.jobs_failed()},
          {"frames", status.frames()},
          {"frames_done", status.frames_done()}};
}

Json SlurmJson(const v1::SlurmStatus& slurm) {
  return {
      {"state", WordOf(slurm)},       {"pending", slurm.pending()},
      {"running", slurm.running()},   {"max_workers", slurm.max_workers()},
      {"failures", slurm.failures()}, {"message", slurm.message().empty() ? Json() : Json(slurm.message())}};
}

std::string SlurmText(const v1::SlurmStatus& slurm) {
  return fmt::format("Slurm: {} running and {} pending of at most {}{}{}\n", slurm.running(), slurm.pending(),
                     slurm.max_workers(), slurm.message().empty() ? "" : "; ", Printable(slurm.message()));
}

std::string RemarkOn(const Status& status) {
  if (status.recordings_pending() > 0 && status.reason().empty())
    return "finding the waves of " + Counted(status.recordings_pending(), "recording");
  const bool to_fetch =
      status.uploaded() && !status.fetched() && status.ended_at() != 0 && status.jobs_done() > 0;
  if (!to_fetch) return status.reason();
  return status.reason().empty() ? "not fetched yet" : "not fetched yet; " + status.reason();
}

std::string StatusText(const google::protobuf::RepeatedPtrField<Status>& submissions) {
  TerminalTable table(
      {{"id"}, {"user"}, {"state"}, {"done", true}, {"failed", true}, {"submitted"}, {"output"}, {""}});
  for (const Status& status : submissions) {
    table.Add({status.id(), status.user(), WordOf(status),
               fmt::format("{}/{}", status.jobs_done(), status.jobs()), std::to_string(status.jobs_failed()),
               fmt::format("{:%Y-%m-%d %H:%M}", fmt::localtime(status.submitted_at())),
               ShortPath(status.output()), RemarkOn(status)});
  }
  return table.Text();
}

std::string StatusText(const Status& status) {
  google::protobuf::RepeatedPtrField<Status> one;
  *one.Add() = status;
  return StatusText(one);
}

absl::Status ShowOne(const Remote& remote, const std::string& id) {
  v1::GetStatusRequest request;
  request.set_submission(id);
  SG_ASSIGN_OR_RETURN(const auto status, remote.connection.Call<Status>(request));
  // Events are listed once there is something to say of them: an unfinished season is not downloaded for
  // nothing.
  v1::Outcome outcome;
  if (status.ended_at() != 0 || status.jobs_failed() > 0) {
    SG_ASSIGN_OR_RETURN(outcome, remote.connection.OutcomeOf(id));
  }
  if (remote.json) {
    Json document = StatusJson(status);
    document["projects"] = OutcomeJson(outcome)["projects"];
    PrintJson(document);
    return absl::OkStatus();
  }
  Print(StatusText(status));
  if (status.ended_at() != 0) Print("\n" + OutcomeText(outcome, TerminalWidth(stdout)));
  PrintFailures(outcome);
  return absl::OkStatus();
}

absl::Status ShowPage(const Remote& remote, int count, const std::string& after) {
  v1::ListSubmissionsRequest request;
  request.set_after(after);
  v1::ListSubmissionsResponse listed;
  do {
    request.set_page_size(count - listed.submissions_size());
    SG_ASSIGN_OR_RETURN(const auto page, remote.connection.Call<v1::ListSubmissionsResponse>(request));
    listed.clear_slurm();
    listed.MergeFrom(page);
    listed.set_more(page.more() && !page.submissions().empty());
    if (listed.more()) request.set_after(page.submissions().rbegin()->id());
  } while (listed.more() && listed.submissions_size() < count);

  if (remote.json) {
    Json submissions = Json::array();
    for (const Status& status : listed.submissions()) submissions.push_back(StatusJson(status));
    PrintJson({{"submissions", submissions},
               {"next", listed.more() ? Json(request.after()) : Json()},
               {"slurm", listed.has_slurm() ? SlurmJson(listed.slurm()) : Json()}});
    return absl::OkStatus();
  }
  Print(listed.submissions().empty() ? "no submissions\n" : StatusText(listed.submissions()));
  if (listed.more())
    Print(fmt::format("older ones: swellgrid status --after {}\n", Printable(request.after())));
  if (listed.has_slurm()) Print(SlurmText(listed.slurm()));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExitStatus> StatusCommand(Remote& remote, const std::string& id, int count,
                                         const std::string& after) {
  SG_RETURN_IF_ERROR(id.empty() ? ShowPage(remote, count, after) : ShowOne(remote, id));
  return ExitStatus::kDone;
}

absl::StatusOr<ExitStatus> CancelCommand(Remote& remote, const std::string& id) {
  v1::CancelRequest request;
  request.set_submission(id);
  SG_ASSIGN_OR_RETURN(const auto status, remote.connection.Call<Status>(request));
  if (remote.json) {
    PrintJson(StatusJson(status));
  } else {
    Print(StatusText(status));
  }
  return ExitStatus::kDone;
}

absl::StatusOr<ExitStatus> WorkersCommand(Remote& remote) {
  TerminalTable table({{"id"},
                       {"host"},
                       {"device"},
                       {"threads", true},
                       {"memory", true},
                       {"jobs", true},
                       {"finished", true}});
  Json workers = Json::array();
  v1::ListWorkersRequest request;
  do {
    SG_ASSIGN_OR_RETURN(const auto page, remote.connection.Call<v1::ListWorkersResponse>(request));
    for (const v1::WorkerStatus& status : page.workers()) {
      const v1::WorkerInfo& worker = status.worker();
      const std::string device = worker.device().empty() ? "cpu" : worker.device();
      table.Add({worker.id(), worker.host(), device, std::to_string(worker.threads()),
                 BytesText(worker.memory_bytes()), std::to_string(status.jobs()),
                 std::to_string(status.jobs_finished())});
      workers.push_back({{"id", worker.id()},
                         {"host", worker.host()},
                         {"device", device},
                         {"threads", worker.threads()},
                         {"memory_bytes", worker.memory_bytes()},
                         {"jobs", status.jobs()},
                         {"jobs_finished", status.jobs_finished()}});
    }
    request.set_after(page.next());
  } while (!request.after().empty());
  if (remote.json) {
    PrintJson({{"workers", workers}});
  } else {
    Print(workers.empty() ? "no worker is connected\n" : table.Text());
  }
  return ExitStatus::kDone;
}

}  // namespace swellgrid
