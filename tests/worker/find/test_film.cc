#include "tests/worker/find/test_film.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tests/support/status_matchers.h"
#include "worker/find/wave_masks.h"

namespace swellgrid {
namespace {

// The middle of a pixel, whatever the camera.
Place PlaceOf(const TestFilm& film, int y, int x) { return Place(x + 0.5, y + 0.5) / film.px_per_mm; }

double TextureAt(Place at) {
  return 0.08 * std::sin(11 * at.x + 2 * at.y * at.y) * std::cos(9 * at.y - at.x * at.x) +
         0.05 * std::sin(17 * at.y + 5 * std::sin(4 * at.x));
}

}  // namespace

double Risen(double seconds, double tau) { return 1 / (1 + std::exp(-seconds / tau)); }

FilmSetup TestFilm::Setup() const {
  return calibrated ? FilmSetup{{size, type}, fps, px_per_mm} : FilmSetup{{size, type}};
}

cv::Mat TestFilm::Frame(FrameIndex frame) const {
  frame = FrameIndex(frame.value() / repeats * repeats + repeats / 2);
  const double now = SecondsOf(frame);
  const Place moved = stage(now);
  cv::Mat1d light(size.height, size.width);
  cv::RNG(frame.value() * 7919 + 1).fill(light, cv::RNG::NORMAL, 0, noise);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Place at = PlaceOf(*this, y, x) - moved;
      double value = (1 + contrast * TextureAt(at)) * lamp(PlaceOf(*this, y, x), now);
      for (const TestWave& wave : waves) {
        if (wave.carries(at)) value *= 1 + wave.change * wave.course(now - wave.ArrivalAt(at));
      }
      light(y, x) += value;
    }
  }
  cv::Mat pixels;
  // Floats are written as ΔF/F.
  if (type == PixelType::kFloat32) light.convertTo(pixels, CV_32F, 1, -1);
  if (type != PixelType::kFloat32)
    light.convertTo(pixels, type == PixelType::kUint8 ? CV_8U : CV_16U, usual_light);
  return pixels;
}

std::vector<Path> TestFilm::Scan(const Scratch& scratch, std::vector<int> cuts) const {
  cuts.push_back(frames);
  std::vector<Path> scans;
  FramesToScan part{.read = [&](FrameIndex frame, MutableBytes into) {
    std::memcpy(into.data(), Frame(frame).data, Setup().format.bytes());
    return absl::OkStatus();
  }};
  if (!times.empty()) part.seconds = [&](FrameIndex frame) { return SecondsOf(frame); };
  for (const int cut : cuts) {
    part.range = {part.range.last + 1, FrameIndex(cut - 1)};
    const auto file = Must(LocalFileSystem().Create(scans.emplace_back(scratch / std::to_string(cut))));
    Must(ScanFrames(Setup(), part, CpuBackend(), 2, *file));
    Must(file->Close());
  }
  return scans;
}

FilmFindings TestFilm::Find(const FindOptions& options) const {
  const Scratch scratch;
  return Must(FindWaves(LocalFileSystem(), Scan(scratch), options));
}

WaveErrors TestFilm::Compare(const FilmFindings& findings, size_t wave) const {
  const WaveCandidate& found = findings.waves.at(wave);
  const TestWave& truth = waves.at(wave);
  const WaveMasks masks(findings, found);
  BitMask before(size);
  std::vector<double> errors;
  for (FrameIndex frame = found.frames.first; frame <= found.frames.last; ++frame) {
    const BitMask mask = masks.At(frame);
    const double now = SecondsOf(frame), earlier = SecondsOf(std::max(frame - 1, FrameIndex(0)));
    for (const PixelRun run : mask.Runs()) {
      for (int x = run.begin; x < run.end; ++x) {
        if (before.Holds(run.y, x)) continue;
        const double arrival = truth.ArrivalAt(PlaceOf(*this, run.y, x) - stage(now));
        errors.push_back(std::abs((now + earlier) / 2 - arrival) * truth.mm_per_min * 1000 / 60);
      }
    }
    before = mask;
  }
  double both = 0, either = 0;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Place at = PlaceOf(*this, y, x) - stage(SecondsOf(found.frames.last));
      const bool reached = truth.carries(at) && truth.ArrivalAt(at) <= SecondsOf(FrameIndex(frames - 1));
      both += reached && before.Holds(y, x) ? 1 : 0;
      either += reached || before.Holds(y, x) ? 1 : 0;
    }
  }
  std::sort(errors.begin(), errors.end());
  return {both / either, errors.at(errors.size() / 2)};
}

}  // namespace swellgrid
