#include "tests/system/plain_film.h"

#include <algorithm>
#include <cmath>

namespace swellgrid {

std::vector<TestImage> PlainFilm::Images() const {
  std::vector<TestImage> pictures;
  pictures.reserve(frames);
  for (int frame = 0; frame < frames; ++frame) {
    TestImage& picture = pictures.emplace_back(Noise(kSize, 1, -2, 2, frame));
    for (int x = 0; x < kSize.width; ++x) {
      double light = 120;
      for (const int start : wave_starts) {
        const double since = frame - start - x;
        light += 30 / (1 + std::exp(-since)) * std::exp(-std::max(since, 0.0) / 60);
      }
      for (int y = 0; y < kSize.height; ++y) picture.values[y * kSize.width + x] += std::round(light);
    }
  }
  return pictures;
}

Path PlainFilm::WriteMovie(const Path& file) const {
  PutFile(file, TiffOf(Images()));
  return file;
}

Path PlainFilm::WriteFolder(const Path& folder) const {
  const std::vector<TestImage> pictures = Images();
  for (int frame = 0; frame < frames; ++frame)
    PutFile(folder / fmt::format("img_{:04}.tif", frame), TiffOf({pictures[frame]}));
  return folder;
}

}  // namespace swellgrid
