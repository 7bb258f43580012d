#include "core/formats/image/formats.h"
#include "core/formats/image/orientation.h"
#include "core/formats/image/tiff/tiff_description.h"
#include "core/formats/image/tiff/tiff_file.h"
#include "core/formats/image/tiff/tiff_tag.h"

namespace swellgrid {
namespace {

absl::Status TooManyFrames() { return BadInput("it has more frames than the limit of 1,000,000 in a stack"); }

TiffDescription DescriptionOf(const TiffFile& file) {
  const TiffDescription stated = ParseTiffDescription(file.description());
  // ScanImage has kept its settings there since 2016.
  const TiffDescription settings = ParseTiffDescription(file.software());
  return stated.kind.empty() && !settings.kind.empty() ? settings : stated;
}

std::string NoticeOf(const TiffDescription& stated, const TiffPage& page, bool first_channel) {
  if (page.samples == 2 && !page.has_alpha && !first_channel)
    return "it has two samples to a pixel, and only the first is read; the desktop averages them";
  const int64_t channels = stated.kind == "OME" ? stated.channels / page.samples : stated.channels;
  if (channels <= 1 && stated.slices <= 1) return "";
  return fmt::format("its {} description states {}{}{}; its pages are read one by one, as consecutive frames",
                     stated.kind, channels > 1 ? fmt::format("{} channels", channels) : "",
                     channels > 1 && stated.slices > 1 ? " and " : "",
                     stated.slices > 1 ? fmt::format("{} slices", stated.slices) : "");
}

std::string_view OtherTypeNameOf(const TiffPage& page) {
  if (page.is_long_integer) return page.is_signed ? "int64" : "uint64";
  return page.is_half_float ? "float16" : (page.bits == 1 ? "bool" : "");
}

// How many frames lie back to back under a file's only directory.
absl::StatusOr<int> FramesUnder(const Source& source, const TiffFile& file, const TiffPage& page,
                                const TiffDescription& stated) {
  const double images =
      std::max<double>(stated.images, stated.truncated_samples / (page.format.size.pixels() * page.samples));
  if (images < 2 || page.in_planes || !file.IsContiguous(page)) return 1;
  const uint64_t start = file.ChunkOffset(0);
  const uint64_t end = file.directory_offset() > start ? file.directory_offset() : source.size();
  const uint64_t room = (end - start) / (page.format.size.height * page.chunk_row_bytes());
  // A page that was split off a stack keeps the stack's description.
  if (room < 2) return 1;
  if (images > kMaxStackFrames) return TooManyFrames();
  if (room < images) return BadInput("the file is cut short: it holds {} of its {} frames", room, images);
  return static_cast<int>(images);
}

}  // namespace

absl::StatusOr<Listing> ListTiff(Source& source, bool first_channel) {
  SG_ASSIGN_OR_RETURN(const std::unique_ptr<TiffFile> file, TiffFile::Open(source));
  const TiffDescription stated = DescriptionOf(*file);
  Listing listing{.offsets = {}};
  for (int directory = 0;; ++directory) {
    const auto on_page = [&](const absl::Status& status) {
      return directory == 0 ? status : Within(fmt::format("page {}", directory), status);
    };
    absl::StatusOr<TiffPage> page = TiffPage();
    if (!file->IsThumbnail(listing.format.size.pixels())) {
      page = file->Page(first_channel);
      if (!page.ok()) return on_page(page.status());
      const FrameFormat format = Upright(page->format, page->orientation);
      if (listing.offsets.empty()) {
        listing.format = format;
        listing.other_type_name = OtherTypeNameOf(*page);
        listing.notice = NoticeOf(stated, *page, first_channel);
      } else if (format != listing.format) {
        return BadInput("page {} is {} {}, but the pages before it are {} {}", directory,
                        ToString(format.size), NameOf(format.type), ToString(listing.format.size),
                        NameOf(listing.format.type));
      }
      listing.unambiguous &= page->samples == 1 && !page->is_lossy;
      listing.offsets.push_back(file->directory_offset());
    }
    // libtiff would take seconds to reach the limit.
    if (directory == kMaxStackFrames / 50 && HasMoreDirectoriesThan(source, kMaxStackFrames))
      return TooManyFrames();
    const absl::StatusOr<bool> more = file->NextDirectory();
    if (!more.ok()) return Within(fmt::format("page {}", directory + 1), more.status());
    if (*more) continue;
    if (directory == 0 && !listing.offsets.empty()) {
      SG_ASSIGN_OR_RETURN(const int frames, FramesUnder(source, *file, *page, stated));
      listing.offsets.assign(frames, 0);
    }
    return listing;
  }
}

}  // namespace swellgrid
