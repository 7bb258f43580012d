#include "worker/science/signal/wave_signal.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/base/numbers/quantile.h"

namespace swellgrid {
namespace {

// In periods of the frame rate.
struct PatchArrival {
  double time = 0;
  // It may be wrong by half of this.
  double span = 0;
};

// Nothing unless the wave reached all of the patch, at a time that the masks tell.
std::optional<PatchArrival> ArrivalOfPatch(const ArrivalMap& map, Box patch) {
  using enum ArrivalMap::Step::Kind;
  PatchArrival mean;
  bool waited = false;
  for (int y = patch.y; y < patch.y + patch.height; ++y) {
    for (int x = patch.x; x < patch.x + patch.width; ++x) {
      if (map.row(y)[x] < 0) return std::nullopt;
      const ArrivalMap::Step& step = map.steps()[map.row(y)[x]];
      if (step.kind == kFirst || step.kind == kJump) return std::nullopt;
      waited = waited || step.kind == kAfterAWait;
      mean.time += (step.from + step.to) / 2 / (patch.width * patch.height);
      mean.span = std::max(mean.span, step.to - step.from);
    }
  }
  if (!waited) return mean;
  const auto crossing = map.CrossingAt(patch.y + patch.height / 2, patch.x + patch.width / 2);
  return crossing ? std::optional(PatchArrival{crossing->time, crossing->gradient.length()}) : std::nullopt;
}

// Which frames show the tissue under its usual light. `levels` has each frame's mean, and those from
// `first_of_event` on may hold the wave.
std::vector<bool> LitAsUsual(const Series& levels, size_t first_of_event) {
  constexpr double kBlackShare = 0.2, kMostDeparture = 0.05;
  constexpr int kAround = 3;
  if (levels.empty()) return {};
  // The upper quartile, since the shutter may have been closed for much of the time before.
  Series early(levels.begin(), levels.begin() + std::min(first_of_event + kAround, levels.size()));
  const double usual = Quantile<double>(early, 0.75);
  std::vector<int> lit;
  for (int i = 0; i < std::ssize(levels); ++i) {
    if (!(usual > 0) || levels[i] > kBlackShare * usual) lit.push_back(i);
  }
  // A wave moves the mean smoothly, which a running median follows; a flash or a dim frame it does not.
  std::vector<bool> usable(levels.size());
  const int count = static_cast<int>(lit.size());
  for (int i = 0; i < count; ++i) {
    Series around;
    for (int j = std::max(i - kAround, 0); j < std::min(i + kAround + 1, count); ++j)
      around.push_back(levels[lit[j]]);
    const double median = Median(around);
    usable[lit[i]] = !(median > 0) || std::abs(levels[lit[i]] - median) <= kMostDeparture * median;
  }
  return usable;
}

// The greatest value that the camera can give, if the film reaches it.
double CeilingOf(double brightest) {
  for (const int bits : {8, 10, 12, 14, 16}) {
    if (brightest == (1 << bits) - 1) return brightest;
  }
  return HUGE_VAL;
}

}  // namespace

double SignalSecondsOf(const Event& event, FrameIndex frame) {
  return event.calibration.clock().PeriodsAfter(event.frames.first, frame - event.frames.first) /
         event.calibration.fps.value_or(1);
}

std::vector<FrameIndex> WellLitFrames(const Event& event, const LightSamples& samples) {
  Series levels;
  size_t before_event = 0;
  for (const auto& [frame, light] : samples.frames()) {
    levels.push_back(light.level);
    before_event += frame < event.frames.first ? 1 : 0;
  }
  const std::vector<bool> usable = LitAsUsual(levels, before_event);
  std::vector<FrameIndex> frames;
  size_t at = 0;
  for (const auto& [frame, light] : samples.frames()) {
    if (usable[at++]) frames.push_back(frame);
  }
  return frames;
}

SignalMeter::SignalMeter(const Event& event, const ArrivalMap& map, const WaveSpread& spread,
                         const LightSamples& samples, size_t least_places)
    : event_(event), samples_(samples), has_wave_(spread.recruited_px > 0) {
  constexpr size_t kMostPlaces = 800;
  const double fps = event.calibration.fps.value_or(1);
  const std::vector<Box>& patches = samples.patches();
  std::vector<int> reached;
  for (int i = 0; has_wave_ && i < std::ssize(patches); ++i) {
    if (map.row(patches[i].y)[patches[i].x] > map.first_arrival()) reached.push_back(i);
  }
  const size_t count = std::min(reached.size(), kMostPlaces);
  double spans2 = 0;
  for (size_t i = 0; i < count; ++i) {
    const int patch = reached[i * reached.size() / count];
    const std::optional<PatchArrival> arrival = ArrivalOfPatch(map, patches[patch]);
    if (!arrival) continue;
    patches_.push_back(patch);
    arrival_sec_.push_back(arrival->time / fps);
    spans2 += arrival->span * arrival->span;
  }
  if (patches_.size() < least_places) {
    patches_.clear(), arrival_sec_.clear();
    return;
  }
  // The front also takes time to cross a patch. An even spread over a span has a twelfth of its square.
  const double speed = spread.speed.median, side = patches[0].width;
  const double crossing2 = std::isnan(speed) ? 0 : (side * side - 1) / (speed * speed);
  doubt_sec2_ = (spans2 / patches_.size() + crossing2) / 12 / (fps * fps);
}

absl::StatusOr<CourseFit> SignalMeter::Measure(std::span<const FrameIndex> frames) const {
  if (!has_wave_) return CourseFit();
  if (patches_.empty())
    return CourseFit::Empty("the masks tell for too few places when the wave reached them");
  PlaceLights lights{.arrival_sec = arrival_sec_,
                     .light = std::vector(patches_.size(), std::vector<float>(frames.size())),
                     .doubt_sec2 = doubt_sec2_};
  float brightest = 0;
  std::vector<float> means(samples_.patches().size());
  for (size_t time = 0; time < frames.size(); ++time) {
    const FrameLight& light = samples_.frames().at(frames[time]);
    SG_RETURN_IF_ERROR(samples_.MeansOf(light, means));
    lights.time_sec.push_back(SignalSecondsOf(event_, frames[time]));
    for (size_t i = 0; i < patches_.size(); ++i) lights.light[i][time] = means[patches_[i]];
    brightest = std::max(brightest, light.brightest);
  }
  lights.ceiling = CeilingOf(brightest);
  return FitTimeCourse(lights);
}

}  // namespace swellgrid
