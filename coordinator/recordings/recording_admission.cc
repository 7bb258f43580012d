#include "coordinator/recordings/recording_admission.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "coordinator/admission/event_admission.h"
#include "coordinator/admission/export_target.h"
#include "coordinator/recordings/found_project.h"
#include "core/base/json.h"
#include "core/ledger/pins.h"
#include "core/ledger/record.h"
#include "core/ledger/replacement.h"
#include "core/outputs/finding_files.h"
#include "core/stack/recording/recording.h"

namespace swellgrid {
namespace {

using FrameRanges = google::protobuf::RepeatedPtrField<v1::FindChoices::Frames>;

absl::Status CheckRanges(std::string_view option, const FrameRanges& ranges, const v1::FrameTable& table) {
  for (const v1::FindChoices::Frames& range : ranges) {
    if (range.first() >= 0 && range.first() <= range.last() && range.last() < table.frame_count()) continue;
    return BadInput("{} {}-{}: the recording's frames are 0-{}", option, range.first(), range.last(),
                    table.frame_count() - 1);
  }
  return absl::OkStatus();
}

bool LieOnOneLine(const google::protobuf::RepeatedPtrField<v1::FindChoices::Corner>& corners) {
  std::vector<std::pair<double, double>> steps;
  for (const v1::FindChoices::Corner& corner : corners) {
    const std::pair<double, double> step(corner.x() - corners[0].x(), corner.y() - corners[0].y());
    if (step.first != 0 || step.second != 0) steps.push_back(step);
  }
  return std::ranges::all_of(
      steps, [&](const auto& step) { return step.first * steps[0].second == step.second * steps[0].first; });
}

absl::Status CheckChoices(const v1::FindChoices& choices, const v1::FrameTable& table) {
  SG_RETURN_IF_ERROR(CheckRanges("--accept", choices.accept(), table));
  SG_RETURN_IF_ERROR(CheckRanges("--drop", choices.drop(), table));
  if (choices.region().empty()) return absl::OkStatus();
  const bool inside = std::ranges::all_of(choices.region(), [&](const v1::FindChoices::Corner& corner) {
    return corner.x() >= 0 && corner.x() <= table.width() && corner.y() >= 0 && corner.y() <= table.height();
  });
  if (inside && !LieOnOneLine(choices.region())) return absl::OkStatus();
  if (inside) return BadInput("--region has no area, as its corners lie on one line");
  return BadInput("--region must lie within the frame, which is {} pixels wide and {} high", table.width(),
                  table.height());
}

uint64_t FramesPinOf(const v1::ProjectPlan& plan) {
  Pin pin;
  for (const uint64_t source : HashPins(plan)) pin.Add(source);
  return pin.value();
}

v1::FindingInputs FindingInputsOf(const v1::ProjectPlan& plan, const Calibration& calibration) {
  Pin pages(plan.request().settings().channel(), plan.frames().colour_sample());
  Pin clock(calibration.fps.value_or(0));
  for (const v1::FrameSource& frame : plan.frames().frames()) {
    pages.Add(frame.file(), frame.page());
    if (!calibration.clock().even()) clock.Add(frame.time());
  }
  v1::FindChoices ranges = plan.request().find_choices();
  v1::FindChoices region;
  region.mutable_region()->Swap(ranges.mutable_region());
  v1::FindingInputs inputs;
  auto& digests = *inputs.mutable_digests();
  digests["the frames"] = FramesPinOf(plan);
  digests["the channel or the count of frames"] = pages.value();
  digests["the frame rate"] = clock.value();
  digests["the scale"] = Pin(calibration.px_per_mm.value_or(0)).value();
  digests["--region"] = Pin(region.SerializeAsString()).value();
  digests["--accept or --drop"] = Pin(ranges.SerializeAsString()).value();
  digests["the method of finding waves"] = kFindingEdition;
  return inputs;
}

// Unlike a project's, it holds no count of frames: a recording that has grown is the same one, and stale.
v1::ProjectIdentity IdentityOfRecording(const v1::ProjectPlan& plan) {
  v1::ProjectIdentity identity = IdentityByPath(plan);
  identity.set_stack_shape(Pin("a recording").value());
  identity.set_stack_origin(FramesPinOf(plan));
  return identity;
}

bool WritesProjectWithoutFrames(FileSystem& files, const v1::ProjectPlan& plan) {
  if (!OutputSet::Of(plan.outputs()).Has(v1::OUTPUT_PROJECT) || plan.request().embed()) return false;
  // Frames that an earlier run embedded stay in it.
  return plan.export_path().empty() ||
         !ReadExportRecord(files, plan.export_path()).value_or(v1::ExportRecord()).embedded();
}

absl::Status AdmitRecordedWaves(FileSystem& files, const v1::FoundRecord& record, v1::ProjectPlan& plan) {
  plan.mutable_notices()->MergeFrom(record.notices());
  return AdmitWaves(files, FoundFolderOf(plan), plan);
}

// The user's own files, and ours that they edited, stay.
absl::Status RemoveEventFolder(FileSystem& files, const v1::ProjectPlan& plan, const v1::Claim& claim,
                               const Path& folder) {
  SG_ASSIGN_OR_RETURN(const v1::EventRecord record, ReadEventRecord(files, folder));
  Replacement replacement(files, folder, record.files(), claim.flush());
  for (const v1::RecordedFile& file : record.files()) SG_RETURN_IF_ERROR(replacement.Retire(file));
  const Path draft = ClaimFolder(plan, claim) / "emptied-record";
  SG_RETURN_IF_ERROR(files.RemoveTree(draft));
  SG_RETURN_IF_ERROR(replacement.Apply(v1::EventRecord(), draft, folder / kEventRecordName));
  SG_RETURN_IF_ERROR(files.RemoveTree(folder / kEventRecordName));
  files.RemoveFolder(folder).IgnoreError();
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckRecordingOptions(const v1::Request& request, int recordings) {
  const v1::FindChoices& choices = request.find_choices();
  const bool has_ranges = !choices.accept().empty() || !choices.drop().empty();
  if (recordings == 0 && (has_ranges || !choices.region().empty())) {
    return BadInput(
        "--region, --accept and --drop steer the finding of waves, and no recording was named; a project's "
        "events are changed in the Swell app");
  }
  if (recordings > 1 && has_ranges)
    return BadInput("--accept and --drop name frames of one recording, and there are {}", recordings);
  if (recordings > 0 && !request.stack().empty())
    return BadInput("--stack says where a project's frames are; a recording is named by itself");
  return absl::OkStatus();
}

absl::Status DescribeRecording(FileSystem& files, const v1::RecordingPlace& place, v1::ProjectPlan& plan) {
  SG_ASSIGN_OR_RETURN(const FileInfo named, files.Stat(plan.project().path()));
  // A folder's time also changes with files that are no frames.
  if (named.kind == FileInfo::Kind::kFile) *plan.mutable_project() = PinnedFile(plan.project().path(), named);
  SG_ASSIGN_OR_RETURN(Recording recording, ListRecording(files, place, plan.request().settings()));
  *plan.mutable_frames() = std::move(recording.table);
  plan.set_stack_path(recording.folder.string());
  plan.mutable_notices()->Add(recording.notices.begin(), recording.notices.end());
  SG_RETURN_IF_ERROR(CheckChoices(plan.request().find_choices(), plan.frames()));
  SG_RETURN_IF_ERROR(SampleStack(files, plan));

  const Calibration& calibration = recording.calibration;
  v1::RecordingFacts& facts = *plan.mutable_recording()->mutable_facts();
  if (calibration.fps) facts.set_fps(*calibration.fps);
  if (calibration.px_per_mm) facts.set_px_per_mm(*calibration.px_per_mm);
  facts.set_stack_json(recording.stack_json);
  facts.set_calibration_json(JsonText(*calibration.settings));
  *facts.mutable_choices() = plan.request().find_choices();
  *plan.mutable_recording()->mutable_inputs() = FindingInputsOf(plan, calibration);
  *plan.mutable_identity() = IdentityOfRecording(plan);
  if (!recording.desktop_reads_it && WritesProjectWithoutFrames(files, plan)) {
    plan.add_notices(
        "the Swell app cannot read this recording as it lies; to open the project there, add --embed");
  }
  return absl::OkStatus();
}

absl::Status PlanFinding(FileSystem& files, v1::ProjectPlan& plan) {
  plan.set_stage(v1::STAGE_SCAN);
  if (plan.export_path().empty()) return absl::OkStatus();
  SG_ASSIGN_OR_RETURN(const std::optional<v1::FoundRecord> found,
                      Within("cannot use the output folder", RecordOfFoundProject(files, plan)));
  if (!found) return absl::OkStatus();
  const std::vector<std::string> changed = ChangedFindingInputs(found->inputs(), plan.recording().inputs());
  if (!changed.empty() && !plan.request().overwrite())
    plan.set_error(plan.name() + ": " + NeedsOverwrite(absl::StrJoin(changed, " and "), "its waves"));
  // Finding them again after a move gives the same events, and a project that names the new place.
  if (!changed.empty() || !NamesPlaceOf(*found, plan)) return absl::OkStatus();
  plan.mutable_recording()->set_found_earlier(true);
  return AdmitRecordedWaves(files, *found, plan);
}

absl::Status AdmitWaves(FileSystem& files, const Path& folder, v1::ProjectPlan& plan) {
  v1::SourceFile& file = *plan.mutable_recording()->mutable_project();
  file.set_path((folder / kFoundProjectName).string());
  SG_ASSIGN_OR_RETURN(const auto project, OpenProject(files, plan));
  file = PinnedFile(project->path(), project->archive().info());
  const v1::FrameTable& table = plan.frames();
  if (project->stack().frame_count != table.frame_count() ||
      project->stack().size != Size{table.height(), table.width()})
    return BadInput("the project of its waves is of other frames");
  SG_ASSIGN_OR_RETURN(const OutputChoice choice, OutputChoiceOf(plan.request(), /*of_recording=*/true));
  plan.set_stage(v1::STAGE_EXPORT);
  if (const v1::FindChoices& choices = plan.request().find_choices(); project->events().empty()) {
    plan.add_notices(fmt::format("no wave was found{}{}", choices.region().empty() ? "" : " inside --region",
                                 choices.drop().empty() ? "" : " outside the frames of --drop"));
  }
  AdmitEvents(files, *project, choice, plan);
  return absl::OkStatus();
}

absl::Status AdmitNewWaves(FileSystem& files, const v1::Claim& claim, v1::ProjectPlan& plan) {
  SG_ASSIGN_OR_RETURN(const std::optional<v1::FoundRecord> found, RecordOfFoundProject(files, plan));
  if (!found || !ChangedFindingInputs(found->inputs(), plan.recording().inputs()).empty())
    return absl::DataLossError(
        "the project of its waves was changed during the run; give the same command again");
  SG_RETURN_IF_ERROR(AdmitRecordedWaves(files, *found, plan));
  if (plan.owns_output()) SG_RETURN_IF_ERROR(CheckEventNames(plan.request(), {&plan}));
  if (plan.request().overwrite()) {
    for (const std::string& name : FoldersWithoutEvent(files, plan))
      SG_RETURN_IF_ERROR(RemoveEventFolder(files, plan, claim, Path(plan.export_path()) / name));
  }
  NoteFoldersWithoutEvent(files, plan);
  return absl::OkStatus();
}

}  // namespace swellgrid
