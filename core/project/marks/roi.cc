#include "core/project/marks/roi.h"

#include "core/base/digest.h"
#include "core/base/json.h"
#include "core/project/marks/mask_array.h"
#include "core/project/marks/polygon.h"
#include "core/project/python_json.h"

namespace swellgrid {
namespace {

absl::Status Fill(std::string_view key, const Json& vertices, BitMask& mask) {
  SG_ASSIGN_OR_RETURN(const Polygon polygon, Within(key, ParsePolygon(vertices)));
  FillRoiPolygon(polygon, mask);
  return absl::OkStatus();
}

bool NamesMask(const Json& settings) {
  const absl::StatusOr<std::string> entry = EntryNameAt(settings, "roi_mask_ref");
  return !entry.ok() || !entry->empty();
}

bool HasOutline(const Json& settings) {
  const Json& polygons = Member(settings, "roi_polygons");
  return !Member(settings, "roi_points").empty() ||
         std::any_of(polygons.begin(), polygons.end(), [](const Json& polygon) { return !polygon.empty(); });
}

}  // namespace

bool StoredRoi::IsSet(const Json& settings) { return NamesMask(settings) || HasOutline(settings); }

StoredRoi::StoredRoi(const Archive& archive, const Json& settings, Size frame, bool shared)
    : archive_(archive), settings_(std::make_shared<Json>(settings)), frame_(frame), shared_(shared) {}

absl::StatusOr<DecodedRoi> StoredRoi::Decode() const {
  if (!shared_) return DecodeAnew();
  const std::scoped_lock lock(mutex_);
  // A fault of the input is kept too; one of the file system may pass.
  if (!kept_.ok() && !absl::IsInvalidArgument(kept_.status())) kept_ = DecodeAnew();
  return kept_;
}

absl::Status StoredRoi::ReadMask(BitMask& mask, std::vector<std::string>& notices) const {
  SG_ASSIGN_OR_RETURN(const std::string entry, EntryNameAt(*settings_, "roi_mask_ref"));
  if (entry.empty()) return absl::OkStatus();
  if (shared_ && !archive_.Find(entry) && HasOutline(*settings_)) {
    notices.push_back(
        fmt::format("the ROI is filled from its outline, since {} is missing from the project", entry));
    return absl::OkStatus();
  }
  SG_ASSIGN_OR_RETURN(const auto array, MaskArray::Open(archive_, entry, 2));
  if (array->size() != frame_) {
    notices.push_back(fmt::format("its stored ROI mask is not used: it is {}, frames are {}",
                                  ToString(array->size()), ToString(frame_)));
    return absl::OkStatus();
  }
  const std::unique_ptr<MaskReader> reader = array->Read(0, 1);
  SG_RETURN_IF_ERROR(reader->Next(mask));
  return reader->Finish();
}

absl::StatusOr<DecodedRoi> StoredRoi::DecodeAnew() const {
  DecodedRoi roi;
  if (!IsSet(*settings_)) return roi;
  auto mask = std::make_shared<BitMask>(frame_);
  SG_RETURN_IF_ERROR(ReadMask(*mask, roi.notices));
  if (mask->Count() == 0) {
    for (const Json& polygon : Member(*settings_, "roi_polygons"))
      SG_RETURN_IF_ERROR(Fill("roi_polygons", polygon, *mask));
  }
  if (mask->Count() == 0) SG_RETURN_IF_ERROR(Fill("roi_points", Member(*settings_, "roi_points"), *mask));
  if (mask->Count() == 0) {
    roi.notices.emplace_back("its ROI holds no pixel of the frame, so the whole frame is measured");
    return roi;
  }
  roi.digest = Sha256()
                   .Add(Bytes{reinterpret_cast<const uint8_t*>(mask->row(0)), mask->words().size_bytes()})
                   .Finish();
  roi.mask = std::move(mask);
  return roi;
}

}  // namespace swellgrid
