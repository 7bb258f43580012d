// The input is a prompts.json for frames of 6×70.

#include "core/base/json.h"
#include "core/project/marks/prompts.h"
#include "core/project/python_json.h"
#include "tests/fuzz/fuzz_target.h"

namespace swellgrid {
namespace {

constexpr Size kSize = {6, 70};

void Draw(const std::vector<PixelRun>& runs, BitMask& mask) {
  for (const PixelRun& run : runs) {
    Require(run.y < kSize.height && run.end <= kSize.width, "a run lies in the frame");
    mask.Add(run);
  }
}

// Each of the four layers of the frames from 38 to 43.
std::vector<BitMask> Layers(const Prompts& prompts) {
  std::vector<BitMask> layers;
  for (FrameIndex frame(38); frame <= FrameIndex(43); ++frame) {
    BitMask include(kSize), exclude(kSize), plus(kSize), minus(kSize);
    for (const Region& region : prompts.regions) {
      if (region.frames.Holds(frame))
        Draw(FillRegion(region.polygon, kSize), region.exclude ? exclude : include);
    }
    if (const auto paint = prompts.paint.find(frame); paint != prompts.paint.end()) {
      Draw(paint->second.plus, plus);
      Draw(paint->second.minus, minus);
    }
    layers.insert(layers.end(), {include, exclude, plus, minus});
  }
  return layers;
}

void ReadPrompts(const std::string& input) {
  const absl::StatusOr<Json> document = ParsePythonJson(input);
  if (!document.ok()) return;
  const std::string text = PythonJsonText(*document);
  Require(PythonJsonText(ParsePythonJson(text).value()) == text, "JSON survives a rewrite");

  const absl::StatusOr<Prompts> prompts = ParsePrompts(*document, FrameIndex(40), kSize);
  if (!prompts.ok()) return;
  const Json upgraded = UpgradedPrompts(*document, FrameIndex(40), FrameIndex(43));
  Require(Layers(ParsePrompts(upgraded, FrameIndex(0), kSize).value()) == Layers(*prompts),
          "an upgrade changes no mask");
  BitMask roi(kSize);
  for (const Region& region : prompts->regions) FillRoiPolygon(region.polygon, roi);
}

}  // namespace
}  // namespace swellgrid

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  swellgrid::ReadPrompts({data, data + size});
  return 0;
}
