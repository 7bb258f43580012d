#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "client/commands/cluster_commands.h"
#include "client/terminal/terminal.h"
#include "coordinator/access/tokens.h"
#include "core/base/json.h"

namespace swellgrid {
namespace {

Json IdentityJson(const v1::Identity& identity) {
  return {{"name", identity.name()},
          {"role", RoleName(identity.role())},
          {"roots", std::vector<std::string>(identity.roots().begin(), identity.roots().end())}};
}

absl::Status Revoke(const Remote& remote, const std::string& name) {
  v1::RevokeTokenRequest request;
  request.set_name(name);
  return remote.connection.Call<v1::Done>(request).status();
}

}  // namespace

absl::StatusOr<ExitStatus> TokenAddCommand(Remote& remote, const std::string& name, const std::string& role,
                                           const std::vector<std::string>& roots, const Path& file) {
  v1::AddTokenRequest request;
  v1::Identity& identity = *request.mutable_identity();
  v1::Role parsed = v1::ROLE_NONE;
  if (!v1::Role_Parse("ROLE_" + absl::AsciiStrToUpper(role), &parsed) || parsed == v1::ROLE_NONE) {
    return BadInput("--role: \"{}\" is not one of user, worker, admin", role);
  }
  identity.set_name(name);
  identity.set_role(parsed);
  identity.mutable_roots()->Assign(roots.begin(), roots.end());
  // It may be the only copy of another token.
  if (LocalFileSystem().LinkStat(file).ok())
    return BadInput("{} exists already; choose another -o", file.string());

  SG_ASSIGN_OR_RETURN(const auto added, remote.connection.Call<v1::AddTokenResponse>(request));
  absl::Status written =
      WritePrivateFile(file, AccessText({added.address(), remote.access.authority, added.token()}));
  if (!written.ok()) {
    SG_RETURN_IF_ERROR(Revoke(remote, name));
    return written;
  }
  if (remote.json) {
    Json document = IdentityJson(identity);
    document["file"] = file.string();
    PrintJson(document);
  } else {
    Print(Printable(fmt::format("{} is the access file of {}; hand it over privately",
                                ShortPath(file.string()), name)) +
          "\n");
  }
  return ExitStatus::kDone;
}

absl::StatusOr<ExitStatus> TokenListCommand(Remote& remote) {
  TerminalTable table({{"name"}, {"role"}, {"folders"}});
  Json tokens = Json::array();
  v1::ListTokensRequest request;
  for (bool more = true; more;) {
    SG_ASSIGN_OR_RETURN(const auto page, remote.connection.Call<v1::ListTokensResponse>(request));
    for (const v1::Identity& identity : page.identities()) {
      table.Add({identity.name(), RoleName(identity.role()), absl::StrJoin(identity.roots(), ", ")});
      tokens.push_back(IdentityJson(identity));
      request.set_after(identity.name());
    }
    more = page.more();
  }
  if (remote.json) {
    PrintJson({{"tokens", tokens}});
  } else {
    Print(table.Text());
  }
  return ExitStatus::kDone;
}

absl::StatusOr<ExitStatus> TokenRevokeCommand(Remote& remote, const std::string& name) {
  SG_RETURN_IF_ERROR(Revoke(remote, name));
  if (remote.json) {
    PrintJson({{"revoked", name}});
  } else {
    Print(Printable(fmt::format("the token of {} is revoked", name)) + "\n");
  }
  return ExitStatus::kDone;
}

}  // namespace swellgrid
