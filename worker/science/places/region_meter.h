// What the wave did in each of the areas, points and lines of `--regions`. docs/inputs/regions.md has the
// definitions.

#ifndef SWELLGRID_WORKER_SCIENCE_PLACES_REGION_METER_H_
#define SWELLGRID_WORKER_SCIENCE_PLACES_REGION_METER_H_

#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "core/formats/roi/fiji_roi.h"
#include "core/project/event.h"
#include "core/results/findings.h"
#include "worker/science/masks/arrival_map.h"
#include "worker/science/signal/light_samples.h"

namespace swellgrid {

// Of one region. `region` and `map` must outlive it.
class RegionMeter {
 public:
  RegionMeter(const FijiRoi& region, const ArrivalMap& map);

  // Frames may be added from several threads at once, in any order.
  void Add(FrameIndex frame, FrameView pixels);

  // `frames` have been added, and ascend. The trace has a value for each. `wants_until_sec` is raised to the
  // time at which the region has recovered.
  absl::StatusOr<RegionFindings> Measure(const Event& event, const WaveSpread& spread,
                                         std::span<const FrameIndex> frames, double& wants_until_sec) const;

 private:
  RegionMeter(const FijiRoi& region, const ArrivalMap& map, const BitMask& mask);

  double LocalSpeed() const;
  Series TraceOf(const Event& event, std::span<const FrameIndex> frames, double front_sec) const;

  const FijiRoi& region_;
  const ArrivalMap& map_;
  std::vector<PixelRun> runs_;
  int64_t area_px_ = 0;
  LightSamples patches_;
  std::mutex mutex_;
  // Of all its pixels.
  std::map<FrameIndex, double> means_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_PLACES_REGION_METER_H_
