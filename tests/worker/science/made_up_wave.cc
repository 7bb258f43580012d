#include "tests/worker/science/made_up_wave.h"

#include <algorithm>
#include <random>

#include "core/results/metrics.h"
#include "core/results/quality_flags.h"
#include "core/results/signal_frames.h"
#include "tests/support/status_matchers.h"
#include "worker/export/shifts.h"
#include "worker/measure/mask_faults.h"
#include "worker/measure/speed.h"
#include "worker/science/science.h"

namespace swellgrid {
namespace {

constexpr Size kWaveSize = MadeUpWave::kSize;

Event EventOf(const MadeUpWave& wave) {
  const FrameIndex start(wave.frames_before);
  Event event{.frames = {start, start + wave.frames - 1},
              .baseline = {start - std::min(wave.frames_before, 30), start - 1},
              .calibration = {wave.fps, MadeUpWave::kPxPerMm}};
  if (!wave.times.empty())
    event.calibration.times = std::make_shared<FrameTimes>(FrameTimes{FrameIndex(0), wave.times, true});
  return event;
}

double SecondsInto(const Event& event, FrameIndex frame) {
  return event.calibration.clock().SecondsAfter(event.frames.first, frame - event.frames.first);
}

MaskHistory MeasureMasks(const MadeUpWave& wave, const Series& arrivals, MeasuredWave& measured) {
  const Event& event = measured.event;
  Measurements& measurements = measured.measurements = {.frame_size = kWaveSize, .has_masks = true};
  MaskHistory history(kWaveSize);
  std::vector<Fronts> fronts;
  for (FrameIndex frame = event.frames.first; frame <= event.frames.last; ++frame) {
    const double sec = SecondsInto(event, frame), *arrival = arrivals.data();
    BitMask mask(kWaveSize);
    for (int y = 0; y < kWaveSize.height; ++y) {
      for (int x = 0; x < kWaveSize.width; ++x) {
        if (wave.covers(sec, sec - *arrival++, x, y)) mask.Add(y, x);
      }
    }
    const int64_t px = mask.Count();
    history.Add(mask, px);
    measurements.area_px.push_back(px);
    fronts.push_back(FindShapes({mask, mask, px, px}, false).fronts);
  }
  measurements.mask_faults = FindMaskFaults(history, event);
  const auto workspace = Must(CpuBackend().NewWorkspace({{{1, 1}}}));
  JobControl control;
  LanePool lanes(*workspace, control, 1);
  StageClock clock;
  measurements.speeds =
      Must(MeasureSpeeds(event, {}, fronts, measurements.mask_faults, nullptr, ShiftsOn(lanes, clock)));
  ApplyPolicies({}, event.frames.first, measurements.speeds);
  return history;
}

}  // namespace

MeasuredWave Measure(const MadeUpWave& wave) {
  MeasuredWave measured{EventOf(wave)};
  const Event& event = measured.event;
  Series arrivals;
  for (int y = 0; y < kWaveSize.height; ++y) {
    for (int x = 0; x < kWaveSize.width; ++x) arrivals.push_back(wave.arrival(x, y));
  }
  const MaskHistory history = MeasureMasks(wave, arrivals, measured);

  // Only a band of the frame is lit and sampled, which is enough and quick.
  constexpr Box kLit = {0, 56, kWaveSize.width, 18};
  LightSamples light(PatchesOver(kLit, MadeUpWave::kPxPerMm));
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 2000);
  std::vector<uint16_t> pixels(kWaveSize.pixels());
  const auto sample = [&](std::span<const FrameIndex> frames, const TakeFrame& take) {
    for (const FrameIndex frame : wave.light ? frames : std::span<FrameIndex>()) {
      const double sec = SecondsInto(event, frame);
      for (int at = kLit.y * kLit.width; at < (kLit.y + kLit.height) * kLit.width; ++at) {
        const double value =
            (2000 + at % 7 * 50) * wave.light(sec, sec - arrivals[at]) + wave.noise * noise(random);
        pixels[at] = std::clamp(value, 0.0, 16383.0);
      }
      take(frame, {{kWaveSize, PixelType::kUint16}, reinterpret_cast<const uint8_t*>(pixels.data())});
      measured.read_on_sec = std::max(measured.read_on_sec, sec - SecondsInto(event, event.frames.last));
    }
    return absl::OkStatus();
  };
  Must(sample(OwnSignalFrames(event), [&](FrameIndex frame, FrameView view) { light.Add(frame, view); }));
  const std::vector<FrameIndex> extra =
      ExtraSignalFrames(event, wave.frames_before + wave.frames + wave.frames_after);
  Must(MeasureWave({event, wave.settings, history, nullptr, light, extra, sample}, measured.measurements,
                   measured.findings));

  const Metrics metrics(event, measured.measurements, AreaKind::kPixels);
  measured.mm_per_min = metrics.MmPerMin(measured.spread().speed.median);
  measured.mean_contour_speed = MeanOf(metrics.speed_um_per_sec) * 60 / 1000;
  measured.max_contour_speed = MaxOf(metrics.speed_um_per_sec) * 60 / 1000;
  for (const QualityFlag& flag : QualityFlags(metrics, measured.findings))
    measured.flags.push_back(flag.name);
  return measured;
}

}  // namespace swellgrid
