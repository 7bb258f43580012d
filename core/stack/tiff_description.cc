#include "core/stack/tiff_description.h"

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

}  // namespace

TiffDescription ParseTiffDescription(std::string_view text) {
  if (text.starts_with("ImageJ=") || text.starts_with("SCIFIO=")) {
    return {.images = CountAfter(text, "\nimages="),
            .channels = CountAfter(text, "\nchannels="),
            .slices = CountAfter(text, "\nslices=")};
  }
  if (text.find("OME") == std::string_view::npos) return {};
  return {.channels = CountAfter(text, "SizeC="), .slices = CountAfter(text, "SizeZ="), .is_ome = true};
}

}  // namespace swellgrid
