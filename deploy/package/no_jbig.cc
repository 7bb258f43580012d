// Debian's libtiff links libjbig, which is GPL only, for a compression that swellgrid refuses before it
// decodes anything. The tarball's libtiff is pointed at this library instead, which has the ten names that
// libtiff asks for and no codec.

#include <err.h>

namespace {

[[noreturn]] void Refuse() { errx(70, "this package cannot read or write JBIG"); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void jbg_dec_free() { Refuse(); }
void jbg_dec_getimage() { Refuse(); }
void jbg_dec_getsize() { Refuse(); }
void jbg_dec_in() { Refuse(); }
void jbg_dec_init() { Refuse(); }
void jbg_enc_free() { Refuse(); }
void jbg_enc_init() { Refuse(); }
void jbg_enc_out() { Refuse(); }
void jbg_newlen() { Refuse(); }
void jbg_strerror() { Refuse(); }
}
// NOLINTEND(readability-identifier-naming)
