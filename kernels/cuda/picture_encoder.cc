#include "kernels/cuda/picture_encoder.h"

#include <algorithm>
#include <array>

namespace swellgrid::cuda {

absl::Status PictureEncoder::Encode(Stream& stream, FrameView frame, MaskView mask, Encoding encoding,
                                    const PictureSink& sink) {
  // Two pieces, each of about a grey frame but no more than stays in cache.
  SG_RETURN_IF_ERROR(pieces_.Resize(2 * std::min<size_t>(frame.format.size.pixels() + 4096, 1023 << 10)));
  if (encoding == Encoding::kPng) return EncodePng(stream, frame, mask, sink);
  if (mask.words == nullptr) return Deliver(stream, frame.data, frame.format.bytes(), sink);
  const size_t bytes = 3 * frame.format.size.pixels();
  SG_RETURN_IF_ERROR(encoded_.Reserve(bytes));
  PaintOverlay(stream.get(), frame.data, mask, frame.format.size, encoded_.data());
  return Deliver(stream, encoded_.data(), bytes, sink);
}

absl::Status PictureEncoder::EncodePng(Stream& stream, FrameView frame, MaskView mask,
                                       const PictureSink& sink) {
  Tokens tokens{nullptr, frame.format.size.height, static_cast<int>(frame.format.row_bytes()),
                mask.words != nullptr};
  SG_RETURN_IF_ERROR(tokens_.Reserve(sizeof(uint32_t) * tokens.rows * tokens.per_row));
  SG_RETURN_IF_ERROR(row_bits_.Reserve(sizeof(uint32_t) * tokens.rows));
  tokens.data = tokens_.data<uint32_t>();
  const size_t filtered_bytes = static_cast<size_t>(tokens.rows) * tokens.row_bytes();
  SG_RETURN_IF_ERROR(stream.Fill(encoded_, kMaxHeaderBytes + filtered_bytes * kMaxCodeBits / 8, 0));
  SG_RETURN_IF_ERROR(stream.Fill(sums_, sizeof(PngSums), 0));
  Tokenize(stream.get(), frame, mask, tokens, sums_.data<PngSums>());
  PngSums sums{};
  SG_RETURN_IF_ERROR(stream.Download(sums_.data(), std::span<PngSums>(&sums, 1)));

  const PngCode code = FitCode(sums.counts, tokens.overlay);
  std::array<uint8_t, kMaxHeaderBytes> header{};
  BitWriter writer(header.data());
  PutHeader(code, writer);
  SG_RETURN_IF_ERROR(stream.Copy(encoded_.data(), header.data(), header.size()));
  PackTokens(stream.get(), tokens, code, 8 * (writer.end() - header.data()) + writer.pending_bits(),
             row_bits_.data<uint32_t>(), encoded_.data<uint32_t>(), sums_.data<PngSums>());
  SG_RETURN_IF_ERROR(stream.Download(sums_.data(), std::span<PngSums>(&sums, 1)));
  SG_RETURN_IF_ERROR(Deliver(stream, encoded_.data(), (sums.stream_bits + 7) / 8, sink));

  const uint32_t low = (sums.adler_low + 1) % kAdlerModulus,
                 high = (sums.adler_high + filtered_bytes) % kAdlerModulus;
  const uint32_t adler = __builtin_bswap32(high << 16 | low);
  return sink({reinterpret_cast<const uint8_t*>(&adler), sizeof adler});
}

absl::Status PictureEncoder::Deliver(Stream& stream, const uint8_t* bytes, size_t count,
                                     const PictureSink& sink) {
  const size_t most = pieces_.bytes().size() / 2;
  const auto piece_at = [&](size_t start) {
    return pieces_.bytes().subspan(start % (2 * most), std::min(most, count - start));
  };
  const auto fetch = [&](size_t start) {
    return stream.Copy(piece_at(start).data(), bytes + start, piece_at(start).size());
  };
  SG_RETURN_IF_ERROR(fetch(0));
  for (size_t start = 0; start < count; start += most) {
    SG_RETURN_IF_ERROR(stream.Wait());
    if (start + most < count) SG_RETURN_IF_ERROR(fetch(start + most));
    SG_RETURN_IF_ERROR(sink(piece_at(start)));
  }
  return absl::OkStatus();
}

}  // namespace swellgrid::cuda
