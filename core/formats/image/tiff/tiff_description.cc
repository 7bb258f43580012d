#include "core/formats/image/tiff/tiff_description.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <utility>

#include "core/formats/image/description/ome_xml.h"
#include "core/formats/image/description/stated_values.h"

namespace swellgrid {
namespace {

// Of the array that tifffile saved, as in `{"shape": [6, 512, 512]}`. Empty for any other description.
std::vector<int> ShapeIn(std::string_view text) {
  constexpr std::string_view kShape = R"({"shape": [)";
  std::vector<int> shape;
  if (!text.starts_with(kShape)) return shape;
  for (text = text.substr(0, text.find(']')).substr(kShape.size()); !text.empty();) {
    shape.push_back(CountOf(LeadingNumber(text)));
    text.remove_prefix(std::min(text.find(' '), text.size() - 1) + 1);
  }
  return shape;
}

// The array's first axes count the pages. Time is the one named T, or else the longest; the others together
// are the channels.
std::vector<PageFacts> PagesOfArray(std::string_view description, int pages) {
  const std::vector<int> shape = ShapeIn(description);
  std::vector<int> axes;
  int64_t product = 1;
  while (product < pages && axes.size() + 2 < shape.size()) product *= axes.emplace_back(shape[axes.size()]);
  if (product != pages || axes.empty()) return {};
  constexpr std::string_view kAxes = R"("axes": ")";
  const size_t named = description.find(kAxes);
  const std::string_view letters =
      named == std::string_view::npos ? "" : description.substr(named + kAxes.size());
  size_t time = letters.substr(0, letters.find('"')).find('T');
  if (time >= axes.size() || axes[time] == 1) time = std::ranges::max_element(axes) - axes.begin();
  if (axes[time] == pages) return {};
  const int step = std::accumulate(axes.begin() + time + 1, axes.end(), 1, std::multiplies());
  std::vector<PageFacts> facts(pages);
  for (int page = 0; page < pages; ++page)
    facts[page].channel = page / (step * axes[time]) * step + page % step;
  return facts;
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
  const std::vector<int> shape = ShapeIn(first_);
  const bool one_directory = rest_lost || first_.find(R"("truncated": true)") != std::string::npos;
  if (shape.empty() || !one_directory) return 1;
  return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies()) / samples;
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
  } else {
    metadata.pages = PagesOfArray(first_, pages);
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
