#include "core/cohort/wave_search.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/json.h"
#include "core/formats/zip/archive.h"
#include "core/outputs/documents.h"
#include "core/project/python_json.h"
#include "core/project/writing/project_builder.h"
#include "core/results/metrics.h"

namespace swellgrid {
namespace {

constexpr size_t kMostTimelinePoints = 300;
constexpr size_t kMostCandidates = 2000;
constexpr size_t kLongestCandidateText = 500;

struct Timeline {
  // By frame. Times are in seconds, or in frames if there is no rate.
  bool in_seconds = false;
  Series times;
  Series intensity;
  Series shift_px;
  bool in_mm2 = false;
  Series arriving;
};

// The columns that follow the frame's name are counted from a line's end, since that name may hold commas.
Timeline ParseTimeline(const std::string& csv) {
  std::vector<std::string> headings;
  std::map<std::string, Series> columns;
  for (const absl::string_view line : absl::StrSplit(csv, absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
    if (headings.empty()) {
      headings = absl::StrSplit(line, ',');
      continue;
    }
    const std::vector<absl::string_view> cells = absl::StrSplit(line, ',');
    // The start of a name that has a line break in it.
    if (cells.size() + 1 < headings.size()) continue;
    for (size_t i = 2; i < headings.size(); ++i) {
      double value = 0;
      columns[headings[i]].push_back(
          absl::SimpleAtod(cells[cells.size() + i - headings.size()], &value) ? value : kEmpty);
    }
  }
  const size_t frames = columns["mean_intensity"].size();
  const auto column = [&](const char* heading) {
    columns[heading].resize(frames, kEmpty);
    return columns[heading];
  };
  Timeline timeline{.times = column("time_sec"), .intensity = column("mean_intensity")};
  timeline.in_seconds = std::all_of(timeline.times.begin(), timeline.times.end(),
                                    [](double sec) { return std::isfinite(sec); });
  timeline.in_mm2 = !std::isnan(MaxOf(column("arriving_area_mm2")));
  timeline.arriving = column(timeline.in_mm2 ? "arriving_area_mm2" : "arriving_area_px");
  const Series x = column("shift_x_px"), y = column("shift_y_px");
  for (size_t i = 0; i < frames; ++i) {
    if (!timeline.in_seconds) timeline.times[i] = i;
    timeline.shift_px.push_back(std::hypot(x[i], y[i]));
  }
  return timeline;
}

// One value for each stretch of frames.
Json Thinned(const Series& values, double (*reduce)(const Series&), int digits) {
  const size_t stretch = (values.size() + kMostTimelinePoints - 1) / kMostTimelinePoints;
  Json thinned = Json::array();
  for (size_t first = 0; first < values.size(); first += stretch) {
    const double value =
        reduce({values.begin() + first, values.begin() + std::min(first + stretch, values.size())});
    thinned.push_back(RoundedJson(value, digits));
  }
  return thinned;
}

// Only what is of the expected kind is copied, since anyone may have written the project.
Json CandidateEntries(const Json& candidates, const Timeline& timeline) {
  Json entries = Json::array();
  if (!candidates.is_array()) return entries;
  for (const Json& candidate : candidates) {
    const std::optional<int64_t> first = AsWholeNumber(Member(candidate, "start_idx")),
                                 last = AsWholeNumber(Member(candidate, "end_idx"));
    if (!first || !last || *first < 0 || *first > *last || *last >= std::ssize(timeline.times)) continue;
    Json entry = {{"first_frame", *first},
                  {"last_frame", *last},
                  {"from", timeline.times[*first]},
                  {"to", timeline.times[*last]}};
    for (const char* key : {"confidence", "change"})
      entry[key] = RoundedJson(AsNumber(Member(candidate, key)).value_or(kEmpty), 3);
    for (const char* key : {"event_id", "label", "reason"})
      entry[key] = AsString(Member(candidate, key)).substr(0, kLongestCandidateText);
    entry["accepted"] = AsSwitch(Member(candidate, "accepted")).value_or(false);
    if (entries.size() < kMostCandidates) entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace

absl::StatusOr<std::string> SummarizeWaveSearch(const Archive& project) {
  if (!project.Find(kTimelineEntry) || !project.Find(kCandidatesEntry)) return "";
  SG_ASSIGN_OR_RETURN(const std::string csv, ReadJsonText(project, kTimelineEntry));
  SG_ASSIGN_OR_RETURN(const Json candidates, ReadJson(project, kCandidatesEntry));
  const Timeline timeline = ParseTimeline(csv);
  if (timeline.times.empty()) return BadInput("{} has no frames", kTimelineEntry);
  // Where frames are merged, a brief jolt or a small wave must still show.
  const Json summary = {
      {"clock", timeline.in_seconds ? "Time in the recording (s)" : "Frame"},
      {"x", Thinned(timeline.times, MeanOf, 6)},
      {"curves",
       {{{"label", timeline.in_mm2 ? "Arriving (mm²)" : "Arriving (px)"},
         {"shows_zero", true},
         {"y", Thinned(timeline.arriving, MaxOf, 3)}},
        {{"label", "Mean intensity"}, {"shows_zero", false}, {"y", Thinned(timeline.intensity, MeanOf, 6)}},
        {{"label", "Stage shift (px)"},
         {"reaches", 1},
         {"shows_zero", true},
         {"y", Thinned(timeline.shift_px, MaxOf, 3)}}}},
      {"waves", CandidateEntries(Member(candidates, "waves"), timeline)},
      {"doubtful", CandidateEntries(Member(candidates, "doubtful"), timeline)}};
  return summary.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace swellgrid
