#include "core/project/calibration.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "core/base/json.h"
#include "core/project/python_json.h"
#include "core/project/safe_name.h"
#include "core/project/stored_event.h"

namespace swellgrid {
namespace {

constexpr const char* kFps = "frames_per_sec";
constexpr const char* kFpsSource = "frames_per_sec_source";
// The rate that `--fps` gave against that of the files. It counts while kFps is the same.
constexpr const char* kGivenFps = "swellgrid_given_frames_per_sec";
constexpr double kDesktopDefaultFps = 1;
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

bool Agree(double fps, double other, double share = 0.05) {
  return std::abs(fps - other) <= share * std::max(fps, other);
}

// The mean rate over `frames`, if their times are recorded.
std::optional<double> RateOver(FrameRange frames, const StackTiming& timing) {
  if (frames.size() < 2 || !timing.times || !timing.times->in_seconds) return std::nullopt;
  return (frames.size() - 1) /
         FrameClock(timing.fps, timing.times).SecondsAfter(frames.first, frames.size() - 1);
}

}  // namespace

Calibration Calibrate(const Calibration& base, const Json& settings, const Overrides& overrides) {
  if (base.settings && settings.empty()) return base;
  auto merged = std::make_shared<Json>(base.settings ? *base.settings : Json::object());
  for (const char* key : {kFps, kFpsSource, kGivenFps, kScale, kUnit, "scale_source", "scale_points",
                          "scale_axis_lock", "scale_image_path"}) {
    if (const Json& value = Member(settings, key); !IsUnset(key, value)) (*merged)[key] = value;
  }
  Override(*merged, overrides);
  const bool unit_known = IsPixelsPerMm(Member(*merged, kUnit));
  std::optional<double> fps = Positive(Member(*merged, kFps));
  if (fps == kDesktopDefaultFps && base.fps && !overrides.desktop_rates) fps = base.fps;
  return {fps, unit_known ? Positive(Member(*merged, kScale)) : std::nullopt, merged};
}

std::optional<double> RateOfWhole(const Calibration& project, std::span<const StoredEvent> events,
                                  const Overrides& overrides) {
  if (project.fps != kDesktopDefaultFps || overrides.desktop_rates || events.empty()) return project.fps;
  const std::optional<double> theirs = events.front().event.calibration.fps;
  const auto has_it = [&](const StoredEvent& stored) { return stored.event.calibration.fps == theirs; };
  return theirs && std::ranges::all_of(events, has_it) ? theirs : project.fps;
}

bool IsRateGiven(const Calibration& calibration, const Overrides& overrides) {
  if (overrides.fps_from_files) return false;
  return overrides.fps ||
         (calibration.fps && calibration.fps == Positive(Member(*calibration.settings, kGivenFps)));
}

absl::StatusOr<Calibration> OnClock(const Calibration& stated, const StackTiming& timing,
                                    const Overrides& overrides, FrameRange frames) {
  if (overrides.fps_from_files && !timing.fps)
    return BadInput(
        "--fps files: its files do not say when the frames were taken; give the rate with --fps X");
  Calibration used = stated;
  used.times = timing.times;
  const bool stays = IsRateGiven(stated, overrides) || (overrides.desktop_rates && !overrides.fps_from_files);
  if (!timing.fps || stays) return used;
  const double fps = stated.fps.value_or(kDesktopDefaultFps);
  if (!overrides.fps_from_files && fps != kDesktopDefaultFps && !Agree(fps, *timing.fps) &&
      !Agree(fps, RateOver(frames, timing).value_or(0))) {
    return BadInput(
        "it states {:g} frames/s, but the recording's files give {:.4g}. Choose with --fps {:g} or --fps "
        "files",
        fps, *timing.fps, fps);
  }
  // Files round their times, so they do not better a rate that is as good as theirs.
  constexpr double kSameRate = 0.002;
  const bool recorded = timing.times && timing.times->in_seconds;
  if (stated.fps && !recorded && Agree(fps, *timing.fps, kSameRate)) return used;
  used.fps = timing.fps;
  auto settings = std::make_shared<Json>(*stated.settings);
  (*settings)[kFpsSource] = "files";
  used.settings = std::move(settings);
  return used;
}

std::optional<std::string> RateOfFilesNotice(const Calibration& stated, const Calibration& used,
                                             const StackTiming& timing, const Overrides& overrides) {
  if (!timing.fps || overrides.fps_from_files || IsRateGiven(stated, overrides) ||
      Agree(stated.fps.value_or(0), *timing.fps))
    return std::nullopt;
  if (used.fps == timing.fps)
    return fmt::format("times come from the recording's files, which give {:.4g} frames/s", *timing.fps);
  return fmt::format(
      "the recording's files give {:.4g} frames/s, which the desktop layout does not use without --fps files",
      *timing.fps);
}

std::optional<std::string> OwnRateNotice(const Calibration& project, const Calibration& event) {
  const std::optional<double> usual = Positive(Member(*project.settings, kFps)),
                              own = Positive(Member(*event.settings, kFps));
  if (!usual || !own || own == usual || event.fps != own) return std::nullopt;
  if (own != kDesktopDefaultFps)
    return fmt::format(
        "it has a frame rate of its own, {:g} frames/s, which holds instead of the project's {:g}", *own,
        *usual);
  return fmt::format(
      "it has the desktop's default of 1 frame/s, which the desktop layout keeps although the project has "
      "{0:g}; "
      "--fps {0:g} corrects its times and speeds",
      *usual);
}

Json SettingsOfRecording(std::optional<double> px_per_mm, const Overrides& overrides) {
  Json settings = Json::object();
  if (!overrides.fps && overrides.timing && overrides.timing->fps) {
    settings[kFps] = *overrides.timing->fps;
    settings[kFpsSource] = "files";
  }
  if (px_per_mm) {
    settings[kScale] = *px_per_mm;
    settings["scale_source"] = "files";
  }
  UpgradeSettings(settings, overrides, nullptr);
  return settings;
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
  if (const std::optional<double> of_files = overrides.timing ? overrides.timing->fps : std::nullopt) {
    if (overrides.fps) settings[kGivenFps] = *overrides.fps;
    if (overrides.fps_from_files) {
      settings[kFps] = *of_files;
      settings.erase(kGivenFps);
    }
  }
  if (Member(settings, kScale).is_null() || !IsBlank(Member(settings, kUnit))) return;
  settings[kUnit] = IsBlank(inherited_unit) ? Json("px_per_mm") : inherited_unit;
}

}  // namespace swellgrid
