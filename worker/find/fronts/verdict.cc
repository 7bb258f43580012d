#include "worker/find/fronts/verdict.h"

#include <algorithm>

#include "worker/find/film/planes.h"
#include "worker/find/fronts/likenesses.h"
#include "worker/find/fronts/traits.h"

namespace swellgrid::finding {
namespace {

// In a view too small for these, a share of the view takes their place.
constexpr float kLeastAreaMm2 = 0.3F, kLeastTravelMm = 0.35F, kLeastWidthMm = 0.25F, kLeastSpanSec = 5;
constexpr float kLeastChange = 0.005F;
constexpr float kLeastProminence = 2.5F;
// A wave among many stands out less, and must be this strong and large.
constexpr float kLeastTrainProminence = 0.9F, kLeastTrainChange = 0.025F, kLeastTrainMm2 = 2;
// How much the light is taken to vary by itself, in a film too short to show it.
constexpr float kAssumedUnrest = 0.006F;
// Most of a wave's later phases come within this time.
constexpr float kAftermathSec = 200;
// An edge is slow if its width is more than this.
constexpr float kSlowEdgeSec = 8;

// What its edge is like with only the whole view's lamp taken out. Correcting each neighbourhood can make up
// a change beside a real one, and can make an edge of a drift.
struct UncorrectedEdge {
  // Of the sheet's change.
  float share = 0;
  // How much faster the light changes at the edge than just before it, as a share of the edge's own rate. It
  // is about a half if the tissue was at rest, and zero in a steady drift.
  float quickening = 0;
};

absl::StatusOr<UncorrectedEdge> UncorrectedEdgeOf(SteadyFilm& film, const Sheet& sheet) {
  const FrontPoints front = sheet.Sample(400);
  // Where it came late, there was time to see the tissue at rest.
  FrontPoints late{front.sign, front.width};
  late.AddSome(sheet.inside & (sheet.arrival >= QuantileOf(sheet.arrival, sheet.inside, 0.5)), sheet.arrival,
               sheet.box.tl(), 600);
  const int reach = Rounded(4 * front.width) + 3;
  const cv::Range ticks = film.Clipped(sheet.Ticks(reach + 2));
  SG_RETURN_IF_ERROR(film.Hold(ticks));
  const float slow = kSlowEdgeSec / film.tick_sec(),
              half = std::max(std::clamp(slow / 2, front.width / 2, front.width), 0.75F);
  const float own_rise = sheet.course.At(half) - sheet.course.At(-half);
  UncorrectedEdge edge;
  for (const auto lamp : kLampEstimates) {
    const TissueLight light(film, ticks, lamp);
    edge.share = std::max(edge.share, TimeCourse(light, front, reach).change() / sheet.course.change());
    // Uneven bleaching, less what most of the view does, is a slow edge that travels.
    if (lamp == &Tick::lamp && front.width > slow) continue;
    const TimeCourse course(light, late, reach);
    const auto rise = [&](float t) {
      return course.At(t + half - course.lag()) - course.At(t - half - course.lag());
    };
    edge.quickening = std::max(edge.quickening, (rise(0) - rise(-2 * half)) / own_rise);
  }
  return edge;
}

// The step in a block's light as the front passes, over its steps at other times. A step is the difference
// between the means of `length` ticks before and after. Nothing if there are too few other times.
std::optional<float> StepOverOthers(const SteadyFilm& film, float Tick::* lamp, cv::Range ticks,
                                    cv::Point block, int arrival, int length, int gap) {
  std::vector<float> sums = {0}, others;
  const float start = film[ticks.start].blocks(block) - film[ticks.start].*lamp;
  for (int t = ticks.start; t < ticks.end; ++t)
    sums.push_back(sums.back() + film[t].blocks(block) - film[t].*lamp - start);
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

// How far the front stands out from what the same places do at other times, on the time scale and with the
// estimate of the lamp at which it stands out most. Infinite if the film is too short to tell.
absl::StatusOr<float> Prominence(SteadyFilm& film, const FrontPoints& front) {
  const int gap = Rounded(front.width + 0.2);
  const cv::Range ticks = film.Clipped(front.Ticks(std::min(60 * gap + 30, 250)));
  SG_RETURN_IF_ERROR(film.Hold(ticks));
  float best = 0;
  for (const auto& [lamp, length] : {std::pair(&Tick::sudden_lamp, gap + 1),
                                     {&Tick::sudden_lamp, 4 * gap + 2},
                                     {&Tick::lamp, 2 * gap + 1}}) {
    std::vector<float> ratios;
    for (const int i : SpreadOver({0, static_cast<int>(front.points.size())}, 24)) {
      const auto& [cell, tick] = front.points[i];
      const cv::Point block(cell.x / film.block_side(), cell.y / film.block_side());
      const std::optional<float> ratio = StepOverOthers(film, lamp, ticks, block, Rounded(tick), length, gap);
      if (ratio) ratios.push_back(front.sign * *ratio);
    }
    if (ratios.empty() && length == gap + 1) return INFINITY;
    best = std::max(best, MedianOf(ratios));
  }
  return best;
}

}  // namespace

absl::StatusOr<Verdict> Judge(SteadyFilm& film, const Sheet& sheet, const cv::Mat1b& region,
                              SpeedRange speeds) {
  const Traits traits = TraitsOf(film, sheet);
  SG_ASSIGN_OR_RETURN(float prominence, Prominence(film, sheet.Sample(24)));
  if (std::isinf(prominence)) prominence = std::abs(sheet.course.change()) / kAssumedUnrest;
  const float view_mm = std::sqrt(static_cast<float>(cv::countNonZero(region))) * film.cell_mm();
  SG_ASSIGN_OR_RETURN(const Likenesses like, LikenessesOf(film, sheet, traits, view_mm));
  SG_ASSIGN_OR_RETURN(const UncorrectedEdge uncorrected, UncorrectedEdgeOf(film, sheet));
  const float span_in_widths = traits.span_ticks / sheet.course.width();
  // A flash is fast, and swelling is gradual. The more it is either, the more clearly it must travel.
  const float least_span_in_widths =
      0.9F *
      std::max({1.0F, traits.mm_per_min / 6, std::min(sheet.course.width() * film.tick_sec() / 20, 2.0F)});
  // So too, the less tidy its front, the more it must stand out. A round wave has a tidiness of 0.65.
  const float tidiness = sheet.even_share * traits.orderly * (1 - traits.bunched);
  // Chance makes no long and flawless front. What else changes those places is then other waves.
  const bool flawless = sheet.even_share > 0.98F && traits.orderly > 0.87F && span_in_widths > 4.5F &&
                        std::abs(sheet.course.change()) > kLeastTrainChange && like.bands < 0.85F &&
                        traits.area_mm2 > kLeastTrainMm2;
  const float least_prominence = flawless
                                     ? kLeastTrainProminence
                                     : std::clamp(11 / std::sqrt(span_in_widths), kLeastProminence, 8.0F) *
                                           Square(Square(std::max(0.58F / tidiness, 1.0F)));
  // Each margin is 1 at its threshold, and more on the side of a wave.
  const std::pair<float, const char*> tests[] = {
      {speeds.fastest_mm_per_min / traits.mm_per_min,
       "It spreads too fast for a wave, as a flash or a change of solution does."},
      {traits.mm_per_min / speeds.slowest_mm_per_min, "It spreads too slowly for a wave."},
      {Square(traits.in_view / 0.6F), "It is tissue that the stage moved out of the view."},
      {1 / like.bubble, "It is narrow and leaves no change behind, as a drifting bubble does."},
      {1 / like.shadow, "It drifts straight on and goes as it came, as a shadow or a large bubble does."},
      {1 / like.rim, "It is a thin line with two sharp sides, as the rim of a growing bubble is."},
      {1 / like.bands, "The light goes up and down without rest, as it does under rolling bands."},
      {1 / like.pipette, "It is a thin, dark line from the edge of the view, as a pipette is."},
      {1 / like.solution, "It crosses the whole view and blurs as it goes, as a new solution does."},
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
      {std::min(std::abs(sheet.course.change()) / kLeastChange, uncorrected.share / 0.35F),
       "The change is too faint."},
      {uncorrected.quickening / 0.13F,
       "The light was already changing as fast before it came, as in bleaching."},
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
  verdict.drifting = std::max({like.bubble, like.shadow, like.rim}) > 1 && traits.travel_mm > 1;
  if (verdict.confidence < 0.5F) verdict.doubt = doubt != nullptr ? doubt : scores[0].second;
  return verdict;
}

absl::StatusOr<bool> StandsOut(SteadyFilm& film, const Seed& seed) {
  SG_ASSIGN_OR_RETURN(const float prominence, Prominence(film, seed.front));
  const float area_mm2 = static_cast<float>(seed.front.points.size()) * Square(seed.side * film.cell_mm());
  return prominence > (area_mm2 > kLeastTrainMm2 ? kLeastTrainProminence : kLeastProminence);
}

}  // namespace swellgrid::finding
