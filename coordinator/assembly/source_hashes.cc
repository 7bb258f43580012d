#include "coordinator/assembly/source_hashes.h"

#include <unordered_map>

#include "core/ledger/claim.h"
#include "core/ledger/pins.h"
#include "core/ledger/record.h"
#include "core/stack/find_stack.h"

namespace swellgrid {
namespace {

Path AheadPath(const v1::ProjectPlan& project, const v1::Claim& claim) {
  return ClaimFolder(project, claim) / "source-hashes";
}

}  // namespace

bool ListsSourceHashes(const v1::ProjectPlan& project) {
  return project.request().hash_sources() || project.request().settings().layout() == v1::LAYOUT_DESKTOP;
}

void HashSourcesAhead(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim) {
  absl::StatusOr<v1::ExportRecord> record = ReadExportRecord(files, project.export_path());
  if (!record.ok() || !SourceHashes(files, project, claim, *record).ok()) return;
  WriteRecord(files, *record, AheadPath(project, claim), /*flush=*/false).IgnoreError();
}

absl::StatusOr<std::vector<std::string>> SourceHashes(FileSystem& files, const v1::ProjectPlan& project,
                                                      const v1::Claim& claim, v1::ExportRecord& record) {
  SG_ASSIGN_OR_RETURN(const v1::ExportRecord ahead, ReadRecordFile(files, AheadPath(project, claim)));
  std::unordered_map<uint64_t, std::string> known;
  for (const v1::SourceHash& hash : record.source_hashes()) known[hash.pin()] = hash.sha256();
  for (const v1::SourceHash& hash : ahead.source_hashes()) known[hash.pin()] = hash.sha256();
  const std::vector<uint64_t> pins = SourcePins(project.frames());
  v1::FrameTable unknown;
  for (size_t i = 0; i < pins.size(); ++i) {
    if (!known.contains(pins[i])) *unknown.add_files() = project.frames().files(i);
  }
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> fresh, HashSources(files, unknown));
  std::vector<std::string> hashes;
  record.clear_source_hashes();
  auto next = fresh.begin();
  for (const uint64_t pin : pins) {
    hashes.push_back(known.contains(pin) ? known[pin] : *next++);
    v1::SourceHash& hash = *record.add_source_hashes();
    hash.set_pin(pin);
    hash.set_sha256(hashes.back());
  }
  return hashes;
}

}  // namespace swellgrid
