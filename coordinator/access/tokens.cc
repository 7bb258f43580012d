#include "coordinator/access/tokens.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/base/digest.h"
#include "core/service/random_text.h"

namespace swellgrid {
namespace {

// A name is also a folder's, and a word in the audit file.
bool IsName(const std::string& name) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-' || c == '@';
  };
  return !name.empty() && name.size() <= 64 && absl::ascii_isalnum(name[0]) &&
         std::ranges::all_of(name, allowed);
}

}  // namespace

std::string RoleName(v1::Role role) {
  return v1::Role_IsValid(role) ? absl::AsciiStrToLower(v1::Role_Name(role).substr(sizeof("ROLE"))) : "none";
}

absl::StatusOr<std::unique_ptr<Tokens>> Tokens::Open(Database& database) {
  std::unique_ptr<Tokens> tokens(new Tokens(database));
  SG_RETURN_IF_ERROR(database.Read({"SELECT digest, identity FROM tokens"}, [&](const Row& row) {
    tokens->by_digest_[std::string(row.Text(0))].ParseFromArray(row.Text(1).data(), row.Text(1).size());
  }));
  return tokens;
}

std::optional<v1::Identity> Tokens::Identify(std::string_view token) {
  const std::string digest = Sha256().Add(token).Finish();
  const std::scoped_lock lock(mutex_);
  const auto found = by_digest_.find(digest);
  if (found == by_digest_.end()) return std::nullopt;
  return found->second;
}

absl::StatusOr<std::string> Tokens::Add(const v1::Identity& identity) {
  if (!IsName(identity.name())) {
    return BadInput(
        "a token's name starts with a letter or a digit, and has at most 64 of those and of . _ - @");
  }
  if (RoleName(identity.role()) == "none") return BadInput("a token needs a role");
  return Keep(identity);
}

absl::StatusOr<std::string> Tokens::AddForAllocation(const std::string& name) {
  v1::Identity identity;
  identity.set_name(name);
  identity.set_role(v1::ROLE_WORKER);
  return Keep(identity);
}

absl::StatusOr<std::string> Tokens::Keep(const v1::Identity& identity) {
  const std::scoped_lock change(change_mutex_);
  if (std::ranges::count(List(), identity.name(), &v1::Identity::name) > 0) {
    return BadInput("there is a token named {} already; revoke it first, or choose another name",
                    identity.name());
  }
  std::string token = RandomText(32);
  const std::string digest = Sha256().Add(token).Finish();
  SG_RETURN_IF_ERROR(database_.Write(
      {{"INSERT INTO tokens VALUES (?, ?, ?)", {identity.name(), digest, identity.SerializeAsString()}}}));
  const std::scoped_lock lock(mutex_);
  by_digest_[digest] = identity;
  return token;
}

absl::Status Tokens::Revoke(const std::string& name) {
  const std::scoped_lock change(change_mutex_);
  SG_RETURN_IF_ERROR(database_.Write({{"DELETE FROM tokens WHERE name = ?", {name}}}));
  const std::scoped_lock lock(mutex_);
  if (std::erase_if(by_digest_, [&](const auto& entry) { return entry.second.name() == name; }) == 0) {
    return absl::NotFoundError(fmt::format("there is no token named {}", name));
  }
  return absl::OkStatus();
}

std::vector<v1::Identity> Tokens::List() {
  std::vector<v1::Identity> identities;
  const std::scoped_lock lock(mutex_);
  identities.reserve(by_digest_.size());
  for (const auto& [digest, identity] : by_digest_) identities.push_back(identity);
  std::ranges::sort(identities, {}, &v1::Identity::name);
  return identities;
}

}  // namespace swellgrid
