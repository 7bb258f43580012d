#include "worker/science/wave_spread.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "worker/measure/quantile.h"
#include "worker/science/origins.h"

namespace swellgrid {
namespace {

constexpr double kTileMm = 0.2;
// The map is a staircase, and a plane through too few of its steps has the wrong slope.
constexpr double kLeastStepsInTile = 3;
constexpr double kLeastTilePx = 6;
constexpr double kLeastTileCover = 0.8;
constexpr int kLeastTilesTried = 600;
constexpr size_t kLeastTiles = 12;
// Counting the first, whose pixels are left out of the planes: they arrived at some unknown time before it.
constexpr int kLeastGrowingFrames = 4;
constexpr int kSectors = 12;
constexpr int kArrowsAcross = 12;

// What one pass over the map tells.
struct Survey {
  // By event frame: the pixels that it is the first to cover.
  std::vector<int64_t> new_px;
  // Neighbours in a row or a column that are both covered, and not by the same frame.
  int64_t steps = 0;
  Box bounds;
};

Survey SurveyOf(const ArrivalMap& map) {
  Survey survey;
  int left = map.size.width, right = 0, top = map.size.height, bottom = 0;
  for (int y = 0; y < map.size.height; ++y) {
    const int32_t *row = map.row(y), *above = map.row(std::max(y - 1, 0));
    for (int begin = 0, end = 0; begin < map.size.width; begin = end) {
      const int32_t frame = row[begin];
      end =
          std::find_if(row + begin, row + map.size.width, [frame](int32_t other) { return other != frame; }) -
          row;
      if (frame < 0) continue;
      if (frame >= std::ssize(survey.new_px)) survey.new_px.resize(frame + 1);
      survey.new_px[frame] += end - begin;
      survey.steps += begin > 0 && row[begin - 1] >= 0 ? 1 : 0;
      left = std::min(left, begin), right = std::max(right, end), top = std::min(top, y), bottom = y + 1;
    }
    int steps = 0;
#pragma omp simd reduction(+ : steps)
    for (int x = 0; x < map.size.width; ++x)
      steps += static_cast<int>(row[x] != above[x]) & static_cast<int>((row[x] | above[x]) >= 0);
    survey.steps += steps;
  }
  survey.bounds = {left, top, right - left, bottom - top};
  return survey;
}

// In frames per pixel.
struct Gradient {
  double x = 0;
  double y = 0;

  double length() const { return std::hypot(x, y); }
  // Rounding leaves a trace of a slope on a flat tile.
  bool flat() const { return length() < 1e-9; }
};

double DegreesOf(double x, double y) {
  return std::fmod(std::atan2(-y, x) * 180 / std::numbers::pi + 360, 360);
}

// Least-squares planes through square tiles of the map.
struct Tiles {
  const ArrivalMap& map;
  int side = 0;
  int32_t first_arrival = 0;

  // Nothing where too little of the tile was reached after the first arrival.
  std::optional<Gradient> At(int centre_y, int centre_x) const {
    if (map.row(centre_y)[centre_x] <= first_arrival) return std::nullopt;
    const int top = std::max(centre_y - side / 2, 0),
              bottom = std::min(centre_y - side / 2 + side, map.size.height);
    const int left = std::max(centre_x - side / 2, 0),
              right = std::min(centre_x - side / 2 + side, map.size.width);
    // A large tile holds far more pixels than a plane needs.
    const int skip = std::max(side / 32, 1);
    const int64_t centre_frame = map.row(centre_y)[centre_x];
    double n = 0, sx = 0, sy = 0, st = 0, sxx = 0, sxy = 0, syy = 0, sxt = 0, syt = 0;
    for (int y = top; y < bottom; y += skip) {
      int64_t row_n = 0, row_x = 0, row_xx = 0, row_t = 0, row_xt = 0;
      for (int x = left; x < right; x += skip) {
        if (map.row(y)[x] <= first_arrival) continue;
        const int64_t dx = x - centre_x, t = map.row(y)[x] - centre_frame;
        ++row_n, row_x += dx, row_xx += dx * dx, row_t += t, row_xt += dx * t;
      }
      const double dy = y - centre_y;
      n += row_n, sx += row_x, sxx += row_xx, st += row_t, sxt += row_xt;
      sy += dy * row_n, syy += dy * dy * row_n, sxy += dy * row_x, syt += dy * row_t;
    }
    if (n * skip * skip < kLeastTileCover * side * side) return std::nullopt;
    const double xx = sxx - sx * sx / n, xy = sxy - sx * sy / n, yy = syy - sy * sy / n;
    const double xt = sxt - sx * st / n, yt = syt - sy * st / n, determinant = xx * yy - xy * xy;
    return Gradient{(yy * xt - xy * yt) / determinant, (xx * yt - xy * xt) / determinant};
  }
};

int TileSide(const ArrivalMap& map, const Survey& survey, const WaveSpread& spread) {
  // A curve of unit length parts 4/π pairs of neighbours, on average over its directions.
  const double grown_px = spread.recruited_px - survey.new_px[spread.first_arrival];
  const double step_px = grown_px * 4 / std::numbers::pi / std::max<int64_t>(survey.steps, 1);
  const double usual_px = std::min(kTileMm * map.px_per_mm, std::sqrt(grown_px) / 5);
  return std::lround(
      std::min<double>(std::max({usual_px, kLeastStepsInTile * step_px, kLeastTilePx}), 2 * kMaxFrameSide));
}

// Evenly spread but on no grid (Roberts' R2 sequence), since a grid can fall in step with the staircase.
std::vector<Gradient> ScatteredGradients(const Tiles& tiles, Box bounds) {
  constexpr double kPlastic = 1.32471795724474602596;
  const double area_px = static_cast<double>(bounds.width) * bounds.height;
  const int count = std::max<double>(kLeastTilesTried, area_px / tiles.side / tiles.side);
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
  const int longer_side = std::max(tiles.map.size.height, tiles.map.size.width);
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

void AddSpeed(const ArrivalMap& map, const Survey& survey, WaveSpread& spread) {
  const auto give_up = [&spread](std::string_view why) {
    spread.why_empty.push_back(fmt::format("no wave speed or direction: {}", why));
  };
  const auto growing =
      std::count_if(survey.new_px.begin(), survey.new_px.end(), [](int64_t px) { return px > 0; });
  if (growing < kLeastGrowingFrames) {
    give_up(fmt::format("only {} frames add to the mask, and it takes {}", growing, kLeastGrowingFrames));
    return;
  }
  const Tiles tiles{map, TileSide(map, survey, spread), spread.first_arrival};
  const std::vector<Gradient> gradients = ScatteredGradients(tiles, survey.bounds);
  if (gradients.size() < kLeastTiles) {
    give_up(fmt::format("the area that the front crosses is too narrow for tiles of {} px", tiles.side));
    return;
  }
  spread.speed = SpeedOf(gradients);
  if (std::isnan(spread.speed.median)) {
    spread.speed = {};
    give_up("most of the area is covered in jumps, with no front to follow");
    return;
  }
  spread.tile_px = tiles.side;
  if (std::isnan(spread.speed.q3))
    spread.why_empty.emplace_back("no upper quartile: a quarter of the area is covered in jumps");
  AddDirections(gradients, spread);
  spread.arrows = ArrowsOf(tiles, survey.bounds);
}

void AddTimeToHalf(const Survey& survey, WaveSpread& spread) {
  double left_px = spread.recruited_px / 2.0;
  int frame = spread.first_arrival;
  while (survey.new_px[frame] < left_px) left_px -= survey.new_px[frame++];
  if (frame > spread.first_arrival) {
    spread.frames_to_half = frame - 1 + left_px / survey.new_px[frame];
  } else {
    spread.why_empty.emplace_back("no time to half: the first mask already covers half the recruited area");
  }
}

}  // namespace

WaveSpread MeasureSpread(const ArrivalMap& map) {
  WaveSpread spread;
  const Survey survey = map.frames.empty() ? Survey() : SurveyOf(map);
  if (survey.new_px.empty()) {
    spread.why_empty.emplace_back(map.frames.empty() ? "no wave: the event has no masks"
                                                     : "no wave: the measured mask is empty in every frame");
    return spread;
  }
  for (const int64_t px : survey.new_px) spread.recruited_px += px;
  while (survey.new_px[spread.first_arrival] == 0) ++spread.first_arrival;
  spread.last_arrival = survey.new_px.size() - 1;
  if (spread.last_arrival == spread.first_arrival) {
    spread.why_empty.emplace_back("no wave speed, direction, origin or time to half: the mask never grows");
    return spread;
  }
  AddSpeed(map, survey, spread);
  AddTimeToHalf(survey, spread);
  spread.origins = FindOrigins(map, spread.recruited_px);
  return spread;
}

}  // namespace swellgrid
