// How one candidate may belong to another.

#ifndef SWELLGRID_WORKER_FIND_FRONTS_RELATIONS_H_
#define SWELLGRID_WORKER_FIND_FRONTS_RELATIONS_H_

#include "worker/find/fronts/sheet.h"

namespace swellgrid::finding {

// The cells that the sheet reached and the other did not.
double GroundAdded(const Sheet& sheet, const Sheet& other);

// Whether the wave's edge is on the ground that the sheet adds to it. A sheet can stray from a wave into the
// slow changes of the tissue around it.
absl::StatusOr<bool> Extends(SteadyFilm& film, const Sheet& sheet, const Sheet& wave);

// Whether two sheets of one sign are one front: they arrive together where they touch, or one goes on from
// the other.
bool Meet(const SteadyFilm& film, const Sheet& a, const Sheet& b);

// Whether two waves are one front that no one sheet can follow: it brightens one region and darkens the
// other, or it was held up between them.
bool AreRegionsOfOneWave(const SteadyFilm& film, const Sheet& a, const Sheet& b);

// Whether it is part of what the wave did there: its leading edge, a later phase or the recovery.
bool IsPartOf(const SteadyFilm& film, const FrontPoints& follower, const Sheet& wave);

// Whether the light had just gone the other way about as steeply, so that this may be the end of a wave.
bool MayBeRecovery(const SteadyFilm& film, const Sheet& sheet);

// Whether it is a lesser change on or beside the wave's ground, at the wave's time: tissue that the wave
// pushed, or light that it scattered.
bool IsSideEffectOf(const SteadyFilm& film, const Sheet& sheet, const Sheet& wave);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FRONTS_RELATIONS_H_
