#include "core/draw/journal_figure.h"

#include <cairo-pdf.h>
#include <fmt/format.h>

#include <initializer_list>
#include <pugixml.hpp>
#include <sstream>
#include <utility>

#include "absl/strings/escaping.h"
#include "core/base/unicode.h"
#include "core/draw/canvas.h"
#include "core/formats/pdf/pdf_pictures.h"

namespace swellgrid {
namespace {

constexpr double kMmPerPx = 85.0 / kOneColumnPx;
constexpr double kPointsPerPx = kMmPerPx * 72 / 25.4;

using SvgAttributes = std::initializer_list<std::pair<const char*, std::string>>;

pugi::xml_node AddElement(pugi::xml_node parent, const char* name, SvgAttributes attributes) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes) element.append_attribute(key).set_value(value.c_str());
  return element;
}

std::string SvgNumber(double value) { return fmt::format("{:.5g}", value); }
std::string SvgColour(Colour colour) { return fmt::format("#{:06x}", colour & kWhite); }

pugi::xml_node AddBox(pugi::xml_node parent, const char* name, Box box) {
  return AddElement(parent, name,
                    {{"x", SvgNumber(box.x)},
                     {"y", SvgNumber(box.y)},
                     {"width", SvgNumber(box.width)},
                     {"height", SvgNumber(box.height)}});
}

cairo_status_t AppendToString(void* text, const unsigned char* data, unsigned int size) {
  static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(data), size);
  return CAIRO_STATUS_SUCCESS;
}

}  // namespace

// Cairo's own SVG would turn the text into outlines.
struct JournalFigure::Svg {
  pugi::xml_document document;
  pugi::xml_node root;
};

JournalFigure::JournalFigure(Size size) : Surface(size), svg_(std::make_unique<Svg>()) {
  cairo_surface_t* page = cairo_pdf_surface_create_for_stream(
      AppendToString, &pdf_, size.width * kPointsPerPx, size.height * kPointsPerPx);
  cairo_pdf_surface_restrict_to_version(page, CAIRO_PDF_VERSION_1_4);
  // Without a date, the same figure has the same bytes.
  cairo_pdf_surface_set_metadata(page, CAIRO_PDF_METADATA_CREATE_DATE, "");
  DrawOn(page);
  cairo_scale(cairo(), kPointsPerPx, kPointsPerPx);
  svg_->root = AddElement(svg_->document, "svg",
                          {{"xmlns", "http://www.w3.org/2000/svg"},
                           {"xmlns:xlink", "http://www.w3.org/1999/xlink"},
                           {"width", fmt::format("{:.1f}mm", size.width * kMmPerPx)},
                           {"height", fmt::format("{:.1f}mm", size.height * kMmPerPx)},
                           {"viewBox", fmt::format("0 0 {} {}", size.width, size.height)},
                           // Journals ask for these. They are narrower than our font, so the text still fits.
                           {"font-family", "Arial, Helvetica, sans-serif"},
                           {"stroke-linejoin", "bevel"}});
  JournalFigure::Fill({0, 0, size.width, size.height}, kWhite);
}

// While `pdf_` is still there to be written to.
JournalFigure::~JournalFigure() { cairo_surface_finish(cairo_get_target(cairo())); }

void JournalFigure::Fill(Box box, Colour colour) {
  Surface::Fill(box, colour);
  AddBox(svg_->root, "rect", box).append_attribute("fill").set_value(SvgColour(colour).c_str());
}

void JournalFigure::Line(std::span<const Point> points, Colour colour, double width_px) {
  Surface::Line(points, colour, width_px);
  std::string list;
  for (const Point point : points)
    list += fmt::format("{}{:.2f},{:.2f}", list.empty() ? "" : " ", point.x, point.y);
  AddElement(svg_->root, "polyline",
             {{"points", list},
              {"fill", "none"},
              {"stroke", SvgColour(colour)},
              {"stroke-width", SvgNumber(width_px)}});
}

void JournalFigure::Dot(Point centre, double radius_px, Colour colour) {
  Surface::Dot(centre, radius_px, colour);
  AddElement(svg_->root, "circle",
             {{"cx", SvgNumber(centre.x)},
              {"cy", SvgNumber(centre.y)},
              {"r", SvgNumber(radius_px)},
              {"fill", SvgColour(colour)}});
}

void JournalFigure::Image(Box box, const Canvas& picture) {
  absl::StatusOr<std::string> png = picture.Png();
  images_.Update(png.status());
  pngs_.push_back(std::move(png).value_or(""));
  Surface::Image(box, Canvas({1, static_cast<int>(pngs_.size())}));
  pugi::xml_node image = AddBox(svg_->root, "image", box);
  image.append_attribute("preserveAspectRatio").set_value("none");
  image.append_attribute("image-rendering").set_value("optimizeSpeed");
  image.append_attribute("xlink:href")
      .set_value(("data:image/png;base64," + absl::Base64Escape(pngs_.back())).c_str());
}

void JournalFigure::Write(Point at, const std::u32string& text, const TextStyle& style) {
  Surface::Write(at, text, style);
  const char* anchor = style.anchor < 0.25 ? "start" : (style.anchor < 0.75 ? "middle" : "end");
  pugi::xml_node element = AddElement(svg_->root, "text",
                                      {{"x", SvgNumber(at.x)},
                                       {"y", SvgNumber(at.y + kHalfDigitHeight * style.size_px)},
                                       {"font-size", SvgNumber(style.size_px)},
                                       {"text-anchor", anchor},
                                       {"fill", SvgColour(style.colour)}});
  if (style.upwards)
    element.append_attribute("transform")
        .set_value(fmt::format("rotate(-90 {:.5g} {:.5g})", at.x, at.y).c_str());
  std::string characters;
  // XML cannot hold the last two of the first 65,536.
  for (const char32_t code : text)
    AppendCharacter(code == 0xFFFE || code == 0xFFFF ? U'\uFFFD' : code, characters);
  element.text().set(characters.c_str());
}

absl::StatusOr<FigureFiles> JournalFigure::Finish() {
  SG_RETURN_IF_ERROR(images_);
  SG_RETURN_IF_ERROR(status());
  cairo_surface_t* page = cairo_get_target(cairo());
  cairo_surface_finish(page);
  if (const cairo_status_t ended = cairo_surface_status(page); ended != CAIRO_STATUS_SUCCESS)
    return absl::InternalError(fmt::format("cannot write a PDF file: {}", cairo_status_to_string(ended)));
  SG_ASSIGN_OR_RETURN(std::string pdf, WithPictures(pdf_, std::move(pngs_)));
  std::ostringstream svg;
  svg_->document.save(svg, " ");
  return FigureFiles{.svg = std::move(svg).str(), .pdf = std::move(pdf)};
}

}  // namespace swellgrid
