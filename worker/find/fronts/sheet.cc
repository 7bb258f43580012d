#include "worker/find/fronts/sheet.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <atomic>
#include <deque>
#include <opencv2/imgproc.hpp>

#include "worker/find/film/planes.h"
#include "worker/find/fronts/arrival_field.h"

namespace swellgrid::finding {
namespace {

// Gaps up to this wide, and holes up to this large, only hide the wave.
constexpr double kWidestGapMm = 0.26, kLargestHoleMm2 = 0.25;
// A cell's change is compared with that of the sheet within about this distance.
constexpr double kNearbyMm = 0.2;
// Differences over this distance are the grain of the tissue, and not the wave's outline.
constexpr double kGrainMm = 0.09;
constexpr float kGrainLastsSec = 5;
// Of the sheet's usual change. What is weaker is light that the tissue scattered.
constexpr float kLeastGain = 0.2F;
// A course reaches this far to each side of its edge.
constexpr double kCourseSec = 45;
constexpr int kCellsToLearnFrom = 700;
constexpr float kFaintestCourse = 0.003F;
constexpr int kMostRounds = 16, kStepsInRound = 4;
// No wave is followed for longer, which bounds the memory.
constexpr int kMostTicks = 2400;

cv::Mat1b Disc(int radius) {
  return cv::getStructuringElement(cv::MORPH_ELLIPSE, {2 * radius + 1, 2 * radius + 1});
}

// The blur that brings one cell's error down to the one wanted. A blur of σ averages 4πσ² cells.
double BlurFor(double error, double wanted) { return error / wanted / std::sqrt(4 * CV_PI); }

// Flips the mask's connected parts that are smaller than `least`.
void RemoveSmallParts(cv::Mat1b& mask, double least) {
  cv::Mat1i labels, stats;
  cv::Mat centres;
  cv::connectedComponentsWithStats(mask, labels, stats, centres, 4);
  for (int y = 0; y < mask.rows; ++y) {
    for (int x = 0; x < mask.cols; ++x) {
      if (stats(labels(y, x), cv::CC_STAT_AREA) < least) mask(y, x) = 0;
    }
  }
}

cv::Mat1b WithoutGaps(const cv::Mat1b& mask, double cell_mm) {
  const int gap = std::max(1, Rounded(kWidestGapMm / 2 / cell_mm));
  cv::Mat1b closed;
  cv::copyMakeBorder(mask, closed, gap, gap, gap, gap, cv::BORDER_CONSTANT);
  cv::morphologyEx(closed, closed, cv::MORPH_CLOSE, Disc(gap), {-1, -1}, 1, cv::BORDER_CONSTANT, 0);
  return closed({cv::Point(gap, gap), mask.size()});
}

// Grows one sheet. A round learns the course anew from the cells inside; each of its steps fits the course to
// those cells and the ones near them, and keeps the cells where it fits.
class Grower {
 public:
  Grower(SteadyFilm& film, const GrowthLimits& limits, ArrivalField field, int sign, float width)
      : film_(film),
        limits_(limits),
        field_(std::move(field)),
        sign_(sign),
        width_(width),
        look_ahead_(std::max(4, Rounded(kLookAheadMm / film.cell_mm()))),
        fits_(film.cells().area()),
        ever_inside_(field_.inside.clone()) {}

  int area() const { return lost_ ? 0 : cv::countNonZero(field_.inside); }

  float even_share() const { return field_.EvenShare(); }

  // With one of the film's estimates of the lamp, or else with the illumination of the tissue around it.
  absl::Status Grow(float Tick::* lamp) {
    for (int round = 0; round < kMostRounds && area() > 0; ++round) {
      const int before = cv::countNonZero(ever_inside_);
      const float width_before = width_;
      SG_RETURN_IF_ERROR(Learn(lamp));
      if (lost_) break;
      CourseFitter fitter(*light_, course_, fit_reach_);
      for (int step = 0; step < kStepsInRound && area() > 0; ++step) {
        const int known = cv::countNonZero(ever_inside_);
        Step(fitter, step == 0);
        if (!AtWaveSpeed() || cv::countNonZero(ever_inside_) < 1.01 * known) break;
      }
      const bool settled = cv::countNonZero(ever_inside_) < 1.04 * before && width_ < 1.5F * width_before;
      if ((settled && !cut_short_) || !AtWaveSpeed()) break;
    }
    return absl::OkStatus();
  }

  // Whether the film's two estimates of the lamp differ by enough to change the sheet.
  bool LampMatters() const {
    const auto gradual = [&](int t) { return film_[t].lamp - film_[t].sudden_lamp; };
    const cv::Range ticks = film_.Clipped(TicksOfArrivals(2 * fit_reach_));
    for (int t = ticks.start; t < ticks.end; ++t) {
      const float change = gradual(std::min(t + 2 * fit_reach_, ticks.end - 1)) - gradual(t);
      if (std::abs(change) > 0.3F * std::abs(course_.change())) return true;
    }
    return false;
  }

  bool AtWaveSpeed() const {
    const float mm_per_min = 60 * film_.cell_mm() / (slope_ * film_.tick_sec());
    return mm_per_min >= limits_.speeds.slowest_mm_per_min && mm_per_min <= limits_.speeds.fastest_mm_per_min;
  }

  // Whether it may be a wave, and so is worth refining.
  bool Promising() const { return area() > 0 && AtWaveSpeed() && cv::countNonZero(Core()) > 0; }

  std::optional<Sheet> Finish();

 private:
  // The planes of one step, over its box.
  struct Measured {
    cv::Mat1f gain, gain_weight, gain_times_delay, delay_weight;
  };

  struct KeptFit {
    int tick = -1;
    CellFit fit;
  };

  cv::Range TicksOfArrivals(int margin) const {
    double first = 0, last = 0;
    cv::minMaxLoc(field_.arrival, &first, &last, nullptr, nullptr, field_.inside);
    return {cvFloor(first) - margin, cvCeil(last) + margin + 1};
  }

  // The cells that are deeper inside than any of a thin line's.
  cv::Mat1b Core() const {
    const int radius = std::min(Rounded(0.1 / film_.cell_mm()), film_.cells().height / 8);
    cv::Mat1b core;
    cv::erode(field_.inside, core, cv::Mat1b(2 * radius + 1, 2 * radius + 1, 1));
    return core;
  }

  cv::Mat1f UntouchedUntil() const;
  absl::Status Learn(float Tick::* lamp);
  void ChooseScales();
  Measured Measure(CourseFitter& fitter, const cv::Mat1b& cells);
  void BlurOverGrain(const cv::Mat1f& gain);
  void Step(CourseFitter& fitter, bool first_of_round);

  SteadyFilm& film_;
  const GrowthLimits& limits_;
  ArrivalField field_;
  const int sign_;
  float width_;
  const int look_ahead_;
  std::vector<KeptFit> fits_;
  cv::Mat1b ever_inside_;
  bool lost_ = false;

  // Of the round.
  std::optional<TissueLight> light_;
  cv::Mat1f noise_;
  TimeCourse course_;
  int fit_reach_ = 3;
  float slope_ = 1;
  // The blurs, in cells, that make the gains and the arrivals precise enough.
  double gain_blur_ = 1;
  double arrival_blur_ = 1;
  // Whether the front went on beyond the round's ticks.
  std::atomic<bool> cut_short_ = false;

  // Of the last step.
  cv::Rect box_;
  cv::Mat1f gain_;
};

cv::Mat1f Grower::UntouchedUntil() const {
  const int side = film_.block_side(), margin = std::max(1, side / 4);
  cv::Mat1f until(film_.cells(), INFINITY), blocks(film_.lit_blocks().size(), INFINITY);
  cv::subtract(field_.arrival, 3.5 * width_ + 1, until, field_.inside);
  cv::erode(until, until, cv::Mat1b(2 * margin + 1, 2 * margin + 1, 1), {-1, -1}, 1, cv::BORDER_REPLICATE);
  for (int y = 0; y < until.rows; ++y) {
    for (int x = 0; x < until.cols; ++x)
      blocks(y / side, x / side) = std::min(blocks(y / side, x / side), until(y, x));
  }
  return blocks;
}

absl::Status Grower::Learn(float Tick::* lamp) {
  const int reach = std::min(std::max({Rounded(6 * width_), Rounded(kCourseSec / film_.tick_sec()), 6}), 400);
  const cv::Range ticks = film_.Clipped(TicksOfArrivals(reach + 2));
  if (ticks.size() > kMostTicks && light_) {
    cut_short_ = false;
    return absl::OkStatus();
  }
  SG_RETURN_IF_ERROR(film_.Hold(ticks));
  light_ = lamp != nullptr ? TissueLight(film_, ticks, lamp) : TissueLight(film_, ticks, UntouchedUntil());
  noise_ = film_[(ticks.start + ticks.end) / 2].noise;
  FrontPoints front{sign_, width_};
  front.AddSome(field_.inside, field_.arrival, {}, kCellsToLearnFrom);
  course_ = TimeCourse(*light_, front, reach);
  lost_ = std::abs(course_.change()) < kFaintestCourse;
  if (lost_) return absl::OkStatus();
  width_ = course_.width();
  field_.arrival += course_.lag();
  std::ranges::fill(fits_, KeptFit());
  cut_short_ = false;
  ChooseScales();
  return absl::OkStatus();
}

void Grower::ChooseScales() {
  const cv::Rect box = field_.BoxWith(0);
  const cv::Mat1b inside = field_.inside(box);
  slope_ = std::max(QuantileOf(field_.Slopes(box), inside, 0.5), 1e-3F);
  const Tick& first = film_[light_->ticks().start];
  cv::Mat1f light;
  first.codes(box).convertTo(light, CV_32F, first.unit, film_.dim());
  // One cell's noise in one tick, over the change.
  const float noise = QuantileOf(noise_(box) / light, inside, 0.5) / std::abs(course_.change());
  const float tick_sec = film_.tick_sec();
  fit_reach_ =
      Rounded(std::max({3.2F * width_, 3.0F, std::clamp(200 * Square(noise), 5 / tick_sec, 16 / tick_sec)}));
  const double cell_mm = film_.cell_mm(), widest = std::max(0.25 / cell_mm, 1.5);
  gain_blur_ = std::clamp(BlurFor(noise * std::sqrt(2.0 / fit_reach_), 0.06), 0.4, widest);
  const double arrival_error_mm = noise * std::sqrt(5 * width_) / slope_ * cell_mm;
  // A sharp front that crosses many cells in a tick leaves terraces.
  const double terraces = 0.6 / slope_ * std::clamp(1.6 - width_, 0.0, 1.0);
  arrival_blur_ = std::min(std::max({BlurFor(arrival_error_mm, 0.008), terraces, 0.06 / cell_mm, 1.2}),
                           std::max(widest, std::min(terraces, 0.6 / cell_mm)));
}

Grower::Measured Grower::Measure(CourseFitter& fitter, const cv::Mat1b& cells) {
  const auto zeros = [&] { return cv::Mat1f(box_.size(), 0.0F); };
  Measured measured{zeros(), zeros(), zeros(), zeros()};
  tbb::parallel_for(0, box_.height, [&](int y) {
    for (int x = 0; x < box_.width; ++x) {
      if (cells(y, x) == 0) continue;
      const cv::Point cell = box_.tl() + cv::Point(x, y);
      const float arrival = field_.arrival(cell);
      KeptFit& kept = fits_[cell.y * film_.cells().width + cell.x];
      if (kept.tick < 0 || std::abs(arrival - kept.tick) > std::max(0.55F, 0.25F * width_)) {
        const std::optional<CellFit> fit = fitter.Fit(cell, Rounded(arrival), noise_(cell));
        if (!fit) cut_short_ = true;
        kept = {Rounded(arrival), fit.value_or(CellFit())};
      }
      measured.gain(y, x) = kept.fit.gain;
      measured.gain_weight(y, x) = 1 / (kept.fit.gain_variance + Square(0.1F));
      measured.gain_times_delay(y, x) = kept.fit.gain_times_delay - kept.fit.gain * (arrival - kept.tick);
      measured.delay_weight(y, x) = 1 / kept.fit.delay_variance;
    }
  });
  return measured;
}

// Where only some cells hold an indicator, the gain varies from place to place by far more than its noise.
void Grower::BlurOverGrain(const cv::Mat1f& gain) {
  // So it does along the track of a bubble, which leaves nothing behind and must stay narrow.
  const float after = kGrainLastsSec / film_.tick_sec() + 2 * width_;
  const int apart = std::max(1, Rounded(kGrainMm / film_.cell_mm()));
  if ((course_.At(after) - course_.At(-after)) / course_.change() < 0.5F || box_.width <= apart) return;
  const cv::Rect left(0, 0, box_.width - apart, box_.height), right = left + cv::Point(apart, 0);
  const cv::Mat1b inside = field_.inside(box_);
  // Three quarters of the differences between normal values are under 1.63 deviations.
  const float grain =
      QuantileOf(cv::abs(gain(left) - gain(right)), inside(left) & inside(right), 0.75) / 1.63F;
  const double blur = std::min(BlurFor(grain, 0.09), kNearbyMm / film_.cell_mm());
  if (blur < 1.5 * gain_blur_) return;
  gain_blur_ = blur;
  arrival_blur_ = std::max(arrival_blur_, blur);
}

void Grower::Step(CourseFitter& fitter, bool first_of_round) {
  box_ = field_.BoxWith(look_ahead_);
  const cv::Mat1b near = field_.Continue(box_, look_ahead_) & limits_.region(box_);
  const Measured cells = Measure(fitter, near);
  if (first_of_round) BlurOverGrain(cells.gain);
  cv::Mat1f gain_weight, gain_times_delay, nearby;
  tbb::parallel_invoke(
      [&] {
        gain_ = LocalMean(cells.gain, cells.gain_weight, gain_blur_);
        cv::Mat1f was_inside;
        field_.inside(box_).convertTo(was_inside, CV_32F, 1.0 / 255);
        nearby = LocalMean(gain_, was_inside.mul(cv::min(gain_.mul(gain_), 1)),
                           std::max(kNearbyMm / film_.cell_mm(), 2.0));
      },
      [&] {
        gain_weight = Blurred(cells.gain_weight, gain_blur_) * std::max(4 * CV_PI * Square(gain_blur_), 1.5);
        gain_times_delay = LocalMean(cells.gain_times_delay, cells.delay_weight, arrival_blur_);
      });

  const float longest_delay = 1.5F * width_ + 0.5F;
  cv::Mat1b fits(box_.size());
  cv::Mat1f times(box_.size()), weights(box_.size(), 0.0F);
  tbb::parallel_for(0, box_.height, [&](int y) {
    for (int x = 0; x < box_.width; ++x) {
      const float gain = gain_(y, x);
      const bool fit = near(y, x) != 0 && gain > std::max(0.45F * nearby(y, x), kLeastGain) &&
                       Square(gain) * gain_weight(y, x) > 9 &&
                       std::abs(gain_times_delay(y, x)) < longest_delay * gain;
      fits(y, x) = fit ? 255 : 0;
    }
  });
  // Lines are the edges of things that moved, and specks are noise.
  cv::morphologyEx(fits, fits, cv::MORPH_OPEN, Disc(std::max(1, Rounded(gain_blur_))));
  field_.arrival(box_).copyTo(times);
  const float usual_weight = QuantileOf(cells.delay_weight, fits, 0.75) + 1e-20F;
  tbb::parallel_for(0, box_.height, [&](int y) {
    for (int x = 0; x < box_.width; ++x) {
      if (fits(y, x) == 0) continue;
      const float gain = gain_(y, x), share = std::min(gain / std::max(nearby(y, x), kLeastGain), 1.0F);
      const float delay = cells.gain_times_delay(y, x) / gain,
                  weight = cells.delay_weight(y, x) * Square(gain);
      // Beyond what the fit can measure and what noise explains, a delay is a mistake.
      const float most = longest_delay + 3 / std::sqrt(std::max(weight, 0.01F * usual_weight));
      times(y, x) += std::clamp(delay, -most, most) * weight / (weight + 0.002F * usual_weight);
      weights(y, x) = Square(share) * std::min(cells.delay_weight(y, x) / usual_weight, 1.0F) + 0.002F;
    }
  });
  field_.Fit(box_, times, weights, arrival_blur_);
  // What changes all at once is no front, though the course may fit it.
  const float flat =
      std::min(0.4F * slope_, 60 * film_.cell_mm() / film_.tick_sec() / limits_.speeds.fastest_mm_per_min);
  field_.inside(box_).setTo(0, field_.Slopes(box_) < flat);
  ever_inside_ |= field_.inside;
}

std::optional<Sheet> Grower::Finish() {
  if (area() == 0) return std::nullopt;
  const double cell_mm = film_.cell_mm();
  cv::Mat1b fits = field_.inside(box_).clone(), inside, core;
  RemoveSmallParts(fits, std::min(0.08 / (cell_mm * cell_mm), 0.1 * area()));
  cv::Mat1b outside = WithoutGaps(fits, cell_mm) == 0;
  RemoveSmallParts(outside, std::min(kLargestHoleMm2 / (cell_mm * cell_mm), 0.1 * area()));
  inside = ~outside & limits_.region(box_);
  if (cv::countNonZero(inside & fits) == 0) return std::nullopt;

  // The outline is where the change is half that of the cells well inside.
  cv::erode(fits, core, Disc(std::max(1, Rounded(1.5 * gain_blur_))));
  cv::Mat1f weights;
  cv::Mat1b(core / 255 * 100 + fits / 255).convertTo(weights, CV_32F);
  const cv::Mat1f share =
      gain_ / cv::max(LocalMean(gain_, weights, std::max(kNearbyMm / cell_mm, 2.0)), kLeastGain);
  cv::Mat1f reached = cv::min(cv::max(share - 0.5, -0.5), 0.5);
  cv::erode(inside, core, Disc(1));
  cv::dilate(inside, outside, Disc(1));
  reached.setTo(0.5, core | (inside & ~fits & (reached < 0)));
  reached.setTo(-0.5, ~(outside & limits_.region(box_)));

  fits.copyTo(field_.inside(box_));
  field_.Continue(box_, 3 * look_ahead_);
  Sheet sheet{.sign = sign_,
              .course = course_,
              .box = box_,
              .inside = reached > 0,
              .reached = reached,
              .arrival = field_.arrival(box_).clone(),
              .slope_x = field_.slope_x(box_).clone(),
              .slope_y = field_.slope_y(box_).clone(),
              .gain = gain_};
  sheet.MeasureExtent();
  sheet.even_share = field_.EvenShare();
  if (sheet.area == 0) return std::nullopt;
  sheet.slope = std::max(QuantileOf(field_.Slopes(box_), fits, 0.5), 1e-3F);
  return sheet;
}

ArrivalField FieldOf(const SteadyFilm& film, const Seed& seed) {
  ArrivalField field(film.cells());
  const cv::Rect all({}, film.cells());
  for (const FrontPoints::Point& point : seed.front.points) {
    const cv::Rect cells = cv::Rect(point.cell, cv::Size(seed.side, seed.side)) & all;
    field.inside(cells) = 255;
    field.arrival(cells) = point.tick;
  }
  const cv::Rect box = field.BoxWith(0);
  cv::Mat1f weights;
  field.inside(box).convertTo(weights, CV_32F, 1.0 / 255);
  field.Fit(box, field.arrival(box).clone(), weights, 1.3 * seed.side);
  return field;
}

}  // namespace

std::optional<float> Sheet::ArrivalAt(cv::Point cell) const {
  if (!box.contains(cell) || inside(cell - box.tl()) == 0) return std::nullopt;
  return arrival(cell - box.tl());
}

FrontPoints Sheet::Sample(int most) const {
  FrontPoints front{sign, course.width()};
  front.AddSome(inside, arrival, box.tl(), most);
  return front;
}

void Sheet::MeasureExtent() {
  area = cv::countNonZero(inside);
  double first = 0, last = 0;
  cv::minMaxLoc(arrival, &first, &last, nullptr, nullptr, inside);
  first_tick = static_cast<float>(first);
  last_tick = static_cast<float>(last);
}

Sheet Sheet::AtEarlierEdge() const {
  Sheet moved = *this;
  const std::optional<TimeCourse> earlier = course.FromEarlierEdge();
  if (!earlier) return moved;
  const float by = earlier->lag() - course.lag();
  // A copy shares its planes.
  moved.arrival = cv::Mat1f(arrival + by);
  moved.first_tick += by;
  moved.last_tick += by;
  moved.sign = -sign;
  moved.course = *earlier;
  return moved;
}

absl::StatusOr<std::optional<Sheet>> GrowSheet(SteadyFilm& film, const Seed& seed,
                                               const GrowthLimits& limits) {
  // A deque leaves them in their places.
  std::deque<Grower> growers;
  const auto grow = [&](float Tick::* lamp) {
    return growers.emplace_back(film, limits, FieldOf(film, seed), seed.front.sign, seed.front.width)
        .Grow(lamp);
  };
  SG_RETURN_IF_ERROR(grow(seed.broad ? &Tick::sudden_lamp : &Tick::lamp));
  Grower* best = &growers.back();
  if (!best->Promising()) return best->Finish();
  // If most of the view changed meanwhile, that was the light or this wave. The right guess grows further.
  if (best->LampMatters()) {
    SG_RETURN_IF_ERROR(grow(seed.broad ? &Tick::lamp : &Tick::sudden_lamp));
    const Grower& other = growers.back();
    // What is left of the flicker lets a sheet stray a little when it is not divided out.
    const double further = seed.broad ? 1 : 1.2;
    if (other.area() > further * best->area() && other.even_share() > best->even_share() - 0.05F)
      best = &growers.back();
  }
  SG_RETURN_IF_ERROR(best->Grow(nullptr));
  return best->Finish();
}

Sheet United(const SteadyFilm& film, const Sheet& main, const Sheet& other, const cv::Mat1b& region) {
  Sheet both{.sign = main.sign,
             .course = main.course,
             .box = main.box | other.box,
             .slope = main.slope,
             .even_share = main.even_share};
  const auto planes = {&Sheet::arrival, &Sheet::slope_x, &Sheet::slope_y, &Sheet::gain};
  for (const auto plane : planes) both.*plane = cv::Mat1f(both.box.size(), 0.0F);
  both.arrival = std::max(main.last_tick, other.last_tick);
  both.reached = cv::Mat1f(both.box.size(), -0.5F);
  // Each cell belongs to the nearer of the two.
  cv::Mat1f nearest(both.box.size(), INFINITY);
  for (const Sheet* part : {&main, &other}) {
    const cv::Rect box = part->box - both.box.tl();
    const cv::Mat1f distance = DistanceFrom(part->inside);
    const cv::Mat1b nearer = distance < nearest(box);
    for (const auto plane : planes) (part->*plane).copyTo((both.*plane)(box), nearer);
    part->reached.copyTo(both.reached(box), nearer);
    distance.copyTo(nearest(box), nearer);
  }
  cv::Mat1b closed = WithoutGaps(both.reached > 0, film.cell_mm()) & region(both.box), core;
  cv::erode(closed, core, Disc(1));
  both.reached.setTo(0.5, core | (closed & (both.reached <= 0)));
  both.inside = both.reached > 0;
  both.MeasureExtent();
  return both;
}

absl::StatusOr<std::optional<Sheet>> JoinSheets(SteadyFilm& film, const Sheet& a, const Sheet& b,
                                                const GrowthLimits& limits) {
  const Sheet &larger = a.area >= b.area ? a : b, &smaller = a.area >= b.area ? b : a;
  ArrivalField field(film.cells());
  for (const Sheet* sheet : {&smaller, &larger}) {
    field.inside(sheet->box).setTo(255, sheet->inside);
    sheet->arrival.copyTo(field.arrival(sheet->box), sheet->inside);
    sheet->slope_x.copyTo(field.slope_x(sheet->box), sheet->inside);
    sheet->slope_y.copyTo(field.slope_y(sheet->box), sheet->inside);
  }
  Grower grower(film, limits, std::move(field), larger.sign, larger.course.width());
  SG_RETURN_IF_ERROR(grower.Grow(nullptr));
  return grower.Finish();
}

}  // namespace swellgrid::finding
