#include "core/outputs/event/lineage_frame.h"

#include <algorithm>

namespace swellgrid {
namespace {

// Beyond this many, labels would hide the frame; the largest tracks keep theirs.
constexpr size_t kMostLabels = 200;

void DrawTrackLabel(Canvas& canvas, const TrackShape& shape) {
  const Size size = canvas.size();
  const int text_px = std::clamp(std::max(size.height, size.width) / 60, 9, 40);
  const std::string text = std::to_string(shape.track->id);
  const int width = canvas.WidthOf(text, text_px) + 2, height = text_px;
  // A speck would vanish behind its label, so that stands above it.
  const PixelBox bounds = shape.point->bounds;
  const double top = bounds.height < 2 * height ? bounds.y - height : shape.point->centroid_y - height / 2.0;
  const Box plate{std::max(std::min<int>(shape.point->centroid_x - width / 2.0, size.width - width), 0),
                  top < 0 ? bounds.y + bounds.height : static_cast<int>(top), width, height};
  canvas.Fill(plate, Mixed(DistinctColour(shape.track->id), 0, 0.45));
  canvas.Text(Point(plate.x + 1, plate.y + height / 2.0), text,
              {.size_px = static_cast<double>(text_px), .colour = kWhite});
}

}  // namespace

void DrawLineageFrame(FrameView background, std::span<const TrackShape> shapes, Canvas& canvas) {
  const Size size = background.format.size;
  uint32_t* pixels = canvas.row(0);
  const uint8_t* levels = background.data;
  const size_t count = size.pixels();
#pragma omp simd
  for (size_t i = 0; i < count; ++i) pixels[i] = levels[i] | levels[i] << 8 | levels[i] << 16;
  std::vector<const TrackShape*> labelled;
  for (const TrackShape& shape : shapes) {
    const Colour half_tint = DistinctColour(shape.track->id) >> 1 & 0x7F7F7F;
    for (const PixelRun run : shape.runs) {
      uint32_t* row = canvas.row(run.y);
#pragma omp simd
      for (int x = run.begin; x < run.end; ++x) row[x] = (row[x] >> 1 & 0x7F7F7F) + half_tint;
    }
    labelled.push_back(&shape);
  }
  std::sort(labelled.begin(), labelled.end(), [](auto* a, auto* b) {
    return std::pair(-a->point->area_px, a) < std::pair(-b->point->area_px, b);
  });
  labelled.resize(std::min(labelled.size(), kMostLabels));
  std::for_each(labelled.rbegin(), labelled.rend(),
                [&](const TrackShape* shape) { DrawTrackLabel(canvas, *shape); });
}

}  // namespace swellgrid
