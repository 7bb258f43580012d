#include "core/formats/zip/zip_writer.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>

namespace swellgrid {
namespace {

// A 32-bit field with this value says that the true one is in the zip64 extra field.
constexpr uint64_t kWide = 0xFFFFFFFF;
constexpr int kZip64Version = 45;
constexpr int kBzip2Version = 46;
constexpr size_t kWriteBytes = 256 << 10;

// Little-endian fields, one after another.
class Record {
 public:
  Record& U16(uint64_t value) { return Put(value, 2); }
  Record& U32(uint64_t value) { return Put(value, 4); }
  Record& U64(uint64_t value) { return Put(value, 8); }
  Record& Text(std::string_view text) {
    text_ += text;
    return *this;
  }
  const std::string& text() const { return text_; }

 private:
  Record& Put(uint64_t value, int size) {
    for (int i = 0; i < size; ++i) text_ += static_cast<char>(value >> 8 * i);
    return *this;
  }

  std::string text_;
};

// The fields that an entry's header and its record in the directory share, up to the extra field's length.
std::string SharedFields(std::string_view name, const ZipEntry& entry, bool streamed,
                         std::string_view zip64) {
  constexpr int kUtf8Name = 1 << 11, kSizesFollowData = 1 << 3, kFirstDayOf1980 = 0x21, kDeflateVersion = 20;
  const bool wide = !zip64.empty();
  Record record;
  record.U16(entry.method == ZipEntry::kBzip2 ? kBzip2Version : (wide ? kZip64Version : kDeflateVersion));
  record.U16(kUtf8Name | (streamed ? kSizesFollowData : 0));
  record.U16(entry.method).U16(0).U16(kFirstDayOf1980).U32(entry.crc);
  record.U32(wide ? kWide : entry.compressed_size).U32(wide ? kWide : entry.size);
  return record.U16(name.size()).U16(zip64.size()).text();
}

bool IsWide(const ZipEntry& entry) { return std::max(entry.size, entry.compressed_size) >= kWide; }

}  // namespace

absl::Status ZipWriter::Add(std::string_view name, std::string_view contents) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(6), libdeflate_free_compressor);
  const Buffer deflated(libdeflate_deflate_compress_bound(compressor.get(), contents.size()));
  const size_t size = libdeflate_deflate_compress(compressor.get(), contents.data(), contents.size(),
                                                  deflated.data(), deflated.size());
  const uint32_t crc = libdeflate_crc32(0, contents.data(), contents.size());
  SG_RETURN_IF_ERROR(Begin(name, {contents.size(), crc, size, ZipEntry::kDeflated}));
  return Append(deflated.bytes().first(size));
}

absl::Status ZipWriter::Begin(std::string_view name, const ZipEntry& entry) {
  SG_RETURN_IF_ERROR(WriteHeader(name, entry, false));
  AddToDirectory(entry, false);
  return absl::OkStatus();
}

absl::Status ZipWriter::Append(Bytes compressed) {
  size_ += compressed.size();
  if (pending_.size() + compressed.size() >= kWriteBytes) {
    SG_RETURN_IF_ERROR(file_.Append(AsBytes(pending_)));
    pending_.clear();
  }
  if (compressed.size() >= kWriteBytes) return file_.Append(compressed);
  pending_ += AsText(compressed);
  return absl::OkStatus();
}

absl::Status ZipWriter::BeginStream(std::string_view name) {
  return WriteHeader(name, {.method = ZipEntry::kDeflated}, true);
}

absl::Status ZipWriter::EndStream(uint64_t size, uint32_t crc) {
  const ZipEntry entry{size, crc, size_ - data_offset_, ZipEntry::kDeflated};
  AddToDirectory(entry, true);
  return Append(AsBytes(Record().Text("PK\7\10").U32(crc).U64(entry.compressed_size).U64(size).text()));
}

absl::Status ZipWriter::WriteHeader(std::string_view name, const ZipEntry& entry, bool streamed) {
  if (name.size() > UINT16_MAX) return BadInput("an entry's name is too long for a zip file: {:.80}", name);
  Record zip64, header;
  if (streamed || IsWide(entry)) zip64.U16(1).U16(16).U64(entry.size).U64(entry.compressed_size);
  header.Text("PK\3\4").Text(SharedFields(name, entry, streamed, zip64.text())).Text(name).Text(zip64.text());
  name_ = name;
  header_offset_ = size_;
  data_offset_ = size_ + header.text().size();
  return Append(AsBytes(header.text()));
}

void ZipWriter::AddToDirectory(const ZipEntry& entry, bool streamed) {
  const bool wide = IsWide(entry) || header_offset_ >= kWide;
  Record zip64, record;
  if (wide) zip64.U16(1).U16(24).U64(entry.size).U64(entry.compressed_size).U64(header_offset_);
  // Made on Unix, so that unzip takes the name as UTF-8; always a plain file or folder, never a link.
  constexpr int kUnix = 3 << 8;
  const uint64_t mode = name_.ends_with('/') ? 040755 : 0100644;
  record.Text("PK\1\2").U16(kUnix | kZip64Version).Text(SharedFields(name_, entry, streamed, zip64.text()));
  record.U16(0).U16(0).U16(0).U32(mode << 16).U32(wide ? kWide : header_offset_);
  directory_ += record.Text(name_).Text(zip64.text()).text();
  ++entries_;
}

absl::Status ZipWriter::Finish() {
  const uint64_t start = size_, length = directory_.size();
  Record end;
  if (entries_ >= UINT16_MAX || start + length >= kWide) {
    end.Text("PK\6\6").U64(44).U16(kZip64Version).U16(kZip64Version).U32(0).U32(0);
    end.U64(entries_).U64(entries_).U64(length).U64(start);
    end.Text("PK\6\7").U32(0).U64(start + length).U32(1);
  }
  const uint64_t entries = std::min<uint64_t>(entries_, UINT16_MAX);
  end.Text("PK\5\6").U16(0).U16(0).U16(entries).U16(entries);
  end.U32(std::min(length, kWide)).U32(std::min(start, kWide)).U16(0);
  SG_RETURN_IF_ERROR(Append(AsBytes(directory_ + end.text())));
  return file_.Append(AsBytes(std::exchange(pending_, {})));
}

}  // namespace swellgrid
