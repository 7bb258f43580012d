#include "core/stack/survey.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <span>
#include <tuple>

#include "core/formats/image/decoder.h"
#include "core/stack/frame_names.h"
#include "core/stack/side_by_side.h"

namespace swellgrid {
namespace {

// The fingerprint takes 8 KiB of each file in order, so only this many are held at once.
constexpr size_t kBatchFiles = 256;

struct Reading {
  // None for a folder that is named like a frame.
  std::optional<Listing> listing;
  std::string fingerprint_part;
};

absl::Status TooManyFrames() { return BadInput("the stack has more frames than the limit of 1,000,000"); }

std::vector<NamedFile*> InNaturalOrder(std::vector<NamedFile>& named) {
  std::vector<std::pair<std::string, NamedFile*>> keyed;
  keyed.reserve(named.size());
  for (NamedFile& file : named) keyed.emplace_back(NaturalKey(file.name), &file);
  std::sort(keyed.begin(), keyed.end(), [](const auto& a, const auto& b) {
    return std::tie(a.first, a.second->name) < std::tie(b.first, b.second->name);
  });
  std::vector<NamedFile*> ordered;
  ordered.reserve(named.size());
  for (const auto& [key, file] : keyed) ordered.push_back(file);
  return ordered;
}

bool IsFolder(FileSystem& files, const v1::SourceFile& file) {
  const absl::StatusOr<FileInfo> info = files.Stat(file.path());
  return info.ok() && info->kind == FileInfo::Kind::kFolder;
}

absl::Status AddFile(NamedFile& named, const Listing& listing, Survey& survey) {
  v1::FrameTable& table = survey.table;
  const FrameFormat format = listing.format;
  const int pages = static_cast<int>(listing.offsets.size());
  if (table.files().empty()) {
    table.set_height(format.size.height);
    table.set_width(format.size.width);
    table.set_pixel_type(std::string(NameOf(format.type)));
    survey.other_type_name = listing.other_type_name;
  } else if (const Size size{table.height(), table.width()};
             format.size != size || NameOf(format.type) != table.pixel_type()) {
    return BadInput("{}: the frame is {} {}, but {} is {} {}; all frames must have one size and pixel type",
                    NameOf(named.file), ToString(format.size), NameOf(format.type), table.frames(0).name(),
                    ToString(size), table.pixel_type());
  }
  for (int page = 0; page < pages; ++page) {
    v1::FrameSource& frame = *table.add_frames();
    frame.set_name(FrameName(named.name, page, pages));
    frame.set_file(table.files_size());
    frame.set_page(page);
    frame.set_offset(listing.offsets[page]);
  }
  table.set_frame_count(table.frames_size());
  *table.add_files() = std::move(named.file);
  survey.unambiguous &= listing.unambiguous;
  if (survey.notice.empty() && !listing.notice.empty()) survey.notice = named.name + ": " + listing.notice;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Survey> SurveyFiles(FileSystem& files, const SourceOpener& opener,
                                   std::vector<NamedFile> named, v1::Channel channel,
                                   Fingerprint* fingerprint) {
  if (named.size() > kMaxStackFrames) return TooManyFrames();
  const std::vector<NamedFile*> ordered = InNaturalOrder(named);
  std::atomic<size_t> frames = 0;
  const auto read = [&](v1::SourceFile& file, Reading& reading) -> absl::Status {
    reading.listing.reset();
    absl::StatusOr<Source> source = opener.OpenAndPin(file);
    if (!source.ok()) return IsFolder(files, file) ? absl::OkStatus() : source.status();
    SG_ASSIGN_OR_RETURN(reading.listing,
                        InFile(NameOf(file), ListFrames(*source, channel == v1::CHANNEL_FIRST)));
    frames += reading.listing->offsets.size();
    if (frames > kMaxStackFrames) return TooManyFrames();
    if (fingerprint == nullptr) return absl::OkStatus();
    return InFile(NameOf(file), Fingerprint::PartOf(*source, reading.fingerprint_part));
  };

  Survey survey;
  std::vector<Reading> readings(std::min(kBatchFiles, ordered.size()));
  for (size_t first = 0; first < ordered.size(); first += kBatchFiles) {
    const auto batch = std::span(ordered).subspan(first, std::min(kBatchFiles, ordered.size() - first));
    SG_RETURN_IF_ERROR(SideBySide(batch.size(), [&](size_t i) { return read(batch[i]->file, readings[i]); }));
    for (size_t i = 0; i < batch.size(); ++i) {
      if (!readings[i].listing || readings[i].listing->offsets.empty()) continue;
      SG_RETURN_IF_ERROR(AddFile(*batch[i], *readings[i].listing, survey));
      if (fingerprint != nullptr) fingerprint->AddFile(readings[i].fingerprint_part);
    }
  }
  return survey;
}

}  // namespace swellgrid
