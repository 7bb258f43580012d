#include <chrono>
#include <stop_token>

#include "client/commands/local_commands.h"
#include "client/connection/connection.h"
#include "client/terminal/interrupt.h"
#include "client/terminal/progress_bar.h"
#include "client/terminal/results.h"
#include "client/terminal/terminal.h"

namespace swellgrid {
namespace {

absl::StatusOr<v1::Outcome> RunWithProgress(const v1::Request& request, const EngineOptions& engine) {
  std::stop_source stop;
  const InterruptWatch watch([&] { stop.request_stop(); });
  ProgressBar bar;
  bar.Show({.activity = "checking"});
  return RunHere(request, engine, [&](const Progress& progress) { bar.Show(progress); }, stop.get_token());
}

}  // namespace

ExitStatus RunCommand(const v1::Request& request, const EngineOptions& engine, bool json) {
  const auto began = std::chrono::steady_clock::now();
  const absl::StatusOr<v1::Outcome> outcome = RunWithProgress(request, engine);
  EndIfInterrupted();
  if (!outcome.ok()) return Fail(outcome.status(), ExitStatus::kRefused, json);
  return PrintOutcome(*outcome, json,
                      std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
}

}  // namespace swellgrid
