#include "worker/find/fronts/verdict.h"

#include <array>
#include <functional>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "worker/find/film/planes.h"

namespace swellgrid::finding {
namespace {

// In a view too small for these, a share of the view takes their place.
constexpr float kLeastAreaMm2 = 0.3F, kLeastTravelMm = 0.35F, kLeastWidthMm = 0.25F, kLeastSpanSec = 5;
constexpr float kLeastChange = 0.005F;
constexpr float kLeastProminence = 2.5F;
// How much the light is taken to vary by itself, in a film too short to show it.
constexpr float kAssumedUnrest = 0.006F;
// Most of a wave's later phases come within this time.
constexpr float kAftermathSec = 200;
constexpr float kLongestShadowSec = 100;
// A wave goes one way over this distance, but at its origins and where fronts meet.
constexpr double kOrderlyMm = 0.35;

// What is measured of a sheet, in mm and seconds.
struct Traits {
  float area_mm2 = 0;
  float mm_per_min = 0;
  // Between the arrivals that a twentieth of the area is before and after.
  float span_ticks = 0;
  float travel_mm = 0;
  // Of the widest disc that fits in it.
  float width_mm = 0;

  // 1 if the front goes one way everywhere, 0 if it goes all ways.
  float one_way = 0;
  // The same within each neighbourhood, on average.
  float orderly = 0;
  // The share of the area that is reached in the busiest fifth of its time.
  float bunched = 0;
  // Its width, over that of the straight strip with the same spread. A bent track has less than 1.
  float straightness = 0;
  // The change where it came late, over that where it came early.
  float kept_gain = 0;
};

float BunchedShare(const Sheet& sheet, float first, float last) {
  std::array<int, 20> areas{};
  for (const FrontPoints::Point& point : sheet.Sample(2000).points) {
    const float place = (point.tick - first) / (last - first + 1e-3F) * areas.size();
    if (place >= 0 && place < areas.size()) ++areas[static_cast<size_t>(place)];
  }
  std::ranges::sort(areas, std::greater());
  return std::accumulate(areas.begin(), areas.begin() + 4, 0.0F) /
         std::accumulate(areas.begin(), areas.end(), 1.0F);
}

// The share of its change that is there with only the whole view's lamp taken out. Correcting each
// neighbourhood can make up a change beside a real one.
absl::StatusOr<float> UncorrectedShare(SteadyFilm& film, const Sheet& sheet) {
  const FrontPoints front = sheet.Sample(150);
  const int reach = Rounded(4 * front.width) + 3;
  const cv::Range ticks = film.Clipped(front.Ticks(reach + 2));
  SG_RETURN_IF_ERROR(film.Hold(ticks));
  float share = 0;
  for (const auto lamp : {&Tick::lamp, &Tick::sudden_lamp})
    share = std::max(
        share, TimeCourse(TissueLight(film, ticks, lamp), front, reach).change() / sheet.course.change());
  return share;
}

Traits TraitsOf(const SteadyFilm& film, const Sheet& sheet) {
  const float cell_mm = film.cell_mm();
  const auto arrival_at = [&](double share) { return QuantileOf(sheet.arrival, sheet.inside, share); };
  Traits traits{sheet.area * Square(cell_mm), sheet.MmPerMin(film), arrival_at(0.95) - arrival_at(0.05)};
  traits.travel_mm =
      std::min<float>(traits.span_ticks / sheet.slope, std::hypot(sheet.box.width, sheet.box.height)) *
      cell_mm;
  // The view's edge may cut a wave anywhere, so it is no edge here.
  traits.width_mm =
      (2 * std::min<float>(QuantileOf(DistanceFrom(~sheet.inside), sheet.inside, 0.98), 1e4) - 1) * cell_mm;
  cv::Mat1f slopes;
  cv::magnitude(sheet.slope_x, sheet.slope_y, slopes);
  slopes += 1e-6;
  const cv::Mat1f way_x = sheet.slope_x / slopes, way_y = sheet.slope_y / slopes;
  traits.one_way =
      static_cast<float>(std::hypot(cv::mean(way_x, sheet.inside)[0], cv::mean(way_y, sheet.inside)[0]));
  cv::Mat1f weights, agreement;
  sheet.inside.convertTo(weights, CV_32F);
  const double nearby = std::min(kOrderlyMm / cell_mm, std::sqrt(sheet.area) / 8);
  cv::magnitude(LocalMean(way_x, weights, nearby), LocalMean(way_y, weights, nearby), agreement);
  traits.orderly = static_cast<float>(cv::mean(agreement, sheet.inside)[0]);
  traits.bunched = BunchedShare(sheet, arrival_at(0.05), arrival_at(0.95));
  const cv::Moments moments = cv::moments(sheet.inside, true);
  const double across =
      (moments.mu20 + moments.mu02 - std::hypot(moments.mu20 - moments.mu02, 2 * moments.mu11)) / 2;
  traits.straightness =
      traits.width_mm / static_cast<float>(std::sqrt(12 * std::max(across, 0.0) / moments.m00 + 1) * cell_mm);
  const float early = QuantileOf(sheet.gain, sheet.inside & (sheet.arrival <= arrival_at(0.15)), 0.5);
  traits.kept_gain =
      QuantileOf(sheet.gain, sheet.inside & (sheet.arrival >= arrival_at(0.6)), 0.5) / std::max(early, 0.01F);
  return traits;
}

// The step in a block's light as the front passes, over its steps at other times. A step is the difference
// between the means of `length` ticks before and after. Nothing if there are too few other times.
std::optional<float> StepOverOthers(const SteadyFilm& film, cv::Range ticks, cv::Point block, int arrival,
                                    int length, int gap) {
  std::vector<float> sums = {0}, others;
  const float start = film[ticks.start].blocks(block) - film[ticks.start].sudden_lamp;
  for (int t = ticks.start; t < ticks.end; ++t)
    sums.push_back(sums.back() + film[t].blocks(block) - film[t].sudden_lamp - start);
  const auto mean = [&](int first) {
    const int begin = std::clamp(first - ticks.start, 0, ticks.size() - 1);
    const int end = std::clamp(first + length - ticks.start, begin + 1, ticks.size());
    return (sums[end] - sums[begin]) / (end - begin);
  };
  const auto step = [&](int t) { return mean(t + gap) - mean(t - gap - length + 1); };
  const int reach = gap + length, own = reach + 2 * gap;
  // In a film that is short for such steps, the wave's later phases would be most of the others.
  const int own_after =
      ticks.size() < 24 * reach ? std::max(own, Rounded(kAftermathSec / film.tick_sec())) : own;
  for (int t = ticks.start + reach; t + reach < ticks.end; t += (length + 1) / 2) {
    if (t < arrival - own || t > arrival + own_after) others.push_back(step(t));
  }
  if (others.size() < 16) return std::nullopt;
  const float usual = MedianOf(others);
  return (step(arrival) - usual) / (RobustDeviation(others) + 1e-6F);
}

// How far the front stands out from what the same places do at other times, on the time scale at which it
// stands out most. Infinite if the film is too short to tell.
absl::StatusOr<float> Prominence(SteadyFilm& film, const FrontPoints& front) {
  const int gap = Rounded(front.width + 0.2);
  const cv::Range ticks = film.Clipped(front.Ticks(std::min(60 * gap + 30, 250)));
  SG_RETURN_IF_ERROR(film.Hold(ticks));
  float best = 0;
  for (const int length : {gap + 1, 4 * gap + 2}) {
    std::vector<float> ratios;
    for (const int i : SpreadOver({0, static_cast<int>(front.points.size())}, 24)) {
      const auto& [cell, tick] = front.points[i];
      const cv::Point block(cell.x / film.block_side(), cell.y / film.block_side());
      const std::optional<float> ratio = StepOverOthers(film, ticks, block, Rounded(tick), length, gap);
      if (ratio) ratios.push_back(front.sign * *ratio);
    }
    if (ratios.empty() && length == gap + 1) return INFINITY;
    best = std::max(best, MedianOf(ratios));
  }
  return best;
}

// Over 1 for a small thing that drifts by: its track is narrow, and it leaves no change behind.
float LikenessToBubble(const SteadyFilm& film, const Sheet& sheet, const Traits& traits) {
  const float crossing = std::max(traits.width_mm, 0.4F) / film.cell_mm() * sheet.slope;
  float left = INFINITY;
  for (const float crossings : {1.0F, 1.5F}) {
    const float passed = crossings * crossing + 2 * sheet.course.width();
    left = std::min(left,
                    std::abs((sheet.course.At(passed) - sheet.course.At(-passed)) / sheet.course.change()));
  }
  return std::min({0.42F / (left + 1e-3F), 0.9F / traits.width_mm, traits.one_way / 0.5F});
}

// Over 1 for a large thing that drifts by. It goes as it came, which tissue that recovers does not; and it is
// either about as long as its long, straight track is wide, or a straight band across all of a wide view.
absl::StatusOr<float> LikenessToShadow(SteadyFilm& film, const Sheet& sheet, const Traits& traits,
                                       float view_mm) {
  if (traits.one_way < 0.65F) return 0.0F;
  const int reach = std::max(Rounded(kLongestShadowSec / film.tick_sec()), 10);
  // Along the middle of the track, where a round thing takes the same time to pass.
  const cv::Mat1f depth = DistanceFrom(~sheet.inside);
  FrontPoints front{sheet.sign, sheet.course.width()};
  front.AddSome(sheet.inside & (depth >= QuantileOf(depth, sheet.inside, 0.8)), sheet.arrival, sheet.box.tl(),
                200);
  const cv::Range ticks = film.Clipped(front.Ticks(reach + 2));
  SG_RETURN_IF_ERROR(film.Hold(ticks));
  const TimeCourse course(TissueLight(film, ticks, &Tick::sudden_lamp), front, reach);
  std::vector<float> levels;
  for (int t = -reach; t <= reach; ++t) levels.push_back(course.At(t) - course.At(-reach));
  const float most = std::abs(std::ranges::max(levels, {}, Square));
  const auto is_changed = [&](float level) { return std::abs(level) >= most / 2; };
  const auto first = std::ranges::find_if(levels, is_changed) - levels.begin();
  const auto last = levels.rend() - std::find_if(levels.rbegin(), levels.rend(), is_changed) - 1;
  // The course against itself backwards, from well before the change to well after.
  const float centre = (first + last) / 2.0F - reach, half = (last - first) / 2.0F + 3 * course.width();
  if (!(most > 0) || centre + half > reach || std::abs(centre) > half) return 0.0F;
  float unlike = INFINITY;
  for (const float middle : {centre - 0.33F, centre, centre + 0.33F}) {
    float sum = 0;
    for (int t = 1; t <= half; ++t) sum += std::abs(course.At(middle + t) - course.At(middle - t));
    unlike = std::min(unlike, sum / half / most);
  }
  const float length_in_widths = (last - first + 1) / sheet.slope * film.cell_mm() / traits.width_mm;
  const float blob = std::min({traits.straightness / 0.75F, length_in_widths / 0.5F, 2 / length_in_widths,
                               traits.travel_mm / (1.6F * traits.width_mm)});
  const bool band =
      traits.one_way > 0.96F && traits.area_mm2 > 0.85F * Square(view_mm) && traits.travel_mm > 3;
  return std::min(0.1F / (unlike + 1e-3F), band ? 2 : blob);
}

}  // namespace

absl::StatusOr<Verdict> Judge(SteadyFilm& film, const Sheet& sheet, const cv::Mat1b& region,
                              SpeedRange speeds) {
  const Traits traits = TraitsOf(film, sheet);
  SG_ASSIGN_OR_RETURN(float prominence, Prominence(film, sheet.Sample(24)));
  if (std::isinf(prominence)) prominence = std::abs(sheet.course.change()) / kAssumedUnrest;
  const float view_mm = std::sqrt(static_cast<float>(cv::countNonZero(region))) * film.cell_mm();
  SG_ASSIGN_OR_RETURN(const float shadow, LikenessToShadow(film, sheet, traits, view_mm));
  SG_ASSIGN_OR_RETURN(const float uncorrected, UncorrectedShare(film, sheet));
  const float bubble = LikenessToBubble(film, sheet, traits);
  const float span_in_widths = traits.span_ticks / sheet.course.width();
  // A flash is fast, and swelling is gradual. The more it is either, the more clearly it must travel.
  const float least_span_in_widths =
      0.9F *
      std::max({1.0F, traits.mm_per_min / 6, std::min(sheet.course.width() * film.tick_sec() / 20, 2.0F)});
  // So too, the less tidy its front, the more it must stand out. A round wave has a tidiness of 0.65.
  const float tidiness = sheet.even_share * traits.orderly * (1 - traits.bunched);
  const float least_prominence = std::clamp(11 / std::sqrt(span_in_widths), kLeastProminence, 8.0F) *
                                 Square(Square(std::max(0.58F / tidiness, 1.0F)));
  // Each margin is 1 at its threshold, and more on the side of a wave.
  const std::pair<float, const char*> tests[] = {
      {speeds.fastest_mm_per_min / traits.mm_per_min,
       "It spreads too fast for a wave, as a flash or a change of solution does."},
      {traits.mm_per_min / speeds.slowest_mm_per_min, "It spreads too slowly for a wave."},
      {1 / bubble, "It is narrow and leaves no change behind, as a drifting bubble does."},
      {1 / shadow, "It drifts straight on and goes as it came, as a shadow or a large bubble does."},
      {std::max(traits.kept_gain / 0.5F, traits.travel_mm / 1.2F),
       "It fades as it spreads, as a puff that only diffuses does."},
      {traits.area_mm2 / std::min(kLeastAreaMm2, 0.3F * Square(view_mm)), "It covers too little tissue."},
      {traits.width_mm / std::min(kLeastWidthMm, 0.3F * view_mm),
       "It is too narrow, as the edge of something that moved is."},
      {traits.travel_mm / std::min(kLeastTravelMm, 0.35F * view_mm), "It does not travel far enough."},
      {std::min(span_in_widths / least_span_in_widths, traits.span_ticks / 1.5F),
       "It comes everywhere at nearly the same time."},
      {std::max(traits.span_ticks * film.tick_sec() / kLeastSpanSec, traits.travel_mm / (0.4F * view_mm)),
       "It is over too soon, as a flash is."},
      {Square(sheet.even_share / 0.68F), "It has no steady speed."},
      {Square(traits.orderly / 0.68F), "It goes all ways, in patches."},
      {0.7F / traits.bunched, "It comes in bursts."},
      {std::min(std::abs(sheet.course.change()) / kLeastChange, uncorrected / 0.35F),
       "The change is too faint."},
      {prominence / least_prominence, "The same places change nearly as much at other times."},
  };
  std::vector<std::pair<float, const char*>> scores;
  for (const auto& [margin, doubt] : tests) {
    const float power = margin > 0 ? Square(Square(std::min(margin, 100.0F))) : 0;
    scores.emplace_back(power / (1 + power), doubt);
  }
  const char* doubt = nullptr;
  for (const auto& [score, sentence] : scores) doubt = doubt == nullptr && score < 0.5F ? sentence : doubt;
  std::ranges::sort(scores, {}, [](const auto& score) { return score.first; });
  // What only just passes two tests is no wave.
  Verdict verdict{scores[0].first * std::min(scores[1].first / 0.85F, 1.0F)};
  verdict.drifting = std::max(bubble, shadow) > 1 && traits.travel_mm > 1;
  if (verdict.confidence < 0.5F) verdict.doubt = doubt != nullptr ? doubt : scores[0].second;
  return verdict;
}

absl::StatusOr<bool> StandsOut(SteadyFilm& film, const FrontPoints& front) {
  SG_ASSIGN_OR_RETURN(const float prominence, Prominence(film, front));
  return prominence > kLeastProminence;
}

}  // namespace swellgrid::finding
