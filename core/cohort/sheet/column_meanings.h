// The columns of the lab's sheet that have a meaning, and the headings that give it to them.

#ifndef SWELLGRID_CORE_COHORT_SHEET_COLUMN_MEANINGS_H_
#define SWELLGRID_CORE_COHORT_SHEET_COLUMN_MEANINGS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace swellgrid {

enum class Meaning {
  kProject,
  kEvent,
  kAnimal,
  kGroup,
  kExclude,
  // Such as `date` and `slice`, which may help to name a project.
  kPartOfName,
  // From here on they are settings of one recording.
  kFps,
  kPxPerMm,
  kTrace,
  kTraceChannel,
  kTraceOffset,
  kRegions,
  kStimulus,
  kElectrode,
  kElectrodeX,
  kElectrodeY,
};

inline bool IsSetting(Meaning meaning) { return meaning >= Meaning::kFps; }

// In lower case, and with only its letters and digits.
std::string HeadingLetters(std::string_view heading);
std::optional<Meaning> MeaningOf(std::string_view heading);
// Where several headings have the meaning, the likeliest: `animal id` before `subject`.
std::optional<size_t> ColumnMeaning(Meaning meaning, std::span<const std::string> headings);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_SHEET_COLUMN_MEANINGS_H_
