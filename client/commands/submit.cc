// `submit`, and the commands that wait for a submission: `watch`, `retry` and `fetch`.

#include <sys/stat.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "client/commands/cluster_commands.h"
#include "client/connection/upload.h"
#include "client/terminal/results.h"
#include "client/terminal/terminal.h"
#include "core/base/json.h"
#include "swellgrid/v1/service.pb.h"

namespace swellgrid {
namespace {

using Clock = std::chrono::steady_clock;

// In a folder that is shared with a group, the new one is that group's to write in, whatever the user's
// umask: the service's account gets in through the group. Others get no more than they have of the parent.
void ShareLikeParent(const Path& folder) {
  struct stat parent{};
  struct stat made{};
  if (stat(folder.parent_path().c_str(), &parent) != 0 || stat(folder.c_str(), &made) != 0) return;
  const bool shared =
      (parent.st_mode & (S_ISGID | S_IWGRP)) != 0 && (parent.st_mode & (S_ISVTX | S_IXGRP)) == S_IXGRP;
  if (!shared || (made.st_gid != parent.st_gid && chown(folder.c_str(), -1, parent.st_gid) != 0)) return;
  chmod(folder.c_str(), (made.st_mode & (parent.st_mode | S_IRWXU) & 0777) | S_IRWXG | S_ISGID);
}

// Makes the output folder as the user, so that it is theirs. It notes what it made, the innermost last. Where
// it fails, the coordinator has the last word: this computer may not have the cluster's disks.
void MakeOutputFolder(const Path& folder, std::vector<Path>& made) {
  if (!absl::IsNotFound(LocalFileSystem().LinkStat(folder).status())) return;
  MakeOutputFolder(folder.parent_path(), made);
  if (!LocalFileSystem().MakeFolder(folder).ok()) return;
  ShareLikeParent(folder);
  made.push_back(folder);
}

absl::StatusOr<std::string> SubmitInPlace(const Connection& connection, const v1::Request& request) {
  // Before anything is made, and so that a break from now on is waited out.
  SG_RETURN_IF_ERROR(connection.Call<v1::FindMissingResponse>(v1::FindMissingRequest()).status());
  std::vector<Path> made;
  MakeOutputFolder(request.output(), made);
  absl::StatusOr<std::string> id = connection.Submit(request);
  for (; !id.ok() && !made.empty(); made.pop_back())
    LocalFileSystem().RemoveFolder(made.back()).IgnoreError();
  return id;
}

absl::StatusOr<v1::SubmissionStatus> StatusOf(const Remote& remote, const std::string& id) {
  v1::GetStatusRequest request;
  request.set_submission(id);
  return remote.connection.Call<v1::SubmissionStatus>(request);
}

struct Delivery {
  // Of an upload: whether its results are brought, and as in Fetch.
  bool fetch = false;
  std::string output;
  bool overwrite = false;
};

absl::StatusOr<ExitStatus> Await(Remote& remote, const std::string& id, const Delivery& delivery,
                                 Clock::time_point began = Clock::now()) {
  remote.submission = id;
  ProgressBar bar;
  const ProgressCallback show = [&](const Progress& progress) { bar.Show(progress); };
  SG_RETURN_IF_ERROR(remote.connection.Follow(id, show));
  SG_ASSIGN_OR_RETURN(const v1::SubmissionStatus status, StatusOf(remote, id));
  SG_ASSIGN_OR_RETURN(const v1::Outcome outcome,
                      status.uploaded() && delivery.fetch
                          ? Fetch(remote.connection, id, delivery.output, delivery.overwrite, show, remote.stop)
                          : remote.connection.OutcomeOf(id));
  bar.Clear();
  const ExitStatus ended =
      PrintOutcome(outcome, remote.json, std::chrono::duration<double>(Clock::now() - began).count(), id);
  if (status.uploaded() && !status.fetched() && !delivery.fetch && status.jobs_done() > 0) {
    PrintError(fmt::format("the results are at the coordinator; `swellgrid fetch {}` brings them", id));
  }
  if (status.state() != v1::SubmissionStatus::STATE_CANCELLED) return ended;
  PrintError(fmt::format("submission {0} was cancelled; `swellgrid retry {0}` continues it", id));
  return ExitStatus::kFailed;
}

void PrintId(const Remote& remote, const std::string& id, bool wait) {
  if (!remote.json) Print(Printable(id) + "\n");
  // The one document comes at the end.
  if (remote.json && wait) PrintError("submitted as " + id);
  if (remote.json && !wait) PrintJson({{"submission", id}});
  std::fflush(stdout);
}

}  // namespace

absl::StatusOr<ExitStatus> SubmitCommand(Remote& remote, const v1::Request& request, bool upload, bool wait) {
  const Clock::time_point began = Clock::now();
  ProgressBar bar;
  bar.Show({.activity = "checking"});
  SG_ASSIGN_OR_RETURN(const std::string id,
                      upload ? UploadAndSubmit(remote.connection, request, [&](const Progress& now) {
    bar.Show(now); })
                             : SubmitInPlace(remote.connection, request));
  bar.Clear();
  PrintId(remote, id, wait);
  return wait ? Await(remote, id, {.fetch = true}, began) : ExitStatus::kDone;
}

absl::StatusOr<ExitStatus> WatchCommand(Remote& remote, const std::string& id) {
  SG_RETURN_IF_ERROR(StatusOf(remote, id).status());
  return Await(remote, id, {});
}

absl::StatusOr<ExitStatus> RetryCommand(Remote& remote, const std::string& id, bool wait) {
  SG_RETURN_IF_ERROR(StatusOf(remote, id).status());
  SG_RETURN_IF_ERROR(remote.connection.Retry(id));
  PrintId(remote, id, wait);
  return wait ? Await(remote, id, {.fetch = true}) : ExitStatus::kDone;
}

absl::StatusOr<ExitStatus> FetchCommand(Remote& remote, const std::string& id, const std::string& output,
                                        bool overwrite) {
  SG_ASSIGN_OR_RETURN(const v1::SubmissionStatus status, StatusOf(remote, id));
  if (!status.uploaded())
    return BadInput("submission {} was not uploaded; its results are in {}", id, status.output());
  absl::StatusOr<ExitStatus> ended = Await(remote, id, {true, output, overwrite});
  // Such as a folder that holds another project's export: nothing was written.
  if (absl::IsInvalidArgument(ended.status())) remote.submission.clear();
  return ended;
}

}  // namespace swellgrid
