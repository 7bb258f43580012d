// The thresholds that a paper's methods should state. The estimators and the report's methods paragraph both
// take them from here, and docs/waves.md explains them.

#ifndef SWELLGRID_CORE_RESULTS_THRESHOLDS_H_
#define SWELLGRID_CORE_RESULTS_THRESHOLDS_H_

namespace swellgrid {

// An object in the masks that is gone after this long is a speck.
inline constexpr double kSpeckSec = 3;
// A mask that changes by this many times its usual growth, and then changes back, has leaked or dropped out.
inline constexpr double kAbruptChange = 3;
// A wave whose directions agree less than this has no one direction.
inline constexpr double kLeastCoherence = 0.5;

// The wave's light is sampled in patches of this side.
inline constexpr double kSignalPatchMm = 0.04;
// A patch's own level is its median over at least this long before the front.
inline constexpr double kSignalBaselineSec = 4;
// Rise and recovery run between these shares of the amplitude.
inline constexpr double kSignalLowShare = 0.1;
inline constexpr double kSignalHighShare = 0.9;
// How far the film is read before the event's first frame and, at most, after its last.
inline constexpr double kSignalBeforeSec = 30;
inline constexpr double kSignalAfterSec = 600;

// A point of `--regions` stands for a disc of this radius.
inline constexpr double kSpotRadiusMm = 0.05;
// The wave must be seen this near the electrode's tip to have an arrival there.
inline constexpr double kElectrodeReachMm = 0.15;

// The DC trace is averaged in bins, and then smoothed by a running median. A shift lasts tens of seconds, so
// this takes away spikes and noise and leaves it whole.
inline constexpr double kDcBinsPerSec = 10;
inline constexpr double kDcSmoothingSec = 1;
// A deflection of the trace that is over within this time is an artefact.
inline constexpr double kDcArtefactSec = 5;
// An edge of the trace counts if it is this many standard deviations of the trace's quiet parts.
inline constexpr double kDcLeastEdge = 6;
// An event may own a shift that began this long before it, if that shift is still under way.
inline constexpr double kDcEarliestOnsetSec = 45;
// How far the trace is read before the event's first frame and after its last.
inline constexpr double kDcBeforeSec = 240;
inline constexpr double kDcAfterSec = 300;

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_RESULTS_THRESHOLDS_H_
