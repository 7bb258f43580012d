#include "coordinator/admission/event_admission.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "coordinator/admission/disk_estimate.h"
#include "core/base/unicode.h"
#include "core/ledger/nfs_steps.h"
#include "core/ledger/pins.h"
#include "core/ledger/record.h"
#include "core/ledger/replacement.h"
#include "core/project/safe_name.h"
#include "core/results/nearby_events.h"
#include "core/results/signal_frames.h"

namespace swellgrid {
namespace {

constexpr OutputSet kSummary = {v1::OUTPUT_SUMMARY};

// An event's folder as it is found.
struct Holdings {
  Path folder;
  v1::EventRecord record;
  RecordedOutputs outputs;
  OutputSet incomplete;
  std::vector<v1::RecordedFile> edited;
};

absl::StatusOr<Holdings> Survey(FileSystem& files, const v1::ProjectPlan& plan, const v1::EventPlan& event) {
  Holdings held;
  if (plan.export_path().empty()) return held;
  held.folder = Path(plan.export_path()) / event.outcome().folder();
  SG_ASSIGN_OR_RETURN(const std::optional<FileInfo> info, StatIfThere(files, held.folder));
  if (!info) return held;
  if (info->kind != FileInfo::Kind::kFolder || files.LinkStat(held.folder / kHiddenFolder).ok()) {
    return BadInput("{} is in the way of the event's folder; move it away", held.folder.string());
  }
  SG_ASSIGN_OR_RETURN(held.record, ReadEventRecord(files, held.folder));
  held.outputs = OutputsOf(held.record, event.pins(), plan.request().settings().layout());
  std::vector<absl::StatusOr<Condition>> conditions(held.record.files_size());
  tbb::parallel_for(0, held.record.files_size(),
                    [&](int i) { conditions[i] = ConditionOf(files, held.folder, held.record.files(i)); });
  for (int i = 0; i < held.record.files_size(); ++i) {
    SG_ASSIGN_OR_RETURN(const Condition condition, conditions[i]);
    const v1::WrittenFile& file = held.record.files(i).written();
    if (condition == Condition::kEdited) held.edited.push_back(held.record.files(i));
    const bool usable = condition == Condition::kIntact ||
                        (condition == Condition::kEdited && !PartOutputs().Has(file.output()));
    if (!usable) held.incomplete.Add(file.output());
  }
  return held;
}

// The outputs that a job must make for the folder to have all of `wanted`, `renewed` anew where wanted, and
// nothing outdated. With none there is no job.
OutputSet ToMake(OutputSet wanted, OutputSet renewed, const Holdings& held, OutputSet in_layout) {
  // A file that several outputs share is recorded under one of them.
  for (const OutputSet sharing : {kMetricOutputs, kAnalysisOutputs}) {
    if (wanted.HasAny(sharing)) wanted = wanted | (sharing & held.incomplete & held.outputs.current);
  }
  // The parts sum up the metrics that their job made, so they are made together too.
  const OutputSet together = kMetricOutputs | PartOutputs();
  // Whatever `--only` says, unless that would take along stale outputs that the user did not ask to replace.
  wanted = wanted | (held.outputs.outdated - (held.outputs.stale.HasAny(together) ? together : OutputSet()));
  OutputSet make = (wanted | kSummary) - (held.outputs.current - held.incomplete - renewed);
  if (make.empty()) return make;
  if (make.HasAny(together)) make = make | (held.outputs.all() & together & in_layout);
  return make | kSummary;
}

void SetOutputs(OutputSet outputs, google::protobuf::RepeatedField<int>& field) {
  for (const v1::Output output : outputs.List()) field.Add(output);
}

absl::Status PinEvent(const EventAdmission& admission, const Event& event, v1::EventPlan& planned) {
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> notices, admission.project.CheckEvent(event));
  Project::DigestParts parts;
  SG_ASSIGN_OR_RETURN(*planned.mutable_digest(), admission.project.EventDigest(event, &parts));
  // The coordinator admits an uploaded recording's events, and cannot read its frames as files.
  SG_ASSIGN_OR_RETURN(const uint64_t sample, admission.plan.has_recording() ? admission.plan.stack_sample() :
                      SampleOf(admission.files, admission.plan.frames(), event.frames));
  *planned.mutable_pins() = PinsOf(
      admission.plan, {admission.project, event, admission.source_pins, planned.digest(), parts, sample});
  planned.mutable_outcome()->mutable_notices()->Add(notices.begin(), notices.end());
  return absl::OkStatus();
}

absl::Status AddCalibrationNotices(const EventAdmission& admission, const Event& event,
                                   v1::EventOutcome& outcome) {
  SG_ASSIGN_OR_RETURN(const auto roi, admission.project.Roi(event));
  SG_ASSIGN_OR_RETURN(const auto notices, CalibrationNotices(event, roi != nullptr, admission.choice));
  outcome.mutable_notices()->Add(notices.begin(), notices.end());
  return absl::OkStatus();
}

// What the wave's signal and DC shift need beyond the event itself.
void AddSurroundings(const EventAdmission& admission, const Event& event, v1::Job& job) {
  std::vector<FrameIndex> frames = ExtraSignalFrames(event, admission.plan.frames().frame_count());
  for (FrameIndex frame = event.baseline_and_frames().first; frame <= event.frames.last; ++frame)
    frames.push_back(frame);
  std::ranges::sort(frames);
  for (const FrameIndex frame : frames) job.add_read_frames(frame.value());
  if (!job.has_trace()) return;
  for (const NearbyEvent& earlier : EventsBefore(event, admission.project.events())) {
    v1::EarlierEvent& added = *job.add_earlier_events();
    added.set_label(earlier.label);
    added.set_start_sec(earlier.start_sec);
    added.set_end_sec(earlier.end_sec);
  }
}

void AddJob(const EventAdmission& admission, const Event& event, OutputSet make, v1::EventPlan& planned) {
  const v1::ProjectPlan& plan = admission.plan;
  v1::Job& job = *planned.mutable_job();
  job.set_project_path(ProjectFileOf(plan).path());
  job.set_event_id(event.id);
  job.set_event_digest(planned.digest());
  *job.mutable_settings() = plan.request().settings();
  SetOutputs(make - kSummary, *job.mutable_outputs());
  SetOutputs(make & admission.choice.required, *job.mutable_required());
  if (plan.has_trace()) *job.mutable_trace() = plan.trace();
  if (MeasuredFor(make).Has(v1::OUTPUT_ARRIVAL)) AddSurroundings(admission, event, job);
  planned.set_job_frames(event.baseline_and_frames().size());
  planned.set_estimated_bytes(EstimateEventBytes(plan, event, make));
}

// Assembly speaks of those that are superseded.
void NoteEditedFiles(std::vector<v1::RecordedFile> edited, v1::EventOutcome& outcome) {
  std::erase_if(edited, [](const v1::RecordedFile& file) { return file.superseded(); });
  if (edited.empty()) return;
  outcome.add_notices(fmt::format("edited since the export, and left so: {}{}",
                                  edited.front().written().path(),
                                  edited.size() == 1 ? "" : fmt::format(" and {} more", edited.size() - 1)));
}

absl::Status PlanWork(const EventAdmission& admission, const Event& event, const Holdings& held,
                      v1::EventPlan& planned) {
  const v1::Request& request = admission.plan.request();
  v1::EventOutcome& outcome = *planned.mutable_outcome();
  SG_RETURN_IF_ERROR(AddCalibrationNotices(admission, event, outcome));
  const OutputSet wanted = (admission.choice.outputs & EventOutputs()) - kSummary;
  const OutputSet in_layout = OutputsIn(request.settings().layout());
  OutputSet renewed = request.overwrite() ? held.outputs.of_other_release : OutputSet();
  // It was left out for want of ffmpeg, which may have been installed since.
  const auto is_movie = [](const v1::RecordedFile& file) {
    return file.written().output() == v1::OUTPUT_MOVIE;
  };
  if (held.outputs.current.Has(v1::OUTPUT_MOVIE) && std::ranges::none_of(held.record.files(), is_movie))
    renewed.Add(v1::OUTPUT_MOVIE);
  const OutputSet make = ToMake(wanted, renewed, held, in_layout);
  // What another layout left, and this one lacks, can only go.
  const OutputSet replaced = make.empty() ? make : (make | (kAllOutputs - in_layout)) & held.outputs.stale;
  if (!replaced.empty() && !request.overwrite())
    return absl::InvalidArgumentError(NeedsOverwrite(held.outputs.changed, WordsOf(replaced)));
  for (const v1::RecordedFile& file : held.edited) {
    if ((replaced | (PartOutputs() & make)).Has(file.written().output()))
      return EditedFileInTheWay(held.folder / file.written().path());
  }
  NoteEditedFiles(held.edited, outcome);
  const OutputSet corrected = make & held.outputs.outdated;
  if (!corrected.empty()) outcome.add_notices(MadeAgainNotice(WordsOf(corrected)));
  SetOutputs(wanted - make, *planned.mutable_up_to_date());
  SetOutputs(replaced | corrected | (make & renewed), *planned.mutable_replaced());
  if (make.empty()) {
    outcome.set_state(v1::EventOutcome::STATE_UP_TO_DATE);
    *outcome.mutable_figures() = CurrentResult(held.record, planned.pins(), held.outputs.current).figures();
  } else {
    AddJob(admission, event, make, planned);
  }
  return absl::OkStatus();
}

absl::Status PlanEvent(const EventAdmission& admission, const Event& event, bool selected,
                       v1::EventPlan& planned) {
  SG_RETURN_IF_ERROR(PinEvent(admission, event, planned));
  SG_ASSIGN_OR_RETURN(const Holdings held, Survey(admission.files, admission.plan, planned));
  SetOutputs(held.incomplete, *planned.mutable_incomplete());
  return selected ? PlanWork(admission, event, held, planned) : absl::OkStatus();
}

std::string AsCompared(const std::string& name) { return Composed(Trimmed(name)); }

}  // namespace

v1::EventPlan EventAdmission::Admit(const Event& event) const {
  v1::EventPlan planned;
  v1::EventOutcome& outcome = *planned.mutable_outcome();
  outcome.set_id(event.id);
  outcome.set_label(event.label);
  outcome.set_folder(event.folder);
  outcome.set_first_frame(event.frames.first.value());
  outcome.set_last_frame(event.frames.last.value());
  const auto& names = plan.request().events();
  const bool selected = names.empty() || std::any_of(names.begin(), names.end(), [&](const auto& name) {
                          return IsNamedBy(outcome, name);
                        });
  const absl::Status admitted = PlanEvent(*this, event, selected, planned);
  outcome.set_error(Message(admitted));
  if (!admitted.ok()) outcome.set_state(v1::EventOutcome::STATE_FAILED);
  if (!selected) outcome.set_state(v1::EventOutcome::STATE_NOT_SELECTED);
  return planned;
}

void AdmitEvents(FileSystem& files, const Project& project, OutputChoice choice, v1::ProjectPlan& plan) {
  const std::vector<uint64_t> source_pins = SourcePins(plan.frames());
  const EventAdmission admission{files, project, plan, choice, source_pins};
  std::vector<v1::EventPlan> events(project.events().size());
  tbb::parallel_for(size_t{0}, events.size(),
                    [&](size_t i) { events[i] = admission.Admit(project.events()[i]); });
  for (v1::EventPlan& event : events) *plan.add_events() = std::move(event);
  plan.set_estimated_bytes(EstimateAssemblyBytes(plan, plan.request().embed() || project.embeds_sources()));
}

absl::StatusOr<OutputChoice> OutputChoiceOf(const v1::Request& request, bool of_recording) {
  const std::string only = request.only().empty() ? "default" : request.only();
  SG_ASSIGN_OR_RETURN(OutputChoice choice, ParseOutputs(only, request.settings().layout(), of_recording));
  // An export keeps its sheet with the cohort table.
  if (!request.metadata().empty() && choice.outputs.Has(v1::OUTPUT_NWB))
    choice.outputs.Add(v1::OUTPUT_REPORT);
  return choice;
}

absl::Status CheckEventNames(const v1::Request& request,
                             const std::vector<const v1::ProjectPlan*>& projects) {
  for (const std::string& name : request.events()) {
    bool found = false;
    std::vector<std::string> labels;
    for (const v1::ProjectPlan* project : projects) {
      // It may be in a project that could not be read, or among waves that are still to be found.
      found = found || !project->refusal().empty() || project->stage() != v1::STAGE_EXPORT;
      for (const v1::EventPlan& event : project->events()) {
        if (event.outcome().state() != v1::EventOutcome::STATE_NOT_SELECTED)
          found = found || IsNamedBy(event.outcome(), name);
        if (labels.size() < 9)
          labels.push_back(labels.size() < 8 ? fmt::format("\"{}\"", event.outcome().label()) : "…");
      }
    }
    if (found) continue;
    return BadInput("--event: no event has the id or label \"{}\"; there are {}", name,
                    labels.empty() ? "none" : absl::StrJoin(labels, ", "));
  }
  return absl::OkStatus();
}

bool IsNamedBy(const v1::EventOutcome& event, const std::string& id_or_label) {
  return event.id() == id_or_label || AsCompared(event.label()) == AsCompared(id_or_label);
}

}  // namespace swellgrid
