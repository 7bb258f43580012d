// The light of cells during one candidate, with the illumination divided out.

#ifndef SWELLGRID_WORKER_FIND_FILM_TISSUE_LIGHT_H_
#define SWELLGRID_WORKER_FIND_FILM_TISSUE_LIGHT_H_

#include <opencv2/core.hpp>
#include <vector>

#include "worker/find/film/steady_film.h"

namespace swellgrid::finding {

// The film must hold the ticks for as long as this is used.
class TissueLight {
 public:
  // With one of the film's two estimates of the lamp.
  TissueLight(const SteadyFilm& film, cv::Range ticks, float Tick::* lamp);
  // With the illumination of each neighbourhood, which takes out ripples and shadows too. It is read from the
  // blocks that the candidate has not touched: each until its tick in `untouched_until`.
  TissueLight(const SteadyFilm& film, cv::Range ticks, const cv::Mat1f& untouched_until);

  const SteadyFilm& film() const { return *film_; }
  cv::Range ticks() const { return ticks_; }

  // A cell's light in `count` ticks from `first`.
  void Read(cv::Point cell, int first, int count, float* light) const;

 private:
  const SteadyFilm* film_;
  cv::Range ticks_;
  std::vector<const uint16_t*> codes_;
  // A row for each block, or one for all: what turns a code into light at each tick.
  cv::Mat1f factors_;
};

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FILM_TISSUE_LIGHT_H_
