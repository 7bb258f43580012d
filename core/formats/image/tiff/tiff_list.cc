#include "core/formats/image/tiff/tiff_list.h"

#include <fmt/format.h>

#include "core/formats/image/formats.h"
#include "core/formats/image/orientation.h"
#include "core/formats/image/tiff/tiff_description.h"
#include "core/formats/image/tiff/tiff_file.h"
#include "core/formats/image/tiff/tiff_tag.h"

namespace swellgrid {
namespace {

absl::Status TooManyFrames() {
  return BadInput("it has more frames than the limit of {} in a stack", fmt::group_digits(kMaxStackFrames));
}

TiffTexts TextsOf(const TiffFile& file) {
  constexpr uint32_t kImageJMetadata = 50839;
  return {file.description(),  file.software(),     file.PrivateText(MicroManagerPages::kTag),
          file.x_resolution(), file.y_resolution(), file.PrivateText(kImageJMetadata)};
}

std::string_view OtherTypeNameOf(const TiffPage& page) {
  if (page.is_long_integer) return page.is_signed ? "int64" : "uint64";
  return page.is_half_float ? "float16" : (page.bits == 1 ? "bool" : "");
}

// Lists the pages of one file, directory by directory.
class TiffLister {
 public:
  TiffLister(Source& source, TiffFile& file, bool first_channel, bool may_be_short)
      : source_(source), file_(file), first_channel_(first_channel), may_be_short_(may_be_short) {}

  absl::StatusOr<Listing> List() {
    for (int directory = 0;; ++directory) {
      const absl::Status added = AddPage(directory);
      if (EndsEarly(added)) break;
      SG_RETURN_IF_ERROR(added);
      // libtiff would take seconds to reach the limit.
      if (directory == kMaxStackFrames / 50 && HasMoreDirectoriesThan(source_, kMaxStackFrames))
        return TooManyFrames();
      const absl::StatusOr<bool> more = file_.NextDirectory();
      if (more.value_or(false)) continue;
      if (!more.ok() && !EndsEarly(more.status()))
        return Within(fmt::format("page {}", directory + 1), more.status());
      if (directory == 0 && !listing_.offsets.empty()) SG_RETURN_IF_ERROR(AddFramesBackToBack(!more.ok()));
      break;
    }
    listing_.metadata = description_.Describe(static_cast<int>(listing_.offsets.size()), first_.samples);
    listing_.signed_with_offset =
        description_.StoresSignedWithOffset() && first_.format.type == PixelType::kUint16;
    return std::move(listing_);
  }

 private:
  bool EndsEarly(const absl::Status& status) const {
    return may_be_short_ && !listing_.offsets.empty() && Message(status).ends_with(Message(CutShort()));
  }

  absl::Status AddPage(int directory) {
    if (file_.IsThumbnail(listing_.format.size.pixels())) return absl::OkStatus();
    const absl::StatusOr<TiffPage> page = file_.Page(first_channel_);
    if (!page.ok())
      return directory == 0 ? page.status() : Within(fmt::format("page {}", directory), page.status());
    const FrameFormat format = Upright(page->format, page->orientation);
    if (listing_.offsets.empty()) {
      NoteFirst(*page, format);
    } else if (format != listing_.format) {
      return BadInput("page {} is {} {}, but the pages before it are {} {}", directory, ToString(format.size),
                      NameOf(format.type), ToString(listing_.format.size), NameOf(listing_.format.type));
    }
    listing_.unambiguous &= (page->samples == 1 || (page->is_colour && !page->in_planes)) && !page->is_lossy;
    listing_.offsets.push_back(file_.directory_offset());
    description_.AddPage(TextsOf(file_));
    return absl::OkStatus();
  }

  void NoteFirst(const TiffPage& page, FrameFormat upright) {
    first_ = page;
    listing_.format = upright;
    listing_.other_type_name = OtherTypeNameOf(page);
    if (page.samples == 2 && !page.has_alpha && !first_channel_)
      listing_.notice =
          "it has two samples to a pixel, and only the first is read; the desktop averages them";
    if (page.in_planes || !file_.IsContiguous(page)) return;
    const uint64_t start = file_.ChunkOffset(0);
    const uint64_t end = file_.directory_offset() > start ? file_.directory_offset() : source_.size();
    room_ = (end - start) / (page.format.size.height * page.chunk_row_bytes());
  }

  // For a file with one directory.
  absl::Status AddFramesBackToBack(bool rest_lost) {
    const double stated =
        description_.FramesBackToBack(first_.format.size.pixels() * first_.samples, rest_lost);
    listing_.offsets = {0};
    // A page that was split off a stack keeps the stack's description.
    if (stated < 2 || room_ < 2) return absl::OkStatus();
    if (stated > kMaxStackFrames) return TooManyFrames();
    if (room_ < stated && !may_be_short_)
      return BadInput("the file is cut short: it holds {} of its {} frames", room_, stated);
    listing_.offsets.assign(std::min<uint64_t>(room_, stated), 0);
    return absl::OkStatus();
  }

  Source& source_;
  TiffFile& file_;
  const bool first_channel_;
  const bool may_be_short_;
  Listing listing_{.offsets = {}};
  TiffDescription description_;
  TiffPage first_;
  // For how many frames like the first there is room, back to back from its start.
  uint64_t room_ = 0;
};

}  // namespace

absl::StatusOr<Listing> ListTiff(Source& source, bool first_channel) {
  // A folder of frames has the same directory in each file.
  thread_local std::unique_ptr<TiffFile> last;
  std::unique_ptr<TiffFile> file = std::move(last);
  if (!file || !file->GoToRepeat(source, 0)) {
    SG_ASSIGN_OR_RETURN(file, TiffFile::Open(source));
  }
  SG_ASSIGN_OR_RETURN(Listing listing, TiffLister(source, *file, first_channel, false).List());
  if (file->in_first_directory()) last = std::move(file);
  return listing;
}

absl::StatusOr<Listing> ListWholeTiffPages(Source& source, bool first_channel) {
  SG_ASSIGN_OR_RETURN(const std::unique_ptr<TiffFile> file, TiffFile::Open(source));
  absl::StatusOr<Listing> listing = TiffLister(source, *file, first_channel, true).List();
  SG_RETURN_IF_ERROR(source.disk_error());
  return listing;
}

}  // namespace swellgrid
