#include "core/formats/image/description/scan_image.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <optional>

#include "absl/strings/str_split.h"
#include "core/formats/image/description/stated_values.h"

namespace swellgrid {
namespace {

// The value of the first of these settings that is stated. They are one setting's names in several versions.
std::string_view Setting(std::string_view settings, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const std::optional<std::string_view> value = TextAfter(settings, name)) return *value;
  }
  return "";
}

bool IsOn(std::string_view value) { return value.starts_with("true") || value.starts_with('1'); }

std::vector<std::string> SavedChannels(std::string_view settings) {
  std::vector<std::string> names;
  const std::string list(Setting(settings, {".channelSave ", ".channelsSave "}));
  for (const auto number : absl::StrSplit(list, absl::ByAnyChar("[];, "), absl::SkipEmpty()))
    names.push_back(fmt::format("ScanImage's channel {}", std::string(number)));
  constexpr int kMostChannels = 64;
  const int count = std::max<int>(names.size(), CountOf(NumberAfter(settings, ".numberOfChannelsSave")));
  NameAllChannels(std::min(count, kMostChannels), names);
  return names;
}

}  // namespace

bool ScanImagePages::AreSettings(std::string_view text) {
  return text.starts_with("SI.") || text.starts_with("state.") || text.starts_with("frameNumbers") ||
         text.find("scanimage.SI") != std::string_view::npos || text.find("\nSI.") != std::string_view::npos;
}

ScanImagePages::ScanImagePages(std::string_view settings) {
  const auto count = [&](std::initializer_list<std::string_view> names) {
    return CountOf(LeadingNumber(Setting(settings, names)));
  };
  metadata_.channel_names = SavedChannels(settings);
  averaged_ = count({".logAverageFactor ", ".acqNumAveragedFrames "});
  const std::string_view stack_switch = Setting(settings, {".hStackManager.enable "});
  if (stack_switch.empty() || IsOn(stack_switch)) {
    slices_ = count({".actualNumSlices ", ".numSlices ", ".stackNumSlices ", ".numberOfZSlices"});
    frames_per_slice_ =
        std::max(1, count({".framesPerSlice ", ".acqNumFrames ", ".numberOfFrames="}) / averaged_);
  }
  // In a quick volume, frames are also saved while the objective flies back.
  if (slices_ > 1 && IsOn(Setting(settings, {".hFastZ.enable ", ".fastZEnable "}))) {
    if (stack_switch.empty()) frames_per_slice_ = 1;
    const int in_volume = count({".numFramesPerVolumeWithFlyback ", ".hFastZ.numFramesPerVolume "});
    if (in_volume > static_cast<int64_t>(slices_) * frames_per_slice_) {
      slices_ = in_volume;
      frames_per_slice_ = 1;
    }
  }
  const auto frames_per_sec = LeadingNumber(Setting(settings, {".scanFrameRate ", ".acq.frameRate"}));
  if (frames_per_sec > 0)
    metadata_.interval_sec = 1.0 * averaged_ * slices_ * frames_per_slice_ / *frames_per_sec;
}

void ScanImagePages::Add(std::string_view description) {
  if (metadata_.pages.empty())
    first_frame_ =
        (CountOf(LeadingNumber(Setting(description, {"frameNumbers ", "Frame Number "}))) - 1) / averaged_;
  const int64_t page = std::ssize(metadata_.pages), channels = std::ssize(metadata_.channel_names);
  const std::string_view time = Setting(description, {"frameTimestamps_sec", "Frame Timestamp(s)"});
  metadata_.pages.push_back(
      {.channel = static_cast<int>(page % channels),
       .slice = static_cast<int>((first_frame_ + page / channels) / frames_per_slice_ % slices_),
       .seconds = LeadingNumber(time).value_or(NAN)});
}

}  // namespace swellgrid
