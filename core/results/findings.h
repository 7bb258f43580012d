// What is worked out of an event from its arrival map, its DC trace and its frames. docs/waves.md defines it
// all.

#ifndef SWELLGRID_CORE_RESULTS_FINDINGS_H_
#define SWELLGRID_CORE_RESULTS_FINDINGS_H_

#include <optional>
#include <string>
#include <vector>

#include "core/formats/roi/fiji_roi.h"
#include "core/results/measurements.h"

namespace swellgrid {

// Of the local speeds of some tiles, in pixels per period of the usual frame rate. One that is not defined is
// kEmpty.
struct SpeedQuartiles {
  double q1 = kEmpty;
  double median = kEmpty;
  double q3 = kEmpty;
};

// In pixels and periods, so that it needs no calibration. Angles are as on the screen: 0 is right and 90 up.
struct WaveSpread {
  struct Sector {
    double direction_deg = 0;
    // Of the tiles that have a direction.
    double share = 0;
    SpeedQuartiles speed;
  };
  struct Arrow {
    Point at;
    // A unit vector, in the frame's coordinates.
    Point towards;
  };

  int64_t recruited_px = 0;
  // The first and last event frame, from 0, at which the wave reaches a pixel.
  int first_arrival = 0;
  int last_arrival = 0;
  double periods_to_half = kEmpty;
  SpeedQuartiles speed;
  // The side of the tiles that gave it.
  std::optional<int> tile_px;
  double direction_deg = kEmpty;
  double coherence = kEmpty;
  // The first to start comes first.
  std::vector<Point> origins;
  std::vector<Sector> sectors;
  std::vector<Arrow> arrows;
  // One for each value, or group of values, that is not defined.
  std::vector<std::string> why_empty;
};

// How the light changes where the wave passes, as ΔI/I₀. Without a frame rate, its seconds are frames.
struct WaveSignal {
  // The mean time course: the time since the arrival, the change, and how many places the film shows then.
  Series time_sec;
  Series change;
  std::vector<int64_t> places;

  double amplitude = kEmpty;
  // When the course passes half its peak on the way out, and how long it stays past that.
  double onset_sec = kEmpty;
  double duration_sec = kEmpty;
  double rise_sec = kEmpty;
  double recovery_sec = kEmpty;
  std::vector<std::string> why_empty;
};

// Times are in seconds from the event's start, and values in `unit`.
struct DcShift {
  std::string channel;
  std::string unit;
  // The smoothed trace, and from the shift's foot on what it would have done without the shift.
  Series time_sec;
  Series trace;
  Series baseline;

  double amplitude = kEmpty;
  // Where the shift passes half its amplitude, on the way out and back.
  double onset_sec = kEmpty;
  double recovery_sec = kEmpty;
  std::string why_empty;
};

// Times are in seconds from the event's start.
struct RegionFindings {
  std::string name;
  FijiRoi::Kind kind = FijiRoi::Kind::kArea;
  int64_t area_px = 0;
  int64_t reached_px = 0;
  // Of a line.
  double length_px = kEmpty;
  // The median over its places.
  double arrival_sec = kEmpty;
  // In pixels per period: along a line, and otherwise across the front.
  double speed = kEmpty;
  // Of its places, each aligned on its own arrival.
  WaveSignal signal;
  // ΔI/I₀ of its mean, at each of Findings::region_frames.
  Series change;
};

struct WaveTiming {
  // From the last stimulus to the wave's first frame.
  double latency_sec = kEmpty;
  bool has_electrode = false;
  // From the event's start.
  double electrode_arrival_sec = kEmpty;
  std::vector<std::string> why_empty;
};

// A reduced overlay, as a JPEG file.
struct SmallFrame {
  FrameIndex frame;
  std::string jpeg;
};

struct Findings {
  // With OUTPUT_ARRIVAL or OUTPUT_REPORT; the shift only if there is a trace.
  std::optional<WaveSpread> spread;
  WaveSignal signal;
  WaveTiming timing;
  std::optional<DcShift> dc_shift;
  std::vector<RegionFindings> regions;
  std::vector<FrameIndex> region_frames;
  // With OUTPUT_REPORT.
  std::vector<SmallFrame> small_frames;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_RESULTS_FINDINGS_H_
