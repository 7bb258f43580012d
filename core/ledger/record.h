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

inline constexpr int kRecordVersion = 1;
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

// Writes a new file.
absl::Status WriteRecord(FileSystem& files, const google::protobuf::MessageLite& record, const Path& path,
                         bool flush);

// The outputs that a record has, against the pins that hold now.
struct RecordedOutputs {
  OutputSet current;
  OutputSet stale;
  // Those of `current` that another release made, and which release the last of them was.
  OutputSet of_other_release;
  std::string other_release;
};
RecordedOutputs OutputsOf(const v1::EventRecord& record, const v1::EventPins& pins);

// The jobs that have any current output, each with only those.
std::vector<v1::RecordedJob> CurrentJobs(const v1::EventRecord& record, const v1::EventPins& pins);
// The figures and notices of the jobs whose outputs are all current, as one result.
v1::JobResult CurrentResult(const v1::EventRecord& record, const v1::EventPins& pins);

// `masks, speed`; the summary is named only when it is alone.
std::string WordsOf(OutputSet outputs);
// What to tell the user of stale outputs that may not be replaced.
std::string NeedsOverwrite(std::string_view what);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_LEDGER_RECORD_H_
