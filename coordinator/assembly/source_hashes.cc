#include "coordinator/assembly/source_hashes.h"

#include <algorithm>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "core/ledger/claim.h"
#include "core/ledger/pins.h"
#include "core/ledger/record.h"
#include "core/stack/find_stack.h"

namespace swellgrid {
namespace {

// By the file's pin.
using KnownHashes = std::unordered_map<uint64_t, std::string>;

constexpr std::string_view kKeptHashesPrefix = "source-hashes-";

void AddHashes(const v1::ExportRecord& record, KnownHashes& known) {
  for (const v1::SourceHash& hash : record.source_hashes()) known[hash.pin()] = hash.sha256();
}

void RecordHash(uint64_t pin, const std::string& sha256, v1::ExportRecord& record) {
  v1::SourceHash& hash = *record.add_source_hashes();
  hash.set_pin(pin);
  hash.set_sha256(sha256);
}

std::vector<int> UnhashedFiles(std::span<const uint64_t> pins, const KnownHashes& known) {
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(pins); ++i) {
    if (!known.contains(pins[i])) indices.push_back(i);
  }
  return indices;
}

bool IsSha256(const std::string& text) {
  return text.size() == 64 && std::ranges::all_of(text, absl::ascii_isxdigit);
}

}  // namespace

bool ListsSourceHashes(const v1::ProjectPlan& project) {
  return project.request().hash_sources() || project.request().settings().layout() == v1::LAYOUT_DESKTOP;
}

void PlanSourceHashes(FileSystem& files, v1::ProjectPlan& project) {
  if (!ListsSourceHashes(project)) return;
  KnownHashes known;
  AddHashes(ReadExportRecord(files, project.export_path()).value_or(v1::ExportRecord()), known);
  const std::vector<int> unhashed = UnhashedFiles(HashPins(project), known);
  project.mutable_unhashed_files()->Assign(unhashed.begin(), unhashed.end());
}

v1::FrameTable OnlyFiles(const v1::FrameTable& table, std::span<const int> indices) {
  v1::FrameTable part;
  part.set_height(table.height());
  part.set_width(table.width());
  part.set_pixel_type(table.pixel_type());
  part.set_frame_count(table.frame_count());
  for (const int index : indices) *part.add_files() = table.files(index);
  return part;
}

absl::Status KeepSourceHashes(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                              std::span<const int> indices, const v1::JobResult& result) {
  if (result.sha256_size() != std::ssize(indices) || !std::ranges::all_of(result.sha256(), IsSha256))
    return BadInput("the worker did not give a SHA-256 for each file");
  const std::vector<uint64_t> pins = HashPins(project);
  v1::ExportRecord kept;
  for (int i = 0; i < result.sha256_size(); ++i) RecordHash(pins[indices[i]], result.sha256(i), kept);
  const Path path = ClaimFolder(project, claim) / fmt::format("{}{}", kKeptHashesPrefix, indices.front());
  SG_RETURN_IF_ERROR(files.RemoveTree(path));
  return WriteRecord(files, kept, path, /*flush=*/false);
}

absl::StatusOr<std::vector<std::string>> SourceHashes(FileSystem& files, const v1::ProjectPlan& project,
                                                      const v1::Claim& claim, v1::ExportRecord& record) {
  KnownHashes known;
  AddHashes(record, known);
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> names, files.List(ClaimFolder(project, claim)));
  for (const std::string& name : names) {
    if (!name.starts_with(kKeptHashesPrefix)) continue;
    SG_ASSIGN_OR_RETURN(const v1::ExportRecord kept,
                        ReadRecordFile(files, ClaimFolder(project, claim) / name));
    AddHashes(kept, known);
  }
  const std::vector<uint64_t> pins = HashPins(project);
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> fresh,
                      HashSources(files, OnlyFiles(project.frames(), UnhashedFiles(pins, known))));
  std::vector<std::string> hashes;
  record.clear_source_hashes();
  auto next = fresh.begin();
  for (const uint64_t pin : pins) {
    hashes.push_back(known.contains(pin) ? known[pin] : *next++);
    RecordHash(pin, hashes.back(), record);
  }
  return hashes;
}

}  // namespace swellgrid
