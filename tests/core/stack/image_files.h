// Image files for tests, written by libtiff and TurboJPEG or spelled out from the PNG and BMP specifications.

#ifndef SWELLGRID_TESTS_CORE_STACK_IMAGE_FILES_H_
#define SWELLGRID_TESTS_CORE_STACK_IMAGE_FILES_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/base/image.h"

namespace swellgrid {

struct TestImage {
  Size size;
  int samples = 1;
  // Row after row, a pixel's samples together.
  std::vector<double> values;

  double at(int y, int x, int sample) const { return values[(y * size.width + x) * samples + sample]; }
};

// Whole numbers from `low` to `high`, the same for the same arguments.
TestImage Noise(Size size, int samples, int64_t low, int64_t high, int seed = 0);

// The numbers are libtiff's constants.
struct TiffStyle {
  int bits = 8;
  int sample_format = 1;
  // By default, grey or RGB as the samples suggest.
  int photometric = -1;
  int compression = 1;
  int predictor = 1;
  // As TIFFOpen takes it: `wb` is big-endian, `w8` BigTIFF.
  std::string mode = "w";
  int strip_rows = 0;
  bool tiled = false;
  bool in_planes = false;
  bool bits_reversed = false;
  int orientation = 1;
  int thumbnail_page = -1;
  std::string description;
};
std::string TiffOf(const std::vector<TestImage>& pages, const TiffStyle& style = {});

// These replace a little-endian TIFF's last entry of one short under a tag.
std::string WithEntry(std::string file, int old_tag, int tag, int value);
std::string WithValue(const std::string& file, int tag, int value);

// A TIFF spelled out: `pixels` at offset 8, then `pages` directories that each describe them as one strip of
// one 8-bit pixel, but for the `tags` given.
std::string PlainTiff(const std::string& pixels, std::map<int, uint32_t> tags = {}, uint32_t pages = 1);

struct PngStyle {
  int bits = 8;
  // Negative for a different one on each row.
  int filter = -1;
  bool interlaced = false;
  // One row of RGB. The picture then holds indices.
  TestImage palette;
  std::string chunks_before;
  std::string chunks_after;
  // Added to what is deflated.
  std::string surplus;
};
std::string PngOf(const TestImage& picture, const PngStyle& style = {});
std::string PngChunk(const std::string& type, const std::string& data);

std::string JpegOf(const TestImage& picture, bool progressive = false, const std::string& exif = "");

std::string BmpOf(const TestImage& picture, int bits, bool top_down = false, const TestImage& palette = {});

// With a palette in which each number is its own grey.
std::string BmpOfRuns(Size size, int bits, const std::vector<uint8_t>& runs);

// From its TIFF header on.
std::string ExifOf(int orientation);

std::string LittleEndian(uint64_t number, int bytes);
std::string BigEndian(uint64_t number, int bytes);

// A frame's pixels as numbers.
std::vector<double> ValuesOf(FrameView frame);

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_CORE_STACK_IMAGE_FILES_H_
