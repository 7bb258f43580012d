#include "coordinator/admission/admission.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <new>

#include "coordinator/admission/event_admission.h"
#include "coordinator/admission/export_target.h"
#include "coordinator/admission/places.h"
#include "coordinator/admission/project_search.h"
#include "coordinator/admission/sheet_settings.h"
#include "coordinator/assembly/cohort_files.h"
#include "coordinator/assembly/source_hashes.h"
#include "coordinator/recordings/recording_admission.h"
#include "core/base/version.h"
#include "core/ledger/pins.h"
#include "core/ledger/record.h"
#include "core/outputs/export_contents.h"
#include "core/outputs/overrides.h"
#include "core/stack/find_stack.h"
#include "core/stack/time/stack_timing.h"
#include "core/trace/trace.h"

namespace swellgrid {
namespace {

// The command line has seen to these, but a request may come over the network.
absl::Status CheckSettings(const v1::Settings& settings) {
  const auto positive = [](double value) { return std::isfinite(value) && value > 0; };
  if (settings.has_fps() && !positive(settings.fps())) return BadInput("--fps must be above 0");
  if (settings.has_px_per_mm() && !positive(settings.px_per_mm()))
    return BadInput("--px-per-mm must be above 0");
  if (!std::isfinite(settings.trace_offset_sec())) return BadInput("--trace-offset must be a finite number");
  if (settings.has_fps() && settings.fps_from_files())
    return BadInput("--fps takes a rate or `files`, not both");
  if (settings.channel_number() < 0) return BadInput("--channel counts from 1");
  if (settings.has_map_seconds() && !positive(settings.map_seconds()))
    return BadInput("--map-seconds must be above 0");
  if (settings.has_map_percent() && !positive(settings.map_percent()))
    return BadInput("--map-percent must be above 0");
  if (settings.baseline_frames() < 0) return BadInput("--baseline-frames must not be below 0");
  const bool known = v1::Layout_IsValid(settings.layout()) && v1::Channel_IsValid(settings.channel()) &&
                     v1::StallPolicy_IsValid(settings.stalls()) && v1::GapPolicy_IsValid(settings.gaps());
  return known ? absl::OkStatus()
               : BadInput("the request has a layout, channel or policy that this release lacks");
}

StackSearch SearchOf(const v1::Request& request) {
  StackSearch search{.trust_stack = request.trust_stack(), .channel = request.settings().channel()};
  if (!request.stack().empty()) search.stack = request.stack();
  for (const v1::PathRemap& remap : request.remaps()) search.remaps.push_back({remap.from(), remap.to()});
  return search;
}

absl::StatusOr<v1::SourceFile> FindTrace(FileSystem& files, const Project* project,
                                         const v1::Request& request) {
  if (!request.trace().empty()) {
    SG_ASSIGN_OR_RETURN(const FileInfo info, Within("--trace", files.Stat(request.trace())));
    return PinnedFile(request.trace(), info);
  }
  const std::string& stored = project->trace()->source_path;
  for (const Path& place : PlacesOf(stored, project->path(), SearchOf(request).remaps)) {
    const absl::StatusOr<FileInfo> info = files.Stat(place);
    if (info.ok() && info->kind == FileInfo::Kind::kFile) return PinnedFile(place, *info);
  }
  return BadInput("the DC trace {} was not found; give it with --trace or --remap", stored);
}

// A trace that the user asked for must be usable. One that is merely attached costs only its own table.
// `project` is null for a recording.
absl::Status AdmitTrace(FileSystem& files, const Project* project, OutputChoice choice,
                        v1::ProjectPlan& plan) {
  const v1::Settings& settings = plan.request().settings();
  const bool given = !plan.request().trace().empty();
  const bool required = choice.required.Has(v1::OUTPUT_TRACE);
  if (!given && (project == nullptr || !project->trace())) {
    if (!settings.trace_channel().empty() || settings.has_trace_offset_sec())
      plan.add_notices(
          "a channel or offset was given for the DC trace, but the project has none; give one with --trace");
    return required ? BadInput("--only trace: the project has no DC trace; give one with --trace")
                    : absl::OkStatus();
  }
  absl::StatusOr<v1::SourceFile> trace = FindTrace(files, project, plan.request());
  absl::Status usable = trace.status();
  if (usable.ok()) {
    const TraceChoice chosen = TraceChoiceOf(project != nullptr ? project->trace() : std::nullopt, settings);
    const auto opened = Trace::Open(files, trace->path(), chosen.channel);
    usable = opened.status();
    for (const std::string& notice : opened.ok() ? (*opened)->notices() : std::vector<std::string>())
      plan.add_notices(fmt::format("{}: {}", Path(trace->path()).filename().string(), notice));
  }
  if (usable.ok()) *plan.mutable_trace() = *std::move(trace);
  if (!usable.ok() && (given || !settings.trace_channel().empty())) return usable;
  if (usable.ok() &&
      !(project != nullptr ? project->calibration().fps.has_value() : plan.recording().facts().has_fps()))
    usable = BadInput("the project has no frame rate; give it with --fps");
  if (usable.ok() || required) return usable;
  if (choice.outputs.Has(v1::OUTPUT_TRACE))
    plan.add_notices("trace_data.csv is left out: " + Message(usable));
  return absl::OkStatus();
}

// Puts the project's stack into the plan, and gives the project with its events on that stack's clock.
absl::StatusOr<std::shared_ptr<const Project>> OpenWithStack(FileSystem& files, v1::ProjectPlan& plan) {
  SG_ASSIGN_OR_RETURN(std::shared_ptr<const Project> project, OpenProject(files, plan));
  *plan.mutable_project() = PinnedFile(project->path(), project->archive().info());
  SG_ASSIGN_OR_RETURN(FoundStack stack, FindStack(files, *project, SearchOf(plan.request())));
  *plan.mutable_frames() = std::move(stack.table);
  plan.set_stack_path(stack.location.string());
  plan.set_stack_embedded(stack.embedded);
  plan.mutable_notices()->Add(stack.notices.begin(), stack.notices.end());
  SG_ASSIGN_OR_RETURN(const StackTiming timing, TimingOf(plan.frames()));
  if (timing.changes_nothing() && !plan.request().settings().fps_from_files()) return project;
  SG_ASSIGN_OR_RETURN(project, OpenProject(files, plan));
  SG_RETURN_IF_ERROR(CheckUnchanged(plan.project(), project->archive().info()));
  return project;
}

absl::Status AdmitProject(FileSystem& files, const Project& project, OutputChoice choice,
                          v1::ProjectPlan& plan) {
  plan.mutable_notices()->Add(project.notices().begin(), project.notices().end());
  SG_RETURN_IF_ERROR(AdmitTrace(files, &project, choice, plan));
  SG_RETURN_IF_ERROR(AdmitPlaces(files, choice.outputs, plan));
  if (project.events().empty()) plan.add_notices("the project has no events");

  SG_RETURN_IF_ERROR(SampleStack(files, plan));
  AdmitEvents(files, project, choice, plan);
  *plan.mutable_identity() = IdentityOf(project, plan);
  return absl::OkStatus();
}

absl::Status AdmitRecording(FileSystem& files, const FoundProject& found, OutputChoice choice,
                            v1::ProjectPlan& plan) {
  plan.mutable_recording()->set_stem(found.stem);
  SG_RETURN_IF_ERROR(DescribeRecording(files, *found.recording, plan));
  SG_RETURN_IF_ERROR(AdmitTrace(files, nullptr, choice, plan));
  SG_RETURN_IF_ERROR(AdmitPlaces(files, choice.outputs, plan));
  return PlanFinding(files, plan);
}

absl::Status OpenAndAdmit(FileSystem& files, const FoundProject& found, v1::ProjectPlan& plan) {
  SG_RETURN_IF_ERROR(found.fault);
  SG_ASSIGN_OR_RETURN(const OutputChoice choice, OutputChoiceOf(plan.request(), found.recording.has_value()));
  for (const v1::Output output : choice.outputs.List()) plan.add_outputs(output);
  try {
    if (found.recording) return AdmitRecording(files, found, choice, plan);
    SG_ASSIGN_OR_RETURN(const auto project, OpenWithStack(files, plan));
    return AdmitProject(files, *project, choice, plan);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("there is not enough memory to read it");
  }
}

void Refuse(const absl::Status& cause, v1::ProjectPlan& plan) {
  // The project's own faults name it already, by its whole path.
  const bool named = Message(cause).starts_with(plan.project().path());
  v1::ProjectPlan refused;
  *refused.mutable_project() = plan.project();
  refused.set_name(plan.name());
  refused.set_export_path(plan.export_path());
  refused.set_refusal(Message(named ? cause : Within(plan.name(), cause)));
  plan = std::move(refused);
}

absl::Status AdmitTargets(FileSystem& files, const v1::Request& request, v1::Plan& plan) {
  InputPlaces inputs(files);
  for (const std::string& path : {request.stack(), request.trace(), request.metadata()}) inputs.Add(path);
  for (const v1::ProjectPlan& project : plan.projects()) {
    for (const std::string& path : {project.project().path(), project.stack_path(), project.trace().path(),
                                    project.request().regions()})
      inputs.Add(path);
  }
  SG_RETURN_IF_ERROR(inputs.CheckApart(request.output()));
  tbb::parallel_for(0, plan.projects_size(), [&](int i) {
    v1::ProjectPlan& project = *plan.mutable_projects(i);
    if (!project.refusal().empty()) return;
    absl::Status free = inputs.CheckApart(project.export_path());
    // The project may be a link to the one in its export.
    free.Update(inputs.CheckApart(Path(project.export_path()) / WrittenProjectName(project)));
    if (free.ok()) free = AdmitTarget(files, project);
    if (!free.ok()) return Refuse(free, project);
    PlanSourceHashes(files, project);
  });
  if (plan.projects(0).owns_output() && !plan.projects(0).recorded_path().empty()) {
    if (const auto notice = CohortLeftBehind(files, request.output())) plan.add_notices(*notice);
  }
  return absl::OkStatus();
}

absl::Status CheckSharedOutput(FileSystem& files, const v1::Request& request, size_t projects) {
  if (projects > 1 && !(request.stack().empty() && request.trace().empty())) {
    return BadInput("{} takes one project, and there are {}; --remap OLD=NEW serves several",
                    request.stack().empty() ? "--trace" : "--stack", projects);
  }
  if (request.output().empty()) return absl::OkStatus();
  SG_ASSIGN_OR_RETURN(const v1::ExportRecord record,
                      Within("cannot use the output folder", ReadExportRecord(files, request.output())));
  if (record.has_project()) {
    return BadInput(
        "{} is the export of a single project, so it cannot hold others; choose another folder with -o",
        request.output());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Plan> Admit(FileSystem& files, const v1::Request& request, std::vector<bool>* in_sheet) {
  SG_RETURN_IF_ERROR(CheckSettings(request.settings()));
  SG_ASSIGN_OR_RETURN(const OutputChoice choice, OutputChoiceOf(request, /*of_recording=*/false));
  if (!request.metadata().empty() && !choice.outputs.Has(v1::OUTPUT_REPORT))
    return BadInput(
        "--metadata adds columns to the cohort table, which needs the reference layout and `report` among "
        "--only");
  SG_ASSIGN_OR_RETURN(const FoundProjects search, FindProjects(files, request));
  const std::vector<FoundProject>& found = search.projects;
  SG_RETURN_IF_ERROR(CheckRecordingOptions(request, std::ranges::count_if(found, [](const FoundProject& one) {
                                             return one.recording.has_value();
                                           })));
  if (!found.front().export_name.empty()) SG_RETURN_IF_ERROR(CheckSharedOutput(files, request, found.size()));

  v1::ProjectPlan common;
  *common.mutable_request() = request;
  common.mutable_request()->clear_projects();
  common.set_version(Version());
  v1::Plan plan;
  plan.set_output(request.output());
  plan.mutable_search_notices()->Add(search.notices.begin(), search.notices.end());
  for (const FoundProject& project : found) {
    v1::ProjectPlan& planned = *plan.add_projects() = common;
    planned.mutable_project()->set_path(project.path.string());
    planned.set_name(project.name);
    planned.set_owns_output(project.export_name.empty());
    if (request.output().empty()) continue;
    planned.set_export_path(project.export_name.empty() ? request.output()
                                                        : (request.output() / project.export_name).string());
  }
  SG_ASSIGN_OR_RETURN(const AppliedSheet applied, ApplySheetSettings(files, request, plan));
  if (in_sheet != nullptr) *in_sheet = applied.has_row;
  tbb::parallel_for(0, plan.projects_size(), [&](int i) {
    v1::ProjectPlan& project = *plan.mutable_projects(i);
    if (const absl::Status admitted = OpenAndAdmit(files, found[i], project); !admitted.ok())
      Refuse(admitted, project);
  });
  SG_RETURN_IF_ERROR(
      CheckEventNames(request, {plan.projects().pointer_begin(), plan.projects().pointer_end()}));
  if (!request.output().empty()) SG_RETURN_IF_ERROR(AdmitTargets(files, request, plan));
  if (found.size() == 1 && !plan.projects(0).refusal().empty())
    return absl::InvalidArgumentError(plan.projects(0).refusal());
  if (!request.metadata().empty()) {
    SG_ASSIGN_OR_RETURN(const auto notices, Within(request.metadata(), CheckMetadata(applied.sheet, plan)));
    plan.mutable_notices()->Add(notices.begin(), notices.end());
  }
  return plan;
}

}  // namespace swellgrid
