#include "client/connection/remote.h"

#include <cstdlib>
#include <thread>

#include "client/terminal/interrupt.h"
#include "client/terminal/terminal.h"
#include "core/service/chunks.h"
#include "core/service/local_route.h"

namespace swellgrid {
namespace {

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// A script may start a coordinator and use its admin.json on the next line, before that is written.
absl::StatusOr<Access> ReadGivenAccess(const Path& path) {
  constexpr std::chrono::seconds kStartTime{20};
  const auto give_up = std::chrono::steady_clock::now() + kStartTime;
  absl::StatusOr<Access> access = ReadAccessFile(path);
  if (absl::IsNotFound(access.status()) && path.filename() == "admin.json") {
    fmt::print(stderr, "waiting up to {} s for a coordinator to write {}\n", kStartTime.count(),
               Printable(path.string()));
    while (absl::IsNotFound(access.status()) && std::chrono::steady_clock::now() < give_up) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      access = ReadAccessFile(path);
    }
  }
  if (access.ok()) access->local_route = LocalRouteTo(access->address, path.parent_path());
  return access;
}

}  // namespace

absl::StatusOr<Access> FindAccess(const std::string& named) {
  const std::string given = named.empty() ? Environment("SWELLGRID_ACCESS") : named;
  if (!given.empty()) return ReadGivenAccess(given);
  const std::string configuration = Environment("XDG_CONFIG_HOME");
  const Path usual = (configuration.empty() ? Path(Environment("HOME")) / ".config" : Path(configuration)) /
                     "swellgrid/access.json";
  absl::StatusOr<Access> access = ReadAccessFile(usual);
  if (!absl::IsNotFound(access.status())) return access;
  return BadInput("no access file: give --access FILE, set SWELLGRID_ACCESS, or put it at {}",
                  usual.string());
}

ExitStatus WithCoordinator(const RemoteOptions& options,
                           const std::function<absl::StatusOr<ExitStatus>(Remote&)>& command) {
  const absl::StatusOr<Access> access = FindAccess(options.access);
  if (!access.ok()) return Fail(access.status(), ExitStatus::kRefused, options.json);
  ReuseBatchMemory();
  std::stop_source stop;
  const InterruptWatch watch([&] { stop.request_stop(); });
  const Connection connection(
      Channel::Dial(access->address, access->authority, access->token, access->local_route),
      stop.get_token());
  Remote remote{*access, connection, stop.get_token(), options.json};
  const absl::StatusOr<ExitStatus> ended = command(remote);
  if (ended.ok()) return *ended;

  std::string message = stop.stop_requested() ? "interrupted" : Message(ended.status());
  ExitStatus status = remote.submission.empty() ? ExitStatus::kRefused : ExitStatus::kFailed;
  if (absl::IsUnauthenticated(ended.status())) status = ExitStatus::kUnreachable;
  if (absl::IsUnavailable(ended.status())) {
    status = ExitStatus::kUnreachable;
    message = fmt::format("{}: {}", access->address, message);
  }
  if (stop.stop_requested()) status = ExitStatus::kInterrupted;
  if (!remote.submission.empty()) {
    message +=
        fmt::format("; submission {0} is not cancelled: see `swellgrid status {0}`", remote.submission);
  }
  return Fail(absl::UnknownError(message), status, options.json);
}

}  // namespace swellgrid
