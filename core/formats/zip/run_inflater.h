#ifndef SWELLGRID_CORE_FORMATS_ZIP_RUN_INFLATER_H_
#define SWELLGRID_CORE_FORMATS_ZIP_RUN_INFLATER_H_

#include <memory>

#include "core/formats/zip/entry_reader.h"

namespace swellgrid {

// Inflates a raw deflate stream (RFC 1951), and is quick only where nearly all of it is long runs, as masks
// are. ISA-L makes a run by copying bytes that it has just stored, which stalls; libdeflate cannot stream. It
// checks no CRC.
std::unique_ptr<EntryReader> InflatingRuns(std::unique_ptr<EntryReader> compressed);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_ZIP_RUN_INFLATER_H_
