#include "core/formats/image/tiff/tiff_file.h"

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "core/formats/image/formats.h"

namespace swellgrid {
namespace {

// libtiff sizes its tables and its copy of a strip by what the file states.
constexpr tmsize_t kMaxAllocation = tmsize_t{3} << 30;

std::string Printed(const char* format, va_list arguments) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text.data();
}

// libtiff does without a tag that it cannot read. This says whether the one that `warning` names would have
// changed the pixels.
bool NamesVitalTag(std::string_view warning, Source& source, uint64_t directory) {
  const auto names = [&](std::string_view tag) {
    return warning.find(fmt::format("\"{}\"", tag)) != std::string_view::npos;
  };
  const auto is_past_one = [&](uint16_t tag) { return ShortTag(source, directory, tag).value_or(1) > 1; };
  if (names("PhotometricInterpretation")) return is_past_one(TIFFTAG_SAMPLESPERPIXEL);
  for (const auto& [name, tag] : {std::pair("Predictor", TIFFTAG_PREDICTOR),
                                  {"FillOrder", TIFFTAG_FILLORDER},
                                  {"Orientation", TIFFTAG_ORIENTATION}}) {
    if (names(name)) return !warning.starts_with("Incorrect count") || is_past_one(tag);
  }
  return false;
}

}  // namespace

struct TiffFile::Callbacks {
  static TiffFile& FileOf(void* handle) { return *static_cast<TiffFile*>(handle); }

  static tmsize_t Read(thandle_t handle, void* into, tmsize_t size) {
    TiffFile& file = FileOf(handle);
    if (!file.source_->Holds(file.position_, size)) {
      file.read_past_end_ = true;
      return 0;
    }
    const MutableBytes bytes(static_cast<uint8_t*>(into), size);
    const absl::Status read = file.source_->ReadAt(file.position_, bytes);
    if (file.bare_directory_ != 0)
      HidePrivateTags(*file.source_, file.bare_directory_, file.position_, bytes);
    file.position_ += size;
    return read.ok() ? size : 0;
  }
  static tmsize_t Write(thandle_t, void*, tmsize_t) { return -1; }
  static toff_t Seek(thandle_t handle, toff_t offset, int whence) {
    TiffFile& file = FileOf(handle);
    const uint64_t origin =
        whence == SEEK_CUR ? file.position_ : (whence == SEEK_END ? file.source_->size() : 0);
    return file.position_ = origin + offset;
  }
  static int Close(thandle_t) { return 0; }
  static toff_t FileSize(thandle_t handle) { return FileOf(handle).source_->size(); }

  static int Error(TIFF*, void* handle, const char*, const char* format, va_list arguments) {
    std::string& complaint = FileOf(handle).complaint_;
    if (complaint.empty()) complaint = Printed(format, arguments);
    return 1;
  }
  // Microscopes' private tags draw warnings that say nothing of the pixels, and so do these three.
  static int Warning(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments) {
    const std::string_view text = format;
    if (text.ends_with("tag ignored")) {
      if (std::string warning = Printed(format, arguments);
          NamesVitalTag(warning, *FileOf(handle).source_, TIFFCurrentDirOffset(tiff))) {
        FileOf(handle).complaint_ = std::move(warning);
        FileOf(handle).lost_a_tag_ = true;
      }
      return 1;
    }
    const bool harmless = text.starts_with("Old-style LZW") || text.starts_with("JPEG strip size exceeds") ||
                          text.starts_with("The JPEG strip/tile is encoded with progressive");
    return FileOf(handle).decoding_ && !harmless ? Error(tiff, handle, module, format, arguments) : 1;
  }
};

absl::StatusOr<std::unique_ptr<TiffFile>> TiffFile::Open(Source& source) {
  std::unique_ptr<TiffFile> file(new TiffFile(source));
  // m: no mapping; c: strips as they are stored.
  SG_RETURN_IF_ERROR(file->Start("rmc"));
  file->NoteDirectoryRead();
  return file;
}

absl::StatusOr<std::unique_ptr<TiffFile>> TiffFile::OpenForPixels(Source& source, uint64_t offset) {
  std::unique_ptr<TiffFile> file(new TiffFile(source));
  file->pixels_only_ = true;
  SG_RETURN_IF_ERROR(file->ReadDirectory(offset != 0 ? offset : FirstDirectory(source)));
  return file;
}

// A libtiff that has read any directory would search the whole chain for this one, so it starts anew.
absl::Status TiffFile::ReadDirectory(uint64_t offset) {
  if (tiff_ != nullptr) TIFFClose(std::exchange(tiff_, nullptr));
  position_ = 0;
  // h: no first directory.
  SG_RETURN_IF_ERROR(Start("rmch"));
  complaint_.clear();
  lost_a_tag_ = false;
  bare_directory_ = pixels_only_ ? offset : 0;
  if (TIFFSetSubDirectory(tiff_, offset) == 0) return Failure();
  bare_directory_ = 0;
  NoteDirectoryRead();
  return absl::OkStatus();
}

absl::Status TiffFile::Start(const char* mode) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMaxAllocation);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), Callbacks::Error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), Callbacks::Warning, this);
  tiff_ = TIFFClientOpenExt("TIFF", mode, this, Callbacks::Read, Callbacks::Write, Callbacks::Seek,
                            Callbacks::Close, Callbacks::FileSize, nullptr, nullptr, options.get());
  if (tiff_ != nullptr) return absl::OkStatus();
  // libtiff gives up on a frame that is far too large before it can be asked for the size.
  if (!read_past_end_) {
    SG_RETURN_IF_ERROR(FrameSize(std::max(ShortTag(*source_, 0, TIFFTAG_IMAGELENGTH).value_or(0), 1U),
                                 std::max(ShortTag(*source_, 0, TIFFTAG_IMAGEWIDTH).value_or(0), 1U))
                           .status());
  }
  return Failure();
}

TiffFile::~TiffFile() {
  if (tiff_ != nullptr) TIFFClose(tiff_);
}

absl::Status TiffFile::Failure() const {
  if (read_past_end_) return CutShort();
  return BadInput("the TIFF is damaged: {}", complaint_.empty() ? "it has no directory" : complaint_);
}

bool TiffFile::GetField(uint32_t tag, void* value) const { return TIFFGetField(tiff_, tag, value) == 1; }

void TiffFile::NoteDirectoryRead() {
  directory_ = TIFFCurrentDirOffset(tiff_);
  strip_shift_ = 0;
  const bool plain = Field<uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE;
  held_ = plain ? ContentsOfDirectory(*source_, directory_, pixels_only_) : std::nullopt;
}

bool TiffFile::GoToRepeat(Source& source, uint64_t offset) {
  if (!held_) return false;
  if (offset == 0) offset = FirstDirectory(source);
  const std::optional<DirectoryContents> contents = ContentsOfDirectory(source, offset, pixels_only_);
  if (!contents || contents->tags != held_->tags) return false;
  source_ = &source;
  directory_ = offset;
  strip_shift_ = contents->first_strip - held_->first_strip;
  return true;
}

absl::StatusOr<bool> TiffFile::NextDirectory() {
  const uint64_t next = DirectoryAfter(*source_, directory_);
  if (next == 0) return false;
  directories_left_.insert(directory_);
  if (directories_left_.contains(next)) {
    complaint_ = "its directories form a loop";
    return Failure();
  }
  if (!GoToRepeat(*source_, next)) SG_RETURN_IF_ERROR(ReadDirectory(next));
  return true;
}

bool TiffFile::IsThumbnail(uint64_t frame_pixels) const {
  if ((Field<uint32_t>(TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE) != 0) return true;
  // The old tag's number for a thumbnail is the new tag's for a page, so it is not believed alone.
  return uint64_t{Field<uint32_t>(TIFFTAG_IMAGELENGTH, 0)} * Field<uint32_t>(TIFFTAG_IMAGEWIDTH, 0) <
             frame_pixels &&
         ShortTag(*source_, directory_offset(), TIFFTAG_OSUBFILETYPE) == OFILETYPE_REDUCEDIMAGE;
}

std::string_view TiffFile::description() const { return Field<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""); }

std::string_view TiffFile::software() const { return Field<const char*>(TIFFTAG_SOFTWARE, ""); }

std::string_view TiffFile::PrivateText(uint32_t tag) const {
  const TIFFField* field = TIFFFindField(tiff_, tag, TIFF_ANY);
  if (field == nullptr || TIFFDataWidth(TIFFFieldDataType(field)) != 1 ||
      TIFFFieldReadCount(field) != TIFF_VARIABLE2) {
    return "";
  }
  uint32_t size = 0;
  const char* text = nullptr;
  return TIFFGetField(tiff_, tag, &size, &text) == 1 && text != nullptr ? std::string_view(text, size) : "";
}

double TiffFile::x_resolution() const { return Field<float>(TIFFTAG_XRESOLUTION, 0); }

double TiffFile::y_resolution() const { return Field<float>(TIFFTAG_YRESOLUTION, 0); }

uint64_t TiffFile::ChunkOffset(uint32_t chunk) const {
  return TIFFGetStrileOffset(tiff_, chunk) + strip_shift_;
}

uint64_t TiffFile::ChunkBytes(uint32_t chunk) const { return TIFFGetStrileByteCount(tiff_, chunk); }

bool TiffFile::IsContiguous(const TiffPage& page) const {
  if (page.compressed() || page.tiled) return false;
  for (uint32_t chunk = 1; chunk < page.chunks(); ++chunk) {
    if (ChunkOffset(chunk) != ChunkOffset(chunk - 1) + page.RowsOf(chunk - 1) * page.chunk_row_bytes())
      return false;
  }
  return true;
}

absl::Status TiffFile::DecodeChunk(const TiffPage& page, uint32_t chunk, MutableBytes into) {
  complaint_.clear();
  decoding_ = true;
  const auto size = static_cast<tmsize_t>(into.size());
  const tmsize_t got =
      (page.tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff_, chunk, into.data(), size);
  decoding_ = false;
  if (got != size && complaint_.empty()) complaint_ = "pixels are missing";
  return complaint_.empty() ? absl::OkStatus() : Failure();
}

}  // namespace swellgrid
