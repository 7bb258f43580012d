// What the lab's sheet says of a recording, in NWB's words.

#ifndef SWELLGRID_CORE_OUTPUTS_NWB_NWB_SUBJECT_H_
#define SWELLGRID_CORE_OUTPUTS_NWB_NWB_SUBJECT_H_

#include <map>
#include <optional>
#include <string>

#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// The fields of NWB's Subject. Its description has every cell of the row, so a value that NWB has no form for
// is not lost. Empty if the recording has no row.
std::map<std::string, std::string> NwbSubjectOf(const v1::Request& request);

// Midnight, in UTC, of the row's `date`, if that is written with its year first.
std::optional<std::string> NwbSessionDateOf(const v1::Request& request);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_NWB_NWB_SUBJECT_H_
