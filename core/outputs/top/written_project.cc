// The project in an export: the input, with the results of each event that has them up to date.

#include "core/base/json.h"
#include "core/base/pinned_file.h"
#include "core/outputs/export_contents.h"
#include "core/project/writing/project_writer.h"
#include "core/stack/frame_reader.h"
#include "core/stack/recording/frame_file.h"
#include "core/stack/recording/recording_files.h"
#include "core/stack/time/metadata_file.h"

namespace swellgrid {
namespace {

Json OptionsJson(const v1::Settings& settings) {
  constexpr const char* kStalls[] = {"zero", "interpolate", "stop"};
  constexpr const char* kGaps[] = {"ignore", "interpolate", "stop"};
  return {{"layout", settings.layout() == v1::LAYOUT_DESKTOP ? "desktop" : "reference"},
          {"channel", settings.channel() == v1::CHANNEL_FIRST ? "first" : "luma"},
          {"channel_number", settings.channel_number() != 0 ? Json(settings.channel_number()) : Json()},
          {"stalls", kStalls[settings.stalls()]},
          {"gaps", kGaps[settings.gaps()]},
          {"baseline_frames", settings.has_baseline_frames() ? Json(settings.baseline_frames()) : Json()},
          {"fps",
           settings.has_fps() ? Json(settings.fps()) : (settings.fps_from_files() ? Json("files") : Json())},
          {"px_per_mm", settings.has_px_per_mm() ? Json(settings.px_per_mm()) : Json()}};
}

std::string RunJson(const v1::ProjectPlan& plan, const Project& project,
                    std::span<const ExportedEvent> events) {
  Json rows = Json::array();
  for (int i = 0; i < plan.events_size(); ++i) {
    const v1::EventPlan& event = plan.events(i);
    rows.push_back({{"event_id", event.outcome().id()},
                    {"folder", event.outcome().folder()},
                    {"state", WordOf(events[i].state)},
                    {"swellgrid_version", events[i].jobs.empty() ? Json() : Json(ReleasesOf(events[i]))},
                    {"event_digest", event.digest()},
                    {"frames_digest", fmt::format("{:016x}", event.pins().frames())}});
  }
  return JsonText({{"schema_version", 1},
                   {"swellgrid_version", plan.version()},
                   {"options", OptionsJson(plan.request().settings())},
                   {"frame_names_digest", project.stack().frame_names_digest},
                   {"source_fingerprint", project.stack().source_fingerprint},
                   {"events", std::move(rows)}});
}

// For a recording whose own files the desktop app would not read as these frames.
absl::Status WriteWithPlainFrames(const ExportContents& contents, ProjectAdditions additions,
                                  OutputFile& out) {
  const v1::ProjectPlan& plan = contents.plan;
  SG_ASSIGN_OR_RETURN(const auto stack,
                      Stack::Open(contents.files, plan.frames(), plan.request().settings().channel()));
  FrameReader reader(*stack);
  const Buffer pixels(stack->format().bytes());
  additions.frame_to_embed = [&](FrameIndex frame) -> absl::StatusOr<std::pair<std::string, std::string>> {
    SG_RETURN_IF_ERROR(reader.Read(frame, pixels.bytes()));
    SG_ASSIGN_OR_RETURN(FrameFile file, FrameAsFile(plan.frames(), frame, {stack->format(), pixels.data()}));
    return std::pair(std::move(file.name), std::move(file.contents));
  };
  return WriteProject(contents.files, contents.project, additions, out);
}

// The project counts the files of the channels that were not picked too, and its times may lie beside the
// frames.
absl::Status AddRestOfStack(FileSystem& files, const v1::ProjectPlan& plan, ProjectAdditions& additions) {
  const Path folder = plan.stack_path();
  if (plan.frames().files_fps() > 0 && files.Stat(folder / kMetadataFile).ok())
    additions.times_to_embed = folder / kMetadataFile;
  if (plan.frames().stored_step() == 0) return absl::OkStatus();
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> names, ImageNamesIn(files, folder));
  additions.sources_to_embed.clear();
  for (const std::string& name : names) additions.sources_to_embed.push_back(folder / name);
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteProjectWithResults(const ExportContents& contents, OutputFile& out) {
  const auto& [files, plan, project, events, embed] = contents;
  ProjectAdditions additions{.run_json = RunJson(plan, project, events)};
  for (const ExportedEvent& exported : events) {
    ResultFiles results{.folder = exported.event->folder};
    for (const v1::WrittenFile& file : exported.files) {
      if (file.output() == v1::OUTPUT_PROJECT)
        results.files.push_back(Path(plan.export_path()) / results.folder / file.path());
    }
    if (!results.files.empty()) additions.results.push_back(std::move(results));
  }
  if (plan.has_trace()) additions.trace_file = plan.trace().path();
  if (!plan.stack_embedded()) additions.stack_folder = plan.stack_path();
  if (!embed || plan.stack_embedded()) return WriteProject(files, project, additions, out);
  if (project.stack().names_recording()) return WriteWithPlainFrames(contents, std::move(additions), out);
  for (const v1::SourceFile& source : plan.frames().files())
    additions.sources_to_embed.emplace_back(source.path());
  SG_RETURN_IF_ERROR(AddRestOfStack(files, plan, additions));
  SG_RETURN_IF_ERROR(WriteProject(files, project, additions, out));
  // Afterwards, so that it covers the time in which they were copied.
  for (const v1::SourceFile& source : plan.frames().files())
    SG_RETURN_IF_ERROR(CheckUnchanged(files, source));
  return absl::OkStatus();
}

}  // namespace swellgrid
