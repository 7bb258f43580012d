#ifndef SWELLGRID_CORE_FORMATS_ZIP_ENTRY_READER_H_
#define SWELLGRID_CORE_FORMATS_ZIP_ENTRY_READER_H_

#include <cstdint>
#include <memory>

#include "core/base/buffer.h"
#include "core/base/status.h"

namespace swellgrid {

// How a zip file lists an entry.
struct ZipEntry {
  static constexpr uint16_t kStored = 0;
  static constexpr uint16_t kDeflated = 8;
  static constexpr uint16_t kBzip2 = 12;

  uint64_t size = 0;
  uint32_t crc = 0;
  uint64_t compressed_size = 0;
  uint16_t method = kStored;
};

// An entry's bytes, from first to last. For one thread at a time.
class EntryReader {
 public:
  virtual ~EntryReader() = default;

  // Fills `into`, or as much of it as there is left, and says how much. Damage is an error.
  virtual absl::StatusOr<size_t> Read(MutableBytes into) = 0;

  // Fills all of `into`; an entry that ends sooner is an error.
  absl::Status ReadExactly(MutableBytes into);
  absl::Status Skip(uint64_t count);
};

// Inflates a deflated entry, never past its stated size. The read that reaches that size checks the CRC.
std::unique_ptr<EntryReader> Inflating(std::unique_ptr<EntryReader> compressed, const ZipEntry& entry);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_ZIP_ENTRY_READER_H_
