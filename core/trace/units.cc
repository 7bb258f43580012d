#include "core/trace/units.h"

#include <algorithm>
#include <array>
#include <span>

#include "core/base/unicode.h"

namespace swellgrid {
namespace {

struct Unit {
  std::string_view usual;
  double size;
  // Case folding makes the micro sign a Greek mu.
  std::array<std::string_view, 5> folded_spellings;
};

constexpr std::array<Unit, 4> kVoltages = {{{"V", 1e3, {"v", "volt", "volts"}},
                                            {"mV", 1, {"mv", "mvolt", "mvolts", "millivolt", "millivolts"}},
                                            {"uV", 1e-3, {"uv"}},
                                            {"µV", 1e-3, {"\u03BCv", "microvolt", "microvolts"}}}};
constexpr std::array<Unit, 5> kTimes = {
    {{"s", 1, {"s", "sec", "secs", "second", "seconds"}},
     {"ms", 1e-3, {"ms", "msec", "millis", "millisecond", "milliseconds"}},
     {"µs", 1e-6, {"us", "\u03BCs", "usec", "microsecond", "microseconds"}},
     {"min", 60, {"min", "mins", "minute", "minutes"}},
     {"h", 3600, {"h", "hr", "hour", "hours"}}}};

const Unit* FindUnit(std::span<const Unit> units, std::string_view spelling) {
  const std::string folded = CaseFolded(Trimmed(spelling));
  for (const Unit& unit : units) {
    if (!folded.empty() && std::ranges::count(unit.folded_spellings, folded) > 0) return &unit;
  }
  return nullptr;
}

std::optional<double> SizeOfUnit(const Unit* unit) {
  return unit != nullptr ? std::optional(unit->size) : std::nullopt;
}

}  // namespace

std::optional<double> MillivoltsIn(std::string_view unit) { return SizeOfUnit(FindUnit(kVoltages, unit)); }

std::optional<double> SecondsIn(std::string_view unit) { return SizeOfUnit(FindUnit(kTimes, unit)); }

std::string UsualSpellingOf(std::string_view unit) {
  const Unit* voltage = FindUnit(kVoltages, unit);
  return std::string(voltage != nullptr ? voltage->usual : Trimmed(unit));
}

}  // namespace swellgrid
