#include "core/cohort/sheet/column_meanings.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"

namespace swellgrid {
namespace {

// As HeadingLetters gives them, the likeliest first.
const std::map<Meaning, std::vector<std::string_view>>& KnownHeadings() {
  static const std::map<Meaning, std::vector<std::string_view>> kHeadings = {
      {Meaning::kProject,
       {"project", "projectname", "projectfile", "projectfilename", "projects", "swellfile", "file",
        "filename", "recording", "recordingname", "movie", "film"}},
      {Meaning::kEvent, {"eventlabel", "event", "eventname", "eventid", "label"}},
      {Meaning::kAnimal,
       {"animalid", "mouseid", "ratid", "subjectid", "animalno", "mouseno", "ratno", "subjectno",
        "animalnumber", "mousenumber", "ratnumber", "subjectnumber", "animal", "mouse", "rat", "subject"}},
      {Meaning::kGroup,
       {"group", "groupname", "treatmentgroup", "experimentalgroup", "condition", "treatment", "genotype"}},
      {Meaning::kExclude, {"exclude", "excluded", "exclusion", "excludereason", "exclusionreason"}},
      {Meaning::kPartOfName,
       {"date", "day", "folder", "path", "slice", "sliceid", "sliceno", "slicenumber", "session",
        "experiment", "run", "trial", "id"}},
      {Meaning::kFps, {"fps"}},
      {Meaning::kPxPerMm, {"pxpermm", "pxmm", "pixelspermm"}},
      {Meaning::kTrace, {"trace", "tracefile"}},
      {Meaning::kTraceChannel, {"tracechannel"}},
      {Meaning::kTraceOffset, {"traceoffset", "traceoffsets", "traceoffsetsec"}},
      {Meaning::kRegions, {"regions", "regionsfile"}},
      {Meaning::kStimulus,
       {"stimulustime", "stimulustimes", "stimulustimesec", "stimulussec", "stimuluss", "stimulus"}},
      {Meaning::kElectrode, {"electrode", "electrodeposition"}},
      {Meaning::kElectrodeX, {"electrodex", "electrodexpx"}},
      {Meaning::kElectrodeY, {"electrodey", "electrodeypx"}},
  };
  return kHeadings;
}

}  // namespace

std::string HeadingLetters(std::string_view heading) {
  std::string letters = absl::AsciiStrToLower(std::string(heading));
  std::erase_if(letters, [](char c) { return !absl::ascii_isalnum(c); });
  return letters;
}

std::optional<Meaning> MeaningOf(std::string_view heading) {
  const std::string letters = HeadingLetters(heading);
  for (const auto& [meaning, known] : KnownHeadings()) {
    if (std::find(known.begin(), known.end(), letters) != known.end()) return meaning;
  }
  return std::nullopt;
}

std::optional<size_t> ColumnMeaning(Meaning meaning, std::span<const std::string> headings) {
  for (const std::string_view known : KnownHeadings().at(meaning)) {
    for (size_t i = 0; i < headings.size(); ++i) {
      if (HeadingLetters(headings[i]) == known) return i;
    }
  }
  return std::nullopt;
}

}  // namespace swellgrid
