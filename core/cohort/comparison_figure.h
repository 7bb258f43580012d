#ifndef SWELLGRID_CORE_COHORT_COMPARISON_FIGURE_H_
#define SWELLGRID_CORE_COHORT_COMPARISON_FIGURE_H_

#include "core/cohort/statistics/study.h"
#include "core/draw/journal_figure.h"

namespace swellgrid {

// One of `study.figures` by group, for a paper: each wave faintly, in its animal's colour, under that
// animal's mean; the group's mean; and the p of the comparisons. The study has groups.
absl::StatusOr<FigureFiles> ComparisonFigure(const Study& study, size_t figure);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_COMPARISON_FIGURE_H_
