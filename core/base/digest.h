#ifndef SWELLGRID_CORE_BASE_DIGEST_H_
#define SWELLGRID_CORE_BASE_DIGEST_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/buffer.h"

struct evp_md_ctx_st;
struct XXH3_state_s;

namespace swellgrid {

class Sha256 {
 public:
  Sha256();

  Sha256& Add(Bytes bytes);
  Sha256& Add(std::string_view text) { return Add(AsBytes(text)); }
  // One to which the same has been added.
  Sha256 Copy() const;
  // In lower-case hex. Nothing may be added afterwards.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

// In lower-case hex.
std::string Sha1(std::string_view text);

// XXH3, 64 bits: tells that a file which we wrote was edited or cut short, at the speed of memory.
class Checksum {
 public:
  Checksum();

  Checksum& Add(Bytes bytes);
  uint64_t value() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_DIGEST_H_
