// The demo's film: bare frames in which two round waves cross a brain slice.

#ifndef SWELLGRID_CLIENT_DEMO_DEMO_FILM_H_
#define SWELLGRID_CLIENT_DEMO_DEMO_FILM_H_

#include "core/base/file_system.h"

namespace swellgrid {

inline constexpr double kDemoFps = 1, kDemoPxPerMm = 40, kDemoMmPerMin = 3;

// Makes `folder`, and frame_1.tif, frame_2.tif… in it.
absl::Status WriteDemoFilm(FileSystem& files, const Path& folder);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_DEMO_DEMO_FILM_H_
