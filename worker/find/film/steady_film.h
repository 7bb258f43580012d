// A film as the search sees it: cells that stay on their tissue, without ripples, at evenly spaced times,
// called ticks.

#ifndef SWELLGRID_WORKER_FIND_FILM_STEADY_FILM_H_
#define SWELLGRID_WORKER_FIND_FILM_STEADY_FILM_H_

#include <array>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

#include "worker/find/film/stage.h"
#include "worker/find/scan_file.h"

namespace swellgrid::finding {

struct Tick {
  double seconds = 0;
  // Whether the camera showed nothing near this time, so that the cells are only interpolated.
  bool blind = false;
  // Whether the picture changed all over since the tick before, as after a knock, a change of focus or a step
  // of the lamp.
  bool jump = false;
  // How far the stage had moved: see StepSurvey.
  cv::Point2f shift;
  // The logarithm of the light, taken two ways. The first is what most of the view did. The second has only
  // its flicker and sudden steps, for a wave so broad that most of the view is in it.
  float lamp = 0;
  float sudden_lamp = 0;
  // The deviation of each cell's light from tick to tick. The ticks of a stretch share it.
  cv::Mat1f noise;
  // The ripples that are divided out of it, if any: see Ripples.
  cv::Mat1f ripple_patterns;
  std::vector<float> ripple_strengths;

  // The rest is there only while the tick is held. A cell's light is its code times `unit`.
  cv::Mat1w codes;
  float unit = 0;
  // The logarithm of each block's light.
  cv::Mat1f blocks;
};

inline constexpr std::array kLampEstimates = {&Tick::lamp, &Tick::sudden_lamp};

class SteadyFilm {
 public:
  // A tick is `steps_per_tick` of the usual steps long. `scans` and `survey` must outlive the film.
  static absl::StatusOr<SteadyFilm> Make(const ScanReader& scans, std::span<const StepSurvey> survey,
                                         int steps_per_tick, const CheckCancelled& check);

  // Brings these ticks into memory, as far as the film has them. It may let go of others.
  absl::Status Hold(cv::Range ticks);

  int size() const { return static_cast<int>(ticks_.size()); }
  const Tick& operator[](int tick) const { return ticks_[tick]; }
  cv::Range Clipped(cv::Range ticks) const { return ticks & cv::Range(0, size()); }
  // The film in equal parts, each short enough to hold.
  std::vector<cv::Range> Stretches() const;
  // Between ticks, and beyond the film's ends.
  double SecondsAt(double tick) const;

  // What the thresholds take a tick to last. It is not its true length only in a film with no rate.
  float tick_sec() const { return tick_sec_; }
  float cell_mm() const { return cell_mm_; }
  cv::Size cells() const { return cells_; }
  // A block is a square of so many cells, about a third of a millimetre wide.
  int block_side() const { return block_side_; }
  // The blocks that are bright enough to tell what the lamp does.
  const cv::Mat1b& lit_blocks() const { return lit_blocks_; }
  // Less light than this is taken for this much wherever it divides, since it is mostly noise.
  float dim() const { return dim_; }
  // The share by which each cell's light changes, at most, for each millimetre that the tissue moves.
  const cv::Mat1f& change_per_mm() const { return change_per_mm_; }

 private:
  // Places in `steps_`, each with its share of a tick.
  using StepShares = std::vector<std::pair<int, double>>;

  SteadyFilm(const ScanReader& scans, std::span<const StepSurvey> survey, int steps_per_tick);

  void PlaceTicks();
  StepShares StepsAt(double seconds) const;
  absl::StatusOr<cv::Mat1f> CellsOf(const StepShares& parts) const;
  absl::Status Load(Tick& tick) const;
  void DivideOutRipples(Tick& tick) const;
  void RemoveRipples(cv::Range ticks);
  void MeasureNoise(cv::Range ticks, const std::vector<float>& lamp_changes);
  absl::Status StudyAnatomy();
  void MarkJumps(const std::vector<float>& unrest);
  void MarkLampSteps();
  void SetJumps(const std::vector<int>& ticks);
  absl::Status FollowLight(const CheckCancelled& check);

  const ScanReader* scans_;
  std::span<const StepSurvey> survey_;
  // The steps that are not blind, and their times.
  std::vector<int> steps_;
  std::vector<double> step_seconds_;
  double spacing_sec_ = 1;
  float tick_sec_ = 1;
  float cell_mm_ = 0;
  cv::Size cells_;
  int block_side_ = 1;
  float black_ = 0;
  float dim_ = 0;
  cv::Mat1b lit_blocks_;
  cv::Mat1f change_per_mm_;
  std::vector<Tick> ticks_;
  cv::Range held_ = {0, 0};
};

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FILM_STEADY_FILM_H_
