// The input is a raw deflate stream. Whatever zlib inflates, the run inflater must inflate to the same bytes.

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

#include "core/formats/zip/run_inflater.h"
#include "tests/fuzz/fuzz_target.h"

namespace swellgrid {
namespace {

class BytesReader : public EntryReader {
 public:
  explicit BytesReader(Bytes bytes) : bytes_(bytes) {}

  absl::StatusOr<size_t> Read(MutableBytes into) override {
    const size_t count = std::min(into.size(), bytes_.size());
    std::copy_n(bytes_.begin(), count, into.begin());
    bytes_ = bytes_.subspan(count);
    return count;
  }

 private:
  Bytes bytes_;
};

void CompareWithZlib(Bytes input) {
  static const Buffer ours(1 << 20), theirs(1 << 20);
  const absl::StatusOr<size_t> size = InflatingRuns(std::make_unique<BytesReader>(input))->Read(ours.bytes());
  z_stream stream{.next_in = input.data(),
                  .avail_in = static_cast<uInt>(input.size()),
                  .next_out = theirs.data(),
                  .avail_out = static_cast<uInt>(theirs.size())};
  inflateInit2(&stream, -MAX_WBITS);
  const bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  if (!whole) return;
  Require(size.ok() && AsText(ours.bytes().first(*size)) == AsText(theirs.bytes().first(stream.total_out)),
          "it agrees with zlib");
}

}  // namespace
}  // namespace swellgrid

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  swellgrid::CompareWithZlib({data, size});
  return 0;
}
