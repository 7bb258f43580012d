#include "core/stack/recording/vendor_formats.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/stack/frame_names.h"

namespace swellgrid {
namespace {

struct VendorFormat {
  std::string_view suffix;
  std::string_view maker;
};

constexpr std::array<VendorFormat, 20> kVendorFormats = {{
    {".cxd", "Hamamatsu"},
    {".czi", "Zeiss"},
    {".dcimg", "Hamamatsu"},
    {".dv", "DeltaVision"},
    {".his", "Hamamatsu"},
    {".ims", "Imaris"},
    {".lei", "Leica"},
    {".lif", "Leica"},
    {".lof", "Leica"},
    {".lsm", "Zeiss"},
    {".nd2", "Nikon"},
    {".oib", "Olympus"},
    {".oif", "Olympus"},
    {".oir", "Olympus"},
    {".sif", "Andor"},
    {".sld", "SlideBook"},
    {".spe", "Princeton Instruments"},
    {".stk", "MetaMorph"},
    {".vsi", "Olympus"},
    {".zvi", "Zeiss"},
}};

constexpr std::array<std::string_view, 3> kOtherTiffSuffixes = {".btf", ".tf2", ".tf8"};
constexpr std::array<std::string_view, 5> kOtherVideoSuffixes = {".m2ts", ".mpeg", ".mpg", ".mts", ".wmv"};

std::string SuffixOf(const Path& file) { return absl::AsciiStrToLower(file.extension().string()); }

bool IsOtherTiff(const Path& file) { return std::ranges::count(kOtherTiffSuffixes, SuffixOf(file)) > 0; }
bool IsOtherVideo(const Path& file) { return std::ranges::count(kOtherVideoSuffixes, SuffixOf(file)) > 0; }

const VendorFormat* VendorFormatOf(const Path& file) {
  const auto found = std::ranges::find(kVendorFormats, SuffixOf(file), &VendorFormat::suffix);
  return found == kVendorFormats.end() ? nullptr : &*found;
}

// For a shell.
std::string Quoted(const Path& path) {
  return "'" + absl::StrReplaceAll(path.string(), {{"'", "'\\''"}}) + "'";
}

}  // namespace

bool IsVendorFile(std::string_view name) {
  return VendorFormatOf(name) != nullptr || IsOtherTiff(name) || IsOtherVideo(name);
}

bool IsConverted(const Path& name, const std::vector<std::string>& beside) {
  return std::ranges::any_of(beside, [&](const Path& other) {
    if (IsOtherVideo(name)) return other == Path(name).replace_extension(".mkv");
    return IsTiffFile(other.string()) && (other.stem() == name.stem() || other.stem().stem() == name.stem());
  });
}

absl::Status NeedsConverting(const Path& file) {
  if (IsOtherTiff(file)) return BadInput("it is a TIFF file under another suffix; rename it to end in .tif");
  if (IsOtherVideo(file)) {
    return BadInput(
        "it is a kind of video that swellgrid does not read. This makes it readable, with no loss: ffmpeg -i "
        "{} -an -c:v ffv1 {}",
        Quoted(file), Quoted(Path(file).replace_extension(".mkv")));
  }
  const VendorFormat& format = *VendorFormatOf(file);
  return BadInput(
      "it is in {}'s {} format, which swellgrid does not read. Bio-Formats' bftools make it readable, with "
      "its "
      "times and scale: bfconvert -bigtiff {} {}",
      format.maker, absl::AsciiStrToUpper(std::string(format.suffix.substr(1))), Quoted(file),
      Quoted(Path(file).replace_extension(".ome.tif")));
}

}  // namespace swellgrid
