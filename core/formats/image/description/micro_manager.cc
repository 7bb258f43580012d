#include "core/formats/image/description/micro_manager.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/json.h"
#include "core/formats/image/description/stated_values.h"

namespace swellgrid {
namespace {

// A page's JSON lists every property of every device, in some kilobytes, so only the members that matter are
// cut out and parsed. `closing` ends the value of `key`.
Json MemberEndingWith(std::string_view json, std::string_view key, char closing) {
  const std::string_view value = TextAfter(json, key).value_or("");
  return Json::parse(value.substr(0, value.find(closing, 1) + 1), nullptr, /*allow_exceptions=*/false);
}

int IndexIn(std::optional<double> number) {
  return static_cast<int>(std::clamp(number.value_or(0), -1e9, 1e9));
}

}  // namespace

void MicroManagerPages::Add(std::string_view json) {
  PageFacts page{.slice = IndexIn(NumberAfter(json, R"("SliceIndex")")),
                 .position = IndexIn(NumberAfter(json, R"("PositionIndex")")),
                 .seconds = NumberAfter(json, R"("ElapsedTime-ms")").value_or(NAN) / 1000};
  std::string channel = fmt::format("channel {}", IndexIn(NumberAfter(json, R"("ChannelIndex")")) + 1);
  if (const Json name = MemberEndingWith(json, R"("Channel")", '"'); name.is_string() && name != "")
    channel = fmt::format("{}, {}", channel, name.get<std::string>());

  // NDTiff leaves those indices at 0, and names its own axes.
  if (Json axes = MemberEndingWith(json, R"("Axes")", '}'); axes.is_object()) {
    const Json name = axes.value("channel", Json(0)), slice = axes.value("z", Json(0));
    channel = name.is_string() ? name.get<std::string>() : "channel " + name.dump();
    page.slice = slice.is_number() ? IndexIn(slice.get<double>()) : 0;
    for (const char* axis : {"channel", "z", "time"}) axes.erase(axis);
    page.position = positions_.try_emplace(axes.dump(), positions_.size()).first->second;
  }
  const auto [known, added] = channels_.try_emplace(channel, channels_.size());
  if (added) metadata_.channel_names.push_back(channel);
  page.channel = known->second;
  if (metadata_.pages.empty()) {
    std::optional<double> size = NumberAfter(json, R"("PixelSizeUm")");
    if (!size) size = NumberAfter(json, R"("PixelSize_um")");
    metadata_.px_per_mm = ScaleOf(size, "um", size, "um");
  }
  metadata_.pages.push_back(page);
}

}  // namespace swellgrid
