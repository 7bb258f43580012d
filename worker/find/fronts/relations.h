// How one candidate may belong to another.

#ifndef SWELLGRID_WORKER_FIND_FRONTS_RELATIONS_H_
#define SWELLGRID_WORKER_FIND_FRONTS_RELATIONS_H_

#include "worker/find/fronts/sheet.h"

namespace swellgrid::finding {

// Whether two sheets of one sign are one front: they arrive together where they touch, or one goes on from
// the other.
bool Meet(const SteadyFilm& film, const Sheet& a, const Sheet& b);

// Whether it is part of what the wave did there: its leading edge, a later phase or the recovery.
bool IsPartOf(const SteadyFilm& film, const FrontPoints& follower, const Sheet& wave);

// Whether it is a lesser change on or beside the wave's ground, at the wave's time: tissue that the wave
// pushed, or light that it scattered.
bool IsSideEffectOf(const SteadyFilm& film, const Sheet& sheet, const Sheet& wave);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FRONTS_RELATIONS_H_
