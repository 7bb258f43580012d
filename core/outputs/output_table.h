// The form of the table in which each output is declared. output_table.cc holds its rows.

#ifndef SWELLGRID_CORE_OUTPUTS_OUTPUT_TABLE_H_
#define SWELLGRID_CORE_OUTPUTS_OUTPUT_TABLE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "core/outputs/outputs.h"
#include "core/outputs/size_estimates.h"
#include "core/outputs/writers.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// The edition of an output's own files in each layout, from 1. It is 0 where the layout lacks the output.
class Editions {
 public:
  constexpr Editions(int reference, int desktop) : reference_(reference), desktop_(desktop) {}

  constexpr int In(v1::Layout layout) const { return layout == v1::LAYOUT_DESKTOP ? desktop_ : reference_; }

 private:
  int reference_;
  int desktop_;
};

// The writers that serve several outputs at once, since those share their reading or their files.
enum class SharedWriter {
  // worker/export: an image for each frame, made while the frame is in cache.
  kFrameImages,
  // event/event_writer.cc: the tables, plots and summaries of the measurements.
  kEventTables,
  // coordinator/assembly: the manifests; the cohort's tables and report.
  kManifests,
  kCohortFiles,
};

// One file at the top of a project's export.
struct TopFile {
  std::string (*name)(const v1::ProjectPlan& plan);
  TopWriterFunction* write;
};

struct OutputRow {
  v1::Output output;
  // In `--only`, in messages and in the manifests.
  std::string_view word;
  // It is stale once any of these changes.
  Sources made_from;
  Editions edition;
  bool in_default = true;
  // Which of speed, area, intensity, lineage and arrival its writers need.
  OutputSet measures;
  // What it takes in one event's folder.
  SizeEstimateFunction& bytes;
  // What writes it in each event's folder, and at the top of the export. With both, the event's files are
  // hidden parts, from which the file at the top is put together.
  std::variant<std::monostate, SharedWriter, EventWriterFunction*> event;
  std::variant<std::monostate, SharedWriter, TopFile> top;
};

// In the order of v1::Output.
std::span<const OutputRow> OutputTable();
const OutputRow& RowOf(v1::Output output);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_OUTPUT_TABLE_H_
