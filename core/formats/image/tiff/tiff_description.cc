#include "core/formats/image/tiff/tiff_description.h"

#include <algorithm>
#include <charconv>

namespace swellgrid {
namespace {

// The number after `key`, and after a quotation mark if there is one.
int64_t CountAfter(std::string_view text, std::string_view key) {
  const size_t at = text.find(key);
  if (at == std::string_view::npos) return 1;
  text.remove_prefix(at + key.size());
  if (text.starts_with('"') || text.starts_with('\'')) text.remove_prefix(1);
  int64_t count = 1;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return std::max<int64_t>(count, 1);
}

// How many numbers the rest of the line after `key` lists, as in `[1;2]`.
int64_t NumbersAfter(std::string_view text, std::string_view key) {
  const size_t at = text.find(key);
  if (at == std::string_view::npos) return 1;
  text.remove_prefix(at + key.size());
  text = text.substr(0, text.find_first_of("]\r\n"));
  return 1 + std::count_if(text.begin(), text.end(), [](char c) { return c == ';' || c == ' ' || c == ','; });
}

// Of the numbers in the list that `text` starts with, as in `6, 512, 512]`.
double ProductOf(std::string_view text) {
  double product = 1;
  for (text = text.substr(0, text.find(']')); !text.empty();) {
    product *= CountAfter(text, "");
    text.remove_prefix(std::min(text.find(' '), text.size() - 1) + 1);
  }
  return product;
}

}  // namespace

TiffDescription ParseTiffDescription(std::string_view text) {
  if (text.starts_with("ImageJ=") || text.starts_with("SCIFIO=")) {
    return {.kind = "ImageJ",
            .images = CountAfter(text, "\nimages="),
            .channels = CountAfter(text, "\nchannels="),
            .slices = CountAfter(text, "\nslices=")};
  }
  if (constexpr std::string_view kShape = R"({"shape": [)"; text.starts_with(kShape)) {
    const bool truncated = text.find(R"("truncated": true)") != std::string_view::npos;
    return {.truncated_samples = truncated ? ProductOf(text.substr(kShape.size())) : 0};
  }
  if (text.starts_with("SI.") || text.starts_with("state.") ||
      text.find("scanimage.SI") != std::string_view::npos) {
    // As versions 5 and later, 4 and 3 have it.
    return {
        .kind = "ScanImage",
        .channels = std::max({NumbersAfter(text, ".channelSave = ["), NumbersAfter(text, ".channelsSave = ["),
                              CountAfter(text, ".numberOfChannelsSave=")})};
  }
  if (text.find("OME") == std::string_view::npos) return {};
  // The space tells it from PhysicalSizeZ.
  return {.kind = "OME", .channels = CountAfter(text, " SizeC="), .slices = CountAfter(text, " SizeZ=")};
}

}  // namespace swellgrid
