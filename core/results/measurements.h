// What is measured of one event. docs/measurements.md defines each quantity.

#ifndef SWELLGRID_CORE_RESULTS_MEASUREMENTS_H_
#define SWELLGRID_CORE_RESULTS_MEASUREMENTS_H_

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/frame_index.h"
#include "core/base/image.h"

namespace swellgrid {

// A value per frame, with kEmpty where there is none.
using Series = std::vector<double>;
inline constexpr double kEmpty = std::numeric_limits<double>::quiet_NaN();

// The front must move further than this to count.
inline constexpr double kMinShiftMm = 0.015;
// A track of one frame is noise below this area.
inline constexpr double kMinTrackAreaMm2 = 0.00025;
// Components that do not overlap continue a track within these distances.
inline constexpr double kMaxCentroidDistanceMm = 0.10;
inline constexpr double kMaxBoundaryDistanceMm = 0.05;

// Why a frame's measured mask does not show where the wave was then.
enum class MaskFault : uint8_t {
  kNone,
  // It is a copy of an earlier frame's, made while the wave went on.
  kHeld,
  // It is empty, or most of it has dropped out.
  kLost,
  kLeak,
};

// Whether the mask shows the wave at all, if only as it was earlier.
constexpr bool ShowsWave(MaskFault fault) { return fault == MaskFault::kNone || fault == MaskFault::kHeld; }

struct Speeds {
  // By event frame, after the stall and gap policies.
  Series um_per_sec;
  int stride_frames = 1;
  // The stride that the reference layout takes. Where it is not `stride_frames`, the speeds are not to be
  // trusted.
  int needed_stride_frames = 1;
  // In the desktop layout: the frames whose speed is not that of one front's advance.
  std::vector<FrameIndex> misleading;
  std::vector<FrameRange> stalls;
  std::vector<FrameRange> gaps;
};

// A Box in half the memory, since an event may have millions. No two components of a mask have the same.
struct PixelBox {
  uint16_t x = 0;
  uint16_t y = 0;
  uint16_t width = 0;
  uint16_t height = 0;

  static PixelBox Of(Box box) {
    return {static_cast<uint16_t>(box.x), static_cast<uint16_t>(box.y), static_cast<uint16_t>(box.width),
            static_cast<uint16_t>(box.height)};
  }
  auto operator<=>(const PixelBox&) const = default;
};

// A track's component in one frame.
struct TrackPoint {
  FrameIndex frame;
  int32_t area_px = 0;
  int32_t area_in_roi_px = 0;
  PixelBox bounds;
  double centroid_x = 0;
  double centroid_y = 0;
  double speed_um_per_sec = kEmpty;
};

struct Track {
  enum class Ending { kActive, kEnded, kMerged };

  int id = 0;
  int root_id = 0;
  // Ascending, and only of tracks that are kept.
  std::vector<int> parent_ids;
  std::vector<int> child_ids;
  Ending ending = Ending::kActive;
  std::optional<FrameIndex> merge_frame;
  std::optional<int> merged_into_id;
  // One for each frame from its birth to its end.
  std::vector<TrackPoint> points;
};

struct Lineage {
  // Those that are kept, by id.
  std::vector<Track> tracks;
  int raw_track_count = 0;
  int64_t min_area_px = 0;
};

struct Measurements {
  Size frame_size;
  // Null and absent where the event has no ROI.
  std::shared_ptr<const BitMask> roi;
  std::optional<int64_t> roi_px;
  // False for an event that nobody segmented. Its areas and speeds are then all kEmpty.
  bool has_masks = false;

  // By event frame: pixels of the measured mask and of the composed mask; the area within the smoothed
  // outline.
  Series area_px;
  Series mask_area_px;
  Series outline_area_px;
  // By event frame. It has no elements if nothing was measured.
  std::vector<MaskFault> mask_faults;
  // All kEmpty without a frame rate and a scale.
  Speeds speeds;
  // By baseline frame and then event frame. It has no elements if the frames were not read.
  Series intensity;
  // Absent without a scale, or if it was not asked for.
  std::optional<Lineage> lineage;
  // By pixel: the event frame, from 0, that first shows the wave there, or -1. It has no elements unless
  // OUTPUT_ARRIVAL is chosen and the event has masks.
  std::vector<int32_t> arrival_frame;
};

// How an event's analysis images were made.
struct AnalysisRecord {
  struct Baseline {
    std::string sha256;
    double median = 0;
  };

  std::optional<Baseline> baseline;
  // With global normalization.
  std::optional<double> p1;
  std::optional<double> p99;
  // With stabilization: by baseline frame and then event frame, and which of those kept the previous offset.
  std::vector<Point> offsets_px;
  std::vector<int> fallback_indices;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_RESULTS_MEASUREMENTS_H_
