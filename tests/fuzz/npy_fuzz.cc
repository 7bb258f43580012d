// The input is a .npy file, or a whole .npz if it starts as a zip file does.

#include "core/project/marks/mask_array.h"
#include "tests/fuzz/fuzz_target.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

void ReadArray(const std::string& input) {
  static const Scratch scratch;
  const bool zipped = input.starts_with("PK");
  PutFile(scratch / "a.zip", ZipOf({{"m.npz", zipped ? input : ZipOf({{"masks.npy", input}})}}));
  const auto archive = Must(Archive::Open(LocalFileSystem(), scratch / "a.zip"));
  for (const int dimensions : {2, 3}) {
    const auto array = MaskArray::Open(*archive, "m.npz", dimensions);
    // A project reads only masks of its frames' size, which is never empty.
    if (!array.ok() || (*array)->size().pixels() == 0 || (*array)->size().pixels() > 1 << 20) continue;
    const int first = (*array)->count() / 3, count = std::min((*array)->count() - first, 20);
    const auto reader = (*array)->Read(first, count, 256);
    BitMask mask((*array)->size());
    absl::Status status = (*array)->Digest().status();
    for (int i = 0; i < count && status.ok(); ++i) status = reader->Next(mask);
    if (status.ok()) status = reader->Finish();
    Require(zipped || status.ok(), "an array whose header was accepted can be read");
  }
}

}  // namespace
}  // namespace swellgrid

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  swellgrid::ReadArray({data, data + size});
  return 0;
}
