#include "coordinator/assembly/assembler.h"

#include <tbb/parallel_for.h>

#include <array>
#include <new>

#include "coordinator/admission/export_target.h"
#include "coordinator/assembly/cohort_files.h"
#include "coordinator/assembly/event_states.h"
#include "coordinator/assembly/source_hashes.h"
#include "coordinator/assembly/written_project.h"
#include "core/ledger/pins.h"
#include "core/ledger/record.h"
#include "core/outputs/overrides.h"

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
    Pin pin(kResultsEdition, plan.project().SerializeAsString(),
            plan.request().settings().SerializeAsString(), plan.stack_path(), states_.pin);
    for (const uint64_t source : SourcePins(plan.frames())) pin.Add(source);
    inputs_pin_ = pin.value();
  }

  absl::Status Run(v1::ProjectOutcome& outcome) {
    if (plan_.request().embed() && Wants(v1::OUTPUT_PROJECT)) record_.set_embedded(true);
    *record_.mutable_cohort() = CohortEntryOf(plan_, states_.events);
    // Each touches fields of the record that no other does.
    constexpr std::array kStages = {&Assembly::StageManifests, &Assembly::StageTrace, &Assembly::StageProject,
                                    &Assembly::StageReport};
    std::array<Part, kStages.size()> parts;
    tbb::parallel_for(size_t{0}, parts.size(),
                      [&](size_t i) { parts[i].status = (this->*kStages[i])(parts[i]); });
    for (const Part& part : parts) outcome.mutable_notices()->Add(part.notices.begin(), part.notices.end());
    return top_.Publish(parts);
  }

 private:
  using Part = TopFiles::Part;

  // What is there is kept true, whatever `--only` says.
  bool Wants(v1::Output output) const { return outputs_.Has(output) || top_.Recorded(output) != nullptr; }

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
    if (!part.remade) return absl::OkStatus();
    ManifestInputs inputs{.project = project_,
                          .settings = plan_.request().settings(),
                          .frames = plan_.frames(),
                          .stack_location = plan_.stack_path(),
                          .events = states_.events,
                          .notices = {plan_.notices().begin(), plan_.notices().end()}};
    if (hashed) {
      SG_ASSIGN_OR_RETURN(inputs.source_sha256, SourceHashes(files_, plan_, claim_, record_));
    }
    const Manifests manifests = MakeManifests(inputs);
    SG_RETURN_IF_ERROR(top_.staging().Write(part.output, std::string(kManifestCsvName), manifests.csv));
    SG_RETURN_IF_ERROR(top_.staging().Write(part.output, std::string(kManifestJsonName), manifests.json));
    return top_.staging().Write(part.output, std::string(kManifestMarkdownName), manifests.markdown);
  }

  absl::Status StageTrace(Part& part) {
    const TraceChoice choice = TraceChoiceOf(project_, plan_.request().settings());
    const std::optional<double> fps = project_.calibration().fps;
    const int frames = plan_.frames().frame_count();
    part.output = v1::OUTPUT_TRACE;
    Pin pin(kResultsEdition, plan_.trace().size(), plan_.trace().modified_ns(), choice.channel.number,
            choice.offset_sec, fps.value_or(0), frames);
    if (!choice.channel.typed.empty()) pin.Add(choice.channel.typed);
    part.pin = pin.value();
    const v1::RecordedFile* old = top_.Recorded(part.output);
    const bool stale = old != nullptr && old->pin() != part.pin &&
                       files_.LinkStat(Path(plan_.export_path()) / kTraceTableName).ok();
    if (!outputs_.Has(part.output) || !plan_.has_trace() || !fps) {
      if (stale)
        part.notices.push_back(
            fmt::format("{} is from an earlier run with another trace or frame rate", kTraceTableName));
      return absl::OkStatus();
    }
    if (stale && !plan_.request().overwrite())
      return absl::InvalidArgumentError(NeedsOverwrite(kTraceTableName));
    SG_RETURN_IF_ERROR(top_.CheckUpToDate({kTraceTableName}, part));
    // The record does not say which release made it.
    if (plan_.request().overwrite()) part.remade = true;
    if (!part.remade) return absl::OkStatus();
    SG_ASSIGN_OR_RETURN(const auto trace, Trace::Open(files_, plan_.trace().path(), choice.channel));
    SG_ASSIGN_OR_RETURN(const std::string table, MakeTraceTable(*trace, frames, *fps, choice.offset_sec));
    SG_ASSIGN_OR_RETURN(const FileInfo info, files_.Stat(plan_.trace().path()));
    SG_RETURN_IF_ERROR(CheckUnchanged(plan_.trace(), info));
    return top_.staging().Write(part.output, std::string(kTraceTableName), table);
  }

  absl::Status StageProject(Part& part) {
    if (!Wants(v1::OUTPUT_PROJECT)) return absl::OkStatus();
    const bool embed = record_.embedded() || project_.embeds_sources();
    const std::string name = WrittenProjectName(plan_);
    part.output = v1::OUTPUT_PROJECT;
    part.pin = Pin(inputs_pin_, embed, plan_.trace().path()).value();
    SG_RETURN_IF_ERROR(top_.CheckUpToDate({name}, part));
    if (!part.remade) return absl::OkStatus();
    SG_ASSIGN_OR_RETURN(const auto out, top_.staging().Create(part.output, name));
    SG_RETURN_IF_ERROR(WriteProjectWithResults(files_, plan_, project_, states_.events, embed, *out));
    return out->Close();
  }

  absl::Status StageReport(Part& part) {
    const bool wanted =
        plan_.owns_output() ? Wants(v1::OUTPUT_REPORT) : top_.Recorded(v1::OUTPUT_REPORT) != nullptr;
    if (!wanted) return absl::OkStatus();
    const CohortMember member{.entry = record_.cohort()};
    return StageCohort(files_, {&member, 1}, plan_.owns_output() ? plan_.request().metadata() : "", top_,
                       part);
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
  SG_RETURN_IF_ERROR(CheckUnchanged(plan.project(), project->archive().info()));
  if (std::ssize(project->events()) != plan.events_size() || outcome.events_size() != plan.events_size()) {
    return BadInput("the project's events are not those that were admitted");
  }
  SG_ASSIGN_OR_RETURN(EventStates states, ReadEventStates(files, plan, *project, top->record(), outcome));
  return Assembly(files, plan, claim, *project, *top, std::move(states)).Run(outcome);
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
