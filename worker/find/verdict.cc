#include "worker/find/verdict.h"

#include "worker/find/planes.h"

namespace swellgrid::finding {
namespace {

// In a view too small for these, a share of the view takes their place.
constexpr float kLeastAreaMm2 = 0.3F, kLeastTravelMm = 0.5F, kLeastWidthMm = 0.25F;
constexpr float kLeastChange = 0.005F;
// Tissue cannot carry another wave sooner.
constexpr float kRefractorySec = 50;
// A wave's later phases and its recovery come within this time.
constexpr float kLastPhaseSec = 600;

// What is measured of a sheet, in mm and seconds.
struct Traits {
  float area_mm2 = 0;
  float mm_per_min = 0;
  // Between the arrivals that a twentieth of the area is before and after.
  float span_ticks = 0;
  float travel_mm = 0;
  // Of the widest disc that fits in it.
  float width_mm = 0;
  // The share of the area whose speed is near the usual one.
  float even_share = 0;
  // 1 if the front goes one way everywhere, 0 if it goes all ways.
  float one_way = 0;
  // The change where it came late, over that where it came early.
  float kept_gain = 0;
};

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
  traits.even_share = static_cast<float>(cv::countNonZero((slopes > 0.4 * sheet.slope) &
                                                          (slopes < 2.5 * sheet.slope) & sheet.inside)) /
                      sheet.area;
  traits.one_way = static_cast<float>(std::hypot(cv::mean(sheet.slope_x / slopes, sheet.inside)[0],
                                                 cv::mean(sheet.slope_y / slopes, sheet.inside)[0]));
  const float early = QuantileOf(sheet.gain, sheet.inside & (sheet.arrival <= arrival_at(0.15)), 0.5);
  traits.kept_gain =
      QuantileOf(sheet.gain, sheet.inside & (sheet.arrival >= arrival_at(0.6)), 0.5) / std::max(early, 0.01F);
  return traits;
}

// The change at the front, over the changes of the same blocks at other times. Infinite if the film has too
// few other times.
absl::StatusOr<float> Prominence(SteadyFilm& film, const Sheet& sheet) {
  const int lag = Rounded(1.5 * sheet.course.width() + 0.5), around = std::min(30 * lag + 30, 300);
  const cv::Range ticks =
      film.Clipped({cvFloor(sheet.first_tick) - around, cvCeil(sheet.last_tick) + around});
  SG_RETURN_IF_ERROR(film.Hold(ticks));
  std::vector<cv::Point> cells;
  cv::findNonZero(sheet.inside, cells);
  std::vector<float> ratios, others;
  for (const int i : SpreadOver({0, sheet.area}, 40)) {
    const cv::Point cell = cells[i] + sheet.box.tl(),
                    block(cell.x / film.block_side(), cell.y / film.block_side());
    const auto level = [&](int t) { return film[t].blocks(block) - film[t].sudden_lamp; };
    others.clear();
    for (int t = ticks.start + lag; t + lag < ticks.end; t += (lag + 1) / 2) {
      const float since = t - sheet.arrival(cells[i]);
      if (since < -3 * lag || since > 3 * lag) others.push_back(level(t + lag) - level(t - lag));
    }
    if (others.size() < 30) continue;
    const float change = sheet.gain(cells[i]) * (sheet.course.At(lag) - sheet.course.At(-lag));
    ratios.push_back(sheet.sign * change / (RobustDeviation(others) + 1e-9F));
  }
  return ratios.empty() ? INFINITY : MedianOf(ratios);
}

// Over 1 for a thing that drifts by: it is about as long as its track is wide, and leaves no change behind.
float LikenessToObject(const SteadyFilm& film, const Sheet& sheet, const Traits& traits) {
  const float crossing = std::max(traits.width_mm, 0.4F) / film.cell_mm() * sheet.slope;
  const float passed = 1.5F * crossing + 2 * sheet.course.width();
  const float left = std::abs((sheet.course.At(passed) - sheet.course.At(-passed)) / sheet.course.change());
  return std::min({0.3F / (left + 1e-3F), 0.9F / traits.width_mm, traits.one_way / 0.5F});
}

}  // namespace

absl::StatusOr<Verdict> Judge(SteadyFilm& film, const Sheet& sheet, const cv::Mat1b& region,
                              SpeedRange speeds) {
  const Traits traits = TraitsOf(film, sheet);
  SG_ASSIGN_OR_RETURN(const float prominence, Prominence(film, sheet));
  const float view_mm = std::sqrt(static_cast<float>(cv::countNonZero(region))) * film.cell_mm();
  const float span_in_widths = traits.span_ticks / sheet.course.width();
  // Each margin is 1 at its threshold, and more on the side of a wave.
  const std::pair<float, const char*> tests[] = {
      {speeds.fastest_mm_per_min / traits.mm_per_min,
       "It spreads too fast for a wave, as a flash or a change of solution does."},
      {traits.mm_per_min / speeds.slowest_mm_per_min, "It spreads too slowly for a wave."},
      {1 / LikenessToObject(film, sheet, traits),
       "It is narrow and leaves no change behind, as a drifting bubble does."},
      {std::max(traits.kept_gain / 0.5F, traits.travel_mm / 1.2F),
       "It fades as it spreads, as a puff that only diffuses does."},
      {traits.area_mm2 / std::min(kLeastAreaMm2, 0.3F * Square(view_mm)), "It covers too little tissue."},
      {traits.width_mm / std::min(kLeastWidthMm, 0.3F * view_mm),
       "It is too narrow, as the edge of something that moved is."},
      {traits.travel_mm / std::min(kLeastTravelMm, 0.35F * view_mm), "It does not travel far enough."},
      {std::min(span_in_widths / 1.2F, traits.span_ticks / 1.5F),
       "It comes everywhere at nearly the same time."},
      {Square(traits.even_share / 0.65F), "It has no steady speed."},
      {std::abs(sheet.course.change()) / kLeastChange, "The change is too faint."},
      {prominence / std::max(2.0F, 11 / std::sqrt(span_in_widths)),
       "The same places change nearly as much at other times."},
  };
  Verdict verdict;
  for (const auto& [margin, doubt] : tests) {
    const float power = Square(Square(std::clamp(margin, 0.0F, 100.0F)));
    verdict.confidence = std::min(verdict.confidence, power / (1 + power));
    if (!(margin >= 1) && verdict.doubt.empty()) verdict.doubt = doubt;
  }
  return verdict;
}

Follower FollowerOf(const Sheet& sheet) {
  Follower follower{sheet.sign, sheet.course.width()};
  std::vector<cv::Point> cells;
  cv::findNonZero(sheet.inside, cells);
  for (const int i : SpreadOver({0, sheet.area}, 400))
    follower.points.push_back({cells[i] + sheet.box.tl(), sheet.arrival(cells[i])});
  return follower;
}

bool IsPartOf(const SteadyFilm& film, const Follower& follower, const Sheet& wave) {
  std::vector<float> lags, arrivals;
  for (const Seed::Point& point : follower.points) {
    const std::optional<float> arrival = wave.ArrivalAt(point.cell);
    if (!arrival) continue;
    lags.push_back(point.tick - *arrival);
    arrivals.push_back(*arrival);
  }
  if (2 * lags.size() < follower.points.size()) return false;
  const float lag = MedianOf(lags), lag_sec = lag * film.tick_sec();
  if (lag < -2 * std::max(follower.width_ticks, wave.course.width()) || lag_sec > kLastPhaseSec) return false;
  if (lag_sec < kRefractorySec) return true;
  // A second wave may take the first one's path, but then it looks the same too.
  const bool alike = follower.sign == wave.sign && follower.width_ticks < 2.5F * wave.course.width();
  return !alike && RobustDeviation(lags) < 0.5F * RobustDeviation(arrivals) + 0.5F * follower.width_ticks;
}

}  // namespace swellgrid::finding
