#include "core/formats/pdf/pdf_pictures.h"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <optional>

#include "core/formats/image/png/png_chunks.h"

namespace swellgrid {
namespace {

absl::Status UnexpectedPdf() { return absl::InternalError("cairo's PDF file is not laid out as expected"); }

// The number that follows the last `label` in `text`.
std::optional<size_t> NumberAfter(std::string_view label, std::string_view text) {
  const size_t at = text.rfind(label);
  if (at == std::string_view::npos) return std::nullopt;
  size_t number = 0;
  const auto parsed = std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number);
  return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

// An image fills the unit square whatever its size, so it lies where its placeholder did. Predictor 15 is
// PNG's filtering of rows.
absl::Status AppendImageObject(size_t number, std::string png, std::string& pdf) {
  const MutableBytes file(reinterpret_cast<uint8_t*>(png.data()), png.size());
  Source source(file);
  SG_ASSIGN_OR_RETURN(const PngHeader header, ReadPngHeader(source));
  if (header.samples != 3 || header.bits != 8 || header.interlaced)
    return absl::InternalError("a picture for a PDF file is not plain RGB");
  SG_ASSIGN_OR_RETURN(const Bytes pixels, JoinPngPixels(file));
  pdf += fmt::format(
      "{0} 0 obj\n<< /Type /XObject /Subtype /Image /Width {1} /Height {2} /ColorSpace /DeviceRGB\n"
      "   /BitsPerComponent 8 /Interpolate false /Filter /FlateDecode\n"
      "   /DecodeParms << /Predictor 15 /Colors 3 /Columns {1} >> /Length {3} >>\nstream\n",
      number, header.format.size.width, header.format.size.height, pixels.size());
  pdf.append(AsText(pixels)).append("\nendstream\nendobj\n");
  return absl::OkStatus();
}

}  // namespace

// The file ends with a table of where each object starts, a trailer, and where that table starts.
absl::StatusOr<std::string> WithPictures(std::string_view pdf, std::vector<std::string> pngs) {
  constexpr std::string_view kUnusedEntry = "0000000000 65535 f \n";
  const size_t table = NumberAfter("startxref\n", pdf).value_or(pdf.size());
  const size_t entries = pdf.find(kUnusedEntry, table), trailer = pdf.find("trailer", table);
  if (entries > trailer || trailer == std::string_view::npos) return UnexpectedPdf();
  const size_t count = (trailer - entries) / kUnusedEntry.size();
  // By where they start. The table ends the last.
  std::map<size_t, size_t> numbers = {{table, 0}};
  for (size_t number = 1; number < count; ++number) {
    const std::string_view entry = pdf.substr(entries + number * kUnusedEntry.size(), kUnusedEntry.size());
    size_t start = table;
    std::from_chars(entry.data(), entry.data() + entry.size(), start);
    if (entry.ends_with("n \n") && start < table) numbers[start] = number;
  }

  std::string whole(pdf.substr(0, numbers.begin()->first)), new_table(pdf.substr(table, trailer - table));
  size_t placed = 0;
  for (auto at = numbers.begin(); at->first < table; ++at) {
    const auto [start, number] = *at;
    new_table.replace(entries - table + number * kUnusedEntry.size(), 10,
                      fmt::format("{:010}", whole.size()));
    const std::string_view object = pdf.substr(start, std::next(at)->first - start);
    const std::string_view head = object.substr(0, object.find("stream"));
    if (head.find("/Subtype /Image") == std::string_view::npos) {
      whole += object;
      continue;
    }
    const size_t width = NumberAfter("/Width ", head).value_or(0);
    if (width < 1 || width > pngs.size()) return UnexpectedPdf();
    SG_RETURN_IF_ERROR(AppendImageObject(number, std::move(pngs[width - 1]), whole));
    ++placed;
  }
  if (placed != pngs.size()) return UnexpectedPdf();
  whole += fmt::format("{}{}startxref\n{}\n%%EOF\n", new_table,
                       pdf.substr(trailer, pdf.rfind("startxref") - trailer), whole.size());
  return whole;
}

}  // namespace swellgrid
