// Something to draw on. The font is built in, so every machine draws the same one.

#ifndef SWELLGRID_CORE_DRAW_SURFACE_H_
#define SWELLGRID_CORE_DRAW_SURFACE_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/image.h"
#include "core/base/status.h"
#include "core/draw/colour.h"

// NOLINTBEGIN(bugprone-reserved-identifier): cairo's names.
struct _cairo;
struct _cairo_surface;
// NOLINTEND(bugprone-reserved-identifier)

namespace swellgrid {

class Canvas;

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

// Positions are in pixels from the top left corner. For one thread at a time.
class Surface {
 public:
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  virtual ~Surface() = default;

  // Whether the font has all of its characters.
  static bool CanDraw(std::string_view text);

  Size size() const { return size_; }

  virtual void Fill(Box box, Colour colour);
  virtual void Line(std::span<const Point> points, Colour colour, double width_px);
  void Line(Point from, Point to, Colour colour, double width_px);
  virtual void Dot(Point centre, double radius_px, Colour colour);
  // Stretches `picture` over `box`.
  virtual void Image(Box box, const Canvas& picture);
  // `at` is half-way up the digits.
  void Text(Point at, std::string_view text, const TextStyle& style = {});
  double WidthOf(std::string_view text, double size_px);
  // Broken at spaces into lines no wider than `width_px`, as far as its words allow.
  std::vector<std::string> Wrapped(std::string_view text, double size_px, double width_px);

 protected:
  // Text stands this far, as a share of its size, above the line on which it is written.
  static constexpr double kHalfDigitHeight = 0.365;

  explicit Surface(Size size);
  Surface(Surface&&) = default;
  Surface& operator=(Surface&&) = default;

  // Takes over the reference to `target`.
  void DrawOn(_cairo_surface* target);
  // `text` fits, and is free of control characters.
  virtual void Write(Point at, const std::u32string& text, const TextStyle& style);
  _cairo* cairo() const { return cairo_.get(); }
  // Whether all that was drawn went well.
  absl::Status status() const;

 private:
  Size size_;
  std::unique_ptr<_cairo, void (*)(_cairo*)> cairo_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_DRAW_SURFACE_H_
