#include "core/stack/formats.h"
#include "core/stack/orientation.h"
#include "core/stack/tiff_description.h"
#include "core/stack/tiff_file.h"
#include "core/stack/tiff_tag.h"

namespace swellgrid {
namespace {

absl::Status TooManyFrames() { return BadInput("it has more frames than the limit of 1,000,000 in a stack"); }

std::string NoticeOf(const TiffDescription& stated, const TiffPage& page) {
  const int64_t channels = stated.is_ome ? stated.channels / page.samples : stated.channels;
  if (channels <= 1 && stated.slices <= 1) return "";
  return fmt::format("its {} description states {}{}{}; its pages are read one by one, as consecutive frames",
                     stated.is_ome ? "OME" : "ImageJ",
                     channels > 1 ? fmt::format("{} channels", channels) : "",
                     channels > 1 && stated.slices > 1 ? " and " : "",
                     stated.slices > 1 ? fmt::format("{} slices", stated.slices) : "");
}

// How many frames lie back to back under the only directory of an ImageJ file.
absl::StatusOr<int> FramesOfImageJ(const Source& source, const TiffFile& file, const TiffPage& page,
                                   int64_t images) {
  if (images == 1 || page.in_planes || !file.IsContiguous(page)) return 1;
  const uint64_t room =
      (source.size() - file.ChunkOffset(0)) / (page.format.size.height * page.chunk_row_bytes());
  // A page that was split off a stack keeps the stack's description.
  if (room < 2) return 1;
  if (images > kMaxStackFrames) return TooManyFrames();
  if (room < images) return BadInput("the file is cut short: it holds {} of its {} frames", room, images);
  return images;
}

}  // namespace

absl::StatusOr<Listing> ListTiff(Source& source, bool first_channel) {
  SG_ASSIGN_OR_RETURN(const std::unique_ptr<TiffFile> file, TiffFile::Open(source, 0));
  const TiffDescription stated = ParseTiffDescription(file->description());
  Listing listing{.offsets = {}};
  for (int directory = 0;; ++directory) {
    const auto on_page = [&](const absl::Status& status) {
      return directory == 0 ? status : Within(fmt::format("page {}", directory), status);
    };
    absl::StatusOr<TiffPage> page = TiffPage();
    if (!file->is_thumbnail()) {
      page = file->Page(first_channel);
      if (!page.ok()) return on_page(page.status());
      const FrameFormat format = Upright(page->format, page->orientation);
      if (listing.offsets.empty()) {
        listing.format = format;
        listing.other_type_name = page->is_half_float ? "float16" : (page->bits == 1 ? "bool" : "");
        listing.notice = NoticeOf(stated, *page);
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
      SG_ASSIGN_OR_RETURN(const int frames, FramesOfImageJ(source, *file, *page, stated.images));
      listing.offsets.assign(frames, 0);
    }
    return listing;
  }
}

}  // namespace swellgrid
