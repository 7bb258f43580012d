#include "core/cohort/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "core/base/digest.h"
#include "core/base/embedded_file.h"
#include "core/base/json.h"
#include "core/results/measurements.h"

namespace swellgrid {

SG_EMBED_FILE(PageBody, SWELLGRID_REPORT_FOLDER "/body.html")
SG_EMBED_FILE(PageStyle, SWELLGRID_REPORT_FOLDER "/style.css")
SG_EMBED_FILE(DrawingScript, SWELLGRID_REPORT_FOLDER "/drawing.js")
SG_EMBED_FILE(EventScript, SWELLGRID_REPORT_FOLDER "/event_view.js")
SG_EMBED_FILE(CohortScript, SWELLGRID_REPORT_FOLDER "/cohort_view.js")

namespace {

// How the page's policy names the one script or style that it allows.
std::string PolicyHash(std::string_view text) {
  return fmt::format("'sha256-{}'", absl::Base64Escape(absl::HexStringToBytes(Sha256().Add(text).Finish())));
}

// The values that the parts have at one place, without nulls.
std::set<Json> ValuesAt(std::span<const Json* const> parts, const char* place) {
  const Json::json_pointer pointer(place);
  std::set<Json> values;
  for (const Json* part : parts) {
    if (part->contains(pointer) && !part->at(pointer).is_null()) values.insert(part->at(pointer));
  }
  return values;
}

// `2`, or `0.5 to 20`; empty if there is no number.
std::string RangeAt(std::span<const Json* const> parts, const char* place) {
  std::set<Json> values = ValuesAt(parts, place);
  std::erase_if(values, [](const Json& value) { return !value.is_number(); });
  if (values.empty()) return "";
  const std::string low = fmt::format("{:.5g}", values.begin()->get<double>());
  const std::string high = fmt::format("{:.5g}", values.rbegin()->get<double>());
  return low == high ? low : fmt::format("{} to {}", low, high);
}

std::string PolicyAt(std::span<const Json* const> parts, const char* place) {
  std::vector<std::string_view> phrases;
  for (const Json& word : ValuesAt(parts, place)) {
    phrases.emplace_back(word == "zero"          ? "set to zero"
                         : word == "interpolate" ? "interpolated linearly"
                         : word == "stop"        ? "taken as the end of the measurement"
                                                 : "left out");
  }
  return fmt::format("{}", fmt::join(phrases, " or "));
}

}  // namespace

std::string ScriptJson(const Json& value) {
  return absl::StrReplaceAll(value.dump(-1, ' ', false, Json::error_handler_t::replace), {{"<", "\\u003c"}});
}

std::string ReportPage(const Json& cohort, std::span<const std::string> details) {
  const std::string script = fmt::format("{}{}{}", DrawingScript(), EventScript(), CohortScript());
  std::string page = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src {}; script-src {}; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Spreading depolarizations</title>
<style>{}</style>
</head>
<body>
{}<script type="application/json" id="cohort-data">{}</script>
<script>{}</script>
)",
                                 PolicyHash(PageStyle()), PolicyHash(script), PageStyle(), PageBody(),
                                 ScriptJson(cohort), script);
  // These come last and are parsed only when shown, so the table is up before the browser has read them.
  for (size_t row = 0; row < details.size(); ++row) {
    if (details[row].empty()) continue;
    page +=
        fmt::format("<script type=\"application/json\" id=\"detail-{}\">{}</script>\n", row, details[row]);
  }
  page += "</body>\n</html>\n";
  return page;
}

std::string MethodsParagraph(std::span<const Json* const> parts, const std::set<std::string>& releases) {
  if (parts.empty()) return "No event was measured.";
  std::string text = fmt::format(
      "Waves were segmented in Swell, one mask per frame, and measured with swellgrid {} (n = {} event{}).",
      fmt::join(releases, " and "), parts.size(), parts.size() == 1 ? "" : "s");
  const std::string fps = RangeAt(parts, "/figures/frames_per_sec"),
                    scale = RangeAt(parts, "/figures/scale_px_per_mm");
  if (!fps.empty()) text += fmt::format(" The frame rate was {} frames/s.", fps);
  if (!scale.empty()) text += fmt::format(" The scale was {} pixels/mm.", scale);
  text += fmt::format(
      " Masks were restricted to the region of interest (ROI), where one was drawn. The arrival time of a "
      "pixel was the "
      "time of the first mask that covered it. Planes were fitted by least squares to square tiles of the "
      "arrival map, "
      "{} pixels wide, leaving out the first mask. Wave speed was the reciprocal of the median magnitude of "
      "their "
      "gradients, v = 1 / median |∇t|. Direction was that of the mean unit gradient, reported where its "
      "length (the "
      "coherence) was at least 0.5, and the origin was the median position of the earliest pixels. Recruited "
      "area counted "
      "the pixels that any mask covered.",
      RangeAt(parts, "/figures/wave_tile_px").empty() ? "at least 6"
                                                      : RangeAt(parts, "/figures/wave_tile_px"));
  if (const std::string stride = RangeAt(parts, "/figures/speed_stride_frames"); !stride.empty()) {
    text += fmt::format(
        " Contour speed was the mean distance per unit time between the smoothed outlines of masks {} "
        "frame{} apart, over "
        "the points that advanced by more than {} mm; steps without such an advance were {}, and steps "
        "without an outline "
        "were {}.",
        stride, stride == "1" ? "" : "s", kMinShiftMm, PolicyAt(parts, "/settings/stalls"),
        PolicyAt(parts, "/settings/gaps"));
  }
  text += fmt::format(
      " The change in intensity was ΔI/I₀ = (I − I₀) / I₀, with I the mean of the ROI and I₀ its mean over "
      "the {} frames before "
      "the event; colour frames, if any, were reduced to {}.",
      RangeAt(parts, "/figures/baseline_frames"),
      ValuesAt(parts, "/settings/channel").contains("first") ? "their first channel"
                                                             : "luma (0.299 R + 0.587 G + 0.114 B)");
  if (!ValuesAt(parts, "/figures/dc_shift_amplitude").empty()) {
    text +=
        " The DC trace was averaged in bins of 0.1 s and smoothed by a running median of 1 s. The amplitude "
        "of the DC shift "
        "was its largest departure from a line fitted to the trace before the event, its duration was its "
        "width at half "
        "that amplitude, and its delay ran from the event's first frame to the first half-amplitude "
        "crossing.";
  }
  return text;
}

}  // namespace swellgrid
