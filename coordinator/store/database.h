// A SQLite database whose writes are gathered into few commits. It may be shared between threads.

#ifndef SWELLGRID_COORDINATOR_STORE_DATABASE_H_
#define SWELLGRID_COORDINATOR_STORE_DATABASE_H_

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/status.h"

struct sqlite3;
struct sqlite3_stmt;

namespace swellgrid {

struct Statement {
  // A literal: its address finds the prepared statement.
  const char* sql;
  // Strings are bound as blobs.
  std::vector<std::variant<int64_t, std::string>> values;
};

class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  int64_t Number(int column) const;
  // Valid until the next row.
  std::string_view Text(int column) const;

 private:
  sqlite3_stmt* statement_;
};

class Database {
 public:
  // An empty path keeps it in memory. `migrations[n]` is the SQL that takes version n to n + 1, and a new
  // database has version 0. Those that are due run in one transaction. A later version is refused.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::string& path,
                                                        std::span<const char* const> migrations);
  ~Database();

  // Returns at once. Deferred statements are carried out in order by the next Commit.
  void Defer(Statement statement);
  // Returns once all that was deferred before the call is on disk. What fails stays deferred.
  absl::Status Commit();
  // Commits what is deferred, then these: all of them or none.
  absl::Status Write(const std::vector<Statement>& statements);
  // Sees only what was committed.
  absl::Status Read(const Statement& query, const std::function<void(const Row&)>& visit);

 private:
  explicit Database(sqlite3* connection) : connection_(connection) {}

  absl::Status Prepare(std::span<const char* const> migrations);
  absl::Status Run(const Statement& statement, const std::function<void(const Row&)>& visit = nullptr);
  absl::Status Transact(const std::vector<Statement>& statements);
  absl::Status LastError() const;

  std::mutex connection_mutex_;
  sqlite3* const connection_;
  std::map<const char*, sqlite3_stmt*> prepared_;

  std::mutex deferred_mutex_;
  std::condition_variable commit_ended_;
  std::vector<Statement> deferred_;
  uint64_t deferred_count_ = 0;
  uint64_t committed_count_ = 0;
  bool committing_ = false;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_STORE_DATABASE_H_
