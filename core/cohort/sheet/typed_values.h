// What people mean by the text that they type into a cell.

#ifndef SWELLGRID_CORE_COHORT_SHEET_TYPED_VALUES_H_
#define SWELLGRID_CORE_COHORT_SHEET_TYPED_VALUES_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/formats/table/csv.h"

namespace swellgrid {

// With a decimal point or a decimal comma. What is likelier an id is no number: `007`, `2E3`, or one with
// more digits than Excel keeps.
std::optional<double> TypedNumber(std::string_view typed);

// Whether it is empty, or stands for an empty cell as `-` and `n/a` do.
bool SaysNothing(std::string_view typed);
// That, or a word such as `no`, `false` or `0`.
bool SaysNo(std::string_view typed);

// The same for values that are one group: `Drug` and `drug`, or `3` and `3.0`.
std::string ValueKey(std::string_view typed);

// Of a column's cells, one such as `1,250` that may be about 1 or about 1000, if the others do not tell.
std::optional<std::string> AmbiguousNumber(std::span<const std::string> cells);

// A number if that changes nothing of how it was typed, so `007` and `1.10` stay text.
Cell CellOfTyped(const std::string& typed);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_SHEET_TYPED_VALUES_H_
