#include "core/base/status.h"

namespace swellgrid {

absl::Status Within(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  absl::Status led(status.code(), fmt::format("{}: {}", context, Message(status)));
  status.ForEachPayload([&](absl::string_view key, const absl::Cord& value) { led.SetPayload(key, value); });
  return led;
}

}  // namespace swellgrid
