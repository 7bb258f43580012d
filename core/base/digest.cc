#include "core/base/digest.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <xxhash.h>
#if defined(__x86_64__)
#include <xxh_x86dispatch.h>  // Picks the widest vectors at run time.
#endif

#include <array>

#include "absl/strings/escaping.h"

namespace swellgrid {
namespace {

std::string Hex(Bytes bytes) { return absl::BytesToHexString(std::string(AsText(bytes))); }

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr);
}

Sha256& Sha256::Add(Bytes bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
  return *this;
}

Sha256 Sha256::Copy() const {
  Sha256 copy;
  if (EVP_MD_CTX_copy_ex(copy.context_.get(), context_.get()) != 1) throw std::bad_alloc();
  return copy;
}

std::string Sha256::Finish() {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest{};
  EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr);
  return Hex(digest);
}

std::string Sha1(std::string_view text) {
  std::array<uint8_t, SHA_DIGEST_LENGTH> digest{};
  SHA1(AsBytes(text).data(), text.size(), digest.data());
  return Hex(digest);
}

Checksum::Checksum() : state_(XXH3_createState(), [](XXH3_state_s* state) { XXH3_freeState(state); }) {
  XXH3_64bits_reset(state_.get());
}

Checksum& Checksum::Add(Bytes bytes) {
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
  return *this;
}

uint64_t Checksum::value() const { return XXH3_64bits_digest(state_.get()); }

}  // namespace swellgrid
