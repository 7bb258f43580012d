// Whole compressed streams. Each function says how much of `into` it filled, and refuses a stream that holds
// more: libtiff's decoders stop when they have enough, and so take a damaged stream for a sound one.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_DECOMPRESS_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_DECOMPRESS_H_

#include <cstddef>

#include "core/base/buffer.h"
#include "core/base/status.h"

namespace swellgrid {

// A zlib stream, whose checksum must hold.
absl::StatusOr<size_t> Inflate(Bytes stream, MutableBytes into);

// One frame, whose checksum must hold if it has one.
absl::StatusOr<size_t> DecompressZstd(Bytes stream, MutableBytes into);

// As TIFF 6 has them.
absl::StatusOr<size_t> DecompressLzw(Bytes stream, MutableBytes into);
// It has no end mark, and some files overstate its length. So what follows the last pixel is passed over if
// every row ended with a run, which damage would have upset.
absl::StatusOr<size_t> DecompressPackBits(Bytes stream, size_t row_bytes, MutableBytes into);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_DECOMPRESS_H_
