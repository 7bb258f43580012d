#include "core/project/calibration.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "core/base/json.h"
#include "core/project/python_json.h"
#include "core/project/safe_name.h"

namespace swellgrid {
namespace {

constexpr const char* kFps = "frames_per_sec";
constexpr const char* kScale = "scale_px_per_mm";
constexpr const char* kUnit = "scale_unit";

std::optional<double> Positive(const Json& value) {
  const std::optional<double> number = AsNumber(value);
  return number && *number > 0 && std::isfinite(*number) ? number : std::nullopt;
}

bool IsBlank(const Json& value) {
  return value.is_null() || (value.is_string() && Trimmed(AsString(value)).empty());
}

bool IsPixelsPerMm(const Json& unit) {
  const std::string word = absl::AsciiStrToLower(std::string(Trimmed(AsString(unit))));
  return IsBlank(unit) || word == "px_per_mm" || word == "pixels_per_mm" || word == "pixel_per_mm";
}

// A rate or scale of zero says "not set". One that is no number does replace the project's: it was meant to.
bool IsUnset(const std::string& key, const Json& value) {
  return IsBlank(value) || ((key == kFps || key == kScale) && AsNumber(value) && !Positive(value));
}

void Override(Json& settings, const Overrides& overrides) {
  if (overrides.fps) settings[kFps] = *overrides.fps;
  if (!overrides.px_per_mm) return;
  settings[kScale] = *overrides.px_per_mm;
  settings[kUnit] = "px_per_mm";
  settings["scale_source"] = "command_line";
}

}  // namespace

Calibration Calibrate(const Calibration& base, const Json& settings, const Overrides& overrides) {
  if (base.settings && settings.empty()) return base;
  auto merged = std::make_shared<Json>(base.settings ? *base.settings : Json::object());
  for (const char* key : {kFps, "frames_per_sec_source", kScale, kUnit, "scale_source", "scale_points",
                          "scale_axis_lock", "scale_image_path"}) {
    if (const Json& value = Member(settings, key); !IsUnset(key, value)) (*merged)[key] = value;
  }
  Override(*merged, overrides);
  const bool unit_known = IsPixelsPerMm(Member(*merged, kUnit));
  return {Positive(Member(*merged, kFps)), unit_known ? Positive(Member(*merged, kScale)) : std::nullopt,
          merged};
}

std::vector<std::string> UnusableSettings(const Calibration& calibration) {
  std::vector<std::string> notices;
  const Json& settings = *calibration.settings;
  for (const char* key : {kFps, kScale}) {
    const Json& value = Member(settings, key);
    if (!value.is_null() && !AsNumber(value))
      notices.push_back(fmt::format("{} is {}, not a number", key, Shown(value)));
  }
  if (!IsPixelsPerMm(Member(settings, kUnit))) {
    notices.push_back(fmt::format("{} is {}, not px_per_mm", kUnit, Shown(Member(settings, kUnit))));
  }
  return notices;
}

void UpgradeSettings(Json& settings, const Overrides& overrides, const Json& inherited_unit) {
  Override(settings, overrides);
  if (Member(settings, kScale).is_null() || !IsBlank(Member(settings, kUnit))) return;
  settings[kUnit] = IsBlank(inherited_unit) ? Json("px_per_mm") : inherited_unit;
}

}  // namespace swellgrid
