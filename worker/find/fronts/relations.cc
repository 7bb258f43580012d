#include "worker/find/fronts/relations.h"

#include <algorithm>

#include "worker/find/film/planes.h"

namespace swellgrid::finding {
namespace {

// A front that was hidden is recognised up to this far on.
constexpr float kLongestHiddenMm = 1;
// Tissue cannot carry another wave sooner.
constexpr float kRefractorySec = 50;
// A wave's later phases and its recovery come within this time.
constexpr float kLastPhaseSec = 600;
// Swelling tissue pushes its surroundings about this far off.
constexpr float kSideEffectMm = 1;

// Whether `later` starts a little beyond where `earlier` was last seen, when that would have got there.
bool GoesOn(const SteadyFilm& film, const Sheet& earlier, const Sheet& later, float slack) {
  FrontPoints start;
  start.AddSome(later.inside & (later.arrival <= QuantileOf(later.arrival, later.inside, 0.05)),
                later.arrival, later.box.tl(), 20);
  const FrontPoints before = earlier.Sample(1500);
  const auto follows = [&](const FrontPoints::Point& point) {
    const auto distance_of = [&](const FrontPoints::Point& other) {
      return cv::norm(other.cell - point.cell);
    };
    const FrontPoints::Point nearest = std::ranges::min(before.points, {}, distance_of);
    const cv::Point at = nearest.cell - earlier.box.tl(), way = point.cell - nearest.cell;
    const float travel = distance_of(nearest) * earlier.slope;
    const bool ahead = earlier.slope_x(at) * way.x + earlier.slope_y(at) * way.y > 0.5F * travel;
    return ahead && distance_of(nearest) * film.cell_mm() < kLongestHiddenMm &&
           std::abs(point.tick - nearest.tick - travel) < 0.3F * travel + slack / 2;
  };
  return 2 * std::ranges::count_if(start.points, follows) > std::ssize(start.points);
}

}  // namespace

bool Meet(const SteadyFilm& film, const Sheet& a, const Sheet& b) {
  const float reach = std::max<float>(kLookAheadMm / film.cell_mm(), 3);
  const float slack = 2 * std::max(a.course.width(), b.course.width()) + 1,
              slope = std::max(a.slope, b.slope);
  const float pause = std::max(a.first_tick - b.last_tick, b.first_tick - a.last_tick);
  if (a.sign != b.sign || pause > slack + slope * kLongestHiddenMm / film.cell_mm()) return false;
  if (a.first_tick < b.first_tick ? GoesOn(film, a, b, slack) : GoesOn(film, b, a, slack)) return true;
  const cv::Rect shared = a.box & b.box;
  if (shared.empty()) return false;
  const cv::Mat1f distance = DistanceFrom(a.inside);
  int touching = 0, agreeing = 0;
  for (int y = shared.y; y < shared.br().y; ++y) {
    for (int x = shared.x; x < shared.br().x; ++x) {
      const cv::Point in_a = cv::Point(x, y) - a.box.tl();
      const std::optional<float> arrival = b.ArrivalAt({x, y});
      if (!arrival || distance(in_a) > reach) continue;
      ++touching;
      if (std::abs(*arrival - a.arrival(in_a)) < slack + slope * distance(in_a)) ++agreeing;
    }
  }
  return agreeing > 0.6 * touching;
}

bool IsPartOf(const SteadyFilm& film, const FrontPoints& follower, const Sheet& wave) {
  std::vector<float> lags, arrivals;
  for (const FrontPoints::Point& point : follower.points) {
    const std::optional<float> arrival = wave.ArrivalAt(point.cell);
    if (!arrival) continue;
    lags.push_back(point.tick - *arrival);
    arrivals.push_back(*arrival);
  }
  if (2 * lags.size() < follower.points.size()) return false;
  const float lag = MedianOf(lags), lag_sec = lag * film.tick_sec();
  const float earliest = follower.sign == wave.sign ? -2 * std::max(follower.width, wave.course.width()) : 0;
  if (lag < earliest || lag_sec > kLastPhaseSec) return false;
  if (lag_sec < kRefractorySec) return true;
  // A second wave may take the first one's path, but then it looks the same too.
  const bool same_sign = follower.sign == wave.sign, as_sharp = follower.width < 2.5F * wave.course.width();
  if (same_sign == as_sharp) return !same_sign;
  return RobustDeviation(lags) < 0.5F * RobustDeviation(arrivals) + 0.5F * follower.width;
}

bool IsSideEffectOf(const SteadyFilm& film, const Sheet& sheet, const Sheet& wave) {
  const float slack = kRefractorySec / film.tick_sec();
  const float share = std::abs(sheet.course.change() / wave.course.change());
  const bool faint = share < (sheet.course.width() > 3 * wave.course.width() ? 0.6F : 0.1F);
  const bool unlike = sheet.sign != wave.sign || sheet.course.width() > 2 * wave.course.width();
  const bool echo = sheet.sign != wave.sign && share < 1 && sheet.course.width() > 1.5F * wave.course.width();
  if (!faint && !echo && !(unlike && 2 * sheet.area < wave.area)) return false;
  cv::Mat1b ground(film.cells(), 0);
  wave.inside.copyTo(ground(wave.box));
  const float middle = QuantileOf(sheet.arrival, sheet.inside, 0.5);
  return middle > wave.first_tick - slack && middle < wave.last_tick + 3 * slack &&
         QuantileOf(DistanceFrom(ground)(sheet.box), sheet.inside, 0.5) * film.cell_mm() < kSideEffectMm;
}

}  // namespace swellgrid::finding
