// Units as instruments and people spell them.

#ifndef SWELLGRID_CORE_TRACE_UNITS_H_
#define SWELLGRID_CORE_TRACE_UNITS_H_

#include <optional>
#include <string>
#include <string_view>

namespace swellgrid {

// Nothing unless it is a voltage.
std::optional<double> MillivoltsIn(std::string_view unit);
// Nothing unless it is a time.
std::optional<double> SecondsIn(std::string_view unit);
// `V` for `Volts`. What is not a voltage is only trimmed.
std::string UsualSpellingOf(std::string_view unit);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_UNITS_H_
