#include "core/project/marks/prompts.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/base/json.h"
#include "core/project/python_json.h"
#include "core/project/safe_name.h"

namespace swellgrid {
namespace {

constexpr int kNewestSchema = 6;
constexpr std::string_view kPlusKey = "paint_plus_rle", kMinusKey = "paint_minus_rle";

// As stored, ends in order. The desktop app starts a range no sooner than 0.
absl::StatusOr<std::pair<int, int>> RangeOf(const Json& region) {
  SG_ASSIGN_OR_RETURN(const int start, IntegerAt(region, {"frame_start", "start_frame"}, 0));
  SG_ASSIGN_OR_RETURN(const int end, IntegerAt(region, {"frame_end", "end_frame"}, start));
  return std::pair<int, int>(std::minmax({std::max(0, start), std::max(0, end)}));
}

absl::Status AddRegion(const Json& stored, FrameIndex origin, Prompts& prompts) {
  if (!stored.is_object()) return BadInput("it is {}, not an object", Shown(stored));
  SG_ASSIGN_OR_RETURN(const bool enabled, SwitchAt(stored, "enabled", true));
  if (!enabled) return absl::OkStatus();
  SG_ASSIGN_OR_RETURN(Polygon polygon, ParsePolygon(Member(stored, {"polygon", "vertices"})));
  if (polygon.size() < 3) return absl::OkStatus();

  const Json& stored_mode = Member(stored, "mode");
  const std::string mode = absl::AsciiStrToLower(std::string(Trimmed(AsString(stored_mode))));
  if (!stored_mode.is_null() && mode != "include" && mode != "exclude") {
    return BadInput("its mode is {}, not include or exclude", Shown(stored_mode));
  }
  SG_ASSIGN_OR_RETURN(const auto range, RangeOf(stored));
  prompts.regions.push_back(
      {mode == "exclude", {origin + range.first, origin + range.second}, std::move(polygon)});
  return absl::OkStatus();
}

// From `[a, b]`.
std::optional<std::pair<int64_t, int64_t>> AsPair(const Json& value) {
  if (!value.is_array() || value.size() != 2) return std::nullopt;
  const std::optional<int64_t> a = AsWholeNumber(value[0]), b = AsWholeNumber(value[1]);
  return a && b ? std::optional(std::pair(*a, *b)) : std::nullopt;
}

// From `{shape: [h, w], runs: [[first, length], …]}`, whose runs may go on from one row to the next.
absl::Status AddStrokes(const Json& strokes, Size frame, std::vector<PixelRun>& runs) {
  const Json& stored = Member(strokes, "runs");
  if (strokes.empty() || (stored.is_array() && stored.empty())) return absl::OkStatus();
  const auto shape = AsPair(Member(strokes, "shape"));
  if (!shape || !stored.is_array()) return BadInput("it lacks its shape or its runs");
  if (shape->first != frame.height || shape->second != frame.width) {
    return BadInput("it is {}×{}, frames are {}", shape->first, shape->second, ToString(frame));
  }
  std::vector<std::pair<int64_t, int64_t>> spans;
  for (const Json& item : stored) {
    const auto run = AsPair(item);
    if (!run || run->first < 0 || run->second < 0 || run->first + run->second > frame.pixels()) {
      return BadInput("run {} does not lie in the frame", spans.size() + 1);
    }
    spans.emplace_back(run->first, run->first + run->second);
  }
  // In order, so that a pixel is listed once however often it was painted.
  std::sort(spans.begin(), spans.end());
  int64_t at = 0;
  for (const auto& [first, end] : spans) {
    for (at = std::max(at, first); at < end;) {
      const int64_t x = at % frame.width, length = std::min(end - at, frame.width - x);
      runs.push_back({static_cast<uint16_t>(at / frame.width), static_cast<uint16_t>(x),
                      static_cast<uint16_t>(x + length)});
      at += length;
    }
  }
  return absl::OkStatus();
}

bool HasPaint(const Json& layer) { return !Member(layer, {kPlusKey, kMinusKey}).is_null(); }

// A stored frame number, wherever it stands.
absl::StatusOr<int> FrameNumber(const Json& value) { return IntegerAt(Json{{"frame", value}}, {"frame"}); }

absl::Status AddPaint(const Json& layer, const Json& number, FrameIndex origin, Size frame,
                      Prompts& prompts) {
  SG_ASSIGN_OR_RETURN(const int index, Within("paint", FrameNumber(number)));
  Paint& paint = prompts.paint[origin + index];
  const std::string context = fmt::format("the paint of frame {}", index);
  SG_RETURN_IF_ERROR(Within(context, AddStrokes(Member(layer, kPlusKey), frame, paint.plus)));
  return Within(context, AddStrokes(Member(layer, kMinusKey), frame, paint.minus));
}

absl::Status CheckOutline(const Json& document) {
  if (!document.is_object() && !document.is_null())
    return BadInput("it is {}, not an object", Shown(document));
  for (const std::string_view key : {"persistent_regions", "paint_layers"}) {
    const Json& list = Member(document, key);
    if (!list.empty() && !list.is_array()) return BadInput("{} is {}, not a list", key, Shown(list));
  }
  const Json& frames = Member(document, "frames");
  if (!frames.empty() && !frames.is_object()) return BadInput("frames is {}, not an object", Shown(frames));
  if (!InReferenceLayout(document)) return absl::OkStatus();
  SG_ASSIGN_OR_RETURN(const int schema, IntegerAt(document, {"schema_version"}, 1));
  if (schema <= kNewestSchema) return absl::OkStatus();
  return BadInput("it has schema version {}, and the newest that swellgrid reads is {}", schema,
                  kNewestSchema);
}

Json UpgradedRegion(Json region, FrameIndex origin, FrameIndex last) {
  const auto range = RangeOf(region);
  if (!region.is_object() || !range.ok()) return region;
  const FrameIndex start = std::max(FrameIndex(0), origin + range->first), end = origin + range->second;
  region["frame_start"] = start.value();
  region["frame_end"] = std::max(start, std::min(end, last)).value();
  region["polygon"] = Json(Member(region, {"polygon", "vertices"}));
  // One that ends before the stack starts has no numbers here, and holds no frame.
  region["enabled"] = end >= start && AsSwitch(Member(region, "enabled")).value_or(true);
  for (const char* spelling : {"start_frame", "end_frame", "vertices"}) region.erase(spelling);
  return region;
}

// Moves a row of the reference's `points`, `boxes` or `paint_layers` into its frame, if that has a place for
// it.
bool MoveIntoFrame(std::string_view list, Json row, Json& frame) {
  row.erase("frame");
  if (!frame.is_null() && !frame.is_object()) return false;
  if (list == "points") {
    if (const Json& points = Member(frame, "points"); !points.is_null() && !points.is_array()) return false;
    frame["points"].push_back(std::move(row));
    return true;
  }
  if (list == "boxes") {
    const Json box = Member(row, "box");
    if (!box.is_array() || box.size() != 4 || frame.contains("box")) return false;
    row["box"] = Json::array({box[1], box[0], box[3], box[2]});
  } else if (!HasPaint(row)) {
    return false;
  }
  for (const auto& [key, value] : row.items()) {
    if (frame.contains(key)) return false;
  }
  frame.update(row);
  return true;
}

}  // namespace

bool InReferenceLayout(const Json& document) {
  return Member(document, "frames").is_null() &&
         !Member(document, {"schema_version", "points", "boxes", "paint_layers"}).is_null();
}

absl::StatusOr<Prompts> ParsePrompts(const Json& document, FrameIndex origin, Size frame) {
  SG_RETURN_IF_ERROR(CheckOutline(document));
  Prompts prompts;
  int number = 0;
  for (const Json& region : Member(document, "persistent_regions")) {
    SG_RETURN_IF_ERROR(Within(fmt::format("region {}", ++number), AddRegion(region, origin, prompts)));
  }
  for (const auto& [key, marks] : Member(document, "frames").items()) {
    if (HasPaint(marks)) SG_RETURN_IF_ERROR(AddPaint(marks, key, origin, frame, prompts));
  }
  int unread = 0;
  for (const Json& layer : Member(document, "paint_layers")) {
    if (HasPaint(layer)) SG_RETURN_IF_ERROR(AddPaint(layer, Member(layer, "frame"), origin, frame, prompts));
    unread += HasPaint(layer) ? 0 : 1;
  }
  if (unread > 0) {
    prompts.notices.push_back(fmt::format(
        "{} of its paint layers are not in a form that swellgrid reads, and change no mask", unread));
  }
  return prompts;
}

bool HasRegionsToUpgrade(const Json& document, FrameIndex origin, FrameIndex last) {
  const Json& regions = Member(document, "persistent_regions");
  return std::any_of(regions.begin(), regions.end(), [&](const Json& region) {
    const auto range = RangeOf(region);
    return range.ok() && ((origin + range->first <= last && origin + range->second > last) ||
                          !Member(region, {"start_frame", "end_frame", "vertices"}).is_null());
  });
}

Json UpgradedPrompts(const Json& document, FrameIndex origin, FrameIndex last) {
  Json upgraded = document;
  const auto renumbered = [&](const Json& number) {
    const absl::StatusOr<int> index = FrameNumber(number);
    return index.ok() ? Json((origin + *index).value()) : number;
  };
  std::map<std::string, Json> frames;
  for (const auto& [key, marks] : Member(document, "frames").items())
    frames[AsString(renumbered(key))] = marks;
  for (const char* list : {"points", "boxes", "paint_layers"}) {
    if (!Member(document, list).is_array()) continue;
    Json left = Json::array();
    for (Json row : Member(document, list)) {
      const Json number = renumbered(Member(row, "frame"));
      if (number.is_number_integer()) row["frame"] = number;
      if (!number.is_number_integer() || !MoveIntoFrame(list, row, frames[AsString(number)]))
        left.push_back(row);
    }
    upgraded[list] = left;
    if (left.empty()) upgraded.erase(list);
  }
  std::erase_if(frames, [](const auto& frame) { return frame.second.is_null(); });
  upgraded["frames"] = Json::object_t(frames.begin(), frames.end());
  if (Member(document, "persistent_regions").is_array()) {
    for (Json& region : upgraded["persistent_regions"]) region = UpgradedRegion(region, origin, last);
  }
  if (Member(document, "ground_truth_frames").is_array()) {
    for (Json& number : upgraded["ground_truth_frames"]) number = renumbered(number);
  }
  return upgraded;
}

}  // namespace swellgrid
