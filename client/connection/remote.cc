#include "client/connection/remote.h"

#include <cstdlib>

#include "client/terminal/interrupt.h"
#include "client/terminal/terminal.h"

namespace swellgrid {
namespace {

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

absl::StatusOr<Access> FindAccess(const std::string& named) {
  const std::string given = named.empty() ? Environment("SWELLGRID_ACCESS") : named;
  if (!given.empty()) return ReadAccessFile(given);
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
  std::stop_source stop;
  const InterruptWatch watch([&] { stop.request_stop(); });
  const Connection connection(Channel::Dial(access->address, access->authority, access->token),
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
