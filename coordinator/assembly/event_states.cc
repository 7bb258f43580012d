#include "coordinator/assembly/event_states.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "core/ledger/pins.h"
#include "core/ledger/record.h"

namespace swellgrid {
namespace {

using Failures = std::map<std::pair<std::string, uint64_t>, std::string>;

bool HasAllThatWasAsked(const v1::EventOutcome& outcome) {
  return outcome.state() == v1::EventOutcome::STATE_DONE ||
         outcome.state() == v1::EventOutcome::STATE_UP_TO_DATE;
}

// Why the last try at the event, as it is now, failed; empty if it did not.
std::string FailureOf(const v1::EventPlan& planned, const v1::EventOutcome& outcome, bool has_results,
                      const Failures& earlier) {
  // An event that was turned away, as for want of --overwrite, still has the results that it had.
  if (outcome.state() == v1::EventOutcome::STATE_FAILED)
    return planned.has_job() || !has_results ? outcome.error() : "";
  if (HasAllThatWasAsked(outcome)) return "";
  if (!outcome.error().empty()) return outcome.error();
  const auto failure = earlier.find({outcome.id(), planned.pins().measurements()});
  return failure == earlier.end() ? "" : failure->second;
}

void AddNotice(const std::string& notice, v1::EventOutcome& outcome) {
  if (std::count(outcome.notices().begin(), outcome.notices().end(), notice) == 0)
    outcome.add_notices(notice);
}

// Whether results that this run made or counted on have been deleted since. It looks at one file in each
// folder.
bool HasLostResults(FileSystem& files, const Path& folder, const v1::EventPlan& planned,
                    const v1::EventRecord& record) {
  const OutputSet expected = OutputSet::Of(planned.job().outputs()) | OutputSet::Of(planned.up_to_date()) |
                             OutputSet{v1::OUTPUT_SUMMARY};
  OutputSet recorded;
  for (const v1::RecordedJob& job : record.jobs()) recorded = recorded | OutputSet::Of(job.outputs());
  std::set<std::pair<v1::Output, Path>> seen;
  return !(expected - recorded).empty() ||
         std::ranges::any_of(record.files(), [&](const v1::RecordedFile& file) {
           const v1::WrittenFile& written = file.written();
           return expected.Has(written.output()) &&
                  seen.emplace(written.output(), Path(written.path()).parent_path()).second &&
                  absl::IsNotFound(files.LinkStat(folder / written.path()).status());
         });
}

std::string CauseOf(const RecordedOutputs& outputs) {
  if (!outputs.stale.empty())
    return fmt::format("{} changed since these were made: {}", outputs.changed, WordsOf(outputs.stale));
  if (outputs.outdated.empty()) return "";
  return fmt::format("this release corrects or adds to what an earlier one wrote ({}); run it again",
                     WordsOf(outputs.outdated));
}

ExportedEvent ExportedEventOf(const v1::EventPlan& planned, v1::Layout layout, const v1::EventRecord& record,
                              const Failures& earlier, v1::EventOutcome& outcome) {
  ExportedEvent exported;
  exported.cause = FailureOf(planned, outcome, planned.has_pins() && !record.jobs().empty(), earlier);
  if (!exported.cause.empty()) {
    exported.state = EventState::kFailed;
    return exported;
  }
  const bool done = outcome.state() == v1::EventOutcome::STATE_DONE;
  const OutputSet remade = OutputSet::Of(planned.job().outputs()) | OutputSet{v1::OUTPUT_SUMMARY};
  const RecordedOutputs outputs = OutputsOf(record, planned.pins(), layout);
  const OutputSet incomplete =
      (OutputSet::Of(planned.incomplete()) - (done ? remade : OutputSet())) & outputs.current;
  if (record.jobs().empty() || incomplete.Has(v1::OUTPUT_SUMMARY)) return exported;

  const v1::JobResult result = CurrentResult(record, planned.pins(), outputs.current);
  exported.cause = CauseOf(outputs);
  exported.state = exported.cause.empty() ? EventState::kCurrent : EventState::kStale;
  exported.figures = result.figures();
  exported.jobs = CurrentJobs(record, outputs.current);
  exported.notices.assign(result.notices().begin(), result.notices().end());
  if (!incomplete.empty()) exported.notices.push_back("files have gone missing from: " + WordsOf(incomplete));
  for (const v1::RecordedFile& file : record.files()) {
    if (!(outputs.current - incomplete).Has(file.written().output())) continue;
    exported.files.push_back(file.written());
    if (file.superseded()) exported.notices.push_back(SupersededNotice(file.written().path()));
  }
  if (HasAllThatWasAsked(outcome)) {
    *outcome.mutable_figures() = exported.figures;
    for (const std::string& notice : exported.notices) AddNotice(notice, outcome);
    if (!outputs.stale.empty()) {
      AddNotice(
          fmt::format("{} changed, so outputs that this run left out are stale ({}); name them in --only, "
                      "with --overwrite, to replace them",
                      outputs.changed, WordsOf(outputs.stale)),
          outcome);
    } else if (!exported.cause.empty()) {
      AddNotice(exported.cause, outcome);
    }
  }
  return exported;
}

uint64_t PinOf(const v1::ProjectPlan& plan, const std::vector<ExportedEvent>& events) {
  Pin pin;
  for (int i = 0; i < plan.events_size(); ++i) {
    const ExportedEvent& exported = events[i];
    pin.Add(plan.events(i).pins().with_trace(), exported.state, exported.cause,
            exported.figures.SerializeAsString());
    for (const std::string& notice : exported.notices) pin.Add(notice);
    for (const v1::WrittenFile& file : exported.files) pin.Add(file.path(), file.checksum());
    pin.Add(ReleasesOf(exported));
  }
  return pin.value();
}

}  // namespace

absl::StatusOr<EventStates> ReadEventStates(FileSystem& files, const v1::ProjectPlan& plan,
                                            const Project& project, v1::ExportRecord& record,
                                            v1::ProjectOutcome& outcome) {
  Failures earlier;
  for (const v1::RecordedFailure& failure : record.failures())
    earlier[{failure.event_id(), failure.pin()}] = failure.error();
  EventStates states{std::vector<ExportedEvent>(plan.events_size())};
  std::atomic<bool> cancelled = false;
  std::atomic<int> lost = 0;
  tbb::parallel_for(0, plan.events_size(), [&](int i) {
    v1::EventOutcome& event = *outcome.mutable_events(i);
    const Path folder = Path(plan.export_path()) / event.folder();
    absl::StatusOr<v1::EventRecord> held = ReadEventRecord(files, folder);
    if (held.ok() && HasAllThatWasAsked(event) && HasLostResults(files, folder, plan.events(i), *held)) {
      held = absl::DataLossError("its results were deleted during the run");
      event.clear_figures();
      ++lost;
    }
    ExportedEvent& exported = states.events[i];
    if (held.ok()) {
      exported = ExportedEventOf(plan.events(i), plan.request().settings().layout(), *held, earlier, event);
    } else if (absl::IsCancelled(held.status())) {
      cancelled = true;
    } else {
      if (event.error().empty()) event.set_error(Message(held.status()));
      if (event.state() != v1::EventOutcome::STATE_NOT_SELECTED)
        event.set_state(v1::EventOutcome::STATE_FAILED);
      exported = {.state = EventState::kFailed, .cause = event.error()};
    }
    exported.event = &project.events()[i];
  });
  if (cancelled) return absl::CancelledError("interrupted");
  states.lost = lost;
  record.clear_failures();
  for (int i = 0; i < plan.events_size(); ++i) {
    // What admission finds wrong with every event, selected or not, need not be remembered.
    const v1::EventOutcome& event = outcome.events(i);
    const bool found_again = event.state() == v1::EventOutcome::STATE_NOT_SELECTED && !event.error().empty();
    if (states.events[i].state != EventState::kFailed || !plan.events(i).has_pins() || found_again) continue;
    v1::RecordedFailure& failure = *record.add_failures();
    failure.set_event_id(event.id());
    failure.set_pin(plan.events(i).pins().measurements());
    failure.set_error(states.events[i].cause);
  }
  states.pin = PinOf(plan, states.events);
  return states;
}

}  // namespace swellgrid
