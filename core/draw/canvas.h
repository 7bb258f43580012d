#ifndef SWELLGRID_CORE_DRAW_CANVAS_H_
#define SWELLGRID_CORE_DRAW_CANVAS_H_

#include <cstdint>
#include <span>
#include <string>

#include "core/draw/surface.h"

namespace swellgrid {

// A picture in pixels. It starts white.
class Canvas : public Surface {
 public:
  explicit Canvas(Size size);

  // The low 24 bits of each are its colour.
  uint32_t* row(int y) { return pixels_.data<uint32_t>() + static_cast<size_t>(y) * size().width; }
  // All rows, with blue, green, red and an unused byte for each pixel.
  Bytes bytes() const { return {pixels_.data(), 4 * size().pixels()}; }

  void Fill(Box box, Colour colour) override;
  // A closed line of one pixel's width. It is many times faster than Line on thousands of short steps.
  void Outline(std::span<const Point> points, Colour colour);

  absl::StatusOr<std::string> Png() const;
  absl::StatusOr<std::string> Jpeg(Box part, int quality) const;

 private:
  void ToRgb(Box part, uint8_t* rgb) const;

  Buffer pixels_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_DRAW_CANVAS_H_
