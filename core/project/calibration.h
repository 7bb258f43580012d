// The frame rate and scale in a project's `global_metrics_defaults` and an event's `metrics_settings`.

#ifndef SWELLGRID_CORE_PROJECT_CALIBRATION_H_
#define SWELLGRID_CORE_PROJECT_CALIBRATION_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/project/project.h"

namespace swellgrid {

// `settings` replace those of `base`, if it has any, key by key; `overrides` replace both. A rate of
// exactly 1, which the desktop app saves where none was entered, replaces no other.
Calibration Calibrate(const Calibration& base, const Json& settings, const Overrides& overrides);

// The rate of the project as a whole, by which its trace is tabled. If it has the desktop's default of 1 and
// all its events have one other rate, it is theirs.
std::optional<double> RateOfWhole(const Calibration& project, std::span<const StoredEvent> events,
                                  const Overrides& overrides);

// Whether the user has given the rate, now or when the project was written, so that it holds whatever the
// files say.
bool IsRateGiven(const Calibration& calibration, const Overrides& overrides);

// `stated` with the stack's clock. The files' rate holds if the stated one is absent, is 1, or is within 5%
// of it or of their mean rate over `frames`; any other is an error that names both.
absl::StatusOr<Calibration> OnClock(const Calibration& stated, const StackTiming& timing,
                                    const Overrides& overrides, FrameRange frames);

// For a project whose files give another rate than it states.
std::optional<std::string> RateOfFilesNotice(const Calibration& stated, const Calibration& used,
                                             const StackTiming& timing, const Overrides& overrides);
// For an event whose rate is not its project's.
std::optional<std::string> OwnRateNotice(const Calibration& project, const Calibration& event);

// The settings of a new project: `overrides`, or else what the recording's files say.
Json SettingsOfRecording(std::optional<double> px_per_mm, const Overrides& overrides);

// Why a stored frame rate or scale does not count, where that would surprise.
std::vector<std::string> UnusableSettings(const Calibration& calibration);

// Puts `overrides` into stored settings, and states the unit of their scale, without which the desktop app
// refuses it. For an event's settings, `inherited_unit` is the project's.
void UpgradeSettings(Json& settings, const Overrides& overrides, const Json& inherited_unit);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_CALIBRATION_H_
