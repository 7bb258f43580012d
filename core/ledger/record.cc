#include "core/ledger/record.h"

#include <algorithm>
#include <utility>

#include "core/base/digest.h"
#include "core/base/version.h"
#include "core/ledger/pins.h"

namespace swellgrid {
namespace {

template <typename Record>
absl::StatusOr<Record> ReadRecord(FileSystem& files, const Path& path) {
  absl::StatusOr<std::string> contents = files.ReadFile(path);
  if (absl::IsNotFound(contents.status())) return Record();
  SG_RETURN_IF_ERROR(contents.status());
  v1::SealedRecord sealed;
  if (!sealed.ParseFromString(std::exchange(*contents, {}))) return Record();
  if (sealed.version() > kRecordVersion) {
    return BadInput(
        "{}: a later swellgrid wrote this record (version {}; this one reads {}). Use that, or another "
        "folder",
        path.string(), sealed.version(), kRecordVersion);
  }
  Record record;
  const bool whole = sealed.checksum() == Checksum().Add(AsBytes(sealed.record())).value();
  if (!whole || !record.ParseFromString(sealed.record())) return Record();
  return record;
}

int EditionIn(const v1::RecordedJob& job, v1::Output output) {
  const auto& editions = job.result().editions();
  return RecordedEdition(job.release(), editions.contains(output) ? editions.at(output) : 0);
}

// `a, b and c`, each once.
std::string ListInWords(const std::vector<std::string>& items) {
  std::vector<std::string_view> distinct;
  for (const std::string& item : items) {
    if (std::ranges::count(distinct, item) == 0) distinct.emplace_back(item);
  }
  std::string text;
  for (size_t i = 0; i < distinct.size(); ++i) {
    if (i > 0) text += i + 1 == distinct.size() ? " and " : ", ";
    text += distinct[i];
  }
  return text;
}

}  // namespace

Path ExportRecordPath(const Path& export_path) { return export_path / kHiddenFolder / "record"; }

absl::StatusOr<v1::ExportRecord> ReadExportRecord(FileSystem& files, const Path& export_path) {
  return ReadRecord<v1::ExportRecord>(files, ExportRecordPath(export_path));
}

absl::StatusOr<v1::ExportRecord> ReadRecordFile(FileSystem& files, const Path& path) {
  return ReadRecord<v1::ExportRecord>(files, path);
}

absl::StatusOr<v1::EventRecord> ReadEventRecord(FileSystem& files, const Path& event_folder) {
  return ReadRecord<v1::EventRecord>(files, event_folder / kEventRecordName);
}

absl::StatusOr<v1::FoundRecord> ReadFoundRecord(FileSystem& files, const Path& path) {
  return ReadRecord<v1::FoundRecord>(files, path);
}

absl::Status WriteRecord(FileSystem& files, const google::protobuf::MessageLite& record, const Path& path,
                         bool flush) {
  v1::SealedRecord sealed;
  sealed.set_version(kRecordVersion);
  sealed.set_record(record.SerializeAsString());
  sealed.set_checksum(Checksum().Add(AsBytes(sealed.record())).value());
  SG_ASSIGN_OR_RETURN(const auto file, files.Create(path));
  SG_RETURN_IF_ERROR(file->Append(AsBytes(sealed.SerializeAsString())));
  if (flush) SG_RETURN_IF_ERROR(file->Flush());
  return file->Close();
}

int RecordedEdition(std::string_view release, int edition) {
  return release.empty() ? 0 : std::max(edition, 1);
}

RecordedOutputs OutputsOf(const v1::EventRecord& record, const v1::EventPins& pins, v1::Layout layout) {
  RecordedOutputs outputs;
  std::vector<std::string> changed;
  for (const v1::RecordedJob& job : record.jobs()) {
    const OutputSet made = OutputSet::Of(job.outputs());
    const std::vector<std::string> of_job = ChangedInputs(job.pins(), pins, made);
    changed.insert(changed.end(), of_job.begin(), of_job.end());
    for (const v1::Output output : made.List()) {
      if (!of_job.empty() && !SameInputs(job.pins(), pins, {output})) {
        outputs.stale.Add(output);
      } else if (EditionIn(job, output) < EditionOf(output, layout)) {
        outputs.outdated.Add(output);
      } else {
        outputs.current.Add(output);
        if (job.release() != Version()) outputs.of_other_release.Add(output);
      }
    }
  }
  outputs.changed = ListInWords(changed);
  return outputs;
}

std::vector<v1::RecordedJob> CurrentJobs(const v1::EventRecord& record, OutputSet current) {
  std::vector<v1::RecordedJob> jobs;
  for (const v1::RecordedJob& job : record.jobs()) {
    const std::vector<v1::Output> outputs = (OutputSet::Of(job.outputs()) & current).List();
    if (!outputs.empty()) jobs.emplace_back(job).mutable_outputs()->Assign(outputs.begin(), outputs.end());
  }
  return jobs;
}

v1::JobResult CurrentResult(const v1::EventRecord& record, const v1::EventPins& pins, OutputSet current) {
  v1::JobResult merged;
  for (const v1::RecordedJob& job : record.jobs()) {
    if (!SameInputs(job.pins(), pins, {v1::OUTPUT_SUMMARY}) ||
        !(OutputSet::Of(job.outputs()) - current).empty())
      continue;
    // Merging would list the flags of two jobs twice.
    if (!job.result().figures().flags().empty()) merged.mutable_figures()->clear_flags();
    merged.mutable_figures()->MergeFrom(job.result().figures());
    merged.set_backend(job.result().backend());
    for (const std::string& notice : job.result().notices()) {
      if (std::count(merged.notices().begin(), merged.notices().end(), notice) == 0)
        merged.add_notices(notice);
    }
  }
  return merged;
}

std::string WordsOf(OutputSet outputs) {
  std::string words;
  for (const v1::Output output : (outputs - OutputSet{v1::OUTPUT_SUMMARY}).List()) {
    words += fmt::format("{}{}", words.empty() ? "" : ", ", WordOf(output));
  }
  return words.empty() ? "summary" : words;
}

std::string NeedsOverwrite(std::string_view changed, std::string_view results) {
  return fmt::format("{} changed since the export, so it holds stale results ({}); --overwrite replaces them",
                     changed, results);
}

std::string MadeAgainNotice(std::string_view results) {
  return fmt::format("made again, since this release corrects or adds to what an earlier one wrote: {}",
                     results);
}

std::string SupersededNotice(std::string_view path) {
  return fmt::format(
      "{} was edited, so it is kept, but its contents are out of date; move it away and run again "
      "to get the new one",
      path);
}

}  // namespace swellgrid
