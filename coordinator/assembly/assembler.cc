#include "coordinator/assembly/assembler.h"

#include <tbb/parallel_for.h>

#include <new>
#include <vector>

#include "coordinator/assembly/cohort_files.h"
#include "coordinator/assembly/event_states.h"
#include "coordinator/assembly/source_hashes.h"
#include "core/base/process/heap.h"
#include "core/ledger/pins.h"
#include "core/ledger/record.h"
#include "core/outputs/finding_files.h"
#include "core/outputs/output_table.h"
#include "core/outputs/top/manifests.h"
#include "core/project/python_json.h"
#include "core/project/writing/project_builder.h"
#include "core/stack/source_file.h"

namespace swellgrid {
namespace {

class Assembly {
 public:
  Assembly(FileSystem& files, const v1::ProjectPlan& plan, const v1::Claim& claim, const Project& project,
           TopFiles& top, EventStates states)
      : files_(files),
        plan_(plan),
        claim_(claim),
        project_(project),
        outputs_(OutputSet::Of(plan.outputs())),
        top_(top),
        record_(top.record()),
        states_(std::move(states)) {
    Pin pin(ProjectFileOf(plan).SerializeAsString(), plan.request().settings().SerializeAsString(),
            plan.stack_path(), states_.pin);
    for (const uint64_t source : HashPins(plan)) pin.Add(source);
    inputs_pin_ = pin.value();
  }

  absl::Status Run(v1::ProjectOutcome& outcome) {
    if (plan_.request().embed() && Wants(v1::OUTPUT_PROJECT)) record_.set_embedded(true);
    *record_.mutable_cohort() = CohortEntryOf(plan_, project_, states_.events);
    std::vector<Part> parts;
    for (const OutputRow& row : OutputTable()) {
      if (row.top.index() != 0) parts.push_back({.output = row.output});
    }
    // Each touches fields of the record that no other does.
    tbb::parallel_for(size_t{0}, parts.size(), [&](size_t i) { parts[i].status = Stage(parts[i]); });
    for (const Part& part : parts) outcome.mutable_notices()->Add(part.notices.begin(), part.notices.end());
    return top_.Publish(parts);
  }

 private:
  using Part = TopFiles::Part;

  // What is there is kept true, whatever `--only` says.
  bool Wants(v1::Output output) const { return outputs_.Has(output) || top_.Recorded(output) != nullptr; }

  absl::Status Stage(Part& part) {
    const OutputRow& row = RowOf(part.output);
    if (const auto* file = std::get_if<TopFile>(&row.top))
      return row.made_from == kFromTrace ? StageFromTrace(*file, part) : StageFromEvents(*file, part);
    return std::get<SharedWriter>(row.top) == SharedWriter::kManifests ? StageManifests(part)
                                                                       : StageReport(part);
  }

  absl::Status StageManifests(Part& part) {
    const bool hashed = ListsSourceHashes(plan_);
    Pin pin(inputs_pin_, hashed, plan_.version());
    for (const ExportedEvent& exported : states_.events) {
      for (const auto& [stage, seconds] : StageSecondsOf(exported)) pin.Add(stage, seconds);
    }
    for (const std::string& notice : plan_.notices()) pin.Add(notice);
    part.pin = pin.value();
    SG_RETURN_IF_ERROR(
        top_.CheckUpToDate({kManifestCsvName, kManifestJsonName, kManifestMarkdownName}, part));
    // A project of found waves carries its recording's timeline.
    const bool has_timeline = project_.archive().Find(kTimelineEntry).has_value();
    if (has_timeline) SG_RETURN_IF_ERROR(top_.CheckUpToDate({kTimelineName}, part));
    if (!part.remade) return absl::OkStatus();
    if (has_timeline) {
      SG_ASSIGN_OR_RETURN(const std::string timeline, ReadJsonText(project_.archive(), kTimelineEntry));
      SG_RETURN_IF_ERROR(top_.staging().Write(part.output, std::string(kTimelineName), timeline));
    }
    ManifestInputs inputs{.project = project_,
                          .settings = plan_.request().settings(),
                          .frames = plan_.frames(),
                          .stack_location = plan_.stack_path(),
                          .events = states_.events,
                          .notices = {plan_.notices().begin(), plan_.notices().end()}};
    if (hashed) {
      SG_ASSIGN_OR_RETURN(inputs.source_sha256, SourceHashes(files_, plan_, claim_, record_));
    }
    ReturnFreedMemory(plan_.frames().frames_size());
    const Manifests manifests = MakeManifests(inputs);
    SG_RETURN_IF_ERROR(top_.staging().Write(part.output, std::string(kManifestCsvName), manifests.csv));
    SG_RETURN_IF_ERROR(top_.staging().Write(part.output, std::string(kManifestJsonName), manifests.json));
    return top_.staging().Write(part.output, std::string(kManifestMarkdownName), manifests.markdown);
  }

  // Like an event's outputs, it is replaced for other inputs only with --overwrite.
  absl::Status StageFromTrace(const TopFile& file, Part& part) {
    const std::string name = file.name(plan_);
    part.pin = TraceTablePin(plan_, project_);
    const v1::RecordedFile* old = top_.Recorded(part.output);
    if (old != nullptr && !files_.LinkStat(top_.folder() / name).ok()) old = nullptr;
    const bool outdated = old != nullptr && top_.IsOutdated(*old) &&
                          (old->pin() == part.pin || old->pin() == TraceTablePin(plan_, project_, true));
    const bool stale = old != nullptr && !outdated && old->pin() != part.pin;
    if (!(outputs_.Has(part.output) || outdated) || !plan_.has_trace() || !project_.calibration().fps) {
      if (stale)
        part.notices.push_back(
            fmt::format("{} is from an earlier run with another trace or frame rate", name));
      return absl::OkStatus();
    }
    if (stale && !plan_.request().overwrite())
      return absl::InvalidArgumentError(NeedsOverwrite("the trace or the frame rate", name));
    SG_RETURN_IF_ERROR(top_.CheckUpToDate({name}, part));
    if (outdated && part.notices.empty()) part.notices.push_back(MadeAgainNotice(name));
    return WriteIfRemade(file, part);
  }

  absl::Status StageFromEvents(const TopFile& file, Part& part) {
    if (!Wants(part.output)) return absl::OkStatus();
    Pin pin(inputs_pin_, EmbedsFrames(), plan_.trace().path());
    if (part.output == v1::OUTPUT_NWB) {
      pin.Add(plan_.trace().size(), plan_.trace().modified_ns());
      for (const v1::SheetCell& cell : plan_.request().sheet_row()) pin.Add(cell.column(), cell.value());
    }
    part.pin = pin.value();
    SG_RETURN_IF_ERROR(top_.CheckUpToDate({file.name(plan_)}, part));
    return WriteIfRemade(file, part);
  }

  bool EmbedsFrames() const { return record_.embedded() || project_.embeds_sources(); }

  absl::Status WriteIfRemade(const TopFile& file, const Part& part) {
    if (!part.remade) return absl::OkStatus();
    SG_ASSIGN_OR_RETURN(const auto out, top_.staging().Create(part.output, file.name(plan_)));
    SG_RETURN_IF_ERROR(file.write({files_, plan_, project_, states_.events, EmbedsFrames()}, *out));
    return out->Close();
  }

  absl::Status StageReport(Part& part) {
    const bool wanted =
        plan_.owns_output() ? Wants(v1::OUTPUT_REPORT) : top_.Recorded(v1::OUTPUT_REPORT) != nullptr;
    if (!wanted) return absl::OkStatus();
    const CohortMember member{.entry = record_.cohort()};
    return StageCohort(files_, {&member, 1}, plan_.owns_output() ? plan_.request().metadata() : "",
                       outputs_.Has(v1::OUTPUT_FIGURES), top_, part);
  }

  FileSystem& files_;
  const v1::ProjectPlan& plan_;
  const v1::Claim& claim_;
  const Project& project_;
  const OutputSet outputs_;
  TopFiles& top_;
  v1::ExportRecord& record_;
  const EventStates states_;
  uint64_t inputs_pin_ = 0;
};

absl::Status OpenAndAssemble(FileSystem& files, const v1::ProjectPlan& plan, const v1::Claim& claim,
                             v1::ProjectOutcome& outcome) try {
  SG_ASSIGN_OR_RETURN(const std::unique_ptr<TopFiles> top, TopFiles::Open(files, plan, claim));
  SG_ASSIGN_OR_RETURN(const auto project, OpenProject(files, plan));
  SG_RETURN_IF_ERROR(CheckUnchanged(ProjectFileOf(plan), project->archive().info()));
  // The written project is as large again, and the system fills pages that were just freed fastest.
  if (plan.stack_embedded()) ForgetInflatedFrames(project->archive());
  if (std::ssize(project->events()) != plan.events_size() || outcome.events_size() != plan.events_size()) {
    return BadInput("the project's events are not those that were admitted");
  }
  SG_ASSIGN_OR_RETURN(EventStates states, ReadEventStates(files, plan, *project, top->record(), outcome));
  const int lost = states.lost;
  SG_RETURN_IF_ERROR(Assembly(files, plan, claim, *project, *top, std::move(states)).Run(outcome));
  if (lost == 0) return absl::OkStatus();
  return absl::DataLossError(fmt::format(
      "the results of {} of its events were deleted during the run; give the same command again", lost));
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError(
      "there is not enough memory to write its manifests, project and report");
}

}  // namespace

v1::ProjectOutcome Assemble(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                            v1::ProjectOutcome outcome) {
  const absl::Status assembled = OpenAndAssemble(files, project, claim, outcome);
  outcome.set_error(assembled.ok() ? "" : Message(Within(project.name(), assembled)));
  return outcome;
}

}  // namespace swellgrid
