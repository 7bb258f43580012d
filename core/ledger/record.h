// What an export remembers of the files that we wrote into it.

#ifndef SWELLGRID_CORE_LEDGER_RECORD_H_
#define SWELLGRID_CORE_LEDGER_RECORD_H_

#include <optional>
#include <string>
#include <string_view>

#include "core/base/file_system.h"
#include "core/outputs/outputs.h"
#include "swellgrid/v1/record.pb.h"

namespace swellgrid {

// A record of version 1 has no editions and no named inputs, and is read as it is.
inline constexpr int kRecordVersion = 2;
// In the export: it holds the export's record and its lock.
inline constexpr std::string_view kHiddenFolder = ".swellgrid";
// In each event's folder.
inline constexpr std::string_view kEventRecordName = ".swellgrid-record";

// These share their sidecar.
inline constexpr OutputSet kAnalysisOutputs = {v1::OUTPUT_ANALYSIS, v1::OUTPUT_ANALYSIS_OVERLAYS};

// At the top of an export: the manifests, the cohort table and the report.
inline constexpr OutputSet kOverviews = {v1::OUTPUT_SUMMARY, v1::OUTPUT_REPORT};

Path ExportRecordPath(const Path& export_path);

// A record that is missing, or that a power cut left short, reads as an empty one. One of a later version is
// an error.
absl::StatusOr<v1::ExportRecord> ReadExportRecord(FileSystem& files, const Path& export_path);
absl::StatusOr<v1::ExportRecord> ReadRecordFile(FileSystem& files, const Path& path);
absl::StatusOr<v1::EventRecord> ReadEventRecord(FileSystem& files, const Path& event_folder);
absl::StatusOr<v1::FoundRecord> ReadFoundRecord(FileSystem& files, const Path& path);

// Writes a new file.
absl::Status WriteRecord(FileSystem& files, const google::protobuf::MessageLite& record, const Path& path,
                         bool flush);

// The edition in which a recorded output was made. `release` and `edition` are as the record has them.
int RecordedEdition(std::string_view release, int edition);

// The outputs that a record has, against the pins that hold now.
struct RecordedOutputs {
  OutputSet current;
  // Made from other inputs. `changed` names those, as in `the masks and the ROI`.
  OutputSet stale;
  std::string changed;
  // Made from the same inputs, in an edition that this release has corrected or added to.
  OutputSet outdated;
  // Those of `current` that another release made.
  OutputSet of_other_release;

  OutputSet all() const { return current | stale | outdated; }
};
RecordedOutputs OutputsOf(const v1::EventRecord& record, const v1::EventPins& pins, v1::Layout layout);

// The jobs that have any of the `current` outputs, each with only those.
std::vector<v1::RecordedJob> CurrentJobs(const v1::EventRecord& record, OutputSet current);
// The figures and notices of the jobs that measured with these pins and whose outputs are all `current`, as
// one result.
v1::JobResult CurrentResult(const v1::EventRecord& record, const v1::EventPins& pins, OutputSet current);

// `masks, speed`; the summary is named only when it is alone.
std::string WordsOf(OutputSet outputs);
// What to tell the user: of results that may not be replaced though their inputs `changed`; of outdated ones
// that are being replaced; and of a file that is RecordedFile::superseded.
std::string NeedsOverwrite(std::string_view changed, std::string_view results);
std::string MadeAgainNotice(std::string_view results);
std::string SupersededNotice(std::string_view path);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_LEDGER_RECORD_H_
