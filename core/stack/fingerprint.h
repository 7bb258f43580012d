#ifndef SWELLGRID_CORE_STACK_FINGERPRINT_H_
#define SWELLGRID_CORE_STACK_FINGERPRINT_H_

#include <string>
#include <string_view>

#include "core/base/digest.h"
#include "core/formats/image/source.h"
#include "core/stack/stack.h"

namespace swellgrid {

// The desktop's `source_fingerprint`: a SHA-256 over the frames' count and names, each file's size and ends,
// and the pixels of up to nine frames.
class Fingerprint {
 public:
  Fingerprint(int frame_count, std::string_view names_digest);

  // Replaces `part` with what a file adds to the fingerprint.
  static absl::Status PartOf(Source& source, std::string& part);
  // In the order of the files.
  void AddFile(std::string_view part);

  // The desktop hashes the pixels as float32 at first save, and in their own type after a rebind. Either
  // matches.
  absl::StatusOr<bool> Matches(const Stack& stack, std::string_view expected) const;

 private:
  absl::StatusOr<std::string> Finish(PixelType type, const Stack& stack) const;

  int frame_count_;
  // Of all but the pixels.
  Sha256 files_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_FINGERPRINT_H_
