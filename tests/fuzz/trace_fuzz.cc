// The input is a trace: text, ABF or EDF.

#include <cmath>

#include "core/trace/trace.h"
#include "tests/fuzz/fuzz_target.h"
#include "tests/support/scratch.h"

namespace swellgrid {
namespace {

void ReadTrace(const std::string& input) {
  // HDF5 is the library's to parse.
  if (input.find("\x89HDF") != std::string::npos) return;
  static const Scratch scratch;
  PutFile(scratch / "trace", input);
  for (const int channel : {0, 1}) {
    const auto trace = Trace::Open(LocalFileSystem(), scratch / "trace", {channel});
    if (!trace.ok()) continue;
    const auto parts = (*trace)->Bins(0, 8, 1, -2), whole = (*trace)->Bins(0, 1, 0.125, -2);
    if (!parts.ok() || !whole.ok()) continue;
    double highest = NAN;
    for (const TraceBin& bin : *parts) highest = std::fmax(highest, bin.max);
    Require(highest == whole->at(0).max || (std::isnan(highest) && std::isnan(whole->at(0).max)),
            "narrow bins hold the samples of one wide one");
  }
}

}  // namespace
}  // namespace swellgrid

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  swellgrid::ReadTrace({data, data + size});
  return 0;
}
