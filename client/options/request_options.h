// The options that several commands share.

#ifndef SWELLGRID_CLIENT_OPTIONS_REQUEST_OPTIONS_H_
#define SWELLGRID_CLIENT_OPTIONS_REQUEST_OPTIONS_H_

#include "client/options/command.h"
#include "swellgrid/v1/plan.pb.h"
#include "worker/engine/engine.h"

namespace swellgrid {

// The projects, `-o`, and the rest of what `run`, `check` and `submit` take. Paths are made absolute.
OptionRows RequestRows(v1::Request& request, bool needs_output);
// `--backend`, `--device`, `--threads` and `--memory`.
OptionRows EngineRows(EngineOptions& options);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_OPTIONS_REQUEST_OPTIONS_H_
