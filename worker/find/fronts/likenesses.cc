#include "worker/find/fronts/likenesses.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "worker/find/film/planes.h"

namespace swellgrid::finding {
namespace {

constexpr float kLongestShadowSec = 100;
// A band that brightens by more than this share is an indicator's.
constexpr float kBrightestShadow = 0.2F;
// A rim is no thicker than this, and changes the light by at least this share.
constexpr float kThickestRimMm = 0.5F, kFaintestRim = 0.05F;
constexpr float kThinLineMm = 0.24F;
// A front that goes one way at least so much is straight.
constexpr float kStraightOneWay = 0.93F;
// No tissue changes and recovers in turn more quickly.
constexpr float kQuickestTurnSec = 20;
constexpr float kThickestPipetteMm = 0.5F;
// Bands are looked for this long before and after the front.
constexpr float kBandsSec = 160;

// Its track is narrow, and it leaves no change behind. So may an indicator's bright band in a strip of
// tissue, but that fades more slowly than it came.
float LikenessToBubble(const SteadyFilm& film, const Sheet& sheet, const Traits& traits,
                       const TimeCourse& middle) {
  const float crossing = std::max(traits.width_mm, 0.4F) / film.cell_mm() * sheet.slope;
  float left = INFINITY;
  for (const float crossings : {1.0F, 1.5F}) {
    const float passed = crossings * crossing + 2 * sheet.course.width();
    left = std::min(left,
                    std::abs((sheet.course.At(passed) - sheet.course.At(-passed)) / sheet.course.change()));
  }
  // Across a corner of the view, only the mean width tells how narrow the track is.
  const float width_mm = std::min(traits.width_mm, 1.3F * traits.area_mm2 / (traits.travel_mm + 1e-3F));
  const float sudden_end = middle.change() > kFaintestRim
                               ? std::abs(middle.SteepestEdge(-1, -2 * crossing, 2 * crossing).steepness)
                               : INFINITY;
  return std::min({0.42F / (left + 1e-3F), 0.9F / width_mm, traits.one_way / 0.5F, sudden_end / 0.62F});
}

// It goes as it came, which tissue that recovers does not; and it is
// either about as long as its long, straight track is wide, or a straight band across all of a wide view.
float LikenessToShadow(const SteadyFilm& film, const Sheet& sheet, const Traits& traits,
                       const TimeCourse& course, float view_mm) {
  if (traits.one_way < 0.65F) return 0;
  const int reach = std::max(Rounded(kLongestShadowSec / film.tick_sec()), 10);
  std::vector<float> levels;
  for (int t = -reach; t <= reach; ++t) levels.push_back(course.At(t) - course.At(-reach));
  const float extreme = std::ranges::max(levels, {}, Square), most = std::abs(extreme);
  const auto is_changed = [&](float level) { return std::abs(level) >= most / 2; };
  const auto first = std::ranges::find_if(levels, is_changed) - levels.begin();
  const auto last = levels.rend() - std::find_if(levels.rbegin(), levels.rend(), is_changed) - 1;
  // The course against itself backwards, from well before the change to well after.
  const float centre = (first + last) / 2.0F - reach, half = (last - first) / 2.0F + 3 * course.width();
  if (!(most > 0) || centre + half > reach || std::abs(centre) > half) return 0;
  float unlike = INFINITY;
  for (const float middle : {centre - 0.33F, centre, centre + 0.33F}) {
    float sum = 0;
    for (int t = 1; t <= half; ++t) sum += std::abs(course.At(middle + t) - course.At(middle - t));
    unlike = std::min(unlike, sum / half / most);
  }
  const float length_in_widths = (last - first + 1) / sheet.slope * film.cell_mm() / traits.width_mm;
  const float blob = std::min({traits.straightness / 0.75F, length_in_widths / 0.5F, 2 / length_in_widths,
                               traits.travel_mm / (1.6F * traits.width_mm)});
  const bool band = traits.one_way > 0.96F && traits.area_mm2 > 0.85F * Square(view_mm) &&
                    traits.travel_mm > 3 && extreme < kBrightestShadow;
  const float sudden_end = std::abs(course.SteepestEdge(-1, -reach, reach).steepness);
  return std::min({0.1F / (unlike + 1e-3F), sudden_end / 0.65F, band ? 2 : blob});
}

// A rim that stops growing is still there afterwards, whereas a band of active tissue dies out. This is the
// change of the line's sign that is left just beyond the last arrivals, and not behind them, as a share of
// the course's.
float ShareLeftStanding(const TissueLight& light, const Sheet& sheet, int line_sign, float thickness_ticks) {
  const SteadyFilm& film = light.film();
  const int later = Rounded(sheet.last_tick + 2 * thickness_ticks + 10 / film.tick_sec());
  if (later >= light.ticks().end) return 0;
  FrontPoints last;
  last.AddSome(sheet.inside & (sheet.arrival >= QuantileOf(sheet.arrival, sheet.inside, 0.9)), sheet.arrival,
               {}, 80);
  const auto change_at = [&](int ahead) {
    std::vector<float> changes;
    for (const auto& [at, arrival] : last.points) {
      const cv::Point2f slope(sheet.slope_x(at), sheet.slope_y(at)), way = slope / (cv::norm(slope) + 1e-6);
      const cv::Point cell = sheet.box.tl() + at + cv::Point(way * ahead);
      if (!cv::Rect({}, film.cells()).contains(cell)) continue;
      float before = 0, after = 0;
      light.Read(cell, std::max(Rounded(arrival - 4 * thickness_ticks), light.ticks().start), 1, &before);
      light.Read(cell, later, 1, &after);
      changes.push_back(line_sign * (after - before) / std::max(before, film.dim()));
    }
    return MedianOf(changes);
  };
  const int reach = Rounded(1.5 * thickness_ticks / sheet.slope) + 2;
  float most = 0;
  for (int ahead = -1; ahead <= reach; ++ahead) most = std::max(most, change_at(ahead));
  return (most - std::max(change_at(-reach), 0.0F)) / std::abs(sheet.course.change());
}

// A line with two sharp sides, which is either left standing, or thin and dark. Only an indicator shows a
// wave as so thin a band, and that is bright.
float LikenessToRim(const TissueLight& light, const Sheet& sheet) {
  const float ticks_per_mm = sheet.slope / light.film().cell_mm();
  float likeness = 0;
  // The sheet may have followed either side.
  for (const int side : {-1, 1}) {
    const OtherEdge other = sheet.course.SteepestEdge(-1, 0, side * 1.2F * kThickestRimMm * ticks_per_mm);
    const float thickness_mm = std::abs(other.ticks) / ticks_per_mm + 1e-3F,
                sharpness = std::abs(other.steepness);
    const int line_sign = side * sheet.sign;
    if (line_sign < 0) likeness = std::max(likeness, std::min(sharpness / 0.6F, kThinLineMm / thickness_mm));
    const float line = std::min(sharpness / 0.3F, kThickestRimMm / thickness_mm);
    if (line > 1)
      likeness =
          std::max(likeness,
                   std::min(line, ShareLeftStanding(light, sheet, line_sign, std::abs(other.ticks)) / 0.35F));
  }
  return std::min(likeness, std::abs(sheet.course.change()) / kFaintestRim);
}

// The nearest edge before (-1) or after (1) the course's own that goes the other way and is half as steep.
float TicksToTurn(const TimeCourse& course, int side, int reach) {
  for (int t = 0; t < reach; ++t) {
    if (course.SteepestEdge(-1, side * t, side * (t + 1)).steepness < -0.5F)
      return std::abs(course.SteepestEdge(-1, side * t, side * (t + 2 * course.width())).ticks);
  }
  return static_cast<float>(reach);
}

// Under bands the light goes up and down in turn, each time as steeply as the last and after about as long. A
// train of waves may do so too, but it leaves the tissue time to rest, and its fronts are seldom straight.
float LikenessToBands(const SteadyFilm& film, const Traits& traits, const TimeCourse& course, int reach,
                      float view_mm) {
  const float turn = std::max(std::min(TicksToTurn(course, -1, reach), TicksToTurn(course, 1, reach)), 1.0F);
  std::vector<float> edges;
  for (const int side : {-1, 1}) {
    OtherEdge edge;
    float least = 1;
    for (const int way : {-1, 1, -1}) {
      edge = course.SteepestEdge(way, edge.ticks + 0.5F * side * turn, edge.ticks + 2.2F * side * turn);
      least = std::min({least, std::abs(edge.steepness), 1 / (std::abs(edge.steepness) + 1e-3F)});
      edges.push_back(least);
    }
  }
  // Three in a row beside its own, on either side of it.
  std::ranges::sort(edges, std::greater());
  const float restless = std::max(kQuickestTurnSec / (turn * film.tick_sec()), course.width() / turn / 0.2F);
  // Light falls on all of the view, so what fills it is held to less.
  const float least_steepness =
      traits.area_mm2 > 0.7F * Square(view_mm) || traits.one_way > kStraightOneWay ? 0.62F : 0.82F;
  return Square(
      std::min(edges[2] / least_steepness, std::max(restless, Square(traits.one_way / kStraightOneWay))));
}

// It sweeps one way over all of the view, and mixes as it goes, so that its edge widens. A wave's stays
// sharp.
float LikenessToSolution(const TissueLight& light, const Sheet& sheet, const Traits& traits, float view_mm) {
  if (traits.area_mm2 < 0.85F * Square(view_mm) || traits.one_way < 0.85F) return 0;
  const auto width_between = [&](double from, double to) {
    FrontPoints front{sheet.sign, sheet.course.width()};
    front.AddSome(sheet.inside & (sheet.arrival >= QuantileOf(sheet.arrival, sheet.inside, from)) &
                      (sheet.arrival <= QuantileOf(sheet.arrival, sheet.inside, to)),
                  sheet.arrival, sheet.box.tl(), 300);
    return TimeCourse(light, front, Rounded(8 * front.width) + 3).width();
  };
  return std::min(width_between(0.7, 1) / width_between(0, 0.3) / 1.28F, traits.travel_mm / 3);
}

// A thin, straight and dark line that comes in over the view's edge.
float LikenessToPipette(const SteadyFilm& film, const Sheet& sheet, const Traits& traits) {
  const cv::Rect reached = cv::boundingRect(sheet.inside) + sheet.box.tl();
  const cv::Rect within({1, 1}, film.cells() - cv::Size(2, 2));
  if ((reached & within) == reached || sheet.sign > 0) return 0;
  return std::min({kThickestPipetteMm / traits.width_mm, traits.straightness / 0.7F,
                   traits.travel_mm / (2 * traits.width_mm), -sheet.course.change() / (2 * kFaintestRim)});
}

}  // namespace

absl::StatusOr<Likenesses> LikenessesOf(SteadyFilm& film, const Sheet& sheet, const Traits& traits,
                                        float view_mm) {
  const int reach = std::max(Rounded(kBandsSec / film.tick_sec()), 10);
  // Along the middle of the track, where a round thing takes the same time to pass.
  const cv::Mat1f depth = DistanceFrom(~sheet.inside);
  FrontPoints middle{sheet.sign, sheet.course.width()};
  middle.AddSome(sheet.inside & (depth >= QuantileOf(depth, sheet.inside, 0.8)), sheet.arrival,
                 sheet.box.tl(), 200);
  const cv::Range ticks = film.Clipped(sheet.Ticks(reach + 2));
  SG_RETURN_IF_ERROR(film.Hold(ticks));
  const TissueLight light(film, ticks, &Tick::sudden_lamp);
  const TimeCourse course(light, middle, reach);
  return Likenesses{LikenessToBubble(film, sheet, traits, course),
                    LikenessToShadow(film, sheet, traits, course, view_mm),
                    LikenessToRim(light, sheet),
                    LikenessToBands(film, traits, course, reach, view_mm),
                    LikenessToPipette(film, sheet, traits),
                    LikenessToSolution(light, sheet, traits, view_mm)};
}

}  // namespace swellgrid::finding
