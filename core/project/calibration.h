// The frame rate and scale in a project's `global_metrics_defaults` and an event's `metrics_settings`.

#ifndef SWELLGRID_CORE_PROJECT_CALIBRATION_H_
#define SWELLGRID_CORE_PROJECT_CALIBRATION_H_

#include <string>
#include <vector>

#include "core/project/project.h"

namespace swellgrid {

// `settings` replace those of `base`, if it has any, key by key; `overrides` replace both.
Calibration Calibrate(const Calibration& base, const Json& settings, const Overrides& overrides);

// Why a stored frame rate or scale does not count, where that would surprise.
std::vector<std::string> UnusableSettings(const Calibration& calibration);

// Puts `overrides` into stored settings, and states the unit of their scale, without which the desktop app
// refuses it. For an event's settings, `inherited_unit` is the project's.
void UpgradeSettings(Json& settings, const Overrides& overrides, const Json& inherited_unit);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_CALIBRATION_H_
