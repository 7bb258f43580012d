// ISA-L's deflate, for data with long repeats. The same pieces give the same bytes.

#ifndef SWELLGRID_CORE_FORMATS_ZIP_DEFLATER_H_
#define SWELLGRID_CORE_FORMATS_ZIP_DEFLATER_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "core/base/buffer.h"

struct isal_zstream;  // NOLINT(readability-identifier-naming)

namespace swellgrid {

class Deflater {
 public:
  enum class Wrapper { kNone, kZlib };

  explicit Deflater(Wrapper wrapper);
  ~Deflater();

  void Append(Bytes bytes);
  // What has been deflated and not yet taken.
  std::string Take() { return std::exchange(deflated_, {}); }
  // The rest. Nothing may be appended afterwards.
  std::string Finish();
  // The same with no wrapper, but it ends on a byte's edge with no last block, so that another stream can
  // follow.
  std::string FinishAsPart();

 private:
  void Deflate(Bytes bytes, int flush);

  std::unique_ptr<isal_zstream> stream_;
  Buffer scratch_;
  std::string deflated_;
  // Of all that was appended, with the zlib wrapper.
  std::optional<uint32_t> adler_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_ZIP_DEFLATER_H_
