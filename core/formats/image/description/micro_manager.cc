#include "core/formats/image/description/micro_manager.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/json.h"
#include "core/formats/image/description/stated_values.h"

namespace swellgrid {
namespace {

constexpr std::array<std::string_view, 2> kListKeys = {"\"FrameKey-", "\"Metadata-"};

// A page's JSON lists every property of every device, in some kilobytes, so only the members that matter are
// cut out and parsed. `closing` ends the value of `key`.
Json MemberEndingWith(std::string_view json, std::string_view key, char closing) {
  const std::string_view value = TextAfter(json, key).value_or("");
  return Json::parse(value.substr(0, value.find(closing, 1) + 1), nullptr, /*allow_exceptions=*/false);
}

int IndexIn(std::optional<double> number) {
  return static_cast<int>(std::clamp(number.value_or(0), -1e9, 1e9));
}

double ElapsedSeconds(std::string_view json) {
  return NumberAfter(json, R"("ElapsedTime-ms")").value_or(NAN) / 1000;
}

std::optional<double> StatedScale(std::string_view json) {
  std::optional<double> size = NumberAfter(json, R"("PixelSizeUm")");
  if (!size) size = NumberAfter(json, R"("PixelSize_um")");
  return ScaleOf(size, "um", size, "um");
}

// `entry` starts with its key: `"FrameKey-0-0-0"` in version 1, and `"Metadata-Default/img_….tif"` in
// version 2.
void AddEntry(std::string_view entry, MicroManagerList& list) {
  if (!list.px_per_mm) list.px_per_mm = StatedScale(entry);
  const Json stated = MemberEndingWith(entry, R"("FileName")", '"');
  std::string name(entry.substr(0, entry.find('"', 1)));
  if (name.starts_with(kListKeys[1])) {
    name.erase(0, kListKeys[1].size());
  } else {
    name = stated.is_string() ? stated.get<std::string>() : "";
  }
  name.erase(0, name.find_last_of("/\\") + 1);
  // In an entry that is cut short, a number may have lost digits.
  if (!name.empty() && entry.find('}') != std::string_view::npos)
    list.seconds_by_file[name] = ElapsedSeconds(entry);
}

}  // namespace

absl::StatusOr<MicroManagerList> ReadMicroManagerList(uint64_t size, const ReadPiece& read) {
  constexpr uint64_t kPieceBytes = 1 << 20;
  MicroManagerList list;
  std::string text;
  for (uint64_t offset = 0; offset < size; offset += kPieceBytes) {
    const size_t kept = text.size();
    text.resize(kept + std::min(kPieceBytes, size - offset));
    SG_RETURN_IF_ERROR(read(offset, {reinterpret_cast<uint8_t*>(text.data()) + kept, text.size() - kept}));
    const std::string_view key = kListKeys[text.find(kListKeys[1]) == std::string::npos ? 0 : 1];
    size_t start = 0;
    for (size_t next = text.find(key, 1); next != std::string::npos; next = text.find(key, start + 1)) {
      AddEntry(std::string_view(text).substr(start, next - start), list);
      start = next;
    }
    // No entry is this long, so it is some other text.
    if (text.size() - start > 2 * kPieceBytes) return list;
    text.erase(0, start);
  }
  AddEntry(text, list);
  return list;
}

void MicroManagerPages::Add(std::string_view json) {
  PageFacts page{.slice = IndexIn(NumberAfter(json, R"("SliceIndex")")),
                 .position = IndexIn(NumberAfter(json, R"("PositionIndex")")),
                 .seconds = ElapsedSeconds(json)};
  std::string channel = fmt::format("channel {}", IndexIn(NumberAfter(json, R"("ChannelIndex")")) + 1);
  if (const Json name = MemberEndingWith(json, R"("Channel")", '"');
      name.is_string() && !name.get<std::string>().empty())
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
  if (metadata_.pages.empty()) metadata_.px_per_mm = StatedScale(json);
  metadata_.pages.push_back(page);
}

}  // namespace swellgrid
