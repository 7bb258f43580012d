#include "core/export/deflater.h"

#include <isa-l/igzip_lib.h>

#include <array>

namespace swellgrid {

Deflater::Deflater(Wrapper wrapper)
    : stream_(std::make_unique<isal_zstream>()), scratch_(ISAL_DEF_LVL1_SMALL) {
  isal_deflate_init(stream_.get());
  stream_->level = 1;
  stream_->level_buf = scratch_.data();
  stream_->level_buf_size = scratch_.size();
  stream_->gzip_flag = wrapper == Wrapper::kZlib ? IGZIP_ZLIB : IGZIP_DEFLATE;
}

Deflater::~Deflater() = default;

void Deflater::Append(Bytes bytes) {
  stream_->next_in = const_cast<uint8_t*>(bytes.data());
  stream_->avail_in = bytes.size();
  std::array<uint8_t, 32 << 10> piece;
  do {
    stream_->next_out = piece.data();
    stream_->avail_out = piece.size();
    isal_deflate(stream_.get());  // It fails only for a wrong level or buffer.
    deflated_ += AsText(Bytes(piece).first(piece.size() - stream_->avail_out));
  } while (stream_->end_of_stream != 0 ? stream_->internal_state.state != ZSTATE_END : stream_->avail_in > 0);
}

std::string Deflater::Finish() {
  stream_->end_of_stream = 1;
  Append({stream_->next_in, 0});
  return std::move(deflated_);
}

}  // namespace swellgrid
