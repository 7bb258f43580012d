#include "client/demo/demo_film.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "client/demo/demo_slice.h"

namespace swellgrid {
namespace {

constexpr Size kFilmSize = {240, 320};
constexpr int kFilmFrames = 320;
constexpr float kWaveStartsSec[] = {30, 190};

// Tissue brightens by a fifth within seconds, and recovers over a minute or two.
float ChangeAfter(float seconds) {
  const float risen = std::clamp(seconds / 4 + 0.5F, 0.0F, 1.0F), recovery = seconds / 50;
  return 0.2F * risen / (1 + recovery * recovery);
}

}  // namespace

absl::Status WriteDemoFilm(FileSystem& files, const Path& folder) {
  DemoSlice slice(kFilmSize, 1);
  std::vector<cv::Mat1f> arrivals;
  for (const float start : kWaveStartsSec) {
    const Point origin = slice.NewOrigin(static_cast<int>(arrivals.size()));
    arrivals.emplace_back(kFilmSize.height, kFilmSize.width).forEach([&](float& seconds, const int* at) {
      seconds = start + std::hypot(at[1] - origin.x, at[0] - origin.y) / kDemoPxPerMm * 60 / kDemoMmPerMin;
    });
  }
  SG_RETURN_IF_ERROR(files.MakeFolders(folder));
  const std::vector<PixelRun> tissue = slice.tissue().Runs();
  for (int frame = 0; frame < kFilmFrames; ++frame) {
    cv::Mat1f change(kFilmSize.height, kFilmSize.width, 0.0F);
    for (const cv::Mat1f& arrival : arrivals) {
      for (const PixelRun run : tissue) {
        for (int x = run.begin; x < run.end; ++x)
          change(run.y, x) += ChangeAfter(frame / kDemoFps - arrival(run.y, x));
      }
    }
    SG_RETURN_IF_ERROR(slice.WriteFrame(files, folder, frame + 1, change));
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
