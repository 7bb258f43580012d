#include "core/formats/roi/fiji_roi.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/base/unicode.h"
#include "core/formats/zip/zip_file.h"

namespace swellgrid {
namespace {

constexpr uint64_t kMaxRoiBytes = 16 << 20;
constexpr size_t kMaxRois = 1000;

// Gathers selections, and keeps their names apart in any letter case.
class RoiList {
 public:
  absl::Status Add(Bytes contents, const Path& file_name) {
    SG_ASSIGN_OR_RETURN(FijiRoi roi, ParseFijiRoi(contents));
    // Fiji's own names, such as `0120-0344`, give way to that of a file which the user renamed.
    if (roi.name.find_first_not_of("0123456789- ") == std::string::npos)
      roi.name = InstrumentText(file_name.stem().string());
    roi.name = std::string(Trimmed(roi.name));
    if (roi.kind != FijiRoi::Kind::kPoint || roi.paths.size() == 1) return Keep(std::move(roi));
    for (size_t i = 0; i < roi.paths.size(); ++i)
      SG_RETURN_IF_ERROR(Keep({fmt::format("{}-{}", roi.name, i + 1), roi.kind, {roi.paths[i]}}));
    return absl::OkStatus();
  }

  std::vector<FijiRoi>& rois() { return rois_; }

 private:
  absl::Status Keep(FijiRoi roi) {
    if (rois_.size() == kMaxRois) return BadInput("there are more selections than the limit of {}", kMaxRois);
    const std::string given = roi.name;
    for (int copy = 1; !names_.insert(CaseFolded(roi.name)).second; ++copy)
      roi.name = fmt::format("{}-{}", given, copy);
    rois_.push_back(std::move(roi));
    return absl::OkStatus();
  }

  std::vector<FijiRoi> rois_;
  std::unordered_set<std::string> names_;
};

absl::Status TooManyRoiBytes() { return BadInput("its selections are larger than the limit of 16 MiB"); }

absl::Status AddEntry(const ZipFile& zip, const ZipFile::Member& member, RoiList& list) {
  SG_ASSIGN_OR_RETURN(const auto reader, zip.OpenInflated(member));
  std::vector<uint8_t> contents(member.entry.size);
  SG_RETURN_IF_ERROR(reader->ReadExactly(contents));
  return list.Add(contents, member.name);
}

absl::Status AddSet(const InputFile& file, RoiList& list) {
  SG_ASSIGN_OR_RETURN(
      const auto zip,
      ZipFile::Open(
          file.info().size, [&](uint64_t offset, MutableBytes into) { return file.ReadAt(offset, into); }));
  uint64_t room = kMaxRoiBytes;
  for (const ZipFile::Member& member : zip->members()) {
    // macOS adds `._name.roi` beside each file that it zips.
    if (!LowerCased(member.name).ends_with(".roi") || Path(member.name).filename().string().starts_with("._"))
      continue;
    if (member.entry.size > room) return TooManyRoiBytes();
    room -= member.entry.size;
    SG_RETURN_IF_ERROR(Within(member.name, AddEntry(*zip, member, list)));
  }
  return list.rois().empty() ? BadInput("it holds no .roi file") : absl::OkStatus();
}

absl::Status AddFile(const InputFile& file, RoiList& list) {
  if (file.info().size > kMaxRoiBytes) return TooManyRoiBytes();
  SG_ASSIGN_OR_RETURN(const std::string contents, file.ReadAll());
  return contents.starts_with("PK") ? AddSet(file, list) : list.Add(AsBytes(contents), file.path());
}

// The first pixel past `edge`. A centre on the edge itself goes with what is above it or to its left, as in
// ImageJ.
int PixelPast(double edge, int pixels) {
  return static_cast<int>(std::clamp<double>(std::floor(edge + 1e-9) + 1, 0, pixels));
}

}  // namespace

absl::StatusOr<std::vector<FijiRoi>> ReadFijiRois(FileSystem& files, const Path& path) {
  SG_ASSIGN_OR_RETURN(const InputFile file, files.Open(path));
  RoiList list;
  SG_RETURN_IF_ERROR(Within(path.string(), AddFile(file, list)));
  return std::move(list.rois());
}

BitMask MaskOf(const FijiRoi& area, Size frame) {
  // Each edge flips the first pixel past it in every row that it crosses; a pixel is inside after an odd
  // number of flips.
  BitMask flips(frame);
  for (const std::vector<RoiPoint>& path : area.paths) {
    for (size_t i = 0; i < path.size(); ++i) {
      const auto [top, bottom] =
          std::ranges::minmax({path[i], path[(i + 1) % path.size()]}, {}, &RoiPoint::y);
      for (int y = PixelPast(top.y, frame.height); y < PixelPast(bottom.y, frame.height); ++y) {
        const int x = PixelPast(top.x + (y - top.y) * (bottom.x - top.x) / (bottom.y - top.y), frame.width);
        if (x < frame.width) flips.row(y)[x / 64] ^= uint64_t{1} << x % 64;
      }
    }
  }
  BitMask mask(frame);
  for (int y = 0; y < frame.height; ++y) {
    if (std::all_of(flips.row(y), flips.row(y) + BitMask::WordsPerRow(frame),
                    [](uint64_t word) { return word == 0; }))
      continue;
    bool inside = false;
    for (int x = 0; x < frame.width; ++x) {
      inside ^= flips.Holds(y, x);
      if (inside) mask.Add(y, x);
    }
  }
  return mask;
}

}  // namespace swellgrid
