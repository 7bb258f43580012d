#include "worker/find/film/tissue_light.h"

#include <tbb/parallel_for.h>

#include <span>

#include "worker/find/film/planes.h"

namespace swellgrid::finding {
namespace {

constexpr double kNeighbourhoodMm = 0.6;
// With a smaller share of the lit blocks untouched, they do not tell the lamp.
constexpr double kFewestUntouched = 0.15;

// In each block's logarithm, from the tick before to this one.
cv::Mat1f IlluminationChange(const SteadyFilm& film, int tick, const cv::Mat1f& untouched_until) {
  cv::Mat1f change, weights(untouched_until.size());
  cv::subtract(film[tick].blocks, film[tick - 1].blocks, change);
  const std::span<float> of_blocks(change[0], change.total());
  const uint8_t* lit = film.lit_blocks()[0];
  std::vector<float> changes;
  changes.reserve(of_blocks.size());
  for (size_t i = 0; i < of_blocks.size(); ++i) {
    weights[0][i] = lit[i] != 0 && untouched_until[0][i] > tick ? 1 : 0;
    if (weights[0][i] > 0) changes.push_back(of_blocks[i]);
  }
  if (changes.size() <= kFewestUntouched * cv::countNonZero(film.lit_blocks()))
    return {change.size(), film[tick].sudden_lamp - film[tick - 1].sudden_lamp};
  // A bubble changes a few blocks by far more than the illumination does.
  const float usual = MedianOf(changes);
  const float most = 2.5F * DeviationFrom(usual, changes);
  for (float& value : of_blocks) value = std::clamp(value - usual, -most, most);
  return LocalMean(change, weights, kNeighbourhoodMm / film.cell_mm() / film.block_side(), 0.15F) + usual;
}

}  // namespace

TissueLight::TissueLight(const SteadyFilm& film, cv::Range ticks, float Tick::* lamp)
    : film_(&film), ticks_(ticks), factors_(1, ticks.size()) {
  for (int t = ticks.start; t < ticks.end; ++t) {
    codes_.push_back(film[t].codes[0]);
    factors_(t - ticks.start) = film[t].unit * std::exp(film[ticks.start].*lamp - film[t].*lamp);
  }
}

TissueLight::TissueLight(const SteadyFilm& film, cv::Range ticks, const cv::Mat1f& untouched_until)
    : TissueLight(film, ticks, &Tick::sudden_lamp) {
  // A row for each tick, which first has the change since the tick before and then the logarithm of the
  // factor.
  cv::Mat1f by_tick(ticks.size(), static_cast<int>(untouched_until.total()), 0.0F);
  tbb::parallel_for(1, ticks.size(), [&](int i) {
    std::copy_n(IlluminationChange(film, ticks.start + i, untouched_until)[0], by_tick.cols, by_tick[i]);
  });
  std::vector<float> illumination(by_tick.cols);
  for (int i = 0; i < ticks.size(); ++i) {
    const float log_unit = std::log(film[ticks.start + i].unit);
    float* row = by_tick[i];
    for (size_t block = 0; block < illumination.size(); ++block) {
      illumination[block] += row[block];
      row[block] = log_unit - illumination[block];
    }
  }
  cv::exp(by_tick, by_tick);
  cv::transpose(by_tick, factors_);
}

void TissueLight::Read(cv::Point cell, int first, int count, float* light) const {
  const int side = film_->block_side(), place = cell.y * film_->cells().width + cell.x;
  const int block = factors_.rows == 1 ? 0 : cell.y / side * film_->lit_blocks().cols + cell.x / side;
  const float* factors = factors_[block] + (first - ticks_.start);
  const uint16_t* const* codes = codes_.data() + (first - ticks_.start);
  for (int i = 0; i < count; ++i) light[i] = codes[i][place] * factors[i];
}

}  // namespace swellgrid::finding
