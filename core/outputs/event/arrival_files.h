// The arrival map as data, as a picture and as a table of speed by direction.

#ifndef SWELLGRID_CORE_OUTPUTS_EVENT_ARRIVAL_FILES_H_
#define SWELLGRID_CORE_OUTPUTS_EVENT_ARRIVAL_FILES_H_

#include <string>

#include "core/base/status.h"
#include "core/draw/map_figure.h"
#include "core/formats/table/csv.h"
#include "core/results/findings.h"
#include "core/results/metrics.h"

namespace swellgrid {

// For all of these the measurements have an arrival map, of which `spread` was measured.

// A float TIFF file: seconds from the event's start, and NaN where the wave never came.
std::string ArrivalTiff(const Metrics& metrics);
// Its floats alone, as a zlib stream.
std::string DeflatedArrivalSeconds(const Metrics& metrics);

// Fills the figure's area: colours by time, isochrones, arrows and origins. Returns the frames that the
// colours span.
FrameRange DrawArrivals(const Metrics& metrics, const WaveSpread& spread, MapFigure& figure);
// A PNG file of that, with its bars and the headline figures.
absl::StatusOr<std::string> ArrivalPicture(const Metrics& metrics, const WaveSpread& spread);

Table DirectionTable(const Metrics& metrics, const WaveSpread& spread);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_EVENT_ARRIVAL_FILES_H_
