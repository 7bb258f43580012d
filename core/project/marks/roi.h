#ifndef SWELLGRID_CORE_PROJECT_MARKS_ROI_H_
#define SWELLGRID_CORE_PROJECT_MARKS_ROI_H_

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/json_fwd.h"
#include "core/formats/zip/archive.h"
#include "core/project/python_json.h"
#include "core/project/size_limits.h"

namespace swellgrid {

struct DecodedRoi {
  // Null where there is none.
  std::shared_ptr<const BitMask> mask;
  std::string digest;
  std::vector<std::string> notices;
};

// For the entries that hold such settings.
inline const ListLimits kRoiLimits = {{"roi_points", kMaxVertices, "vertices"},
                                      {"roi_polygons", kMaxVertices, "vertices"}};

// The region of interest in a project's or an event's settings: the stored mask if it has the frame's size
// and is not empty, else the polygons filled, else the points as one polygon. It may be shared between
// threads.
class StoredRoi {
 public:
  // Whether an event's settings replace the project's ROI.
  static bool IsSet(const Json& settings);

  // The project's, which events share, is kept once it is decoded, and its outline stands in for a missing
  // mask. The archive must outlive it.
  StoredRoi(const Archive& archive, const Json& settings, Size frame, bool shared);

  absl::StatusOr<DecodedRoi> Decode() const;

 private:
  absl::StatusOr<DecodedRoi> DecodeAnew() const;
  absl::Status ReadMask(BitMask& mask, std::vector<std::string>& notices) const;

  const Archive& archive_;
  const std::shared_ptr<const Json> settings_;
  const Size frame_;
  const bool shared_;
  mutable std::mutex mutex_;
  mutable absl::StatusOr<DecodedRoi> kept_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_MARKS_ROI_H_
