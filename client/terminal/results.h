// How a submission ended, as `run`, `submit --wait` and `watch` show it.

#ifndef SWELLGRID_CLIENT_TERMINAL_RESULTS_H_
#define SWELLGRID_CLIENT_TERMINAL_RESULTS_H_

#include <string>
#include <string_view>

#include "client/terminal/exit_status.h"
#include "core/base/json_fwd.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// An event or a search for waves that is still pending counts as failed.
ExitStatus ExitStatusOf(const v1::Outcome& outcome);

// Each project's events and notices, as a table for a terminal of `width` columns or, with 0, as a plain line
// each.
std::string OutcomeText(const v1::Outcome& outcome, int width);
// The project's notices and its events', a line each. One that several events share is given once.
std::string NoticesText(const v1::ProjectOutcome& project, std::string_view lead, int width);
// {"projects": […]}, as docs/commands.md describes it.
Json OutcomeJson(const v1::Outcome& outcome);
// A line on standard error for each project and event that failed, with its cause.
void PrintFailures(const v1::Outcome& outcome);

// Prints the outcome in the form that suits standard output, then the failures and a last line that sums up.
// `seconds` is how long it took. A `submission` id goes into the JSON document.
ExitStatus PrintOutcome(const v1::Outcome& outcome, bool json, double seconds,
                        std::string_view submission = "");

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_TERMINAL_RESULTS_H_
