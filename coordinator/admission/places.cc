#include "coordinator/admission/places.h"

#include <algorithm>
#include <cmath>

#include "core/results/regions.h"

namespace swellgrid {
namespace {

absl::Status AdmitRegions(FileSystem& files, const Path& path, Size frame, v1::Settings& settings) {
  SG_ASSIGN_OR_RETURN(const std::vector<FijiRoi> read, ReadFijiRois(files, path));
  SetRegions(read, settings);
  SG_ASSIGN_OR_RETURN(const std::vector<FijiRoi> regions, Within(path.string(), RegionsOf(settings)));
  for (const FijiRoi& region : regions) {
    if (PixelsOf(region, frame, 0).Count() > 0) continue;
    return BadInput("{}: \"{}\" has no pixel in frames of {}; was it drawn on another recording?",
                    path.string(), region.name, ToString(frame));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AdmitPlaces(FileSystem& files, OutputSet outputs, v1::ProjectPlan& plan) {
  v1::Settings& settings = *plan.mutable_request()->mutable_settings();
  const Size frame{plan.frames().height(), plan.frames().width()};
  settings.clear_regions();
  if (const std::string& path = plan.request().regions(); !path.empty())
    SG_RETURN_IF_ERROR(Within("--regions", AdmitRegions(files, path, frame, settings)));
  if (!std::ranges::all_of(settings.stimulus_sec(), [](double sec) { return std::isfinite(sec); }))
    return BadInput("--stimulus must be a finite number");
  const double x = settings.electrode_x_px(), y = settings.electrode_y_px();
  if (settings.has_electrode_x_px() != settings.has_electrode_y_px())
    return BadInput("the electrode's position needs both x and y");
  if (!(x >= 0 && x <= frame.width && y >= 0 && y <= frame.height)) {
    return BadInput(
        "the electrode at x = {}, y = {} is outside the frames, which are {} pixels wide and {} high", x, y,
        frame.width, frame.height);
  }
  const bool any =
      !settings.regions().empty() || !settings.stimulus_sec().empty() || settings.has_electrode_x_px();
  if (any && !MeasuredFor(outputs).Has(v1::OUTPUT_ARRIVAL)) {
    plan.add_notices(
        "regions, a stimulus time and the electrode's position are used only with `arrival` or `report` "
        "in --only, in the reference layout");
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
