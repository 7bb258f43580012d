#include "core/draw/surface.h"

#include <cairo-ft.h>
#include <cairo.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "absl/strings/str_split.h"
#include "core/base/embedded_file.h"
#include "core/base/unicode.h"
#include "core/draw/canvas.h"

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

Surface::Surface(Size size) : size_(size), cairo_(nullptr, cairo_destroy) {}

void Surface::DrawOn(cairo_surface_t* target) {
  cairo_.reset(cairo_create(target));
  cairo_surface_destroy(target);
  cairo_set_font_face(cairo(), TheFont().face);
  cairo_set_line_join(cairo(), CAIRO_LINE_JOIN_BEVEL);
}

absl::Status Surface::status() const {
  const cairo_status_t status = cairo_status(cairo());
  if (status == CAIRO_STATUS_SUCCESS) return absl::OkStatus();
  return absl::InternalError(fmt::format("cannot draw a picture: {}", cairo_status_to_string(status)));
}

bool Surface::CanDraw(std::string_view text) {
  const std::u32string codes = CodePoints(text);
  // Scripts from Hebrew to Lao need their letters reordered or joined, which we do not do.
  const auto drawable = [](char32_t code) {
    return TheFont().GlyphOf(code) != 0 && (code < 0x590 || code > 0xEFF);
  };
  return std::all_of(codes.begin(), codes.end(), drawable);
}

void Surface::Fill(Box box, Colour colour) {
  cairo_rectangle(cairo(), box.x, box.y, box.width, box.height);
  SetColour(cairo(), colour);
  cairo_fill(cairo());
}

void Surface::Line(std::span<const Point> points, Colour colour, double width_px) {
  for (const Point point : points) cairo_line_to(cairo(), point.x, point.y);
  SetColour(cairo(), colour);
  cairo_set_line_width(cairo(), width_px);
  cairo_stroke(cairo());
}

void Surface::Line(Point from, Point to, Colour colour, double width_px) {
  Line(std::array{from, to}, colour, width_px);
}

void Surface::Dot(Point centre, double radius_px, Colour colour) {
  cairo_arc(cairo(), centre.x, centre.y, radius_px, 0, 2 * std::numbers::pi);
  SetColour(cairo(), colour);
  cairo_fill(cairo());
}

void Surface::Image(Box box, const Canvas& picture) {
  const auto [height, width] = picture.size();
  cairo_save(cairo());
  cairo_translate(cairo(), box.x, box.y);
  cairo_scale(cairo(), 1.0 * box.width / width, 1.0 * box.height / height);
  // A surface of its own, since cairo cannot know when a canvas's pixels were last written.
  cairo_surface_t* pixels = cairo_image_surface_create_for_data(const_cast<uint8_t*>(picture.bytes().data()),
                                                                CAIRO_FORMAT_RGB24, width, height, 4 * width);
  cairo_set_source_surface(cairo(), pixels, 0, 0);
  cairo_pattern_set_filter(cairo_get_source(cairo()), CAIRO_FILTER_NEAREST);
  cairo_rectangle(cairo(), 0, 0, width, height);
  cairo_fill(cairo());
  cairo_restore(cairo());
  // Whatever still needs the pixels copies them now.
  cairo_surface_finish(pixels);
  cairo_surface_destroy(pixels);
}

void Surface::Text(Point at, std::string_view text, const TextStyle& style) {
  std::u32string codes = CodePoints(text);
  std::ranges::replace_if(codes, IsControl, U' ');
  const std::vector<cairo_glyph_t> glyphs = LayOut(cairo(), codes, style.size_px);
  if (glyphs.back().x > style.max_width_px) {
    size_t kept = 0;
    while (glyphs[kept + 1].x + style.size_px <= style.max_width_px) ++kept;
    codes = codes.substr(0, kept) + U"…";
  }
  if (!codes.empty()) Write(at, codes, style);
}

void Surface::Write(Point at, const std::u32string& text, const TextStyle& style) {
  const std::vector<cairo_glyph_t> glyphs = LayOut(cairo(), text, style.size_px);
  cairo_save(cairo());
  cairo_translate(cairo(), std::round(at.x), std::round(at.y));
  if (style.upwards) cairo_rotate(cairo(), -std::numbers::pi / 2);
  cairo_translate(cairo(), std::round(-style.anchor * glyphs.back().x),
                  std::round(kHalfDigitHeight * style.size_px));
  SetColour(cairo(), style.colour);
  cairo_show_glyphs(cairo(), glyphs.data(), glyphs.size() - 1);
  cairo_restore(cairo());
}

double Surface::WidthOf(std::string_view text, double size_px) {
  return LayOut(cairo(), CodePoints(text), size_px).back().x;
}

std::vector<std::string> Surface::Wrapped(std::string_view text, double size_px, double width_px) {
  const std::vector<std::string> words = absl::StrSplit(std::string(text), ' ', absl::SkipEmpty());
  std::vector<std::string> lines;
  for (const std::string& word : words) {
    if (!lines.empty() && WidthOf(lines.back() + " " + word, size_px) <= width_px) {
      lines.back() += " " + word;
    } else {
      lines.push_back(word);
    }
  }
  return lines;
}

}  // namespace swellgrid
