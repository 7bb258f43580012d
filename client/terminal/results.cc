#include "client/terminal/results.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "client/terminal/terminal.h"
#include "core/base/json.h"

namespace swellgrid {
namespace {

using Event = v1::EventOutcome;

constexpr int kMostRows = 40;
constexpr int kLabelColumns = 32;

std::string_view WordOf(Event::State state) {
  switch (state) {
    case Event::STATE_DONE:
      return "done";
    case Event::STATE_UP_TO_DATE:
      return "up to date";
    case Event::STATE_FAILED:
      return "failed";
    case Event::STATE_NOT_SELECTED:
      return "not selected";
    default:
      return "pending";
  }
}

// To three figures, without an exponent.
std::string Figure(double value, std::string_view unit) {
  const double size = std::abs(value);
  const int decimals = size == 0 ? 0 : std::clamp(2 - static_cast<int>(std::floor(std::log10(size))), 0, 6);
  return fmt::format("{:.{}f} {}", value, decimals, unit);
}

// Each is empty where the event has no such figure.
struct Cells {
  explicit Cells(const Event& event) : frames(fmt::format("{}-{}", event.first_frame(), event.last_frame())) {
    const v1::EventFigures& figures = event.figures();
    if (figures.has_peak_area_px()) area = fmt::format("{} px", figures.peak_area_px());
    if (figures.has_peak_area_mm2()) area = Figure(figures.peak_area_mm2(), "mm²");
    if (figures.has_mean_speed_um_per_sec()) speed = Figure(figures.mean_speed_um_per_sec(), "µm/s");
    if (figures.has_wave_speed_mm_per_min()) wave_speed = Figure(figures.wave_speed_mm_per_min(), "mm/min");
    if (figures.has_wave_amplitude()) amplitude = fmt::format("{:+.1f}%", 100 * figures.wave_amplitude());
  }

  std::string frames;
  std::string area;
  std::string speed;
  std::string wave_speed;
  std::string amplitude;
};

// A line for each flag; on a terminal, only of the events that the table has room for.
std::string FlagsText(const v1::ProjectOutcome& project, std::string_view lead, int width) {
  std::string text;
  int flagged = 0;
  for (const Event& event : project.events()) {
    if (event.figures().flags().empty() || (++flagged > kMostRows && width > 0)) continue;
    for (const v1::QualityFlag& flag : event.figures().flags()) {
      text += Wrapped(Printable(fmt::format("{}flag: event \"{}\": {}: {}", lead, event.label(), flag.name(),
                                            flag.detail())),
                      width);
    }
  }
  if (flagged > kMostRows && width > 0)
    text += fmt::format("{}and {} more with flags: see --json\n", lead, flagged - kMostRows);
  return text;
}

std::string TableText(const v1::ProjectOutcome& project, int width) {
  TerminalTable table({{"event"},
                       {"state"},
                       {"frames", true},
                       {"peak area", true},
                       {"wave speed", true},
                       {"mean speed", true},
                       {"ΔI/I₀", true},
                       {"notices", true}});
  int rows = 0;
  for (const Event& event : project.events()) {
    if (event.state() == Event::STATE_NOT_SELECTED || ++rows > kMostRows) continue;
    const Cells cells(event);
    table.Add({CutTo(Printable(event.label()), kLabelColumns), std::string(WordOf(event.state())),
               cells.frames, cells.area, cells.wave_speed, cells.speed, cells.amplitude,
               event.notices().empty() ? "" : std::to_string(event.notices_size())});
  }
  std::string text =
      Printable(fmt::format("{} → {}", project.name(), ShortPath(project.export_path()))) + "\n";
  if (rows > 0) text += table.Text("  ");
  if (rows > kMostRows) text += fmt::format("  and {} more: see events_manifest.md\n", rows - kMostRows);
  return text + FlagsText(project, "  ", width) + NoticesText(project, "  ", width) + "\n";
}

std::string PlainText(const v1::ProjectOutcome& project) {
  std::string text;
  for (const Event& event : project.events()) {
    if (event.state() == Event::STATE_NOT_SELECTED) continue;
    const Cells cells(event);
    std::string line = fmt::format("{}: event \"{}\": {}, frames {}", project.name(), event.label(),
                                   WordOf(event.state()), cells.frames);
    if (!cells.area.empty()) line += ", peak area " + cells.area;
    if (!cells.wave_speed.empty()) line += ", wave speed " + cells.wave_speed;
    if (!cells.speed.empty()) line += ", mean speed " + cells.speed;
    if (!cells.amplitude.empty()) line += ", amplitude " + cells.amplitude;
    text += Printable(line) + "\n";
  }
  return text + FlagsText(project, project.name() + ": ", 0) + NoticesText(project, project.name() + ": ", 0);
}

template <typename Value>
Json IfKnown(bool known, const Value& value) {
  return known ? Json(value) : Json();
}

Json TextOrNull(const std::string& text) { return IfKnown(!text.empty(), text); }

Json ListOf(const google::protobuf::RepeatedPtrField<std::string>& texts) {
  return std::vector<std::string>(texts.begin(), texts.end());
}

// Null for a project.
Json FindingJson(const v1::ProjectOutcome& project) {
  switch (project.finding()) {
    case v1::ProjectOutcome::FINDING_PENDING:
      return WordOf(project.error().empty() ? Event::STATE_PENDING : Event::STATE_FAILED);
    case v1::ProjectOutcome::FINDING_DONE:
      return WordOf(Event::STATE_DONE);
    case v1::ProjectOutcome::FINDING_UP_TO_DATE:
      return WordOf(Event::STATE_UP_TO_DATE);
    default:
      return nullptr;
  }
}

Json EventJson(const Event& event) {
  const v1::EventFigures& figures = event.figures();
  Json flags = Json::object();
  for (const v1::QualityFlag& flag : figures.flags()) flags[flag.name()] = flag.detail();
  return {{"id", event.id()},
          {"label", event.label()},
          {"folder", event.folder()},
          {"state", WordOf(event.state())},
          {"error", TextOrNull(event.error())},
          {"first_frame", event.first_frame()},
          {"last_frame", event.last_frame()},
          {"peak_area_px", IfKnown(figures.has_peak_area_px(), figures.peak_area_px())},
          {"peak_area_mm2", IfKnown(figures.has_peak_area_mm2(), figures.peak_area_mm2())},
          {"mean_speed_um_per_sec",
           IfKnown(figures.has_mean_speed_um_per_sec(), figures.mean_speed_um_per_sec())},
          {"wave_speed_mm_per_min",
           IfKnown(figures.has_wave_speed_mm_per_min(), figures.wave_speed_mm_per_min())},
          {"wave_amplitude", IfKnown(figures.has_wave_amplitude(), figures.wave_amplitude())},
          {"quality_flags", std::move(flags)},
          {"backend", TextOrNull(event.backend())},
          {"fallback_reason", TextOrNull(event.fallback_reason())},
          {"stage_seconds",
           std::map<std::string, double>(event.stage_seconds().begin(), event.stage_seconds().end())},
          {"notices", ListOf(event.notices())}};
}

std::string Tally(const v1::Outcome& outcome) {
  std::map<Event::State, int> events;
  int failed_projects = 0;
  int failed_recordings = 0;
  for (const v1::ProjectOutcome& project : outcome.projects()) {
    const bool is_project = project.finding() == v1::ProjectOutcome::FINDING_NONE;
    if (!project.error().empty()) ++(is_project ? failed_projects : failed_recordings);
    for (const Event& event : project.events()) ++events[event.state()];
  }
  std::string tally = Counted(events[Event::STATE_DONE], "event") + " done";
  for (const Event::State state : {Event::STATE_UP_TO_DATE, Event::STATE_FAILED, Event::STATE_PENDING}) {
    if (events[state] > 0) tally += fmt::format(", {} {}", events[state], WordOf(state));
  }
  if (failed_projects > 0) tally += fmt::format(", {} failed", Counted(failed_projects, "project"));
  if (failed_recordings > 0) tally += fmt::format(", {} failed", Counted(failed_recordings, "recording"));
  return tally;
}

}  // namespace

ExitStatus ExitStatusOf(const v1::Outcome& outcome) {
  bool all_refused = !outcome.projects().empty();
  bool failed = !outcome.error().empty();
  for (const v1::ProjectOutcome& project : outcome.projects()) {
    all_refused = all_refused && project.refused();
    failed = failed || !project.error().empty() || project.finding() == v1::ProjectOutcome::FINDING_PENDING;
    for (const Event& event : project.events()) {
      failed = failed || event.state() == Event::STATE_FAILED || event.state() == Event::STATE_PENDING;
    }
  }
  if (all_refused) return ExitStatus::kRefused;
  return failed ? ExitStatus::kFailed : ExitStatus::kDone;
}

std::string OutcomeText(const v1::Outcome& outcome, int width) {
  std::string text;
  for (const v1::ProjectOutcome& project : outcome.projects()) {
    if (!project.refused()) text += width > 0 ? TableText(project, width) : PlainText(project);
  }
  for (const std::string& notice : outcome.notices()) {
    // A single project has them already, once it is assembled.
    if (outcome.projects_size() != 1 ||
        std::count(outcome.projects(0).notices().begin(), outcome.projects(0).notices().end(), notice) == 0)
      text += "notice: " + Printable(notice) + "\n";
  }
  return text;
}

std::string NoticesText(const v1::ProjectOutcome& project, std::string_view lead, int width) {
  std::vector<std::string> in_order;
  std::map<std::string, std::vector<const Event*>> events_of;
  const auto note = [&](const std::string& notice, const Event& event) {
    std::vector<const Event*>& events = events_of[notice];
    if (events.empty()) in_order.push_back(notice);
    events.push_back(&event);
  };
  for (const Event& event : project.events()) {
    if (event.state() == Event::STATE_NOT_SELECTED) continue;
    for (const std::string& notice : event.notices()) note(notice, event);
    if (!event.fallback_reason().empty()) note("ran on the CPU: " + event.fallback_reason(), event);
  }
  std::string text;
  for (const std::string& notice : project.notices())
    text += Wrapped(Printable(fmt::format("{}notice: {}", lead, notice)), width);
  for (const std::string& notice : in_order) {
    const std::vector<const Event*>& events = events_of[notice];
    std::string whom = fmt::format("event \"{}\"", events.front()->label());
    if (events.size() > 1) whom += " and " + Counted(std::ssize(events) - 1, "other");
    text += Wrapped(Printable(fmt::format("{}notice: {}: {}", lead, whom, notice)), width);
  }
  return text;
}

Json OutcomeJson(const v1::Outcome& outcome) {
  Json projects = Json::array();
  for (const v1::ProjectOutcome& project : outcome.projects()) {
    Json events = Json::array();
    for (const Event& event : project.events()) events.push_back(EventJson(event));
    projects.push_back({{"project", project.project_path()},
                        {"name", project.name()},
                        {"export", TextOrNull(project.export_path())},
                        {"refused", project.refused()},
                        {"finding", FindingJson(project)},
                        {"error", TextOrNull(project.error())},
                        {"notices", ListOf(project.notices())},
                        {"events", std::move(events)}});
  }
  return {{"exit_status", static_cast<int>(ExitStatusOf(outcome))},
          {"error", TextOrNull(outcome.error())},
          {"notices", ListOf(outcome.notices())},
          {"projects", std::move(projects)}};
}

void PrintFailures(const v1::Outcome& outcome) {
  for (const v1::ProjectOutcome& project : outcome.projects()) {
    for (const Event& event : project.events()) {
      if (event.state() != Event::STATE_FAILED) continue;
      PrintError(fmt::format("{}: event \"{}\": {}", project.name(), event.label(), event.error()));
    }
    if (!project.error().empty()) PrintError(project.error());
  }
  if (!outcome.error().empty()) PrintError(outcome.error());
}

ExitStatus PrintOutcome(const v1::Outcome& outcome, bool json, double seconds, std::string_view submission) {
  const ExitStatus status = ExitStatusOf(outcome);
  if (json) {
    Json document = OutcomeJson(outcome);
    document["seconds"] = seconds;
    if (!submission.empty()) document["submission"] = submission;
    PrintJson(document);
  } else {
    Print(OutcomeText(outcome, TerminalWidth(stdout)));
  }
  PrintFailures(outcome);
  if (!json && status != ExitStatus::kRefused)
    Print(fmt::format("{} ({})\n", Tally(outcome), DurationText(seconds)));
  return status;
}

}  // namespace swellgrid
