#include <algorithm>
#include <filesystem>
#include <optional>

#include "client/commands/local_commands.h"
#include "client/terminal/results.h"
#include "client/terminal/terminal.h"
#include "coordinator/admission/admission.h"
#include "core/base/json.h"
#include "core/ledger/claim.h"
#include "core/ledger/plan.h"
#include "core/ledger/record.h"

namespace swellgrid {
namespace {

using Outputs = google::protobuf::RepeatedField<int>;

uint64_t BytesNeeded(const v1::ProjectPlan& project) {
  uint64_t bytes = 0;
  for (const v1::EventPlan& event : project.events()) bytes += event.estimated_bytes();
  return bytes == 0 ? 0 : bytes + project.estimated_bytes();
}

std::optional<uint64_t> BytesFree(Path folder) {
  for (; !folder.empty(); folder = folder.has_relative_path() ? folder.parent_path() : Path()) {
    std::error_code missing;
    const std::filesystem::space_info space = std::filesystem::space(folder, missing);
    if (!missing) return space.available;
  }
  return std::nullopt;
}

std::string ActionOn(const v1::EventPlan& event) {
  if (event.outcome().state() == v1::EventOutcome::STATE_FAILED) return "fail";
  if (!event.has_job()) return "skip: up to date";
  if (!event.replaced().empty()) return "replace " + WordsOf(OutputSet::Of(event.replaced()));
  return event.up_to_date().empty() ? "write" : "add " + WordsOf(OutputSet::Of(event.job().outputs()));
}

bool WouldFindWaves(const v1::ProjectPlan& project) {
  return project.stage() != v1::STAGE_EXPORT && project.error().empty();
}

template <typename AddLine>
void AddRecordingLines(const v1::ProjectPlan& project, const AddLine& line) {
  const v1::RecordingFacts& facts = project.recording().facts();
  line("rate", facts.has_fps() ? fmt::format("{:.6g} frames/s", facts.fps()) : "unknown");
  line("scale", facts.has_px_per_mm() ? fmt::format("{:.6g} px/mm", facts.px_per_mm()) : "unknown");
  if (project.error().empty())
    line("waves", WouldFindWaves(project) ? "run would find them" : "found by an earlier run");
}

std::string ProjectText(const v1::ProjectPlan& project) {
  const v1::FrameTable& frames = project.frames();
  std::string text = Printable(project.name()) + "\n";
  const auto line = [&](std::string_view title, const std::string& value) {
    text += fmt::format("  {:8} {}\n", title, Printable(value));
  };
  line("stack", fmt::format("{}: {} of {}×{}, {}",
                            project.stack_embedded() ? "embedded" : ShortPath(project.stack_path()),
                            Counted(frames.frame_count(), "frame"), frames.height(), frames.width(),
                            frames.pixel_type()));
  if (project.has_trace()) line("trace", ShortPath(project.trace().path()));
  if (!project.export_path().empty()) line("export", ShortPath(project.export_path()));
  if (project.has_recording()) AddRecordingLines(project, line);
  line("outputs", WordsOf(OutputSet::Of(project.outputs())));
  TerminalTable table({{"event"}, {"frames", true}, {"disk", true}, {"run would"}});
  for (const v1::EventPlan& event : project.events()) {
    const v1::EventOutcome& outcome = event.outcome();
    if (outcome.state() == v1::EventOutcome::STATE_NOT_SELECTED) continue;
    table.Add({CutTo(Printable(outcome.label()), 40),
               fmt::format("{}-{}", outcome.first_frame(), outcome.last_frame()),
               event.has_job() ? BytesText(event.estimated_bytes()) : "", ActionOn(event)});
  }
  if (!project.events().empty()) text += table.Text("  ");
  return text + NoticesText(OutcomeOf(project), "  ", TerminalWidth(stdout)) + "\n";
}

Json WordList(const Outputs& outputs) {
  Json words = Json::array();
  for (const v1::Output output : (OutputSet::Of(outputs) - OutputSet{v1::OUTPUT_SUMMARY}).List())
    words.push_back(WordOf(output));
  return words;
}

void AddPlanJson(const v1::ProjectPlan& project, Json& into) {
  if (!project.refusal().empty()) return;
  const v1::FrameTable& frames = project.frames();
  into["stack"] = {{"path", project.stack_path()},   {"embedded", project.stack_embedded()},
                   {"frames", frames.frame_count()}, {"height", frames.height()},
                   {"width", frames.width()},        {"pixel_type", frames.pixel_type()}};
  into["trace"] = project.has_trace() ? Json(project.trace().path()) : Json();
  into["estimated_bytes"] = BytesNeeded(project);
  if (project.has_recording()) {
    const v1::RecordingFacts& facts = project.recording().facts();
    into["stack"].update({{"fps", facts.has_fps() ? Json(facts.fps()) : Json()},
                          {"px_per_mm", facts.has_px_per_mm() ? Json(facts.px_per_mm()) : Json()}});
  }
  for (int i = 0; i < project.events_size(); ++i) {
    const v1::EventPlan& event = project.events(i);
    into["events"][i].update({{"write", WordList(event.job().outputs())},
                              {"replace", WordList(event.replaced())},
                              {"skip", WordList(event.up_to_date())},
                              {"estimated_bytes", event.estimated_bytes()}});
  }
}

// What `run` would end with if every job succeeded.
ExitStatus ExpectedStatus(v1::Outcome outcome) {
  for (v1::ProjectOutcome& project : *outcome.mutable_projects()) {
    project.clear_finding();
    for (v1::EventOutcome& event : *project.mutable_events()) {
      if (event.state() == v1::EventOutcome::STATE_PENDING) event.set_state(v1::EventOutcome::STATE_DONE);
    }
  }
  return ExitStatusOf(outcome);
}

bool IsLocked(const std::string& export_path) {
  return !export_path.empty() && absl::IsFailedPrecondition(CheckUnclaimed(LocalFileSystem(), export_path));
}

}  // namespace

ExitStatus CheckCommand(const v1::Request& request, bool json) {
  std::vector<bool> in_sheet;
  const absl::StatusOr<v1::Plan> plan = Admit(LocalFileSystem(), request, &in_sheet);
  if (!plan.ok() && json) {
    PrintJson({{"exit_status", static_cast<int>(ExitStatus::kRefused)},
               {"error", Message(plan.status())},
               {"locked", IsLocked(request.output())}});
  }
  if (!plan.ok()) return Fail(plan.status(), ExitStatus::kRefused);
  const v1::Outcome outcome = OutcomeOf(*plan);
  const ExitStatus status = ExpectedStatus(outcome);
  const std::optional<uint64_t> free = BytesFree(request.output());
  uint64_t needed = 0;
  for (const v1::ProjectPlan& project : plan->projects()) needed += BytesNeeded(project);
  if (json) {
    Json document = OutcomeJson(outcome);
    bool locked = IsLocked(request.output());
    for (int i = 0; i < plan->projects_size(); ++i) {
      AddPlanJson(plan->projects(i), document["projects"][i]);
      if (!request.metadata().empty()) document["projects"][i]["in_sheet"] = static_cast<bool>(in_sheet[i]);
      locked = locked || IsLocked(plan->projects(i).export_path());
    }
    document.update(
        {{"exit_status", static_cast<int>(status)},
         {"inputs", std::vector<std::string>(request.projects().begin(), request.projects().end())},
         {"locked", locked},
         {"estimated_bytes", needed},
         {"free_bytes", free ? Json(*free) : Json()}});
    PrintJson(document);
  } else {
    for (const v1::ProjectPlan& project : plan->projects()) {
      if (project.refusal().empty()) Print(ProjectText(project));
    }
    for (const std::string& notice : outcome.notices()) Print("notice: " + Printable(notice) + "\n");
  }
  PrintFailures(outcome);
  if (json || status == ExitStatus::kRefused) return status;
  const std::string room =
      free ? fmt::format("; {}{} is free", needed > *free ? "only " : "", BytesText(*free)) : "";
  const auto unsearched = std::ranges::count_if(plan->projects(), WouldFindWaves);
  if (unsearched > 0) {
    Print(fmt::format("run would search {} for waves; how much it writes depends on what it finds{}\n",
                      Counted(unsearched, "recording"), needed == 0 ? room : ""));
  }
  if (needed > 0) Print(fmt::format("run would write about {} to disk{}\n", BytesText(needed), room));
  if (needed == 0 && unsearched == 0) Print("no event to export\n");
  return status;
}

}  // namespace swellgrid
