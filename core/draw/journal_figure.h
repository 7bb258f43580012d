#ifndef SWELLGRID_CORE_DRAW_JOURNAL_FIGURE_H_
#define SWELLGRID_CORE_DRAW_JOURNAL_FIGURE_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/draw/surface.h"

namespace swellgrid {

// The usual widths of one column, 85 mm, and of two, 174 mm. At this scale 13 px is 7 pt and 1 px is 0.5 pt.
inline constexpr int kOneColumnPx = 460;
inline constexpr int kTwoColumnsPx = 942;

struct FigureFiles {
  std::string svg;
  std::string pdf;
};

// A figure for print, drawn as SVG and PDF at once. Lines stay lines and text stays text, so both can be
// edited.
class JournalFigure : public Surface {
 public:
  explicit JournalFigure(Size size);
  JournalFigure(JournalFigure&&) = delete;
  JournalFigure& operator=(JournalFigure&&) = delete;
  ~JournalFigure() override;

  using Surface::Line;
  void Fill(Box box, Colour colour) override;
  void Line(std::span<const Point> points, Colour colour, double width_px) override;
  void Dot(Point centre, double radius_px, Colour colour) override;
  void Image(Box box, const Canvas& picture) override;

  // Nothing may be drawn afterwards.
  absl::StatusOr<FigureFiles> Finish();

 private:
  struct Svg;

  void Write(Point at, const std::u32string& text, const TextStyle& style) override;

  std::unique_ptr<Svg> svg_;
  // With placeholders for `pngs_`.
  std::string pdf_;
  std::vector<std::string> pngs_;
  absl::Status images_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_DRAW_JOURNAL_FIGURE_H_
