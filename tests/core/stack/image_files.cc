#include "tests/core/stack/image_files.h"

#include <tiffio.h>
#include <turbojpeg.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <stdexcept>

#include "tests/support/scratch.h"

namespace swellgrid {
namespace {

// Highest bit first, padded to a whole byte.
std::string Packed(const std::vector<double>& samples, int bits) {
  std::string row((samples.size() * bits + 7) / 8, '\0');
  for (size_t bit = 0; bit < samples.size() * bits; ++bit) {
    const auto sample = static_cast<int64_t>(samples[bit / bits]);
    row[bit / 8] |= static_cast<char>((sample >> (bits - 1 - bit % bits) & 1) << (7 - bit % 8));
  }
  return row;
}

// Only for zero and whole numbers up to 2048.
uint64_t HalfFloat(double value) {
  const uint32_t single = std::bit_cast<uint32_t>(static_cast<float>(value));
  return value == 0 ? 0
                    : (single >> 31 << 15) | (((single >> 23 & 0xff) - 112) << 10) | (single >> 13 & 0x3ff);
}

std::string TiffRow(const std::vector<double>& samples, const TiffStyle& style) {
  if (style.bits % 8 != 0) return Packed(samples, style.bits);
  std::string row;
  for (const double sample : samples) {
    uint64_t stored = 0;
    if (style.sample_format != SAMPLEFORMAT_IEEEFP) {
      stored = static_cast<int64_t>(sample);
    } else if (style.bits == 16) {
      stored = HalfFloat(sample);
    } else {
      stored = style.bits == 32 ? std::bit_cast<uint32_t>(static_cast<float>(sample))
                                : std::bit_cast<uint64_t>(sample);
    }
    row += LittleEndian(stored, style.bits / 8);
  }
  return row;
}

// `plane` is negative for all samples. What lies outside the picture is zero.
std::string TiffChunk(const TestImage& picture, Box box, int plane, const TiffStyle& style) {
  std::string chunk;
  for (int y = box.y; y < box.y + box.height; ++y) {
    std::vector<double> samples;
    for (int x = box.x; x < box.x + box.width; ++x) {
      for (int sample = 0; sample < picture.samples; ++sample) {
        const bool inside = y < picture.size.height && x < picture.size.width;
        if (plane < 0 || plane == sample) samples.push_back(inside ? picture.at(y, x, sample) : 0);
      }
    }
    chunk += TiffRow(samples, style);
  }
  return chunk;
}

void SetTiffTags(TIFF* tiff, const TestImage& picture, const TiffStyle& style) {
  const int usual = picture.samples >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, picture.size.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, picture.size.height);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, style.bits);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, picture.samples);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, style.sample_format);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, style.photometric < 0 ? usual : style.photometric);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, style.compression);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, style.in_planes ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_ORIENTATION, style.orientation);
  TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  if (style.predictor != 1) TIFFSetField(tiff, TIFFTAG_PREDICTOR, style.predictor);
  if (style.bits_reversed) TIFFSetField(tiff, TIFFTAG_FILLORDER, FILLORDER_LSB2MSB);
  if (!style.description.empty()) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, style.description.c_str());
  if (style.compression == COMPRESSION_JPEG) {
    TIFFSetField(tiff, TIFFTAG_JPEGQUALITY, 100);
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  if (style.photometric == PHOTOMETRIC_PALETTE) {
    std::vector<uint16_t> shades(1 << style.bits, 999);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, shades.data(), shades.data(), shades.data());
  }
}

void WriteTiffPage(TIFF* tiff, const TestImage& picture, const TiffStyle& style) {
  SetTiffTags(tiff, picture, style);
  const auto [height, width] = picture.size;
  const Size chunk =
      style.tiled ? Size{16, 32} : Size{style.strip_rows > 0 ? style.strip_rows : height, width};
  TIFFSetField(tiff, style.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, chunk.height);
  if (style.tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, chunk.width);
  uint32_t index = 0;
  for (int plane = 0; plane < (style.in_planes ? picture.samples : 1); ++plane) {
    for (int y = 0; y < height; y += chunk.height) {
      for (int x = 0; x < width; x += chunk.width) {
        const Box box{x, y, chunk.width, style.tiled ? chunk.height : std::min(chunk.height, height - y)};
        std::string bytes = TiffChunk(picture, box, style.in_planes ? plane : -1, style);
        const auto write = style.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
        if (write(tiff, index++, bytes.data(), std::ssize(bytes)) < 0)
          throw std::runtime_error("libtiff cannot write this");
      }
    }
  }
  TIFFWriteDirectory(tiff);
}

int Predicted(int filter, int left, int up, int corner) {
  if (filter < 4) return std::array{0, left, up, (left + up) / 2}[filter];
  const int estimate = left + up - corner;
  const int to_left = std::abs(estimate - left);
  const int to_up = std::abs(estimate - up);
  const int to_corner = std::abs(estimate - corner);
  return to_left <= to_up && to_left <= to_corner ? left : (to_up <= to_corner ? up : corner);
}

// `pass` holds the first pixel, and the steps as its width and height.
std::string FilteredPass(const TestImage& picture, const PngStyle& style, Box pass) {
  const int step = std::max(1, picture.samples * style.bits / 8);
  std::string filtered;
  std::string above;
  for (int y = pass.y; y < picture.size.height && pass.x < picture.size.width; y += pass.height) {
    std::vector<double> samples;
    for (int x = pass.x; x < picture.size.width; x += pass.width) {
      for (int sample = 0; sample < picture.samples; ++sample) samples.push_back(picture.at(y, x, sample));
    }
    const std::string row = Packed(samples, style.bits);
    const auto at = [](const std::string& bytes, int i) {
      return i < 0 || bytes.empty() ? 0 : AsBytes(bytes)[i];
    };
    const int filter = style.filter < 0 ? (y + y / 5) % 5 : style.filter;
    filtered += static_cast<char>(filter);
    for (int i = 0; i < std::ssize(row); ++i) {
      filtered += static_cast<char>(at(row, i) -
                                    Predicted(filter, at(row, i - step), at(above, i), at(above, i - step)));
    }
    above = row;
  }
  return filtered;
}

}  // namespace

std::string LittleEndian(uint64_t number, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(number >> 8 * i);
  return text;
}

std::string BigEndian(uint64_t number, int bytes) {
  const std::string little = LittleEndian(number, bytes);
  return {little.rbegin(), little.rend()};
}

TestImage Noise(Size size, int samples, int64_t low, int64_t high, int seed) {
  std::mt19937_64 random(seed);
  TestImage picture{size, samples, std::vector<double>(size.pixels() * samples)};
  for (double& value : picture.values) value = low + static_cast<int64_t>(random() % (high - low + 1));
  return picture;
}

std::string TiffOf(const std::vector<TestImage>& pages, const TiffStyle& style) {
  const Scratch scratch;
  TIFF* tiff = TIFFOpen((scratch / "a.tif").c_str(), style.mode.c_str());
  for (int page = 0; page < std::ssize(pages); ++page) {
    if (page == style.thumbnail_page) TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    WriteTiffPage(tiff, pages[page], style);
  }
  TIFFClose(tiff);
  return ContentsOf(scratch / "a.tif");
}

std::string WithEntry(std::string file, int old_tag, int tag, int value) {
  const auto lead = [](int number) {
    return LittleEndian(number, 2) + LittleEndian(3, 2) + LittleEndian(1, 4);
  };
  return file.replace(file.rfind(lead(old_tag)), 10, lead(tag) + LittleEndian(value, 2));
}

std::string WithValue(const std::string& file, int tag, int value) {
  return WithEntry(file, tag, tag, value);
}

std::string PlainTiff(const std::string& pixels, std::map<int, uint32_t> tags, uint32_t pages) {
  tags.insert({{TIFFTAG_IMAGEWIDTH, 1},
               {TIFFTAG_IMAGELENGTH, 1},
               {TIFFTAG_BITSPERSAMPLE, 8},
               {TIFFTAG_PHOTOMETRIC, 1},
               {TIFFTAG_STRIPOFFSETS, 8},
               {TIFFTAG_STRIPBYTECOUNTS, pixels.size()}});
  std::string directory = LittleEndian(tags.size(), 2);
  for (const auto& [tag, value] : tags)
    directory +=
        LittleEndian(tag, 2) + LittleEndian(TIFF_LONG, 2) + LittleEndian(1, 4) + LittleEndian(value, 4);
  std::string file = "II" + LittleEndian(42, 2) + LittleEndian(8 + pixels.size(), 4) + pixels;
  for (uint32_t page = 1; page <= pages; ++page) {
    file += directory;
    file += LittleEndian(page == pages ? 0 : file.size() + 4, 4);
  }
  return file;
}

std::string PngChunk(const std::string& type, const std::string& data) {
  const std::string covered = type + data;
  return BigEndian(data.size(), 4) + covered +
         BigEndian(crc32_z(0, AsBytes(covered).data(), covered.size()), 4);
}

std::string PngOf(const TestImage& picture, const PngStyle& style) {
  const std::vector<Box> adam7 = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                  {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
  std::string filtered;
  for (const Box pass : style.interlaced ? adam7 : std::vector<Box>{{0, 0, 1, 1}})
    filtered += FilteredPass(picture, style, pass);
  filtered += style.surplus;
  std::vector<uint8_t> stream(compressBound(filtered.size()));
  uLongf size = stream.size();
  compress(stream.data(), &size, AsBytes(filtered).data(), filtered.size());

  const bool has_palette = !style.palette.values.empty();
  const int colour_type = has_palette ? 3 : std::array{0, 4, 2, 6}[picture.samples - 1];
  std::string file = "\x89PNG\r\n\x1a\n";
  file += PngChunk("IHDR", BigEndian(picture.size.width, 4) + BigEndian(picture.size.height, 4) +
                               BigEndian(style.bits, 1) + BigEndian(colour_type, 1) +
                               BigEndian(style.interlaced ? 1 : 0, 3));
  if (has_palette) file += PngChunk("PLTE", Packed(style.palette.values, 8));
  file += style.chunks_before;
  for (size_t at = 0; at < size; at += 700)
    file += PngChunk("IDAT", std::string(AsText(stream).substr(0, size).substr(at, 700)));
  return file + style.chunks_after + PngChunk("IEND", "");
}

std::string JpegOf(const TestImage& picture, bool progressive, const std::string& exif) {
  const bool grey = picture.samples == 1;
  const std::string samples = Packed(picture.values, 8);
  tjhandle encoder = tjInitCompress();
  uint8_t* jpeg = nullptr;
  unsigned long size = 0;
  tjCompress2(encoder, AsBytes(samples).data(), picture.size.width, 0, picture.size.height,
              grey ? TJPF_GRAY : (picture.samples == 3 ? TJPF_RGB : TJPF_CMYK), &jpeg, &size,
              grey ? TJSAMP_GRAY : TJSAMP_444, 100,
              TJFLAG_ACCURATEDCT | (progressive ? TJFLAG_PROGRESSIVE : 0));
  std::string file(AsText({jpeg, size}));
  tjFree(jpeg);
  tjDestroy(encoder);
  if (!exif.empty())
    file.insert(2, "\xff\xe1" + BigEndian(exif.size() + 8, 2) + "Exif" + BigEndian(0, 2) + exif);
  return file;
}

std::string BmpOf(const TestImage& picture, int bits, bool top_down, const TestImage& palette) {
  const auto [height, width] = picture.size;
  std::string colours;
  for (int i = 0; i < palette.size.width; ++i)
    colours += Packed({palette.at(0, i, 2), palette.at(0, i, 1), palette.at(0, i, 0), 0}, 8);
  std::string pixels;
  for (int row = 0; row < height; ++row) {
    std::vector<double> samples;
    for (int x = 0; x < width; ++x) {
      for (int sample = picture.samples - 1; sample >= 0; --sample)
        samples.push_back(picture.at(top_down ? row : height - 1 - row, x, sample));
      if (bits == 32) samples.push_back(255);
    }
    pixels += Packed(samples, std::min(bits, 8));
    pixels.resize((pixels.size() + 3) / 4 * 4);
  }
  const size_t start = 54 + colours.size();
  return "BM" + LittleEndian(start + pixels.size(), 8) + LittleEndian(start, 4) + LittleEndian(40, 4) +
         LittleEndian(width, 4) + LittleEndian(top_down ? -height : height, 4) + LittleEndian(1, 2) +
         LittleEndian(bits, 2) + std::string(16, '\0') + LittleEndian(palette.size.width, 8) + colours +
         pixels;
}

std::string BmpOfRuns(Size size, int bits, const std::vector<uint8_t>& runs) {
  TestImage ramp{{1, 1 << bits}, 3};
  for (int level = 0; level < 1 << bits; ++level) ramp.values.insert(ramp.values.end(), 3, level);
  std::string file = BmpOf(Noise(size, 1, 0, 0), bits, false, ramp).substr(0, 54 + (4 << bits));
  file.replace(30, 8, LittleEndian(bits == 8 ? 1 : 2, 4) + LittleEndian(runs.size(), 4));
  return file.append(AsText(runs));
}

std::string ExifOf(int orientation) {
  const auto entry = [](int tag, int value) {
    return BigEndian(tag, 2) + BigEndian(3, 2) + BigEndian(1, 4) + BigEndian(value << 16, 4);
  };
  return "MM" + BigEndian(42, 2) + BigEndian(8, 4) + BigEndian(2, 2) + entry(262, 7) +
         entry(274, orientation) + BigEndian(0, 4);
}

std::vector<double> ValuesOf(FrameView frame) {
  return WithPixelType(frame.format.type, [&]<typename T>(T) {
    return std::vector<double>(frame.row<T>(0), frame.row<T>(frame.format.size.height));
  });
}

}  // namespace swellgrid
