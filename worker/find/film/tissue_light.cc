#include "worker/find/film/tissue_light.h"

#include "worker/find/film/planes.h"

namespace swellgrid::finding {
namespace {

constexpr double kNeighbourhoodMm = 0.6;
// With a smaller share of the lit blocks untouched, they do not tell the lamp.
constexpr double kFewestUntouched = 0.15;

}  // namespace

TissueLight::TissueLight(const SteadyFilm& film, cv::Range ticks, float Tick::* lamp)
    : film_(&film), ticks_(ticks), factors_(static_cast<int>(film.lit_blocks().total()), ticks.size()) {
  for (int t = ticks.start; t < ticks.end; ++t) {
    codes_.push_back(film[t].codes[0]);
    factors_.col(t - ticks.start) = film[t].unit * std::exp(film[ticks.start].*lamp - film[t].*lamp);
  }
}

TissueLight::TissueLight(const SteadyFilm& film, cv::Range ticks, const cv::Mat1f& untouched_until)
    : TissueLight(film, ticks, &Tick::sudden_lamp) {
  const double sigma = kNeighbourhoodMm / film.cell_mm() / film.block_side();
  const double fewest = kFewestUntouched * cv::countNonZero(film.lit_blocks());
  cv::Mat1f illumination(untouched_until.size(), 0.0F), change, weights(untouched_until.size());
  std::vector<float> changes;
  for (int t = ticks.start + 1; t < ticks.end; ++t) {
    cv::subtract(film[t].blocks, film[t - 1].blocks, change);
    changes.clear();
    for (int i = 0; i < static_cast<int>(change.total()); ++i) {
      weights(i) = film.lit_blocks()(i) != 0 && untouched_until(i) > t ? 1 : 0;
      if (weights(i) > 0) changes.push_back(change(i));
    }
    if (changes.size() <= fewest) {
      illumination += film[t].sudden_lamp - film[t - 1].sudden_lamp;
    } else {
      // A bubble changes a few blocks by far more than the illumination does.
      const float usual = MedianOf(changes), most = 2.5F * RobustDeviation(changes);
      for (float& value : change) value = std::clamp(value - usual, -most, most);
      cv::add(illumination, LocalMean(change, weights, sigma, 0.15F), illumination);
      illumination += usual;
    }
    Divide(t, illumination);
  }
}

void TissueLight::Divide(int tick, const cv::Mat1f& log_illumination) {
  for (int i = 0; i < factors_.rows; ++i)
    factors_(i, tick - ticks_.start) = (*film_)[tick].unit * std::exp(-log_illumination(i));
}

void TissueLight::Read(cv::Point cell, int first, int count, float* light) const {
  const int side = film_->block_side(), place = cell.y * film_->cells().width + cell.x;
  const float* factors =
      factors_[cell.y / side * film_->lit_blocks().cols + cell.x / side] + (first - ticks_.start);
  const uint16_t* const* codes = codes_.data() + (first - ticks_.start);
  for (int i = 0; i < count; ++i) light[i] = codes[i][place] * factors[i];
}

}  // namespace swellgrid::finding
