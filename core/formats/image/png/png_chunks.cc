#include "core/formats/image/png/png_chunks.h"

#include <libdeflate.h>

#include <array>
#include <cstring>

#include "core/formats/image/formats.h"
#include "core/formats/image/orientation.h"

namespace swellgrid {
namespace {

constexpr size_t kSignatureBytes = 8;
// A chunk's length and type come before its data, and its CRC after.
constexpr size_t kLeadBytes = 8;
constexpr size_t kChunkOverhead = 12;
constexpr size_t kHeaderBytes = 13;

uint32_t WordAt(Bytes bytes, size_t offset) { return NumberIn(bytes.subspan(offset, 4), ByteOrder::kBig); }

struct Chunk {
  uint64_t offset = 0;
  uint64_t length = 0;
  std::array<uint8_t, 4> type{};

  bool Is(std::string_view name) const { return AsText(type) == name; }
  // A small first letter marks a chunk that readers may pass over.
  bool DecidesPixels() const { return (type[0] & 0x20) == 0 || Is("eXIf"); }
  uint64_t data_offset() const { return offset + kLeadBytes; }
  uint64_t end() const { return offset + kChunkOverhead + length; }
};

absl::StatusOr<Chunk> ChunkAt(Source& source, uint64_t offset) {
  SG_ASSIGN_OR_RETURN(const Bytes lead, source.Peek(offset, kLeadBytes));
  const Chunk chunk{offset, WordAt(lead, 0), {lead[4], lead[5], lead[6], lead[7]}};
  if (!source.Holds(chunk.end(), 0)) return CutShort();
  return chunk;
}

// There may be hundreds of chunks of pixels, each a read from disk, but writers give all except the last one
// length. Finds a late one by that, and otherwise stays at `first`.
Chunk LateChunkOfPixels(Source& source, const Chunk& first) {
  const uint64_t step = first.end() - first.offset;
  const uint64_t count = (source.size() - first.offset) / step;
  for (uint64_t back = 1; back < count; back *= 2) {
    const absl::StatusOr<Chunk> chunk = ChunkAt(source, first.offset + (count - back) * step);
    if (chunk.ok() && chunk->Is("IDAT") && chunk->length == first.length) return *chunk;
  }
  return first;
}

}  // namespace

absl::Status DamagedPng(std::string_view how) { return BadInput("the PNG is damaged: {}", how); }

absl::StatusOr<PngHeader> ReadPngHeader(Source& source) {
  constexpr int kPaletteType = 3;
  constexpr std::array kSamplesByColourType = {1, 0, 3, 1, 2, 0, 4};
  SG_ASSIGN_OR_RETURN(const Bytes chunk, source.Peek(kSignatureBytes, kChunkOverhead + kHeaderBytes));
  if (WordAt(chunk, 0) != kHeaderBytes || AsText(chunk.subspan(4, 4)) != "IHDR")
    return DamagedPng("it has no header");
  const Bytes fields = chunk.subspan(kLeadBytes);
  const size_t colour_type = fields[9];
  PngHeader header{
      .bits = fields[8],
      .samples = colour_type < kSamplesByColourType.size() ? kSamplesByColourType[colour_type] : 0,
      .has_palette = colour_type == kPaletteType,
      .interlaced = fields[12] == 1};
  SG_ASSIGN_OR_RETURN(header.format.size, FrameSize(WordAt(fields, 4), WordAt(fields, 0)));
  header.format.type = header.bits == 16 ? PixelType::kUint16 : PixelType::kUint8;
  const bool low_depth = header.samples == 1 && (header.bits == 1 || header.bits == 2 || header.bits == 4);
  const bool depth_exists = low_depth || header.bits == 8 || (header.bits == 16 && !header.has_palette);
  if (header.samples == 0 || !depth_exists || fields[10] != 0 || fields[11] != 0 || fields[12] > 1)
    return DamagedPng("its header is not valid");
  SG_RETURN_IF_ERROR(CheckFileSize(source, header.format.size));
  return header;
}

absl::StatusOr<PngNotes> ReadPngNotes(Source& source) {
  PngNotes notes;
  Buffer scratch;
  bool met_pixels = false;
  for (uint64_t offset = kSignatureBytes;;) {
    SG_ASSIGN_OR_RETURN(Chunk chunk, ChunkAt(source, offset));
    if (chunk.Is("IEND")) return notes;
    if (chunk.Is("IDAT") && !std::exchange(met_pixels, true)) chunk = LateChunkOfPixels(source, chunk);
    offset = chunk.end();
    if (!chunk.Is("eXIf") && !chunk.Is("PLTE") && !chunk.Is("acTL")) continue;
    SG_ASSIGN_OR_RETURN(const Bytes data, source.View(chunk.data_offset(), chunk.length, scratch));
    if (chunk.Is("eXIf")) notes.orientation = ExifOrientation(data);
    if (chunk.Is("PLTE")) notes.palette = AsText(data);
    if (chunk.Is("acTL") && data.size() >= 4) notes.frames = WordAt(data, 0);
  }
}

absl::StatusOr<Bytes> JoinPngPixels(MutableBytes file) {
  Source source(file);
  size_t joined = 0;
  for (uint64_t offset = kSignatureBytes;;) {
    SG_ASSIGN_OR_RETURN(const Chunk chunk, ChunkAt(source, offset));
    if (chunk.Is("IEND")) return file.first(joined);
    if (chunk.DecidesPixels() &&
        libdeflate_crc32(0, &file[offset + 4], chunk.length + 4) != WordAt(file, chunk.end() - 4))
      return DamagedPng("a checksum is wrong");
    if (chunk.Is("IDAT")) {
      std::memmove(&file[joined], &file[chunk.data_offset()], chunk.length);
      joined += chunk.length;
    }
    offset = chunk.end();
  }
}

}  // namespace swellgrid
