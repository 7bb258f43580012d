// The input is a metadata sheet.

#include <vector>

#include "core/cohort/sheet/metadata_join.h"
#include "tests/fuzz/fuzz_target.h"

namespace swellgrid {
namespace {

void ReadAndJoin(std::string_view input) {
  const absl::StatusOr<MetadataSheet> sheet = ReadMetadataSheet(input);
  if (!sheet.ok()) return;
  for (const MetadataSheet::Row& row : sheet->rows) {
    Require(row.values.size() == sheet->columns.size(), "a row has a value for each column");
  }
  const std::vector<ProjectNames> projects = {
      {"/m1/run.swell", {{"e1", "SD 1"}, {"e2", "SD 1"}}}, {"/m2/run.swell"}, {"/other.sdproj"}};
  const absl::StatusOr<JoinedMetadata> joined = Join(*sheet, projects);
  Require(!joined.ok() || joined->projects[0].event_values.size() == 2, "every event has its values");
}

}  // namespace
}  // namespace swellgrid

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  swellgrid::ReadAndJoin({reinterpret_cast<const char*>(data), size});
  return 0;
}
