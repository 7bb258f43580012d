// The input is a text of a TIFF file's pages, as ImageJ, OME, ScanImage or Micro-Manager writes it.

#include <string_view>

#include "core/formats/image/tiff/tiff_description.h"
#include "tests/fuzz/fuzz_target.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr int kPages = 6;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  swellgrid::TiffDescription description;
  for (int page = 0; page < kPages; ++page)
    description.AddPage({.description = text, .micro_manager = text.starts_with('{') ? text : ""});
  const swellgrid::StackMetadata metadata = description.Describe(kPages, 1);
  swellgrid::Require(metadata.pages.empty() || metadata.pages.size() == kPages,
                     "all pages are described, or none");
  for (const swellgrid::PageFacts& page : metadata.pages) {
    swellgrid::Require(page.channel >= 0 && page.channel < std::ssize(metadata.channel_names),
                       "every channel has a name");
  }
  return 0;
}
