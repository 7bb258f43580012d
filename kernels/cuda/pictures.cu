#include <cub/block/block_scan.cuh>

#include "kernels/cuda/kernels.h"
#include "kernels/cuda/reduce.cuh"

namespace swellgrid::cuda {
namespace {

constexpr int kThreads = 128;

struct Tinted {
  uint8_t red = 0;
  uint8_t cyan = 0;
};

__device__ Tinted Tint(uint8_t grey, uint64_t inside) {
  return (inside & 1) != 0 ? Tinted{TintedRed(grey), TintedCyan(grey)} : Tinted{grey, grey};
}

// A thread for each kCount pixels of a row, whose length they divide.
template <int kCount>
__global__ void OverlayKernel(const uint8_t* __restrict__ grey, MaskView mask, Size size,
                              uint8_t* __restrict__ rgb) {
  const uint32_t place = ThreadNumber() * kCount;
  if (place >= size.pixels()) return;
  const auto levels = *reinterpret_cast<const Pack<uint8_t, kCount>*>(grey + place);
  const uint64_t inside = mask.From(place / size.width, place % size.width);
  Pack<uint8_t, kCount> out[3];
#pragma unroll
  for (int i = 0; i < 3 * kCount; ++i) {
    const Tinted pixel = Tint(levels.at[i / 3], inside >> (i / 3));
    out[i / kCount].at[i % kCount] = i % 3 == 0 ? pixel.red : pixel.cyan;
  }
  for (int i = 0; i < 3; ++i)
    reinterpret_cast<Pack<uint8_t, kCount>*>(rgb + 3 * static_cast<size_t>(place))[i] = out[i];
}

// A row's part of the Adler-32, in which each byte counts once for itself and once for each byte after it.
struct AdlerPart {
  uint64_t plain = 0;
  uint64_t weighted = 0;

  // `at` counts from the row's filter byte.
  __device__ void Add(Tokens tokens, int at, uint32_t byte) {
    plain += byte;
    weighted += (tokens.row_bytes() - at) * byte;
  }

  // By the whole block, whose row it is.
  __device__ void Report(Tokens tokens, PngSums* sums) {
    if (threadIdx.x == 0) Add(tokens, 0, kAverageFilter);
    const uint64_t low = BlockSum(plain), high = BlockSum(weighted);
    if (threadIdx.x != 0) return;
    atomicAdd(&sums->adler_low, low);
    atomicAdd(&sums->adler_high,
              (high + low * (tokens.rows - 1 - blockIdx.x) * tokens.row_bytes()) % kAdlerModulus);
  }
};

// A block for each row. PNG has a sample's high byte first.
template <int kSampleBytes>
__global__ void GreyTokensKernel(const uint8_t* __restrict__ frame, Tokens tokens, PngSums* sums) {
  const size_t start = static_cast<size_t>(blockIdx.x) * tokens.per_row;
  AdlerPart adler;
#pragma unroll 4
  for (int x = threadIdx.x; x < tokens.per_row; x += kThreads) {
    const uint8_t* here = frame + start + (x ^ (kSampleBytes - 1));
    const uint8_t residual = Residual(*here, x >= kSampleBytes ? here[-kSampleBytes] : 0,
                                      blockIdx.x > 0 ? here[-tokens.per_row] : 0);
    tokens.data[start + x] = residual;
    adler.Add(tokens, 1 + x, residual);
  }
  adler.Report(tokens, sums);
}

// A block for each row.
__global__ void OverlayKeysKernel(const uint8_t* __restrict__ grey, MaskView mask, Tokens tokens,
                                  PngSums* sums) {
  const int y = blockIdx.x, width = tokens.per_row;
  const auto pixel = [&](int row, int x) {
    return row < 0 || x < 0 ? Tinted() : Tint(grey[static_cast<size_t>(row) * width + x], mask.From(row, x));
  };
  AdlerPart adler;
#pragma unroll 4
  for (int x = threadIdx.x; x < width; x += kThreads) {
    const Tinted here = pixel(y, x), left = pixel(y, x - 1), above = pixel(y - 1, x);
    const uint8_t red = Residual(here.red, left.red, above.red),
                  cyan = Residual(here.cyan, left.cyan, above.cyan);
    tokens.data[static_cast<size_t>(y) * width + x] = OverlayKey(red, cyan);
    for (int channel = 0; channel < 3; ++channel)
      adler.Add(tokens, 1 + 3 * x + channel, channel == 0 ? red : cyan);
  }
  adler.Report(tokens, sums);
}

// A warp walks each row, after a stretch of the row above. A pixel finds its match among the warp's own keys,
// or else in a table of the last place of each.
__global__ void MatchKernel(Tokens tokens) {
  constexpr int kSlots = 2048, kAhead = 8;
  __shared__ uint32_t last_seen[kSlots];  // One more than the place, above the key.
  const int lane = threadIdx.x, lead = blockIdx.x > 0 ? Lesser(tokens.per_row, 1024) : 0,
            count = lead + tokens.per_row;
  auto* halves =
      reinterpret_cast<uint16_t*>(tokens.data + static_cast<size_t>(blockIdx.x) * tokens.per_row - lead);
  for (int slot = lane; slot < kSlots; slot += kWarp) last_seen[slot] = 0;
  for (int start = 0; start < count; start += kAhead * kWarp) {
    uint32_t keys[kAhead];
    for (int i = 0; i < kAhead; ++i) keys[i] = halves[2 * Lesser(start + i * kWarp + lane, count - 1)];
#pragma unroll
    for (int i = 0; i < kAhead; ++i) {
      const int place = start + i * kWarp + lane;
      const uint32_t key = keys[i], same = __match_any_sync(kWholeWarp, key),
                     earlier = same & ((1U << lane) - 1);
      __syncwarp();
      const uint32_t seen = last_seen[key % kSlots];
      __syncwarp();
      if (same >> lane == 1) atomicMax(&last_seen[key % kSlots], (place + 1) << 16 | key);
      const int match = earlier != 0 ? place - lane + 31 - __clz(earlier)
                                     : ((seen & 0xffff) == key ? static_cast<int>(seen >> 16) - 1 : -1);
      const uint32_t distance = 3 * (place - match) + (match < lead ? 1 : 0);
      if (place >= lead && place < count && match >= 0 && distance <= kDeflateWindow)
        halves[2 * place + 1] = distance;
    }
  }
}

// A block for each sampled row.
__global__ void CountKernel(Tokens tokens, PngSums* sums) {
  __shared__ uint32_t counts[kSymbols];
  for (int symbol = threadIdx.x; symbol < kSymbols; symbol += blockDim.x) counts[symbol] = 0;
  __syncthreads();
  const uint32_t* row =
      tokens.data +
      static_cast<size_t>((2 * blockIdx.x + 1) * tokens.rows / (2 * gridDim.x)) * tokens.per_row;
  for (int x = threadIdx.x; x < tokens.per_row; x += blockDim.x) {
    atomicAdd(&counts[row[x] >> 16 != 0 ? SymbolOf(row[x] >> 16) : CyanOf(row[x])], 1);
  }
  __syncthreads();
  for (int symbol = threadIdx.x; symbol < kSymbols; symbol += blockDim.x)
    atomicAdd(&sums->counts.of[symbol], counts[symbol]);
}

// A row's symbols: the filter's, the tokens', and after the last row the block's end. Places past those have
// no bits.
class CodedRow {
 public:
  __device__ CodedRow(Tokens tokens, const PngCode& code, PngCode& shared) : tokens_(tokens), code_(shared) {
    for (int symbol = threadIdx.x; symbol < kSymbols; symbol += kThreads)
      shared.entries[symbol] = code.entries[symbol];
    __syncthreads();
  }

  __device__ int places() const { return tokens_.per_row + 2; }

  __device__ Bits At(int place) const {
    if (place == 0) return code_.Of(kAverageFilter);
    if (place > tokens_.per_row)
      return place == places() - 1 && blockIdx.x == tokens_.rows - 1 ? code_.Of(kEndSymbol) : Bits();
    const uint32_t token =
        __ldg(tokens_.data + static_cast<size_t>(blockIdx.x) * tokens_.per_row + place - 1);
    if (!tokens_.overlay) return code_.Of(token);
    return token >> 16 != 0 ? code_.OfMatch(token >> 16) : code_.OfOverlayLiterals(token);
  }

 private:
  Tokens tokens_;
  const PngCode& code_;
};

__global__ void RowBitsKernel(Tokens tokens, const __grid_constant__ PngCode code, uint32_t* row_bits) {
  __shared__ PngCode shared;
  const CodedRow row(tokens, code, shared);
  uint32_t bits = 0;
#pragma unroll 4
  for (int place = threadIdx.x; place < row.places(); place += kThreads) bits += row.At(place).count;
  bits = BlockSum(bits);
  if (threadIdx.x == 0) row_bits[blockIdx.x] = bits;
}

// Writes from any bit on. Neighbours share their first and last words, so every word is ORed into zeros.
class SharedBitWriter {
 public:
  __device__ SharedBitWriter(uint32_t* out, uint64_t at)
      : out_(out + at / 32), pending_{0, static_cast<uint32_t>(at % 32)} {}
  __device__ ~SharedBitWriter() {
    if (pending_.value != 0) atomicOr(out_, static_cast<uint32_t>(pending_.value));
  }

  __device__ void Put(Bits bits) {
    PutShort({bits.value & 0xffffffff, Lesser(bits.count, 32U)});
    if (bits.count > 32) PutShort({bits.value >> 32, bits.count - 32});
  }

 private:
  __device__ void PutShort(Bits bits) {
    pending_ = pending_.Then(bits);
    if (pending_.count < 32) return;
    atomicOr(out_++, static_cast<uint32_t>(pending_.value));
    pending_ = {pending_.value >> 32, pending_.count - 32};
  }

  uint32_t* out_;
  Bits pending_;
};

__global__ void PackKernel(Tokens tokens, const __grid_constant__ PngCode code, uint32_t header_bits,
                           const uint32_t* __restrict__ row_bits, uint32_t* out, PngSums* sums) {
  constexpr int kEach = 8;
  using Scan = cub::BlockScan<uint32_t, kThreads>;
  __shared__ Scan::TempStorage scan;
  __shared__ PngCode shared;
  const CodedRow row(tokens, code, shared);
  uint64_t at = 0;
  for (int y = threadIdx.x; y < blockIdx.x; y += kThreads) at += row_bits[y];
  at = header_bits + BlockSum(at);
  for (int start = 0; start < row.places(); start += kEach * kThreads) {
    Bits bits[kEach];
    uint32_t own = 0, before = 0, all = 0;
    for (int i = 0; i < kEach; ++i) own += (bits[i] = row.At(start + threadIdx.x * kEach + i)).count;
    __syncthreads();
    Scan(scan).ExclusiveSum(own, before, all);
    SharedBitWriter writer(out, at + before);
    for (int i = 0; i < kEach; ++i) writer.Put(bits[i]);
    at += all;
  }
  if (blockIdx.x == tokens.rows - 1 && threadIdx.x == 0) sums->stream_bits = at;
}

}  // namespace

void PaintOverlay(cudaStream_t stream, const uint8_t* grey, MaskView mask, Size size, uint8_t* rgb) {
  const int each = size.width % 8 == 0 ? 8 : 1;
  (each == 8 ? OverlayKernel<8> : OverlayKernel<1>)<<<BlocksFor(size.pixels(), each * 256), 256, 0, stream>>>(
      grey, mask, size, rgb);
}

void Tokenize(cudaStream_t stream, FrameView frame, MaskView mask, Tokens tokens, PngSums* sums) {
  if (tokens.overlay) {
    OverlayKeysKernel<<<tokens.rows, kThreads, 0, stream>>>(frame.data, mask, tokens, sums);
    MatchKernel<<<tokens.rows, kWarp, 0, stream>>>(tokens);
  } else {
    (frame.format.type == PixelType::kUint8
         ? GreyTokensKernel<1>
         : GreyTokensKernel<2>)<<<tokens.rows, kThreads, 0, stream>>>(frame.data, tokens, sums);
  }
  CountKernel<<<Lesser(tokens.rows, kSampledRows), 1024, 0, stream>>>(tokens, sums);
}

void PackTokens(cudaStream_t stream, Tokens tokens, const PngCode& code, uint32_t header_bits,
                uint32_t* row_bits, uint32_t* out, PngSums* sums) {
  RowBitsKernel<<<tokens.rows, kThreads, 0, stream>>>(tokens, code, row_bits);
  PackKernel<<<tokens.rows, kThreads, 0, stream>>>(tokens, code, header_bits, row_bits, out, sums);
}

}  // namespace swellgrid::cuda
