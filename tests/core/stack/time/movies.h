// Small movies and folders of frames, for the tests of clocks and recordings.

#ifndef SWELLGRID_TESTS_CORE_STACK_TIME_MOVIES_H_
#define SWELLGRID_TESTS_CORE_STACK_TIME_MOVIES_H_

#include <functional>
#include <string>
#include <vector>

#include "swellgrid/v1/job.pb.h"
#include "tests/core/stack/image_files.h"
#include "tests/support/project_draft.h"

namespace swellgrid {

// Each page has one value all over.
inline std::string MovieOf(const std::vector<int>& levels, const std::string& description = "") {
  std::vector pages(levels.size(), Noise(ProjectDraft::kSize, 1, 0, 0));
  for (size_t i = 0; i < levels.size(); ++i) pages[i].values.assign(pages[i].values.size(), levels[i]);
  return TiffOf(pages, {.description = description});
}

inline std::vector<int> Counting(int count, int first = 0, int step = 1) {
  std::vector<int> numbers;
  numbers.reserve(count);
  for (int i = 0; i < count; ++i) numbers.push_back(first + i * step);
  return numbers;
}

inline void PutStills(const Path& folder, const std::vector<int>& numbers,
                      const std::function<std::string(int)>& name) {
  static const std::string still = MovieOf({7});
  for (const int number : numbers) PutFile(folder / name(number), still);
}

// OME-XML of one channel, with a time for each frame.
inline std::string OmeWithTimes(const std::vector<double>& times, const std::string& unit = "s") {
  std::string xml = fmt::format(
      R"(<?xml version="1.0"?><OME><Image><Pixels DimensionOrder="XYCZT" SizeC="1" SizeZ="1" SizeT="{}"><TiffData/>)",
      times.size());
  for (size_t i = 0; i < times.size(); ++i)
    xml +=
        fmt::format(R"(<Plane TheC="0" TheZ="0" TheT="{}" DeltaT="{}" DeltaTUnit="{}"/>)", i, times[i], unit);
  return xml + "</Pixels></Image></OME>";
}

inline std::vector<std::string> FrameNamesOf(const v1::FrameTable& table) {
  std::vector<std::string> names;
  for (const v1::FrameSource& frame : table.frames()) names.push_back(frame.name());
  return names;
}

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_CORE_STACK_TIME_MOVIES_H_
