#include "core/base/status.h"

namespace swellgrid {

absl::Status Within(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), fmt::format("{}: {}", context, Message(status))};
}

}  // namespace swellgrid
