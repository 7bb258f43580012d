// A picture that is being drawn. The font is built in, so every machine draws the same one.

#ifndef SWELLGRID_CORE_DRAW_CANVAS_H_
#define SWELLGRID_CORE_DRAW_CANVAS_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/base/image.h"
#include "core/base/status.h"

struct _cairo;  // NOLINT(bugprone-reserved-identifier): cairo's name.

namespace swellgrid {

// 0xRRGGBB.
using Colour = uint32_t;

inline constexpr Colour kWhite = 0xFFFFFF;
inline constexpr Colour kInk = 0x222222;

constexpr Colour Grey(uint8_t level) { return level * 0x010101U; }
// `share` of the way from one colour to the other.
Colour Mixed(Colour from, Colour to, double share);
// From 0, purple, to 1, yellow.
Colour Viridis(double share);
// One of ten that are easy to tell apart.
Colour DistinctColour(int number);

struct TextStyle {
  double size_px = 14;
  // Where on the text's length its position lies: 0 at the start, 0.5 in the middle, 1 at the end.
  double anchor = 0;
  Colour colour = kInk;
  // Reading from the bottom up.
  bool upwards = false;
  // Longer text is cut, and ends in an ellipsis.
  double max_width_px = 1e9;
};

// It starts white. Positions are in pixels from the top left corner. For one thread at a time.
class Canvas {
 public:
  explicit Canvas(Size size);

  // Whether the font has all of its characters.
  static bool CanDraw(std::string_view text);

  Size size() const { return size_; }
  // The low 24 bits of each are its colour.
  uint32_t* row(int y) { return pixels_.data<uint32_t>() + static_cast<size_t>(y) * size_.width; }

  void Fill(Box box, Colour colour);
  void Line(std::span<const Point> points, Colour colour, double width_px);
  void Line(Point from, Point to, Colour colour, double width_px);
  // A closed line of one pixel's width. It is many times faster than Line on thousands of short steps.
  void Outline(std::span<const Point> points, Colour colour);
  void Dot(Point centre, double radius_px, Colour colour);
  // `at` is half-way up the digits.
  void Text(Point at, std::string_view text, const TextStyle& style = {});
  double WidthOf(std::string_view text, double size_px);

  absl::StatusOr<std::string> Png() const;
  absl::StatusOr<std::string> Jpeg(Box part, int quality) const;

 private:
  absl::StatusOr<Buffer> Rgb(Box part) const;

  Size size_;
  Buffer pixels_;
  std::unique_ptr<_cairo, void (*)(_cairo*)> cairo_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_DRAW_CANVAS_H_
