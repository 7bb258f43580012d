// Who may call. A token is random, and only its SHA-256 is kept. It may be shared between threads.

#ifndef SWELLGRID_COORDINATOR_ACCESS_TOKENS_H_
#define SWELLGRID_COORDINATOR_ACCESS_TOKENS_H_

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/store/database.h"
#include "swellgrid/v1/service.pb.h"

namespace swellgrid {

// `user`, `worker` or `admin`.
std::string RoleName(v1::Role role);

class Tokens {
 public:
  static absl::StatusOr<std::unique_ptr<Tokens>> Open(Database& database);

  std::optional<v1::Identity> Identify(std::string_view token);
  // Gives the new token, once it is on disk. A name that was revoked may be used again, and stands for the
  // same user.
  absl::StatusOr<std::string> Add(const v1::Identity& identity);
  // A worker's. The name is one that Add would refuse, so that it is never taken for an administrator's
  // choice.
  absl::StatusOr<std::string> AddForAllocation(const std::string& name);
  absl::Status Revoke(const std::string& name);
  // By name.
  std::vector<v1::Identity> List();

 private:
  explicit Tokens(Database& database) : database_(database) {}

  absl::StatusOr<std::string> Keep(const v1::Identity& identity);

  Database& database_;
  // Held through a change, which waits for the disk; calls are identified meanwhile.
  std::mutex change_mutex_;
  std::mutex mutex_;
  std::map<std::string, v1::Identity> by_digest_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ACCESS_TOKENS_H_
