// Values as people type them. None depends on the locale, and none is read in part.

#ifndef SWELLGRID_CLIENT_OPTIONS_OPTION_VALUES_H_
#define SWELLGRID_CLIENT_OPTIONS_OPTION_VALUES_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/status.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// Takes a decimal point or a decimal comma, but not `1,250`, which could be either of two numbers.
absl::StatusOr<double> ParsePositive(std::string_view text);
// Likewise, but also zero or below.
absl::StatusOr<double> ParseNumber(std::string_view text);
// In decimal, even with a leading zero.
absl::StatusOr<int> ParseCount(std::string_view text, int least, int most);
// `512M`, `1.5 GiB`, `8gb`. Units are powers of 1024, as Slurm's are, and one is needed.
absl::StatusOr<uint64_t> ParseBytes(std::string_view text);
// A time with units, such as `90s` or `1 day 12 hours`, or in one of sbatch's forms, such as `2:00:00`. The
// two differ in what a bare number means, and in what they round up to.
absl::StatusOr<std::chrono::milliseconds> ParseSeconds(const std::string& text);
absl::StatusOr<std::chrono::minutes> ParseMinutes(const std::string& text);
// Absolute, with no `.`, `..` or slash at its end. A leading `~/` that the shell left is the home folder.
absl::StatusOr<std::string> ParsePath(std::string_view text);
// `OLD=NEW`.
absl::StatusOr<v1::PathRemap> ParseRemap(std::string_view text);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_OPTIONS_OPTION_VALUES_H_
