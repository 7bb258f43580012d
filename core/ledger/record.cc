#include "core/ledger/record.h"

#include <algorithm>

#include "core/base/digest.h"
#include "core/base/version.h"
#include "core/ledger/pins.h"
#include "core/outputs/manifests.h"

namespace swellgrid {
namespace {

template <typename Record>
absl::StatusOr<Record> ReadRecord(FileSystem& files, const Path& path) {
  const absl::StatusOr<std::string> contents = files.ReadFile(path);
  if (absl::IsNotFound(contents.status())) return Record();
  SG_RETURN_IF_ERROR(contents.status());
  v1::SealedRecord sealed;
  if (!sealed.ParseFromString(*contents)) return Record();
  if (sealed.version() > kRecordVersion) {
    return BadInput(
        "{}: a later swellgrid wrote this record (version {}; this one reads {}). Use that, or another "
        "folder",
        path.string(), sealed.version(), kRecordVersion);
  }
  Record record;
  const bool whole = sealed.checksum() == Checksum().Add(AsBytes(sealed.record())).value();
  return whole && record.ParseFromString(sealed.record()) ? record : Record();
}

bool IsCurrent(const v1::RecordedJob& job, const v1::EventPins& pins, int output) {
  return PinOf(job.pins(), static_cast<v1::Output>(output)) == PinOf(pins, static_cast<v1::Output>(output));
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

RecordedOutputs OutputsOf(const v1::EventRecord& record, const v1::EventPins& pins) {
  RecordedOutputs outputs;
  for (const v1::RecordedJob& job : record.jobs()) {
    for (const v1::Output output : OutputSet::Of(job.outputs()).List()) {
      (IsCurrent(job, pins, output) ? outputs.current : outputs.stale).Add(output);
      if (!IsCurrent(job, pins, output) || job.release() == Version()) continue;
      outputs.of_other_release.Add(output);
      outputs.other_release = ReleaseName(job.release());
    }
  }
  return outputs;
}

std::vector<v1::RecordedJob> CurrentJobs(const v1::EventRecord& record, const v1::EventPins& pins) {
  std::vector<v1::RecordedJob> jobs;
  for (v1::RecordedJob job : record.jobs()) {
    auto& outputs = *job.mutable_outputs();
    const auto stale = [&](int output) { return !IsCurrent(job, pins, output); };
    outputs.erase(std::remove_if(outputs.begin(), outputs.end(), stale), outputs.end());
    if (!outputs.empty()) jobs.push_back(std::move(job));
  }
  return jobs;
}

v1::JobResult CurrentResult(const v1::EventRecord& record, const v1::EventPins& pins) {
  v1::JobResult merged;
  for (const v1::RecordedJob& job : record.jobs()) {
    if (job.pins().measurements() != pins.measurements() ||
        !std::all_of(job.outputs().begin(), job.outputs().end(),
                     [&](int output) { return IsCurrent(job, pins, output); })) {
      continue;
    }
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

std::string NeedsOverwrite(std::string_view what) {
  return fmt::format("the export holds results from other inputs or options ({}); --overwrite replaces them",
                     what);
}

}  // namespace swellgrid
