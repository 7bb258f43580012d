#include "core/formats/zip/zip_file.h"

#include <zip.h>

#include <algorithm>
#include <utility>

namespace swellgrid {

// What libzip calls to seek and read.
class ZipFile::Source {
 public:
  Source(uint64_t size, ReadAt read_at) : size_(size), read_at_(std::move(read_at)) {
    zip_error_init(&error_);
  }
  ~Source() { zip_error_fini(&error_); }

  static zip_int64_t Callback(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    return static_cast<Source*>(self)->Do(command, data, length);
  }

  // Why a call into libzip failed: our own failure to read, if there was one, says more than its code.
  absl::Status Explain(std::string_view what, zip_error_t* error) {
    if (!failure_.ok()) return std::exchange(failure_, absl::OkStatus());
    const bool exotic = zip_error_code_zip(error) == ZIP_ER_COMPNOTSUPP;
    return BadInput("{} ({}){}", what, zip_error_strerror(error),
                    exotic ? "; zip the project again with plain deflate" : "");
  }

 private:
  zip_int64_t Do(zip_source_cmd_t command, void* data, zip_uint64_t length) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE | ZIP_SOURCE_MAKE_COMMAND_BITMASK(ZIP_SOURCE_ACCEPT_EMPTY);
      case ZIP_SOURCE_OPEN:
        offset_ = 0;
        return 0;
      case ZIP_SOURCE_READ:
        return Read({static_cast<uint8_t*>(data), std::min(length, size_ - offset_)});
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t offset = zip_source_seek_compute_offset(offset_, size_, data, length, &error_);
        if (offset < 0) return -1;
        offset_ = offset;
        return 0;
      }
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(offset_);
      case ZIP_SOURCE_STAT: {
        auto* stat = static_cast<zip_stat_t*>(data);
        zip_stat_init(stat);
        stat->size = size_;
        stat->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      }
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&error_, data, length);
      // An empty file is a copy that failed, not an archive with no entries.
      case ZIP_SOURCE_ACCEPT_EMPTY:
      case ZIP_SOURCE_CLOSE:
      case ZIP_SOURCE_FREE:
        return 0;
      default:
        zip_error_set(&error_, ZIP_ER_OPNOTSUPP, 0);
        return -1;
    }
  }

  zip_int64_t Read(MutableBytes into) {
    failure_ = read_at_(offset_, into);
    if (!failure_.ok()) {
      zip_error_set(&error_, ZIP_ER_READ, 0);
      return -1;
    }
    offset_ += into.size();
    return std::ssize(into);
  }

  const uint64_t size_;
  const ReadAt read_at_;
  uint64_t offset_ = 0;
  zip_error_t error_;
  absl::Status failure_;
};

class ZipFile::Reader : public EntryReader {
 public:
  Reader(const ZipFile& zip, zip_file_t* file, uint64_t size) : zip_(zip), file_(file), left_(size) {}
  ~Reader() override {
    const std::scoped_lock lock(zip_.mutex_);
    zip_fclose(file_);
  }

  absl::StatusOr<size_t> Read(MutableBytes into) override {
    into = into.first(std::min<uint64_t>(into.size(), left_));
    const std::scoped_lock lock(zip_.mutex_);
    SG_RETURN_IF_ERROR(Expect(into, into.size()));
    left_ -= into.size();
    if (left_ == 0) {
      // libzip checks the CRC only when it is asked for more than there is.
      uint8_t beyond = 0;
      SG_RETURN_IF_ERROR(Expect({&beyond, 1}, 0));
    }
    return into.size();
  }

 private:
  absl::Status Expect(MutableBytes into, size_t expected) {
    const zip_int64_t count = zip_fread(file_, into.data(), into.size());
    if (count < 0) return zip_.source_->Explain("it is damaged", zip_file_get_error(file_));
    return count == expected ? absl::OkStatus() : BadInput("it is damaged: it does not have its stated size");
  }

  const ZipFile& zip_;
  zip_file_t* const file_;
  uint64_t left_;
};

ZipFile::ZipFile(uint64_t size, ReadAt read_at)
    : source_(std::make_unique<Source>(size, std::move(read_at))) {}

ZipFile::~ZipFile() { zip_discard(zip_); }

absl::StatusOr<std::unique_ptr<ZipFile>> ZipFile::Open(uint64_t size, ReadAt read_at) {
  std::unique_ptr<ZipFile> file(new ZipFile(size, std::move(read_at)));
  zip_error_t error;
  zip_error_init(&error);
  const std::unique_ptr<zip_error_t, void (*)(zip_error_t*)> error_owner(&error, zip_error_fini);
  zip_source_t* source = zip_source_function_create(Source::Callback, file->source_.get(), &error);
  file->zip_ = zip_open_from_source(source, ZIP_RDONLY, &error);
  if (file->zip_ == nullptr) {
    zip_source_free(source);
    return file->source_->Explain("it is cut short, or is not a zip file", &error);
  }
  const zip_int64_t count = zip_get_num_entries(file->zip_, 0);
  uint64_t room = size;
  for (zip_int64_t index = 0; index < count; ++index) {
    zip_stat_t stat;
    if (zip_stat_index(file->zip_, index, 0, &stat) < 0) {
      return file->source_->Explain("its list of entries is damaged", zip_get_error(file->zip_));
    }
    // libzip lets entries share their bytes, so that a copy of them all would have no bound.
    if (stat.comp_size > room) return BadInput("it is damaged: its entries take more bytes than it has");
    room -= stat.comp_size;
    file->members_.push_back(
        {stat.name, stat.index, {stat.size, stat.crc, stat.comp_size, stat.comp_method}});
  }
  return file;
}

absl::StatusOr<std::unique_ptr<EntryReader>> ZipFile::OpenWith(const Member& member, uint32_t flags,
                                                               uint64_t size) const {
  const std::scoped_lock lock(mutex_);
  zip_file_t* file = zip_fopen_index(zip_, member.index, flags);
  if (file == nullptr) return source_->Explain("it cannot be read", zip_get_error(zip_));
  return std::make_unique<Reader>(*this, file, size);
}

absl::StatusOr<std::unique_ptr<EntryReader>> ZipFile::OpenCompressed(const Member& member) const {
  return OpenWith(member, ZIP_FL_COMPRESSED, member.entry.compressed_size);
}

absl::StatusOr<std::unique_ptr<EntryReader>> ZipFile::OpenInflated(const Member& member) const {
  if (member.entry.method != ZipEntry::kDeflated) return OpenWith(member, 0, member.entry.size);
  SG_ASSIGN_OR_RETURN(auto compressed, OpenCompressed(member));
  return Inflating(std::move(compressed), member.entry);
}

}  // namespace swellgrid
