// Errors are values that gain context on the way up, until they read
// `run3.swell: event "SD 2": masks are 512×512, frames are 1104×1608`.
//
// The code says who is at fault. kInvalidArgument: the input, so trying again cannot help. kAborted: the GPU,
// so the CPU may succeed. kCancelled: nobody. Codes made from errno: the file system.

#ifndef SWELLGRID_CORE_BASE_STATUS_H_
#define SWELLGRID_CORE_BASE_STATUS_H_

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace swellgrid {

template <typename... Args>
absl::Status BadInput(fmt::format_string<Args...> format, Args&&... args) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Args>(args)...));
}

// The same status, its message led by `context: `.
absl::Status Within(std::string_view context, const absl::Status& status);

template <typename T>
absl::StatusOr<T> Within(std::string_view context, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return Within(context, result.status());
}

inline std::string Message(const absl::Status& status) { return std::string(status.message()); }

}  // namespace swellgrid

#define SG_RETURN_IF_ERROR(expression)                                            \
  do {                                                                            \
    if (absl::Status sg_status = (expression); !sg_status.ok()) return sg_status; \
  } while (false)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SG_ASSIGN_OR_RETURN(target, expression) \
  SG_ASSIGN_VIA(SG_JOIN(sg_result_, __LINE__), target, expression)
#define SG_ASSIGN_VIA(result, target, expression)      \
  auto result = (expression);                          \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define SG_JOIN(a, b) SG_JOIN_EXPANDED(a, b)
#define SG_JOIN_EXPANDED(a, b) a##b

#endif  // SWELLGRID_CORE_BASE_STATUS_H_
