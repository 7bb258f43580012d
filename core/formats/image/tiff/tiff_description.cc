#include "core/formats/image/tiff/tiff_description.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/formats/image/description/ome_xml.h"
#include "core/formats/image/description/stated_values.h"

namespace swellgrid {
namespace {

// Of the numbers in the list that `text` starts with, as in `6, 512, 512]`.
double ProductOf(std::string_view text) {
  double product = 1;
  for (text = text.substr(0, text.find(']')); !text.empty();) {
    product *= CountOf(LeadingNumber(text));
    text.remove_prefix(std::min(text.find(' '), text.size() - 1) + 1);
  }
  return product;
}

// Each page's own account goes before that of the whole file, which a crash leaves unwritten.
void TakePages(const StackMetadata& of_pages, StackMetadata& metadata) {
  const std::vector<PageFacts> of_file = std::exchange(metadata.pages, of_pages.pages);
  for (size_t i = 0; i < std::min(of_file.size(), metadata.pages.size()); ++i) {
    if (std::isnan(metadata.pages[i].seconds)) metadata.pages[i].seconds = of_file[i].seconds;
  }
  metadata.channel_names = of_pages.channel_names;
  if (of_pages.px_per_mm) metadata.px_per_mm = of_pages.px_per_mm;
  if (of_pages.interval_sec) metadata.interval_sec = of_pages.interval_sec;
}

}  // namespace

void TiffDescription::AddPage(const TiffTexts& texts) {
  if (!std::exchange(started_, true)) {
    first_ = texts.description;
    std::ranges::remove_copy(texts.imagej, std::back_inserter(imagej_info_), '\0');
    x_resolution_ = texts.x_resolution;
    y_resolution_ = texts.y_resolution;
    // ScanImage has kept its settings under Software since 2016.
    if (ScanImagePages::AreSettings(texts.software)) {
      scan_image_.emplace(texts.software);
    } else if (!is_imagej() && !first_.starts_with('<') && ScanImagePages::AreSettings(first_)) {
      scan_image_.emplace(first_);
    }
    if (!texts.micro_manager.empty()) micro_manager_.emplace();
  }
  if (scan_image_) scan_image_->Add(texts.description);
  if (texts.micro_manager.empty()) micro_manager_.reset();
  if (micro_manager_) micro_manager_->Add(texts.micro_manager);
}

double TiffDescription::FramesBackToBack(double samples, bool rest_lost) const {
  if (is_imagej()) return CountOf(NumberAfter(first_, "\nimages="));
  constexpr std::string_view kShape = R"({"shape": [)";
  const bool one_directory = rest_lost || first_.find(R"("truncated": true)") != std::string::npos;
  if (!first_.starts_with(kShape) || !one_directory) return 1;
  return ProductOf(std::string_view(first_).substr(kShape.size())) / samples;
}

bool TiffDescription::StoresSignedWithOffset() const {
  return is_imagej() && NumberAfter(first_, "\nc0=") == -32768;
}

StackMetadata TiffDescription::DescribeImageJ(int pages) const {
  const auto count = [&](std::string_view key) { return CountOf(NumberAfter(first_, key)); };
  const std::string_view unit = TextAfter(first_, "\nunit=").value_or("");
  StackMetadata metadata{
      .interval_sec =
          SecondsOf(NumberAfter(first_, "\nfinterval="), TextAfter(first_, "\ntunit=").value_or("s")),
      .px_per_mm = ScaleOf(1 / x_resolution_, unit, 1 / (y_resolution_ > 0 ? y_resolution_ : x_resolution_),
                           TextAfter(first_, "\nyunit=").value_or(unit))};
  // A page that was split off a stack keeps the stack's description.
  if (pages == 1) {
    // Micro-Manager saves single frames through ImageJ, with their JSON as the picture's Info.
    if (imagej_info_.find("ElapsedTime-ms") == std::string::npos) return metadata;
    MicroManagerPages page;
    page.Add(imagej_info_);
    metadata.pages = {{.seconds = page.metadata().pages[0].seconds}};
    if (!metadata.px_per_mm) metadata.px_per_mm = page.metadata().px_per_mm;
    return metadata;
  }
  metadata.stated_pages = count("\nimages=");
  int channels = count("\nchannels="), slices = count("\nslices=");
  if (CountsOnlyTime(channels, slices, count("\nframes="))) (slices > 1 ? slices : channels) = 1;
  if (channels == 1 && slices == 1) return metadata;
  for (int page = 0; page < pages; ++page)
    metadata.pages.push_back({.channel = page % channels, .slice = page / channels % slices});
  return metadata;
}

StackMetadata TiffDescription::Describe(int pages, int samples) const {
  StackMetadata metadata;
  if (is_imagej()) {
    metadata = DescribeImageJ(pages);
  } else if (first_.find("OME") != std::string::npos) {
    metadata = ReadOmeXml(first_, pages, samples);
  }
  if (scan_image_) TakePages(scan_image_->metadata(), metadata);
  if (micro_manager_) TakePages(micro_manager_->metadata(), metadata);
  if (!(metadata.interval_sec > 0)) metadata.interval_sec.reset();
  if (std::ssize(metadata.pages) != pages) metadata.pages.clear();
  if (metadata.pages.empty()) return metadata;
  NameAllChannels(std::ranges::max(metadata.pages, {}, &PageFacts::channel).channel + 1,
                  metadata.channel_names);
  return metadata;
}

}  // namespace swellgrid
