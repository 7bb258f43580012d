#include "client/commands/local_commands.h"
#include "client/demo/demo_film.h"
#include "client/terminal/terminal.h"

namespace swellgrid {
namespace {

constexpr std::string_view kAboutName = "about_this_demo.txt";

std::string About() {
  return fmt::format(
      "The film is made up: 2 waves that travel at {} mm/min. Its calibration is --fps {} --px-per-mm {}.\n",
      kDemoMmPerMin, kDemoFps, kDemoPxPerMm);
}

// It appears whole or not at all, so that the demo can be given again after it was stopped.
absl::Status MakeFilm(FileSystem& files, const Path& folder) {
  if (files.Stat(folder / kAboutName).ok()) return absl::OkStatus();
  if (files.LinkStat(folder).ok())
    return BadInput("{} is there already and is no demo's; name another folder", folder.string());
  const Path draft = folder.parent_path() / ".swellgrid-demo";
  SG_RETURN_IF_ERROR(files.RemoveTree(draft));
  absl::Status made = WriteDemoFilm(files, draft);
  if (made.ok()) made = files.WriteFile(draft / kAboutName, AsBytes(About()));
  if (made.ok()) made = files.Rename(draft, folder);
  if (!made.ok()) files.RemoveTree(draft).IgnoreError();
  return made;
}

std::string WhatToOpen(FileSystem& files, const Path& exported) {
  constexpr std::pair<const char*, const char*> kWorthALook[] = {
      {"report.html", "the waves that were found, in a browser"},
      {"SD 1/contour_map", "the first wave's front over time"},
      {"SD 1/plots", "its speed, area and intensity"},
      {"SD 1/metrics/frame_metrics.csv", "its numbers, frame by frame"},
      {"film.swell", "the project with the masks, for the Swell app"}};
  TerminalTable table({{"open"}, {"to see"}});
  for (const auto& [name, shows] : kWorthALook) {
    if (files.Stat(exported / name).ok()) table.Add({ShortPath((exported / name).string()), shows});
  }
  return table.Text("  ");
}

}  // namespace

ExitStatus DemoCommand(const std::string& folder, const EngineOptions& engine, bool json) {
  FileSystem& files = LocalFileSystem();
  const Path film = Path(folder) / "film";
  if (const absl::Status made = MakeFilm(files, film); !made.ok())
    return Fail(made, ExitStatus::kRefused, json);
  v1::Request request;
  request.add_projects(film.string());
  request.mutable_settings()->set_fps(kDemoFps);
  request.mutable_settings()->set_px_per_mm(kDemoPxPerMm);
  request.set_output((Path(folder) / "export").string());
  request.set_overwrite(true);
  const ExitStatus status = RunCommand(request, engine, json);
  if (status == ExitStatus::kDone && !json)
    Print("\n" + About() + "\n" + WhatToOpen(files, request.output()));
  return status;
}

}  // namespace swellgrid
