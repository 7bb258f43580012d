#include "client/options/finding_values.h"

#include <limits>
#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/options/option_values.h"

namespace swellgrid {
namespace {

absl::StatusOr<std::vector<int>> WholeNumbersIn(const std::vector<std::string>& words) {
  std::vector<int> numbers;
  for (const std::string& word : words) {
    SG_ASSIGN_OR_RETURN(numbers.emplace_back(), ParseCount(word, 0, std::numeric_limits<int>::max() / 2));
  }
  return numbers;
}

}  // namespace

absl::StatusOr<std::vector<v1::FindChoices::Corner>> ParseRegion(std::string_view text) {
  absl::StatusOr<std::vector<int>> numbers =
      WholeNumbersIn(absl::StrSplit(std::string(text), absl::ByAnyChar(",; "), absl::SkipEmpty()));
  if (numbers.ok() && numbers->size() == 4 && (*numbers)[2] > 0 && (*numbers)[3] > 0) {
    const int left = (*numbers)[0], top = (*numbers)[1];
    const int right = left + (*numbers)[2] - 1, bottom = top + (*numbers)[3] - 1;
    numbers = std::vector{left, top, right, top, right, bottom, left, bottom};
  }
  if (!numbers.ok() || numbers->size() < 6 || numbers->size() % 2 != 0) {
    return BadInput(
        "\"{}\" is neither X,Y,WIDTH,HEIGHT nor the X,Y of three or more corners, in whole pixels", text);
  }
  std::vector<v1::FindChoices::Corner> corners(numbers->size() / 2);
  for (size_t i = 0; i < corners.size(); ++i) {
    corners[i].set_x((*numbers)[2 * i]);
    corners[i].set_y((*numbers)[2 * i + 1]);
  }
  return corners;
}

absl::StatusOr<std::vector<v1::FindChoices::Frames>> ParseFrameRanges(std::string_view text) {
  std::vector<v1::FindChoices::Frames> ranges;
  // A range that is copied from a document may have an en dash.
  const std::vector<std::string> parts =
      absl::StrSplit(absl::StrReplaceAll(std::string(text), {{"–", "-"}}), ',');
  for (const std::string& part : parts) {
    const absl::StatusOr<std::vector<int>> ends = WholeNumbersIn(absl::StrSplit(part, '-'));
    if (!ends.ok() || ends->size() != 2 || ends->front() > ends->back())
      return BadInput("\"{}\" is no range of frames, such as 120-310", text);
    ranges.emplace_back().set_first(ends->front());
    ranges.back().set_last(ends->back());
  }
  return ranges;
}

}  // namespace swellgrid
