#ifndef SWELLGRID_CORE_OUTPUTS_EVENT_CONTOUR_MAP_H_
#define SWELLGRID_CORE_OUTPUTS_EVENT_CONTOUR_MAP_H_

#include "core/project/event.h"

namespace swellgrid {

// Whether a contour map whose first outline is of frame `first` may show that of `frame`, whichever later
// frame has the last. In a long event few may, and the other outlines need not be kept.
bool ContourMapMayShow(const Event& event, FrameIndex first, FrameIndex frame);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_EVENT_CONTOUR_MAP_H_
