#include "core/results/signal_frames.h"

#include <algorithm>
#include <cmath>

#include "core/results/thresholds.h"

namespace swellgrid {
namespace {

// Without a frame rate, a frame is taken for a second.
double RateOrOne(const Event& event) { return event.calibration.fps.value_or(1); }

// The frames from one sample to the next, `beyond` frames outside the event.
int SampleStride(const Event& event, int beyond) {
  constexpr double kFinestSec = 0.2, kUsualCoarsestSec = 1, kUsualSamples = 300, kMostSamples = 2000;
  constexpr double kWidening = 0.03;
  const double fps = RateOrOne(event), frames = event.baseline_and_frames().size();
  const double usual = std::clamp(frames / kUsualSamples, kFinestSec * fps, kUsualCoarsestSec * fps);
  return std::clamp(std::max({std::min(usual, frames), frames / kMostSamples, kWidening * beyond}), 1.0, 1e6);
}

}  // namespace

std::vector<FrameIndex> OwnSignalFrames(const Event& event) {
  std::vector<FrameIndex> frames;
  const int stride = SampleStride(event, 0);
  for (FrameIndex frame = event.baseline_and_frames().first; frame <= event.frames.last;
       frame = frame + stride)
    frames.push_back(frame);
  return frames;
}

std::vector<FrameIndex> ExtraSignalFrames(const Event& event, int frame_count) {
  const double fps = RateOrOne(event);
  const FrameRange own = event.frames;
  std::vector<FrameIndex> frames;
  for (FrameIndex frame = event.baseline_and_frames().first;;) {
    frame = frame - SampleStride(event, own.first - frame);
    // Even a slow camera gives two frames before the event.
    if (frame.value() < 0 || own.first - frame > std::max(kSignalBeforeSec * fps, 2.0)) break;
    frames.push_back(frame);
  }
  std::reverse(frames.begin(), frames.end());
  for (FrameIndex frame = own.last;;) {
    frame = frame + SampleStride(event, frame - own.last);
    if (frame.value() >= frame_count || frame - own.last > kSignalAfterSec * fps) break;
    frames.push_back(frame);
  }
  return frames;
}

}  // namespace swellgrid
