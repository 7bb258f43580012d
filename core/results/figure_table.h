// Every figure of an event, declared once. The summaries, the cohort's tables, the statistics, the report's
// script and the methods paragraph all read this table. docs/architecture.md shows how to add a row.

#ifndef SWELLGRID_CORE_RESULTS_FIGURE_TABLE_H_
#define SWELLGRID_CORE_RESULTS_FIGURE_TABLE_H_

#include <span>
#include <string>
#include <string_view>

#include "core/formats/table/csv.h"
#include "core/results/findings.h"
#include "core/results/metrics.h"

namespace swellgrid {

// The figure `segmented_by` of an event that swellgrid found. That of any other is `Swell`.
inline constexpr const char* kSegmentedBySearch = "swellgrid";

struct Figure {
  struct Unit {
    // For pages and plots, such as `mm²`, and for the summaries, such as `mm^2`. Empty for a pure number.
    std::string_view symbol;
    std::string_view ascii = symbol;
  };

  // When an event's summaries (JSON, CSV, Markdown and workbook) list it.
  enum class Summary {
    // If the arrival map is among the outputs.
    kWithArrival,
    // If the event has a trace too.
    kWithTrace,
    // Always, in the place and under the name that the desktop gives it.
    kAsDesktop,
    kNever,
  };

  // How much the cohort makes of it. Each rank has all that the one before it has.
  enum class Rank {
    // Only in the JSON and CSV summaries and the methods paragraph.
    kUnlisted,
    // A column of cohort.csv.
    kColumn,
    // Shown with its event in the report.
    kDetail,
    // A column of the report's table.
    kProminent,
    // Plotted, averaged over animals and compared between groups.
    kHeadline,
  };

  std::string_view key;
  std::string_view label;
  Unit unit;
  Summary summary = Summary::kWithArrival;
  Rank rank = Rank::kColumn;
  // Empty or kEmpty where it is not defined. `findings` has a spread unless `summary` is kAsDesktop, and a DC
  // shift if it is kWithTrace.
  Cell (*value)(const Metrics& metrics, const Findings& findings) = nullptr;
  // Sentences for the methods paragraph, which has them if any event has the figure. `<key>` stands for the
  // range of another figure over those events, and `<key frame>` for that with "frame" or "frames" after it.
  // `<stalls>`, `<gaps>` and `<channel>` describe those settings.
  std::string method;

  // `Recruited area (mm²)` and `Recruited area (mm^2)`.
  std::string Heading() const;
  std::string AsciiHeading() const;
  // Whether the results hold what `value` needs.
  bool AppliesTo(const Findings& findings) const;
};

// In the order of the cohort table's columns. The first is the one to show first.
std::span<const Figure> FigureTable();
// Null if there is none.
const Figure* FigureNamed(std::string_view key);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_RESULTS_FIGURE_TABLE_H_
