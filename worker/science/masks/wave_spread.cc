#include "worker/science/masks/wave_spread.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "core/base/numbers/quantile.h"
#include "core/results/thresholds.h"
#include "worker/science/masks/origins.h"

namespace swellgrid {
namespace {

using Gradient = ArrivalMap::Gradient;
using StepKind = ArrivalMap::Step::Kind;

// The map is a staircase, and a plane through too few of its steps has the wrong slope.
constexpr double kLeastStepsInTile = 3;
// With fewer steps or pixels in all, every tile hangs over the first step or the last, which flattens its
// plane.
constexpr int kLeastStepsForPlanes = 7;
constexpr double kLeastPxForPlanes = 10;
// A border between steps may lie half a pixel from the front. So a crossing goes this far each way if it can,
// and a wave whose borders are all closer together than the least has no speed.
constexpr double kCrossingReachPx = 6;
constexpr double kLeastTimedPx = 6;
constexpr double kLeastTileCover = 0.8;
constexpr int kLeastTilesTried = 600;
constexpr size_t kLeastTiles = 12;
// Counting the first, whose pixels are left out of the planes: they arrived at some unknown time before it.
constexpr int kLeastGrowingFrames = 4;
constexpr int kSectors = 12;
constexpr int kArrowsAcross = 12;

double DegreesOf(double x, double y) {
  return std::fmod(std::atan2(-y, x) * 180 / std::numbers::pi + 360, 360);
}

// The map's local gradients: of least-squares planes through square tiles of its ordinary steps, and straight
// across the steps that follow a wait, or across all where they are few.
class Tiles {
 public:
  explicit Tiles(const ArrivalMap& map) : map_(map) {
    double px = 0, borders = 0;
    int steps = 0, waits = 0;
    for (const ArrivalMap::Step& step : map.steps()) {
      const bool ordinary = step.kind == StepKind::kOrdinary;
      times_.push_back(ordinary ? (step.from + step.to) / 2 : kEmpty);
      if (ordinary) px += step.px, borders += step.inner_borders, steps += step.px > 0 ? 1 : 0;
      waits += step.kind == StepKind::kAfterAWait ? 1 : 0;
    }
    // A curve of unit length parts 4/π pairs of neighbours, on average over its directions.
    const double step_px = px * 4 / std::numbers::pi / std::max(borders, 1.0);
    // The last step's outer border is no front: the masks end there.
    const double timed_px = (steps - 1) * step_px;
    too_short_ = waits == 0 && steps > 0 && timed_px < kLeastTimedPx;
    crosses_all_ = steps < kLeastStepsForPlanes || timed_px < kLeastPxForPlanes;
    side_ = std::lround(
        std::min(std::max(map.usual_tile_px(), kLeastStepsInTile * step_px), 2.0 * kMaxFrameSide));
  }

  int side() const { return side_; }
  bool too_short() const { return too_short_; }
  Size map_size() const { return map_.size(); }

  std::optional<Gradient> At(int y, int x) const {
    const int32_t frame = map_.row(y)[x];
    if (frame < 0 || too_short_) return std::nullopt;
    const StepKind kind = map_.steps()[frame].kind;
    if (kind == StepKind::kFirst || kind == StepKind::kJump) return std::nullopt;
    if (kind == StepKind::kOrdinary && !crosses_all_) return PlaneAt(y, x);
    const auto crossing = map_.CrossingAt(y, x, kind == StepKind::kOrdinary ? kCrossingReachPx : 0);
    return crossing ? std::optional(crossing->gradient) : std::nullopt;
  }

 private:
  // Nothing where too little of the tile is in ordinary steps.
  std::optional<Gradient> PlaneAt(int centre_y, int centre_x) const {
    const int top = std::max(centre_y - side_ / 2, 0),
              bottom = std::min(centre_y - side_ / 2 + side_, map_.size().height);
    const int left = std::max(centre_x - side_ / 2, 0),
              right = std::min(centre_x - side_ / 2 + side_, map_.size().width);
    // A large tile holds far more pixels than a plane needs.
    const int skip = std::max(side_ / 32, 1);
    const double* times = times_.data() + 1;
    const double centre_time = times[map_.row(centre_y)[centre_x]];
    double n = 0, sx = 0, sy = 0, st = 0, sxx = 0, sxy = 0, syy = 0, sxt = 0, syt = 0;
    for (int y = top; y < bottom; y += skip) {
      int64_t row_n = 0, row_x = 0, row_xx = 0;
      double row_t = 0, row_xt = 0;
      const int32_t* row = map_.row(y);
      for (int x = left; x < right; x += skip) {
        const double t = times[row[x]] - centre_time;
        if (std::isnan(t)) continue;
        const int64_t dx = x - centre_x;
        ++row_n, row_x += dx, row_xx += dx * dx, row_t += t, row_xt += dx * t;
      }
      const double dy = y - centre_y;
      n += row_n, sx += row_x, sxx += row_xx, st += row_t, sxt += row_xt;
      sy += dy * row_n, syy += dy * dy * row_n, sxy += dy * row_x, syt += dy * row_t;
    }
    if (n * skip * skip < kLeastTileCover * side_ * side_) return std::nullopt;
    const double xx = sxx - sx * sx / n, xy = sxy - sx * sy / n, yy = syy - sy * sy / n;
    const double xt = sxt - sx * st / n, yt = syt - sy * st / n, determinant = xx * yy - xy * xy;
    return Gradient{(yy * xt - xy * yt) / determinant, (xx * yt - xy * xt) / determinant};
  }

  const ArrivalMap& map_;
  int side_ = 0;
  bool crosses_all_ = false;
  bool too_short_ = false;
  // For frame -1 and then by frame: the middle of its step's time, or kEmpty unless the step is ordinary.
  Series times_ = {kEmpty};
};

// Evenly spread but on no grid (Roberts' R2 sequence), since a grid can fall in step with the staircase.
std::vector<Gradient> ScatteredGradients(const Tiles& tiles, Box bounds) {
  constexpr double kPlastic = 1.32471795724474602596;
  const double area_px = static_cast<double>(bounds.width) * bounds.height;
  const int count = std::max<double>(kLeastTilesTried, area_px / tiles.side() / tiles.side());
  std::vector<Gradient> gradients;
  // A wave that fills little of its bounds needs more tries.
  for (int i = 0; i < count || (i < 20 * count && gradients.size() < kLeastTilesTried / 2); ++i) {
    const int x = bounds.width * std::fmod(0.5 + i / kPlastic, 1);
    const int y = bounds.height * std::fmod(0.5 + i / (kPlastic * kPlastic), 1);
    if (const std::optional<Gradient> gradient = tiles.At(bounds.y + y, bounds.x + x))
      gradients.push_back(*gradient);
  }
  return gradients;
}

SpeedQuartiles SpeedOf(const std::vector<Gradient>& gradients) {
  Series lengths;
  for (const Gradient gradient : gradients) lengths.push_back(gradient.flat() ? 0 : gradient.length());
  const auto speed = [&lengths](double share) {
    const double frames_per_px = lengths.empty() ? 0 : Quantile<double>(lengths, share);
    return frames_per_px > 0 ? 1 / frames_per_px : kEmpty;
  };
  return {speed(0.75), speed(0.5), speed(0.25)};
}

void AddDirections(std::vector<Gradient> gradients, WaveSpread& spread) {
  constexpr double kSectorDeg = 360.0 / kSectors;
  std::erase_if(gradients, [](Gradient gradient) { return gradient.flat(); });
  std::array<std::vector<Gradient>, kSectors> sectors;
  Gradient mean;
  for (const Gradient gradient : gradients) {
    mean.x += gradient.x / gradient.length() / gradients.size();
    mean.y += gradient.y / gradient.length() / gradients.size();
    sectors[std::lround(DegreesOf(gradient.x, gradient.y) / kSectorDeg) % kSectors].push_back(gradient);
  }
  for (int i = 0; i < kSectors; ++i) {
    spread.sectors.push_back(
        {i * kSectorDeg, static_cast<double>(sectors[i].size()) / gradients.size(), SpeedOf(sectors[i])});
  }
  spread.coherence = std::min(mean.length(), 1.0);
  if (spread.coherence >= kLeastCoherence) {
    spread.direction_deg = DegreesOf(mean.x, mean.y);
  } else {
    spread.why_empty.push_back(
        fmt::format("no direction: the wave spreads many ways (coherence under {})", kLeastCoherence));
  }
}

std::vector<WaveSpread::Arrow> ArrowsOf(const Tiles& tiles, Box bounds) {
  const int longer_side = std::max(tiles.map_size().height, tiles.map_size().width);
  const int spacing = std::max({std::max(bounds.width, bounds.height) / kArrowsAcross, longer_side / 24, 1});
  std::vector<WaveSpread::Arrow> arrows;
  for (int y = bounds.y + bounds.height % spacing / 2 + spacing / 2; y < bounds.y + bounds.height;
       y += spacing) {
    for (int x = bounds.x + bounds.width % spacing / 2 + spacing / 2; x < bounds.x + bounds.width;
         x += spacing) {
      const std::optional<Gradient> gradient = tiles.At(y, x);
      if (!gradient || gradient->flat()) continue;
      arrows.push_back(
          {Point(x, y), Point(gradient->x / gradient->length(), gradient->y / gradient->length())});
    }
  }
  return arrows;
}

void AddSpeed(const ArrivalMap& map, WaveSpread& spread) {
  constexpr std::string_view kAllJumps = "most of the area is covered in jumps, with no front to follow";
  constexpr double kMostJumpShare = 0.9;
  const auto give_up = [&spread](std::string_view why) {
    spread.why_empty.push_back(fmt::format("no wave speed or direction: {}", why));
  };
  int growing = 0;
  double jumped_px = 0, waited_px = 0;
  for (const ArrivalMap::Step& step : map.steps()) {
    growing += step.px > 0 ? 1 : 0;
    jumped_px += step.kind == StepKind::kJump ? step.px : 0;
    waited_px += step.kind == StepKind::kAfterAWait ? step.px : 0;
  }
  if (growing < kLeastGrowingFrames) {
    give_up(fmt::format("only {} frames add to the mask, and it takes {}", growing, kLeastGrowingFrames));
    return;
  }
  const double grown_px = map.recruited_px() - map.steps()[map.first_arrival()].px;
  if (jumped_px > kMostJumpShare * grown_px) {
    give_up(kAllJumps);
    return;
  }
  const Tiles tiles(map);
  if (tiles.too_short()) {
    give_up(fmt::format("the front is seen to move under {} px", kLeastTimedPx));
    return;
  }
  const std::vector<Gradient> gradients = ScatteredGradients(tiles, map.bounds());
  if (gradients.size() < kLeastTiles) {
    give_up(
        2 * waited_px > grown_px
            ? "most of the area is covered while the masks are held or lost"
            : fmt::format("the area that the front crosses is too narrow for tiles of {} px", tiles.side()));
    return;
  }
  spread.speed = SpeedOf(gradients);
  if (std::isnan(spread.speed.median)) {
    spread.speed = {};
    give_up(kAllJumps);
    return;
  }
  spread.tile_px = tiles.side();
  if (std::isnan(spread.speed.q3))
    spread.why_empty.emplace_back("no upper quartile: a quarter of the area is covered in jumps");
  AddDirections(gradients, spread);
  spread.arrows = ArrowsOf(tiles, map.bounds());
}

void AddTimeToHalf(const ArrivalMap& map, WaveSpread& spread) {
  // Area does not grow evenly, so over a long wait a straight line would be a guess.
  constexpr double kLongestWait = 1.0 / 3;
  const std::vector<ArrivalMap::Step>& steps = map.steps();
  double left_px = spread.recruited_px / 2.0;
  const ArrivalMap::Step* step = &steps[map.first_arrival()];
  const double whole = steps.back().to - step->to;
  for (; step->px < left_px; ++step) left_px -= step->px;
  if (step->kind == StepKind::kFirst) {
    spread.why_empty.emplace_back("no time to half: the first mask already covers half the recruited area");
  } else if (step->kind == StepKind::kJump ||
             (step->kind == StepKind::kAfterAWait && step->to - step->from > kLongestWait * whole)) {
    spread.why_empty.emplace_back("no time to half: the masks jump past half the recruited area");
  } else {
    spread.periods_to_half = std::lerp(step->from, step->to, left_px / step->px);
  }
}

}  // namespace

double SpeedAt(const ArrivalMap& map, std::span<const SpeedProbe> probes) {
  // A line that lies nearly along the front meets it at a speed that says nothing of the wave.
  constexpr double kLeastCosine = 0.2;
  const Tiles tiles(map);
  std::vector<Gradient> whole, along_line;
  for (const auto& [at, along] : probes) {
    const int x = std::lround(at.x), y = std::lround(at.y);
    if (x < 0 || y < 0 || x >= map.size().width || y >= map.size().height) continue;
    const std::optional<Gradient> gradient = tiles.At(y, x);
    if (!gradient) continue;
    whole.push_back(*gradient);
    along_line.push_back(along ? Gradient{gradient->x * along->x + gradient->y * along->y, 0} : *gradient);
  }
  const double speed = SpeedOf(along_line).median;
  return kLeastCosine * speed <= SpeedOf(whole).median ? speed : kEmpty;
}

WaveSpread MeasureSpread(const ArrivalMap& map) {
  WaveSpread spread;
  if (map.steps().empty()) {
    spread.why_empty.emplace_back(map.has_masks() ? "no wave: the measured mask is empty in every frame"
                                                  : "no wave: the event has no masks");
    return spread;
  }
  spread.recruited_px = map.recruited_px();
  spread.first_arrival = map.first_arrival();
  spread.last_arrival = map.steps().size() - 1;
  if (spread.last_arrival == spread.first_arrival) {
    spread.why_empty.emplace_back("no wave speed, direction, origin or time to half: the mask never grows");
    return spread;
  }
  AddSpeed(map, spread);
  AddTimeToHalf(map, spread);
  spread.origins = FindOrigins(map);
  return spread;
}

}  // namespace swellgrid
