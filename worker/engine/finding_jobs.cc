#include "worker/engine/finding_jobs.h"

#include <functional>
#include <memory>
#include <vector>

#include "core/base/json.h"
#include "core/outputs/finding_files.h"
#include "core/outputs/staged_folder.h"
#include "core/stack/recording/film_reader.h"
#include "core/stack/stack.h"
#include "core/stack/time/stack_timing.h"
#include "worker/find/find.h"
#include "worker/find/found_project.h"
#include "worker/find/scan.h"

namespace swellgrid {
namespace {

FilmSetup SetupOf(const v1::RecordingFacts& facts, FrameFormat format) {
  FilmSetup setup{.format = format};
  if (facts.has_fps()) setup.fps = facts.fps();
  if (facts.has_px_per_mm()) setup.px_per_mm = facts.px_per_mm();
  return setup;
}

FindOptions OptionsOf(const v1::FindChoices& choices) {
  const auto range = [](const v1::FindChoices::Frames& frames) {
    return FrameRange{FrameIndex(frames.first()), FrameIndex(frames.last())};
  };
  FindOptions options;
  for (const v1::FindChoices::Corner& corner : choices.region())
    options.region.push_back({corner.x(), corner.y()});
  for (const v1::FindChoices::Frames& frames : choices.accept()) options.accept.push_back(range(frames));
  for (const v1::FindChoices::Frames& frames : choices.drop()) options.drop.push_back(range(frames));
  return options;
}

// The result of a job that writes one file.
absl::StatusOr<v1::JobResult> StageOneFile(const RunningJob& running, std::string_view name,
                                           const std::function<absl::Status(OutputFile&)>& write) {
  StagedFolder folder(running.files, running.job.staging_path(), running.job.flush());
  SG_ASSIGN_OR_RETURN(const auto out, folder.Create(v1::OUTPUT_SUMMARY, std::string(name)));
  SG_RETURN_IF_ERROR(write(*out));
  SG_RETURN_IF_ERROR(out->Close());
  SG_RETURN_IF_ERROR(folder.Finish());
  v1::JobResult result;
  *result.add_files() = folder.written().front();
  return result;
}

absl::StatusOr<v1::JobResult> ScanOn(Backend& backend, int threads, const RunningJob& running) {
  const v1::Job& job = running.job;
  const v1::FrameTable& table = job.frames();
  running.control.frames_done = 0;
  SG_ASSIGN_OR_RETURN(const auto stack, Stack::Open(running.files, table, job.settings().channel()));
  FilmReader reader(*stack);
  const FrameIndex first(table.first_frame());
  FramesToScan frames{.range = {first, first + (table.frames_size() - 1)},
                      .read = [&](FrameIndex frame, MutableBytes into) {
                        SG_RETURN_IF_ERROR(running.control.Step());
                        ++running.control.frames_done;
                        return reader.Read(frame, into);
                      }};
  const FrameClock clock = ClockOf(table, job.settings());
  if (job.recording().has_fps() && !clock.even())
    frames.seconds = [&](FrameIndex frame) { return clock.Seconds(frame); };
  SG_ASSIGN_OR_RETURN(v1::JobResult result, StageOneFile(
                                                running, kScanName,
                                                [&](OutputFile& out) {
                        return ScanFrames(SetupOf(job.recording(), stack->format()), frames, backend,
                                          table.video() ? 1 : threads, out);
                                                }));
  result.set_backend(backend.name());
  result.set_pixels(stack->format().size.pixels() * table.frames_size());
  result.set_bytes_read(stack->bytes_read());
  return result;
}

absl::StatusOr<NewProject> ProjectFor(const v1::Job& job, const FilmSetup& setup) {
  NewProject project{.frame_count = job.frames().frame_count(),
                     .format = setup.format,
                     .stack_keys = Json::parse(job.recording().stack_json(), nullptr, false)};
  const Json calibration = Json::parse(job.recording().calibration_json(), nullptr, false);
  if (!project.stack_keys.is_object() || !calibration.is_object())
    return BadInput("the job does not describe its recording");
  project.metadata["global_metrics_defaults"] = calibration;
  return project;
}

}  // namespace

absl::StatusOr<v1::JobResult> RunScan(const RunningJob& running) {
  return running.gate.Run(
      running.worth_gpu, running.files, running.job.staging_path(), running.budget,
      [&](Backend& backend, const JobBudget& budget) { return ScanOn(backend, budget.width, running); });
}

absl::StatusOr<v1::JobResult> RunFind(const RunningJob& running) {
  const v1::Job& job = running.job;
  std::vector<Path> scans;
  for (const v1::SourceFile& scan : job.earlier_results()) scans.emplace_back(scan.path());
  FindOptions options = OptionsOf(job.recording().choices());
  options.cancelled = [&] { return !running.control.Step().ok(); };
  SG_ASSIGN_OR_RETURN(const FilmFindings findings, FindWaves(running.files, scans, options));
  if (std::ssize(findings.timeline) != job.frames().frames_size())
    return absl::DataLossError("the scans do not cover the recording");

  SG_ASSIGN_OR_RETURN(const NewProject project, ProjectFor(job, findings.setup));
  const FrameNamer name_of = [&](FrameIndex frame) { return job.frames().frames(frame.value()).name(); };
  SG_ASSIGN_OR_RETURN(v1::JobResult result, StageOneFile(
                                                running, kFoundProjectName,
                                                [&](OutputFile& out) {
                                                  return WriteFoundProject(findings, project, name_of, out);
                                                }));
  result.mutable_notices()->Add(findings.notices.begin(), findings.notices.end());
  result.set_backend(CpuBackend().name());
  return result;
}

}  // namespace swellgrid
