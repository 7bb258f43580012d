#include "core/formats/image/description/ome_xml.h"

#include <algorithm>
#include <array>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/formats/image/description/stated_values.h"

namespace swellgrid {
namespace {

// Indices by axis, in the order of kOmeAxes.
using OmePlace = std::array<int64_t, 3>;
constexpr std::string_view kOmeAxes = "CZT";

// A run of pages that hold consecutive planes.
struct OmeRun {
  int64_t first_page = 0;
  int64_t first_plane = 0;
  // Negative for all that there are.
  int64_t count = -1;
  // Of the file that holds them, if it is stated.
  std::string uuid;
};

struct OmeImage {
  OmePlace sizes = {1, 1, 1};
  // The axes from the quickest to the slowest.
  std::array<size_t, 3> order = {0, 1, 2};
  std::vector<std::string> channel_names;
  std::vector<OmeRun> runs;
  std::unordered_map<int64_t, double> seconds_by_plane;
  std::optional<double> interval_sec;
  std::optional<double> px_per_mm;

  int64_t planes() const { return sizes[0] * sizes[1] * sizes[2]; }

  int64_t PlaneAt(const OmePlace& place) const {
    return place[order[0]] + sizes[order[0]] * (place[order[1]] + sizes[order[1]] * place[order[2]]);
  }

  PageFacts FactsOf(int64_t plane) const {
    PageFacts facts;
    if (const auto time = seconds_by_plane.find(plane); time != seconds_by_plane.end())
      facts.seconds = time->second;
    OmePlace place{};
    for (const size_t axis : order) {
      place[axis] = plane % sizes[axis];
      plane /= sizes[axis];
    }
    const bool only_time = CountsOnlyTime(sizes[0], sizes[1], sizes[2]);
    facts.slice = only_time ? 0 : place[1];
    facts.channel = only_time && sizes[1] == 1 ? 0 : place[0];
    return facts;
  }
};

// Takes the elements in the order of the text, so it does not depend on how they are nested.
class OmeElements : public pugi::xml_tree_walker {
 public:
  explicit OmeElements(int samples) : samples_(samples) {}

  bool for_each(pugi::xml_node& node) override {
    std::string_view name = node.name();
    name.remove_prefix(name.find(':') + 1);
    if (name == "OME") uuid_ = node.attribute("UUID").value();
    if (name == "Pixels") AddImage(node);
    if (images_.empty()) return true;
    OmeImage& image = images_.back();
    if (name == "Channel") image.channel_names.emplace_back(node.attribute("Name").value());
    if (name == "UUID" && !image.runs.empty()) image.runs.back().uuid = node.child_value();
    if (name == "TiffData") {
      const int64_t usual_count = node.attribute("IFD") ? 1 : -1;
      image.runs.push_back({Index(node, "IFD"), image.PlaneAt(PlaceOf(node, "First")),
                            node.attribute("PlaneCount") ? Index(node, "PlaneCount") : usual_count, ""});
    }
    if (const auto seconds = name == "Plane" ? Seconds(node, "DeltaT") : std::nullopt)
      image.seconds_by_plane[image.PlaneAt(PlaceOf(node, "The"))] = *seconds;
    return true;
  }

  StackMetadata Describe(int pages) {
    StackMetadata metadata;
    int64_t next_page = 0;
    for (size_t position = 0; position < images_.size(); ++position) {
      OmeImage& image = images_[position];
      if (image.runs.empty()) image.runs.push_back({next_page, 0, -1, ""});
      for (const OmeRun& run : image.runs) {
        if (!run.uuid.empty() && !uuid_.empty() && run.uuid != uuid_) continue;
        next_page = run.first_page + (run.count < 0 ? image.planes() - run.first_plane : run.count);
        metadata.stated_pages = std::max(metadata.stated_pages, next_page);
        if (metadata.pages.empty()) {
          metadata.pages.resize(pages);
          metadata.channel_names = image.channel_names;
          metadata.interval_sec = image.interval_sec;
          metadata.px_per_mm = image.px_per_mm;
        }
        if (image.interval_sec != metadata.interval_sec || image.px_per_mm != metadata.px_per_mm) {
          metadata.of_positions[static_cast<int>(position)] = {
              image.interval_sec > 0 ? image.interval_sec : std::nullopt, image.px_per_mm};
        }
        for (int64_t page = run.first_page; page < std::min<int64_t>(next_page, pages); ++page) {
          metadata.pages[page] = image.FactsOf(run.first_plane + page - run.first_page);
          metadata.pages[page].position = static_cast<int>(position);
        }
      }
    }
    // A file that is not among those that the text lists still has their calibration.
    if (metadata.pages.empty() && !images_.empty()) {
      metadata.interval_sec = images_.front().interval_sec;
      metadata.px_per_mm = images_.front().px_per_mm;
    }
    return metadata;
  }

 private:
  // Small enough that the product of three cannot overflow.
  static constexpr double kLargestIndex = 2e6;

  static std::optional<double> Number(const pugi::xml_node& node, const std::string& name) {
    // Some programs write a decimal comma.
    std::string text = node.attribute(name.c_str()).value();
    std::ranges::replace(text, ',', '.');
    return LeadingNumber(text);
  }
  static int64_t Index(const pugi::xml_node& node, const std::string& name) {
    return static_cast<int64_t>(std::clamp(Number(node, name).value_or(0), 0.0, kLargestIndex));
  }
  static OmePlace PlaceOf(const pugi::xml_node& node, const std::string& prefix) {
    return {Index(node, prefix + "C"), Index(node, prefix + "Z"), Index(node, prefix + "T")};
  }
  static std::optional<double> Seconds(const pugi::xml_node& node, const std::string& name) {
    return SecondsOf(Number(node, name), node.attribute((name + "Unit").c_str()).as_string("s"));
  }

  void AddImage(const pugi::xml_node& pixels) {
    OmeImage& image = images_.emplace_back();
    image.sizes = PlaceOf(pixels, "Size");
    // OME counts the samples of a colour image among its channels.
    image.sizes[0] /= samples_;
    for (int64_t& size : image.sizes) size = std::max<int64_t>(size, 1);
    const std::string_view order = pixels.attribute("DimensionOrder").value();
    std::ranges::sort(image.order, {},
                      [&](size_t axis) { return std::pair(order.find(kOmeAxes[axis]), axis); });
    image.interval_sec = Seconds(pixels, "TimeIncrement");
    image.px_per_mm =
        ScaleOf(Number(pixels, "PhysicalSizeX"), pixels.attribute("PhysicalSizeXUnit").as_string("um"),
                Number(pixels, "PhysicalSizeY"), pixels.attribute("PhysicalSizeYUnit").as_string("um"));
  }

  int samples_;
  std::string uuid_;
  std::vector<OmeImage> images_;
};

}  // namespace

StackMetadata ReadOmeXml(std::string_view text, int pages, int samples) {
  OmeElements elements(samples);
  pugi::xml_document document;
  const auto load = [&](std::string_view part) {
    return document.load_buffer(part.data(), part.size(), pugi::parse_default | pugi::parse_trim_pcdata,
                                pugi::encoding_utf8);
  };
  if (load(text)) {
    document.traverse(elements);
    return elements.Describe(pages);
  }
  for (size_t start = text.find('<'); start != std::string_view::npos;) {
    const size_t end = text.find('<', start + 1);
    const std::string_view tag = text.substr(start, end - start);
    start = end;
    // An opening tag by itself is no document, but pugixml keeps what it has read.
    if (tag.find('>') == std::string_view::npos) continue;
    load(std::string(tag) + "<");
    document.traverse(elements);
  }
  return elements.Describe(pages);
}

}  // namespace swellgrid
