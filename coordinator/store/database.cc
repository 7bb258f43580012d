#include "coordinator/store/database.h"

#include <sqlite3.h>

#include <iterator>
#include <utility>

#include "absl/cleanup/cleanup.h"

namespace swellgrid {

int64_t Row::Number(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Row::Text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes == nullptr ? "" : bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::string& path,
                                                         std::span<const char* const> migrations) {
  sqlite3* connection = nullptr;
  const int opened =
      sqlite3_open_v2(path.empty() ? ":memory:" : path.c_str(), &connection,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  std::unique_ptr<Database> database(new Database(connection));
  SG_RETURN_IF_ERROR(
      Within(path, opened == SQLITE_OK ? database->Prepare(migrations) : database->LastError()));
  return database;
}

Database::~Database() {
  for (const auto& [sql, statement] : prepared_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

absl::Status Database::LastError() const {
  return absl::ResourceExhaustedError(
      fmt::format("the coordinator's database: {}", sqlite3_errmsg(connection_)));
}

absl::Status Database::Prepare(std::span<const char* const> migrations) {
  // An administrator's backup may hold a lock for a moment.
  sqlite3_busy_timeout(connection_, 10'000);
  int64_t found = 0;
  SG_RETURN_IF_ERROR(Run({"PRAGMA user_version"}, [&](const Row& row) { found = row.Number(0); }));
  const int64_t version = std::ssize(migrations);
  if (found < 0 || found > version) {
    return BadInput("a later swellgrid wrote it (its schema has version {}, and this one reads up to {})",
                    found, version);
  }
  // Where SQLite cannot change the mode, it reports no error but the mode that stays.
  std::string mode;
  SG_RETURN_IF_ERROR(Run({"PRAGMA journal_mode = WAL"}, [&](const Row& row) { mode = row.Text(0); }));
  if (mode != "wal" && mode != "memory") return BadInput("its file system cannot hold a write-ahead log");
  // The log would otherwise keep the size of the largest submission that there ever was.
  std::string script =
      "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16777216;";
  if (found < version) {
    script += "BEGIN IMMEDIATE;";
    for (const char* migration : migrations.subspan(found)) script += migration;
    script += fmt::format("PRAGMA user_version = {}; COMMIT;", version);
  }
  // If it fails, closing the connection rolls the migrations back.
  if (sqlite3_exec(connection_, script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return LastError();
  return absl::OkStatus();
}

absl::Status Database::Run(const Statement& statement, const std::function<void(const Row&)>& visit) {
  sqlite3_stmt*& prepared = prepared_[statement.sql];
  if (prepared == nullptr &&
      sqlite3_prepare_v2(connection_, statement.sql, -1, &prepared, nullptr) != SQLITE_OK) {
    return LastError();
  }
  const absl::Cleanup reset = [&] {
    sqlite3_reset(prepared);
    sqlite3_clear_bindings(prepared);
  };
  int index = 0;
  for (const auto& value : statement.values) {
    const auto* text = std::get_if<std::string>(&value);
    const int bound = text ? sqlite3_bind_blob64(prepared, ++index, text->data(), text->size(), SQLITE_STATIC)
                           : sqlite3_bind_int64(prepared, ++index, std::get<int64_t>(value));
    if (bound != SQLITE_OK) return LastError();
  }
  int step = 0;
  while ((step = sqlite3_step(prepared)) == SQLITE_ROW) {
    if (visit) visit(Row(prepared));
  }
  return step == SQLITE_DONE ? absl::OkStatus() : LastError();
}

absl::Status Database::Transact(const std::vector<Statement>& statements) {
  const std::scoped_lock lock(connection_mutex_);
  absl::Status status = Run({"BEGIN IMMEDIATE"});
  for (const Statement& statement : statements) {
    if (status.ok()) status = Run(statement);
  }
  if (status.ok()) status = Run({"COMMIT"});
  // After some errors SQLite has rolled back by itself, and then this one fails.
  if (!status.ok()) Run({"ROLLBACK"}).IgnoreError();
  return status;
}

void Database::Defer(Statement statement) {
  const std::scoped_lock lock(deferred_mutex_);
  deferred_.push_back(std::move(statement));
  ++deferred_count_;
}

absl::Status Database::Commit() {
  std::unique_lock lock(deferred_mutex_);
  const uint64_t wanted = deferred_count_;
  commit_ended_.wait(lock, [&] { return committed_count_ >= wanted || !committing_; });
  if (committed_count_ >= wanted) return absl::OkStatus();

  // This thread commits for all that are waiting.
  committing_ = true;
  std::vector<Statement> batch = std::exchange(deferred_, {});
  lock.unlock();
  absl::Status status = Transact(batch);
  lock.lock();
  committing_ = false;
  if (status.ok()) {
    committed_count_ += batch.size();
  } else {
    deferred_.insert(deferred_.begin(), std::make_move_iterator(batch.begin()),
                     std::make_move_iterator(batch.end()));
  }
  lock.unlock();
  commit_ended_.notify_all();
  return status;
}

absl::Status Database::Write(const std::vector<Statement>& statements) {
  SG_RETURN_IF_ERROR(Commit());
  return Transact(statements);
}

absl::Status Database::Read(const Statement& query, const std::function<void(const Row&)>& visit) {
  const std::scoped_lock lock(connection_mutex_);
  return Run(query, visit);
}

}  // namespace swellgrid
