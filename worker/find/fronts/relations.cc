#include "worker/find/fronts/relations.h"

#include <algorithm>

#include "worker/find/film/planes.h"

namespace swellgrid::finding {
namespace {

// A front that was hidden is recognised up to this far on.
constexpr float kLongestHiddenMm = 1;
// A front that goes down into a fold of the cortex comes up on its other side within this time.
constexpr float kLongestFoldSec = 45;
// Tissue cannot carry another wave sooner.
constexpr float kRefractorySec = 50;
// A wave's later phases and its recovery come within this time.
constexpr float kLastPhaseSec = 600;
// Swelling tissue pushes its surroundings about this far off.
constexpr float kSideEffectMm = 1;

// Whether `later` starts a little beyond where `earlier` was last seen, when that would have got there or up
// to `delay` ticks after.
bool GoesOn(const SteadyFilm& film, const Sheet& earlier, const Sheet& later, float slack, float delay) {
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
    const float late = point.tick - nearest.tick - travel, error = 0.3F * travel + slack / 2;
    return ahead && distance_of(nearest) * film.cell_mm() < kLongestHiddenMm && late > -error &&
           late < error + delay;
  };
  return 2 * std::ranges::count_if(start.points, follows) > std::ssize(start.points);
}

// Whether they arrive together where they touch, or one goes on from the other.
bool AreOneFront(const SteadyFilm& film, const Sheet& a, const Sheet& b, float delay) {
  const float reach = std::max<float>(kLookAheadMm / film.cell_mm(), 3);
  const float slack = 2 * std::max(a.course.width(), b.course.width()) + 1,
              slope = std::max(a.slope, b.slope);
  const float pause = std::max(a.first_tick - b.last_tick, b.first_tick - a.last_tick);
  if (pause > delay + slack + slope * kLongestHiddenMm / film.cell_mm()) return false;
  if (a.first_tick < b.first_tick ? GoesOn(film, a, b, slack, delay) : GoesOn(film, b, a, slack, delay))
    return true;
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

}  // namespace

double GroundAdded(const Sheet& sheet, const Sheet& other) {
  const FrontPoints front = sheet.Sample(500);
  const auto is_new = [&](const FrontPoints::Point& point) { return !other.ArrivalAt(point.cell); };
  return static_cast<double>(std::ranges::count_if(front.points, is_new)) * sheet.area /
         std::ssize(front.points);
}

absl::StatusOr<bool> Extends(SteadyFilm& film, const Sheet& sheet, const Sheet& wave) {
  if (GroundAdded(sheet, wave) > wave.area) return true;
  FrontPoints added{wave.sign, wave.course.width(), sheet.Sample(2000).points};
  std::erase_if(added.points, [&](const FrontPoints::Point& point) { return wave.ArrivalAt(point.cell); });
  if (added.points.empty()) return false;
  const int reach = Rounded(8 * added.width) + 3;
  const cv::Range ticks = film.Clipped(added.Ticks(reach + 2));
  SG_RETURN_IF_ERROR(film.Hold(ticks));
  return std::ranges::any_of(kLampEstimates, [&](const auto lamp) {
    const TimeCourse course(TissueLight(film, ticks, lamp), added, reach);
    return course.width() < 1.7F * added.width && course.steepness() > 0.33F * wave.course.steepness();
  });
}

bool Meet(const SteadyFilm& film, const Sheet& a, const Sheet& b) {
  return a.sign == b.sign && AreOneFront(film, a, b, 0);
}

bool AreRegionsOfOneWave(const SteadyFilm& film, const Sheet& a, const Sheet& b) {
  const auto within = [](float x, float y, float factor) { return x < factor * y && y < factor * x; };
  const Sheet &larger = a.area >= b.area ? a : b, &smaller = a.area >= b.area ? b : a;
  return within(a.course.width(), b.course.width(), 1.5F) && within(a.slope, b.slope, 2) &&
         within(std::abs(a.course.change()), std::abs(b.course.change()), 4) &&
         GroundAdded(smaller, larger) > 0.8 * smaller.area &&
         AreOneFront(film, a, b, a.sign == b.sign ? kLongestFoldSec / film.tick_sec() : 0);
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
  // So does its leading edge, where it is a later phase of the first that was followed.
  const std::optional<TimeCourse> leading = wave.course.FromEarlierEdge();
  if (!same_sign && leading && follower.width < std::min(2 * leading->width(), 0.6F * wave.course.width()))
    return false;
  return RobustDeviation(lags) < 0.5F * RobustDeviation(arrivals) + 0.5F * follower.width;
}

bool MayBeRecovery(const SteadyFilm& film, const Sheet& sheet) {
  return sheet.course.SteepestEdge(-1, -kRefractorySec / film.tick_sec(), 0).steepness < -0.7F;
}

bool IsSideEffectOf(const SteadyFilm& film, const Sheet& sheet, const Sheet& wave) {
  const float slack = kRefractorySec / film.tick_sec();
  const float share = std::abs(sheet.course.change() / wave.course.change());
  const bool faint = share < (sheet.course.width() > 3 * wave.course.width() ? 0.6F : 0.1F);
  const bool unlike = sheet.sign != wave.sign || sheet.course.width() > 2 * wave.course.width();
  const float slower = sheet.course.width() / wave.course.width();
  const bool echo = sheet.sign != wave.sign && slower > 1.5F && share < (slower > 4 ? 2 : 1);
  if (!faint && !echo && !(unlike && 2 * sheet.area < wave.area)) return false;
  cv::Mat1b ground(film.cells(), 0);
  wave.inside.copyTo(ground(wave.box));
  const float middle = QuantileOf(sheet.arrival, sheet.inside, 0.5);
  return middle > wave.first_tick - slack && middle < wave.last_tick + 3 * slack &&
         QuantileOf(DistanceFrom(ground)(sheet.box), sheet.inside, 0.5) * film.cell_mm() < kSideEffectMm;
}

}  // namespace swellgrid::finding
