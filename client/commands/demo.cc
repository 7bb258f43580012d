#include "client/commands/local_commands.h"
#include "client/demo/demo_recording.h"
#include "client/terminal/terminal.h"

namespace swellgrid {
namespace {

constexpr std::string_view kAboutName = "about_this_demo.txt";

std::string About(const RecordingPlan& plan) {
  return fmt::format("The recording is made up: {} that travel at {} µm/s ({} mm/min).\n",
                     Counted(plan.events, "wave"), plan.speed_um_per_sec, plan.speed_um_per_sec * 60 / 1000);
}

// It appears whole or not at all, so that the demo can be given again after it was stopped.
absl::Status MakeRecording(FileSystem& files, const Path& folder, const RecordingPlan& plan) {
  if (files.Stat(folder / kAboutName).ok()) return absl::OkStatus();
  if (files.LinkStat(folder).ok())
    return BadInput("{} is there already and is no demo's; name another folder", folder.string());
  const Path draft = folder.parent_path() / ".swellgrid-demo";
  SG_RETURN_IF_ERROR(files.RemoveTree(draft));
  absl::Status made = WriteRecording(files, draft, plan).status();
  if (made.ok()) made = files.WriteFile(draft / kAboutName, AsBytes(About(plan)));
  if (made.ok()) made = files.Rename(draft, folder);
  if (!made.ok()) files.RemoveTree(draft).IgnoreError();
  return made;
}

std::string WhatToOpen(FileSystem& files, const Path& exported) {
  constexpr std::pair<const char*, const char*> kWorthALook[] = {
      {"report.html", "every event, in a browser"},
      {"SD 1/contour_map", "the first wave's front over time"},
      {"SD 1/plots", "its speed, area and intensity"},
      {"SD 1/metrics/frame_metrics.csv", "its numbers, frame by frame"},
      {"recording.swell", "the project with its results, for the Swell app"}};
  TerminalTable table({{"open"}, {"to see"}});
  for (const auto& [name, shows] : kWorthALook) {
    if (files.Stat(exported / name).ok()) table.Add({ShortPath((exported / name).string()), shows});
  }
  return table.Text("  ");
}

}  // namespace

ExitStatus DemoCommand(const std::string& folder, const EngineOptions& engine, bool json) {
  FileSystem& files = LocalFileSystem();
  const RecordingPlan plan;
  const Path recording = Path(folder) / "recording";
  if (const absl::Status made = MakeRecording(files, recording, plan); !made.ok())
    return Fail(made, ExitStatus::kRefused, json);
  v1::Request request;
  request.add_projects((recording / "recording.swell").string());
  request.set_output((Path(folder) / "export").string());
  request.set_overwrite(true);
  const ExitStatus status = RunCommand(request, engine, json);
  if (status == ExitStatus::kDone && !json)
    Print("\n" + About(plan) + "\n" + WhatToOpen(files, request.output()));
  return status;
}

}  // namespace swellgrid
