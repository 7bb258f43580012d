// A bare film with nothing in it but straight waves and a little noise.

#ifndef SWELLGRID_TESTS_SYSTEM_PLAIN_FILM_H_
#define SWELLGRID_TESTS_SYSTEM_PLAIN_FILM_H_

#include <vector>

#include "tests/core/stack/image_files.h"
#include "tests/system/process.h"

namespace swellgrid {

// At one frame a second and 20 pixels to the mm, a wave crosses from left to right in 48 frames: 3 mm/min.
struct PlainFilm {
  static constexpr Size kSize = {40, 48};
  static constexpr double kSpeedMmPerMin = 3;

  int frames = 120;
  // The frames at which waves reach the left edge.
  std::vector<int> wave_starts = {30};

  std::vector<TestImage> Images() const;
  // These two return their argument. The folder's files are `img_0000.tif` and so on.
  Path WriteMovie(const Path& file) const;
  Path WriteFolder(const Path& folder) const;
};

inline const Arguments kPlainCalibration = {"--fps", "1", "--px-per-mm", "20"};

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SYSTEM_PLAIN_FILM_H_
