#include "core/cohort/report.h"

#include <fmt/format.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "core/base/digest.h"
#include "core/base/embedded_file.h"
#include "core/base/json.h"

namespace swellgrid {

SG_EMBED_FILE(PageBody, SWELLGRID_REPORT_FOLDER "/body.html")
SG_EMBED_FILE(PageStyle, SWELLGRID_REPORT_FOLDER "/style.css")
SG_EMBED_FILE(DrawingScript, SWELLGRID_REPORT_FOLDER "/drawing.js")
SG_EMBED_FILE(CellsScript, SWELLGRID_REPORT_FOLDER "/cells.js")
SG_EMBED_FILE(TableScript, SWELLGRID_REPORT_FOLDER "/table_view.js")
SG_EMBED_FILE(GroupPlotScript, SWELLGRID_REPORT_FOLDER "/group_plot.js")
SG_EMBED_FILE(TimelineScript, SWELLGRID_REPORT_FOLDER "/timeline_view.js")
SG_EMBED_FILE(EventScript, SWELLGRID_REPORT_FOLDER "/event_view.js")
SG_EMBED_FILE(PageScript, SWELLGRID_REPORT_FOLDER "/page.js")

namespace {

// How the page's policy names the one script or style that it allows.
std::string PolicyHash(std::string_view text) {
  return fmt::format("'sha256-{}'", absl::Base64Escape(absl::HexStringToBytes(Sha256().Add(text).Finish())));
}

}  // namespace

std::string ScriptJson(const Json& value) {
  return absl::StrReplaceAll(value.dump(-1, ' ', false, Json::error_handler_t::replace), {{"<", "\\u003c"}});
}

std::string ReportPage(const Json& cohort, std::span<const std::string> details) {
  const std::string script = fmt::format("{}{}{}{}{}{}{}", DrawingScript(), CellsScript(), TableScript(),
                                         GroupPlotScript(), TimelineScript(), EventScript(), PageScript());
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

}  // namespace swellgrid
