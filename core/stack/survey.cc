#include "core/stack/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <span>

#include "core/formats/image/decoder.h"
#include "core/formats/image/tiff/tiff_list.h"
#include "core/stack/frame_names.h"
#include "core/stack/recording/frame_file.h"
#include "core/stack/side_by_side.h"

namespace swellgrid {
namespace {

// The fingerprint takes 8 KiB of each file in order, so only this many are held at once.
constexpr size_t kBatchFiles = 256;

struct Reading {
  // None for a folder that is named like a frame.
  std::optional<Listing> listing;
  absl::Status cut_short;
  std::string fingerprint_part;
};

absl::Status TooManyFrames() {
  return BadInput("the stack has more frames than the limit of {}", fmt::group_digits(kMaxStackFrames));
}

bool IsFolder(FileSystem& files, const v1::SourceFile& file) {
  const absl::StatusOr<FileInfo> info = files.Stat(file.path());
  return info.ok() && info->kind == FileInfo::Kind::kFolder;
}

absl::Status List(Source& source, bool first_channel, Reading& reading) {
  absl::StatusOr<Listing> listing = ListFrames(source, first_channel);
  reading.cut_short = listing.status();
  if (!listing.ok()) listing = ListWholeTiffPages(source, first_channel);
  if (!listing.ok()) return reading.cut_short;
  const int64_t pages = std::ssize(listing->offsets), stated = listing->metadata.stated_pages;
  // A page that was split off a stack keeps the stack's description.
  if (reading.cut_short.ok() && pages > 1 && pages < stated)
    reading.cut_short = BadInput("it holds {} of the {} frames that it states", pages, stated);
  reading.listing = *std::move(listing);
  return absl::OkStatus();
}

void AddMetadata(const std::string& name, const Listing& listing, Survey& survey) {
  const StackMetadata& metadata = listing.metadata;
  std::vector<int> channels;
  for (const std::string& channel : metadata.channel_names) {
    channels.push_back(
        static_cast<int>(std::ranges::find(survey.channel_names, channel) - survey.channel_names.begin()));
    if (channels.back() == std::ssize(survey.channel_names)) survey.channel_names.push_back(channel);
  }
  for (PageFacts page : metadata.pages) {
    page.channel = channels[page.channel];
    survey.pages.push_back(page);
  }
  survey.pages.resize(survey.table.frames_size(),
                      {.channel = -1, .seconds = SecondsInName(name).value_or(NAN)});
  if (!survey.interval_sec) survey.interval_sec = metadata.interval_sec;
  if (!survey.px_per_mm) survey.px_per_mm = metadata.px_per_mm;
  survey.of_positions.insert(metadata.of_positions.begin(), metadata.of_positions.end());
}

absl::Status AddFile(NamedFile& named, const Reading& reading, Survey& survey) {
  const Listing& listing = *reading.listing;
  v1::FrameTable& table = survey.table;
  const FrameFormat format = listing.format;
  const int pages = static_cast<int>(listing.offsets.size());
  if (table.files().empty()) {
    table.set_height(format.size.height);
    table.set_width(format.size.width);
    table.set_pixel_type(std::string(NameOf(format.type)));
    survey.other_type_name = listing.other_type_name;
    survey.signed_with_offset = listing.signed_with_offset;
    if (listing.signed_with_offset) survey.other_type_name = NameOf(PixelType::kInt16);
  } else if (listing.signed_with_offset != survey.signed_with_offset) {
    return BadInput(
        "{}: only one of it and {} has ImageJ's signed pixels; all frames must have one pixel type",
        NameOf(named.file), table.frames(0).name());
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
  AddMetadata(named.name, listing, survey);
  survey.cut_before_end = !survey.cut_short.ok();
  survey.cut_short.Update(Within(named.name, reading.cut_short));
  *table.add_files() = std::move(named.file);
  survey.unambiguous &= listing.unambiguous;
  if (survey.notice.empty() && !listing.notice.empty()) survey.notice = named.name + ": " + listing.notice;
  survey.names.push_back(std::move(named.name));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Survey> SurveyFiles(FileSystem& files, const SourceOpener& opener,
                                   std::vector<NamedFile> named, v1::Channel channel,
                                   Fingerprint* fingerprint) {
  if (named.size() > kMaxStackFrames) return TooManyFrames();
  std::atomic<size_t> frames = 0;
  const auto read = [&](v1::SourceFile& file, Reading& reading) -> absl::Status {
    reading.listing.reset();
    absl::StatusOr<Source> source = opener.OpenAndPin(file);
    if (!source.ok()) return IsFolder(files, file) ? absl::OkStatus() : source.status();
    SG_RETURN_IF_ERROR(InFile(NameOf(file), List(*source, channel == v1::CHANNEL_FIRST, reading)));
    frames += reading.listing->offsets.size();
    if (frames > kMaxStackFrames) return TooManyFrames();
    if (fingerprint == nullptr) return absl::OkStatus();
    return InFile(NameOf(file), Fingerprint::PartOf(*source, reading.fingerprint_part));
  };

  Survey survey;
  std::vector<Reading> readings(std::min(kBatchFiles, named.size()));
  for (size_t first = 0; first < named.size(); first += kBatchFiles) {
    const auto batch = std::span(named).subspan(first, std::min(kBatchFiles, named.size() - first));
    SG_RETURN_IF_ERROR(SideBySide(batch.size(), [&](size_t i) { return read(batch[i].file, readings[i]); }));
    for (size_t i = 0; i < batch.size(); ++i) {
      if (!readings[i].listing || readings[i].listing->offsets.empty()) continue;
      SG_RETURN_IF_ERROR(AddFile(batch[i], readings[i], survey));
      if (fingerprint != nullptr) fingerprint->AddFile(readings[i].fingerprint_part);
    }
  }
  return survey;
}

void RestoreSignedPixels(Survey& survey, bool as_desktop, std::vector<std::string>& notices) {
  if (!survey.signed_with_offset) return;
  if (!as_desktop) return survey.table.set_pixel_type(std::string(NameOf(PixelType::kInt16)));
  notices.emplace_back(
      "ImageJ stored these signed pixels with 32,768 added. The desktop layout leaves that on, as the "
      "desktop does, so every "
      "ΔI/I₀ is too small; the reference layout takes it off");
}

std::vector<NamedFile> FilesIn(const Path& folder, std::vector<std::string> names) {
  std::vector<NamedFile> named(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    named[i].file.set_path((folder / names[i]).string());
    named[i].name = std::move(names[i]);
  }
  return named;
}

absl::StatusOr<Survey> SurveyOnDisk(FileSystem& files, const Path& folder, std::vector<std::string> names,
                                    v1::Channel channel) {
  return SurveyFiles(files, SourceOpener(files, nullptr, {}, 0), FilesIn(folder, std::move(names)), channel,
                     nullptr);
}

}  // namespace swellgrid
