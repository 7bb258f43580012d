#ifndef SWELLGRID_TESTS_SUPPORT_STATUS_MATCHERS_H_
#define SWELLGRID_TESTS_SUPPORT_STATUS_MATCHERS_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>

#include "core/base/status.h"

namespace swellgrid {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// The value, or an exception that fails the test with the message.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(Message(result.status()));
  return *std::move(result);
}
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(Message(status));
}

// The message of a Status or StatusOr, or `(no error)`: EXPECT_THAT(ErrorOf(Open(path)), HasSubstr("cut
// short")).
template <typename Result>
std::string ErrorOf(const Result& result) {
  return result.ok() ? "(no error)" : Message(StatusOf(result));
}

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SUPPORT_STATUS_MATCHERS_H_
