#include "worker/export/event_job.h"

#include <tbb/parallel_invoke.h>

#include "core/base/process/heap.h"
#include "core/outputs/event/event_writer.h"
#include "core/stack/time/stack_timing.h"
#include "worker/export/analysis_setup.h"
#include "worker/export/drawings.h"
#include "worker/export/frame_images.h"
#include "worker/export/main_pass.h"
#include "worker/export/own_writers.h"
#include "worker/export/shifts.h"
#include "worker/export/wave/wave_pass.h"

namespace swellgrid {
namespace {

// The event on the clock of the job's frames, if it is still as it was at admission.
absl::StatusOr<Event> PinnedEvent(const v1::Job& job, const Project& project) {
  if (const Event* event = project.FindEvent(job.event_id())) {
    SG_ASSIGN_OR_RETURN(const std::string digest, project.EventDigest(*event));
    SG_ASSIGN_OR_RETURN(const StackTiming timing, TimingOf(job.frames()));
    if (digest == job.event_digest()) return project.OnStack(*event, timing);
  }
  return BadInput("the project changed after it was admitted; run it again");
}

absl::StatusOr<std::vector<std::string>> NoticesOf(const JobContext& context) {
  SG_ASSIGN_OR_RETURN(std::vector<std::string> notices, context.project.CheckEvent(context.event));
  const OutputChoice choice{context.outputs, OutputSet::Of(context.job.required())};
  SG_ASSIGN_OR_RETURN(const auto of_calibration,
                      CalibrationNotices(context.event, context.roi != nullptr, choice));
  notices.insert(notices.end(), of_calibration.begin(), of_calibration.end());
  return notices;
}

// The desktop treats stalls and gaps only for a table of speeds. Without one, its summary is of the speeds as
// they were measured.
bool TreatsEmptyRuns(const JobContext& context) {
  return context.job.settings().layout() != v1::LAYOUT_DESKTOP || context.outputs.Has(v1::OUTPUT_PROJECT) ||
         SummarizedFor(context.outputs).Has(v1::OUTPUT_SPEED);
}

// What follows from the main pass.
absl::StatusOr<v1::EventFigures> Conclude(const JobContext& context, PassResults& pass,
                                          EventResults& results) {
  Measurements& measurements = results.measurements = std::move(pass.measurements);
  TrackedEvent* tracks = pass.tracks ? &*pass.tracks : nullptr;
  measurements.speeds.um_per_sec.assign(pass.fronts.size(), kEmpty);
  if (MeasuredFor(context.outputs).HasAny({v1::OUTPUT_SPEED, v1::OUTPUT_AREA, v1::OUTPUT_LINEAGE})) {
    SG_ASSIGN_OR_RETURN(measurements.speeds, MeasureSpeeds(context.event, context.job.settings(), pass.fronts,
                                                           measurements.mask_faults, tracks,
                                                           ShiftsOn(context.lanes, context.clock)));
    if (TreatsEmptyRuns(context))
      ApplyPolicies(context.job.settings(), context.event.frames.first, measurements.speeds);
  }
  if (tracks != nullptr) {
    if (context.outputs.Has(v1::OUTPUT_LINEAGE_IMAGES))
      SG_RETURN_IF_ERROR(WriteLineageImages(context, tracks->lineage));
    measurements.lineage = std::move(tracks->lineage);
    pass.tracks.reset();
  }
  results.findings.small_frames = std::move(pass.small_frames);
  if (pass.light) SG_RETURN_IF_ERROR(RunWavePass(context, *pass.masks, *pass.light, results));
  pass.masks.reset(), pass.light.reset();
  pass.fronts = std::vector<Fronts>();
  ReturnFreedMemory(context.event.frames.size() +
                    (measurements.lineage ? measurements.lineage->raw_track_count : 0));
  absl::StatusOr<v1::EventFigures> figures;
  absl::StatusOr<std::vector<std::string>> notices;
  tbb::parallel_invoke(
      [&] {
        const auto timer = context.clock.Time(Stage::kTables);
        figures = WriteEventFiles(results, context.folder);
      },
      [&] { notices = RunOwnWriters(context, results, pass.composed_outlines); });
  SG_RETURN_IF_ERROR(notices.status());
  results.notices.insert(results.notices.end(), notices->begin(), notices->end());
  return figures;
}

absl::StatusOr<v1::JobResult> Export(const JobContext& context, uint64_t band_bytes) {
  EventResults results{context.event, context.job.settings(), context.outputs};
  SG_ASSIGN_OR_RETURN(results.notices, NoticesOf(context));
  if (context.roi) results.roi_bounds = context.roi_bounds;
  AnalysisSetup analysis;
  if (context.outputs.HasAny(kAnalysisOutputs)) {
    SG_ASSIGN_OR_RETURN(analysis, SetUpAnalysis(context, band_bytes));
    results.analysis = analysis.record;
  }

  ReturnFreedMemory(context.event.frames.size());
  absl::StatusOr<PassResults> pass;
  absl::StatusOr<std::optional<AnalysisRecord::Baseline>> baseline = std::nullopt;
  tbb::parallel_invoke([&] { pass = RunMainPass(context, analysis); },
                       [&] {
                         if (results.analysis) baseline = DescribeBaseline(context);
                       });
  SG_RETURN_IF_ERROR(pass.status());
  SG_RETURN_IF_ERROR(baseline.status());
  if (results.analysis) results.analysis->baseline = *baseline;

  v1::JobResult result;
  SG_ASSIGN_OR_RETURN(*result.mutable_figures(), Conclude(context, *pass, results));
  NoteEditions(context.job, result);
  result.mutable_notices()->Add(results.notices.begin(), results.notices.end());
  return result;
}

}  // namespace

absl::StatusOr<v1::JobResult> RunEventJob(const v1::Job& job, const Project& project, FileSystem& files,
                                          Backend& backend, JobBudget budget, JobControl& control) {
  control.frames_done = 0;
  SG_ASSIGN_OR_RETURN(const Event event, PinnedEvent(job, project));
  SG_ASSIGN_OR_RETURN(const auto roi, project.Roi(event));
  SG_ASSIGN_OR_RETURN(const auto stack, Stack::Open(files, job.frames(), job.settings().channel()));
  const FrameFormat format = stack->format();
  if (format.size != project.stack().size) {
    return BadInput("frames are {}, the project's are {}", ToString(format.size),
                    ToString(project.stack().size));
  }
  const Processing& processing = event.processing;
  SG_ASSIGN_OR_RETURN(const auto workspace,
                      backend.NewWorkspace({format, roi, processing.horizontal_bar_denoise,
                                            processing.smoothing, processing.stabilization}));
  StageClock clock;
  FrameLoader frames(*stack, budget.kept_frame_bytes, clock);
  LanePool lanes(*workspace, control, budget.width);
  // Enough to keep a disk busy. Each holds a thread and a descriptor.
  constexpr size_t kFlushesBehind = 8;
  StagedFolder folder(files, job.staging_path(), job.flush(), kFlushesBehind);
  const JobContext context{job,     OutputSet::Of(job.outputs()),
                           project, event,
                           roi,     roi ? roi->Bounds() : Box(),
                           files,   frames,
                           lanes,   folder,
                           clock,   control};
  SG_ASSIGN_OR_RETURN(v1::JobResult result, Export(context, budget.band_bytes));
  SG_RETURN_IF_ERROR(folder.Finish());
  ReturnFreedMemory(event.frames.size());
  for (v1::WrittenFile& file : folder.written()) *result.add_files() = std::move(file);
  clock.Report(result);
  result.set_backend(backend.name());
  result.set_pixels(format.size.pixels() * event.baseline_and_frames().size());
  result.set_bytes_read(stack->bytes_read());
  return result;
}

}  // namespace swellgrid
