// Follows the stage: how far the tissue has moved in each step of a film.

#ifndef SWELLGRID_WORKER_FIND_FILM_STAGE_H_
#define SWELLGRID_WORKER_FIND_FILM_STAGE_H_

#include <functional>
#include <opencv2/core.hpp>
#include <vector>

#include "worker/find/scan_file.h"

namespace swellgrid::finding {

// An error if the search is to end. It is called from the search's own thread.
using CheckCancelled = std::function<absl::Status()>;

struct StepSurvey {
  // In cells, right and down from the first step. A step whose picture says nothing has that of the one
  // before.
  cv::Point2f shift;
  float lowest = 0;
  float highest = 0;
  // Whether it shows next to nothing: the shutter is closed, or the camera is blinded.
  bool blind = false;
};

absl::StatusOr<std::vector<StepSurvey>> SurveySteps(const ScanReader& scans, const CheckCancelled& check);

// The step's cells, less `black`.
absl::StatusOr<cv::Mat1f> ReadStep(const ScanReader& scans, int step, float black);

// The plane as it would be had the tissue not moved by `shift`.
cv::Mat1f ShiftedBack(const cv::Mat1f& plane, cv::Point2f shift);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FILM_STAGE_H_
