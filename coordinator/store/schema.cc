// The database's tables, as the steps that make them. A step that was released is never edited: a change is a
// new step at the end of kMigrations.

#include "coordinator/store/store.h"

namespace swellgrid {
namespace {

// Large messages stand in tables of their own, so that a restart reads none of them. Times are seconds since
// 1970.
constexpr const char* kFirstTables = R"sql(
CREATE TABLE submissions (
  number INTEGER PRIMARY KEY,
  id BLOB NOT NULL UNIQUE,
  user BLOB NOT NULL,
  ended_at INTEGER NOT NULL DEFAULT 0,    -- 0 while it is open
  unneeded_at INTEGER NOT NULL DEFAULT 0, -- 0 while it is open, or holds results that were never fetched
  held_bytes INTEGER NOT NULL DEFAULT 0,  -- of the results in the state folder
  record BLOB NOT NULL);                  -- SubmissionRecord
CREATE INDEX submissions_by_user ON submissions (user, number);

CREATE TABLE projects (
  submission BLOB NOT NULL REFERENCES submissions (id) ON DELETE CASCADE,
  position INTEGER NOT NULL,
  head BLOB NOT NULL,                     -- ProjectPlan without frames and events
  outcome BLOB,                           -- ProjectOutcome, once it has ended
  plan BLOB,                              -- ProjectPlan, while it is needed
  PRIMARY KEY (submission, position));

CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  submission BLOB NOT NULL REFERENCES submissions (id) ON DELETE CASCADE,
  project INTEGER NOT NULL,
  event INTEGER NOT NULL,
  frames INTEGER NOT NULL,
  pixels INTEGER NOT NULL,
  memory_bytes INTEGER NOT NULL,
  state INTEGER NOT NULL DEFAULT 0,       -- JobState
  attempts INTEGER NOT NULL DEFAULT 0,
  suspect INTEGER NOT NULL DEFAULT 0,
  crashes INTEGER NOT NULL DEFAULT 0,
  worker BLOB NOT NULL DEFAULT x'');
CREATE INDEX jobs_by_project ON jobs (submission, project);

CREATE TABLE job_ends (
  job INTEGER PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
  job_end BLOB NOT NULL);                 -- JobEnd

CREATE TABLE job_inputs (
  job INTEGER PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
  inputs BLOB NOT NULL);                  -- Inputs

CREATE TABLE pieces (
  user BLOB NOT NULL,
  digest BLOB NOT NULL,
  bytes INTEGER NOT NULL,
  used_at INTEGER NOT NULL,
  PRIMARY KEY (user, digest)) WITHOUT ROWID;

CREATE TABLE piece_uses (
  submission BLOB NOT NULL REFERENCES submissions (id) ON DELETE CASCADE,
  digest BLOB NOT NULL,
  PRIMARY KEY (submission, digest)) WITHOUT ROWID;

CREATE TABLE tokens (
  name BLOB PRIMARY KEY,
  digest BLOB NOT NULL UNIQUE,            -- the token's SHA-256
  identity BLOB NOT NULL);                -- Identity
)sql";

constexpr const char* kJobKinds = R"sql(
ALTER TABLE jobs ADD COLUMN kind INTEGER NOT NULL DEFAULT 0; -- JobKind
ALTER TABLE jobs RENAME COLUMN event TO position;            -- among the project's jobs of its kind
)sql";

constexpr const char* kPieceChecksums = R"sql(
ALTER TABLE pieces ADD COLUMN checksum INTEGER; -- as a Chunk's; null for a piece from an earlier release
)sql";

constexpr const char* kMigrations[] = {kFirstTables, kJobKinds, kPieceChecksums};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenCoordinatorDatabase(const std::string& path) {
  return Database::Open(path, kMigrations);
}

}  // namespace swellgrid
