#include "core/draw/canvas.h"

#include <cairo-ft.h>
#include <cairo.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "core/base/embedded_file.h"
#include "core/base/unicode.h"
#include "core/formats/image/writing/image_file.h"

namespace swellgrid {

SG_EMBED_FILE(FontFile, SWELLGRID_FONT)

namespace {

// Handing cairo a face of our own keeps it from starting fontconfig, which takes longer than all our plots.
struct Font {
  Font() {
    // It cannot fail, but for want of memory: the file is part of the program.
    FT_Init_FreeType(&library);
    FT_New_Memory_Face(library, AsBytes(FontFile()).data(), FontFile().size(), 0, &file);
    FT_UInt glyph = 0;
    for (FT_ULong code = FT_Get_First_Char(file, &glyph); glyph != 0 && code < glyphs.size();
         code = FT_Get_Next_Char(file, code, &glyph)) {
      glyphs[code] = glyph;
    }
    face = cairo_ft_font_face_create_for_ft_face(file, FT_LOAD_NO_HINTING);
  }

  // 0 is the box that stands for a missing character.
  uint16_t GlyphOf(char32_t code) const { return code < glyphs.size() ? glyphs[code] : 0; }

  FT_Library library = nullptr;
  FT_Face file = nullptr;
  cairo_font_face_t* face = nullptr;
  std::array<uint16_t, 0x3000> glyphs{};
};

const Font& TheFont() {
  static const Font font;
  return font;
}

// The glyphs of `text` along the x axis, and after them one more whose position is the text's end.
std::vector<cairo_glyph_t> LayOut(cairo_t* cairo, const std::u32string& text, double size_px) {
  cairo_set_font_size(cairo, size_px);
  std::vector<cairo_glyph_t> glyphs;
  double x = 0;
  for (const char32_t code : text) {
    glyphs.push_back({TheFont().GlyphOf(code), x, 0});
    cairo_text_extents_t extents;
    cairo_glyph_extents(cairo, &glyphs.back(), 1, &extents);
    x += extents.x_advance;
  }
  glyphs.push_back({0, x, 0});
  return glyphs;
}

void SetColour(cairo_t* cairo, Colour colour) {
  cairo_set_source_rgb(cairo, (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
                       (colour & 255) / 255.0);
}

}  // namespace

Colour Mixed(Colour from, Colour to, double share) {
  Colour mixed = 0;
  for (const int shift : {0, 8, 16}) {
    mixed |= std::lrint((from >> shift & 255) * (1 - share) + (to >> shift & 255) * share) << shift;
  }
  return mixed;
}

Colour Viridis(double share) {
  constexpr std::array<Colour, 9> kStops = {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C,
                                            0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725};
  const double place = (share > 0 ? std::min(share, 1.0) : 0) * (kStops.size() - 1);
  const int stop = std::min<int>(place, kStops.size() - 2);
  return Mixed(kStops[stop], kStops[stop + 1], place - stop);
}

Colour DistinctColour(int number) {
  constexpr std::array<Colour, 10> kColours = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00,
                                               0x56B4E9, 0x7B3FA0, 0x8C564B, 0xA3A500, 0xE7298A};
  return kColours[static_cast<size_t>(number) % kColours.size()];
}

Canvas::Canvas(Size size) : size_(size), pixels_(4 * size.pixels()), cairo_(nullptr, cairo_destroy) {
  std::fill_n(pixels_.data(), pixels_.size(), 255);
  cairo_surface_t* surface = cairo_image_surface_create_for_data(pixels_.data(), CAIRO_FORMAT_RGB24,
                                                                 size.width, size.height, 4 * size.width);
  cairo_.reset(cairo_create(surface));
  cairo_surface_destroy(surface);
  cairo_set_font_face(cairo_.get(), TheFont().face);
  cairo_set_line_join(cairo_.get(), CAIRO_LINE_JOIN_BEVEL);
}

bool Canvas::CanDraw(std::string_view text) {
  const std::u32string codes = CodePoints(text);
  // Scripts from Hebrew to Lao need their letters reordered or joined, which we do not do.
  const auto drawable = [](char32_t code) {
    return TheFont().GlyphOf(code) != 0 && (code < 0x590 || code > 0xEFF);
  };
  return std::all_of(codes.begin(), codes.end(), drawable);
}

void Canvas::Fill(Box box, Colour colour) {
  const int left = std::clamp(box.x, 0, size_.width),
            right = std::clamp(box.x + box.width, left, size_.width);
  for (int y = std::max(box.y, 0); y < std::min(box.y + box.height, size_.height); ++y) {
    std::fill(row(y) + left, row(y) + right, colour);
  }
}

void Canvas::Line(std::span<const Point> points, Colour colour, double width_px) {
  for (const Point point : points) cairo_line_to(cairo_.get(), point.x, point.y);
  SetColour(cairo_.get(), colour);
  cairo_set_line_width(cairo_.get(), width_px);
  cairo_stroke(cairo_.get());
}

void Canvas::Line(Point from, Point to, Colour colour, double width_px) {
  Line(std::array{from, to}, colour, width_px);
}

void Canvas::Outline(std::span<const Point> points, Colour colour) {
  constexpr int kFractionBits = 4;
  constexpr float kLeastStepPx = 2;
  std::vector<cv::Point> kept;
  Point last{-1e9F, -1e9F};
  for (const Point point : points) {
    if (std::abs(point.x - last.x) + std::abs(point.y - last.y) < kLeastStepPx) continue;
    last = point;
    kept.emplace_back(cv::Point2f(point.x - 0.5F, point.y - 0.5F) * (1 << kFractionBits));
  }
  if (kept.empty()) return;
  cv::Mat picture(size_.height, size_.width, CV_8UC4, pixels_.data());
  cv::polylines(picture, kept, true, cv::Scalar(colour & 255, colour >> 8 & 255, colour >> 16 & 255), 1,
                cv::LINE_AA, kFractionBits);
}

void Canvas::Dot(Point centre, double radius_px, Colour colour) {
  cairo_arc(cairo_.get(), centre.x, centre.y, radius_px, 0, 2 * std::numbers::pi);
  SetColour(cairo_.get(), colour);
  cairo_fill(cairo_.get());
}

void Canvas::Text(Point at, std::string_view text, const TextStyle& style) {
  constexpr double kHalfDigitHeight = 0.365;
  cairo_t* cairo = cairo_.get();
  const std::u32string codes = CodePoints(text);
  std::vector<cairo_glyph_t> glyphs = LayOut(cairo, codes, style.size_px);
  if (glyphs.back().x > style.max_width_px) {
    size_t kept = 0;
    while (glyphs[kept + 1].x + style.size_px <= style.max_width_px) ++kept;
    glyphs = LayOut(cairo, codes.substr(0, kept) + U"…", style.size_px);
  }
  cairo_save(cairo);
  cairo_translate(cairo, std::round(at.x), std::round(at.y));
  if (style.upwards) cairo_rotate(cairo, -std::numbers::pi / 2);
  cairo_translate(cairo, std::round(-style.anchor * glyphs.back().x),
                  std::round(kHalfDigitHeight * style.size_px));
  SetColour(cairo, style.colour);
  cairo_show_glyphs(cairo, glyphs.data(), glyphs.size() - 1);
  cairo_restore(cairo);
}

double Canvas::WidthOf(std::string_view text, double size_px) {
  return LayOut(cairo_.get(), CodePoints(text), size_px).back().x;
}

absl::StatusOr<Buffer> Canvas::Rgb(Box part) const {
  if (const cairo_status_t status = cairo_status(cairo_.get()); status != CAIRO_STATUS_SUCCESS) {
    return absl::InternalError(fmt::format("cannot draw a picture: {}", cairo_status_to_string(status)));
  }
  const cv::Mat whole(size_.height, size_.width, CV_8UC4, pixels_.data());
  Buffer rgb(3 * Size{part.height, part.width}.pixels());
  cv::Mat converted(part.height, part.width, CV_8UC3, rgb.data());
  cv::cvtColor(whole(cv::Rect(part.x, part.y, part.width, part.height)), converted, cv::COLOR_BGRA2RGB);
  return rgb;
}

absl::StatusOr<std::string> Canvas::Png() const {
  SG_ASSIGN_OR_RETURN(const Buffer rgb, Rgb({0, 0, size_.width, size_.height}));
  return EncodePng({.format = {size_}, .channels = 3}, rgb.data());
}

absl::StatusOr<std::string> Canvas::Jpeg(Box part, int quality) const {
  SG_ASSIGN_OR_RETURN(const Buffer rgb, Rgb(part));
  return EncodeJpeg({.format = {{part.height, part.width}}, .channels = 3}, rgb.data(), quality);
}

}  // namespace swellgrid
