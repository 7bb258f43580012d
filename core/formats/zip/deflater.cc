#include "core/formats/zip/deflater.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <array>

namespace swellgrid {

Deflater::Deflater(Wrapper wrapper)
    : stream_(std::make_unique<isal_zstream>()), scratch_(ISAL_DEF_LVL1_SMALL) {
  isal_deflate_init(stream_.get());
  stream_->level = 1;
  stream_->level_buf = scratch_.data();
  stream_->level_buf_size = scratch_.size();
  if (wrapper == Wrapper::kNone) return;
  // ISA-L's own zlib wrapper takes nearly as long over its checksum as over deflating a plot.
  deflated_ = "\x78\x01";
  adler_ = 1;
}

Deflater::~Deflater() = default;

void Deflater::Append(Bytes bytes) {
  if (adler_ && !bytes.empty()) adler_ = libdeflate_adler32(*adler_, bytes.data(), bytes.size());
  // What ISA-L 2.30 makes of a long first piece depends, now and then, on where `stream_` lies in memory.
  // After a flushed start of a few bytes it is always the same.
  const size_t start = stream_->total_in == 0 ? std::min<size_t>(bytes.size(), 8) : 0;
  if (start > 0) Deflate(bytes.first(start), SYNC_FLUSH);
  Deflate(bytes.subspan(start), NO_FLUSH);
}

void Deflater::Deflate(Bytes bytes, int flush) {
  stream_->flush = flush;
  stream_->next_in = const_cast<uint8_t*>(bytes.data());
  stream_->avail_in = bytes.size();
  std::array<uint8_t, 32 << 10> piece;
  do {
    stream_->next_out = piece.data();
    stream_->avail_out = piece.size();
    isal_deflate(stream_.get());  // It fails only for a wrong level or buffer.
    deflated_ += AsText(Bytes(piece).first(piece.size() - stream_->avail_out));
  } while (stream_->end_of_stream != 0
               ? stream_->internal_state.state != ZSTATE_END
               : stream_->avail_in > 0 || (flush != NO_FLUSH && stream_->avail_out == 0));
}

std::string Deflater::FinishAsPart() {
  Deflate({stream_->next_in, 0}, SYNC_FLUSH);
  return std::move(deflated_);
}

std::string Deflater::Finish() {
  stream_->end_of_stream = 1;
  Deflate({stream_->next_in, 0}, NO_FLUSH);
  for (int shift = 24; adler_ && shift >= 0; shift -= 8) deflated_ += static_cast<char>(*adler_ >> shift);
  return std::move(deflated_);
}

}  // namespace swellgrid
