#ifndef SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_DESCRIPTION_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_DESCRIPTION_H_

#include <optional>
#include <string>
#include <string_view>

#include "core/formats/image/description/micro_manager.h"
#include "core/formats/image/description/scan_image.h"
#include "core/formats/image/description/stack_metadata.h"

namespace swellgrid {

// The tags of one page that may describe the stack.
struct TiffTexts {
  std::string_view description;
  std::string_view software;
  std::string_view micro_manager;
  // Pixels to a unit, or 0.
  double x_resolution = 0;
  double y_resolution = 0;
  // ImageJ's own metadata, whose texts are UTF-16.
  std::string_view imagej;
};

// What ImageJ, OME-XML, ScanImage, Micro-Manager or tifffile says of the pages of a TIFF file.
class TiffDescription {
 public:
  // Each page's, in order.
  void AddPage(const TiffTexts& texts);

  // How many frames of `samples` samples the file says lie back to back under its first directory, if that is
  // its only one. With `rest_lost`, it had others that it no longer holds.
  double FramesBackToBack(double samples, bool rest_lost) const;
  // Whether ImageJ shows 32,768 less than is stored, as it does for signed 16-bit pixels.
  bool StoresSignedWithOffset() const;
  // For a file of `pages` pages, with `samples` samples to a pixel.
  StackMetadata Describe(int pages, int samples) const;

 private:
  bool is_imagej() const { return first_.starts_with("ImageJ=") || first_.starts_with("SCIFIO="); }
  StackMetadata DescribeImageJ(int pages) const;

  bool started_ = false;
  std::string first_;
  std::string imagej_info_;
  double x_resolution_ = 0;
  double y_resolution_ = 0;
  std::optional<ScanImagePages> scan_image_;
  std::optional<MicroManagerPages> micro_manager_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_DESCRIPTION_H_
