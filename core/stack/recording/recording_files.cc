#include "core/stack/recording/recording_files.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "core/formats/image/decoder.h"
#include "core/formats/video/video.h"
#include "core/stack/frame_names.h"
#include "core/stack/recording/frame_likeness.h"
#include "core/stack/recording/movie_parts.h"
#include "core/stack/recording/vendor_formats.h"
#include "core/stack/time/frame_times.h"
#include "core/stack/time/metadata_file.h"
#include "core/stack/time/planes.h"

namespace swellgrid {
namespace {

// Side by side, in the order of time.
struct Members {
  std::vector<std::string> names;
  std::vector<NameReading> readings;
};

// A gap that may as well be lost frames is a rollover if the files after it were written first.
absl::Status MendRollover(FileSystem& files, const Path& folder, Members& members,
                          std::vector<std::string>& notices) {
  std::vector<int64_t> counts;
  for (const NameReading& reading : members.readings) {
    if (!reading.count || reading.is_time || reading.run != members.readings[0].run) return absl::OkStatus();
    counts.push_back(*reading.count);
  }
  const std::optional<Rollover> rollover = RolloverOf(counts, members.readings[0].digits);
  if (!rollover) return absl::OkStatus();
  const std::string& before_gap = members.names[std::ranges::find(counts, rollover->last) - counts.begin()];
  const std::string& after_gap =
      members.names[std::ranges::find_if(counts, [&](int64_t count) { return count > rollover->last; }) -
                    counts.begin()];
  SG_ASSIGN_OR_RETURN(const FileInfo low, files.Stat(folder / before_gap));
  SG_ASSIGN_OR_RETURN(const FileInfo high, files.Stat(folder / after_gap));
  if (!rollover->certain && high.modified_ns >= low.modified_ns) {
    return BadInput(
        "its files' numbers jump from {} to {}: either frames were lost there, or the counter rolled over "
        "and the "
        "recording starts there. Number the files again, or put the two parts in folders of their own",
        before_gap, after_gap);
  }
  notices.push_back(fmt::format("its frame counter has rolled over, so it starts at {}", after_gap));
  for (NameReading& reading : members.readings) {
    if (*reading.count <= rollover->last) *reading.count += rollover->added;
  }
  return absl::OkStatus();
}

void SortByCount(Members& members) {
  const auto comparable = [&](const NameReading& reading) {
    return reading.count && reading.run == members.readings[0].run;
  };
  if (!std::ranges::all_of(members.readings, comparable)) return;
  std::vector<size_t> order(members.names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(*members.readings[i].count, i); });
  Members sorted;
  for (const size_t i : order) {
    sorted.names.push_back(std::move(members.names[i]));
    sorted.readings.push_back(std::move(members.readings[i]));
  }
  members = std::move(sorted);
}

// By their names, the frames after midnight come first, and on a clock of 12 hours those after one o'clock.
void MendTurnOfClock(Members& members) {
  constexpr int64_t kLongestStepMs = 600'000;
  const std::vector<NameReading>& readings = members.readings;
  const NameReading &first = readings.front(), &last = readings.back();
  const bool passes_one = first.clock_ms && last.clock_ms && first.hour % 12 == 1 && last.hour % 12 == 0 &&
                          MillisecondsBetween(*last.clock_ms, *first.clock_ms) < kLongestStepMs;
  if (first.count || !(passes_one || (first.hour == 0 && last.hour == 23))) return;
  const auto end =
      std::ranges::adjacent_find(readings, [](const NameReading& before, const NameReading& after) {
        return after.hour != before.hour && after.hour != (before.hour + 1) % 24;
      });
  if (end == readings.end()) return;
  const auto start = end + 1 - readings.begin();
  std::rotate(members.names.begin(), members.names.begin() + start, members.names.end());
  std::rotate(members.readings.begin(), members.readings.begin() + start, members.readings.end());
}

absl::Status NoLongerThere(const Path& file) {
  return absl::NotFoundError(file.string() + ": it is not there");
}

absl::StatusOr<Members> SeriesWith(FileSystem& files, const Path& folder,
                                   const std::vector<std::string>& names, const std::string& member,
                                   std::vector<std::string>& notices) {
  const size_t place = std::ranges::find(names, member) - names.begin();
  if (place == names.size()) return NoLongerThere(folder / member);
  const std::vector<NameReading> readings = ReadNames(names);
  Members members;
  for (size_t i = 0; i < names.size(); ++i) {
    if (readings[i].series != readings[place].series) continue;
    members.names.push_back(names[i]);
    members.readings.push_back(readings[i]);
  }
  SG_RETURN_IF_ERROR(MendRollover(files, folder, members, notices));
  MendTurnOfClock(members);
  SortByCount(members);
  return members;
}

absl::StatusOr<Members> PartsOf(const Path& first, std::vector<std::string> names, const std::string& last) {
  Members members{.names = {first.filename().string()}};
  if (!last.empty()) {
    const std::string family = FamilyOf(last);
    std::erase_if(names, [&](const std::string& name) { return FamilyOf(name) != family; });
    SortFamily(names);
    const auto from = std::ranges::find(names, members.names[0]), to = std::find(from, names.end(), last);
    if (to == names.end()) return NoLongerThere(from == names.end() ? first : first.parent_path() / last);
    members.names.assign(from, to + 1);
  }
  members.readings = ReadNames(members.names);
  for (NameReading& reading : members.readings) reading.series = 0;
  return members;
}

absl::StatusOr<Survey> SurveyVideo(FileSystem& files, const Path& path) {
  SG_ASSIGN_OR_RETURN(const InputFile file, files.Open(path));
  SG_ASSIGN_OR_RETURN(const VideoListing video, ListVideo(file));
  Survey survey{.names = {path.filename().string()}};
  if (video.cut_short) survey.cut_short = BadInput("it is cut short");
  v1::FrameTable& table = survey.table;
  table.set_video(true);
  table.set_height(video.format.size.height);
  table.set_width(video.format.size.width);
  table.set_pixel_type(std::string(NameOf(video.format.type)));
  table.set_frame_count(static_cast<int>(video.frames.size()));
  v1::SourceFile& source = *table.add_files();
  source.set_path(path.string());
  source.set_size(file.info().size);
  source.set_modified_ns(file.info().modified_ns);
  for (int page = 0; page < table.frame_count(); ++page) {
    v1::FrameSource& frame = *table.add_frames();
    frame.set_name(FrameName(survey.names[0], page, table.frame_count()));
    frame.set_page(page);
    frame.set_offset(video.frames[page].seek_us);
    survey.pages.push_back({.seconds = video.frames[page].seconds});
  }
  return survey;
}

// A rig that is stopped may leave its last file unfinished. That one is taken out of `members`.
absl::StatusOr<Survey> SurveyWholeFiles(FileSystem& files, const Path& folder, v1::Channel channel,
                                        Members& members, std::vector<std::string>& notices) {
  absl::StatusOr<Survey> survey = SurveyOnDisk(files, folder, members.names, channel);
  if (!absl::IsInvalidArgument(survey.status()) || members.names.size() < 2) return survey;
  const absl::Status last = SurveyOnDisk(files, folder, {members.names.back()}, channel).status();
  const std::string fault = Message(last);
  if (!fault.ends_with(Message(CutShort())) && !fault.ends_with(Message(CheckSignature({})))) return survey;
  members.names.pop_back();
  members.readings.pop_back();
  notices.push_back(fault + ", and is left out");
  return SurveyOnDisk(files, folder, members.names, channel);
}

// Rigs with lamps that alternate often save a plain film, which would give half the speed.
absl::Status MarkUnstatedChannels(FileSystem& files, v1::Channel channel, std::span<const NameReading> names,
                                  ListedFrames& listed) {
  Survey& survey = listed.survey;
  const int channels = PicturesInTurn(files, survey.table, channel);
  if (channels == 1 || PlanesOf(survey, names).count() > 1) return absl::OkStatus();
  // A counter keeps the turns across a lost frame.
  const bool counted = names.size() == survey.pages.size() && names[0].count &&
                       names[1].count == *names[0].count + 1 &&
                       std::ranges::all_of(names, [&](const NameReading& name) {
                         return name.count >= names[0].count && name.run == names[0].run;
                       });
  for (int64_t i = 0; i < std::ssize(survey.pages); ++i)
    survey.pages[i].channel = static_cast<int>((counted ? *names[i].count - *names[0].count : i) % channels);
  SG_RETURN_IF_ERROR(CheckTurnsAreKept(files, survey, channel, channels));
  survey.channel_names.clear();
  for (int i = 0; i < channels; ++i)
    survey.channel_names.push_back(fmt::format("the frames like {}", survey.table.frames(i).name()));
  if (survey.interval_sec) *survey.interval_sec *= channels;
  listed.notices.push_back(fmt::format(
      "{} different pictures take turns in it; --fps is the rate of one of them, not the camera's",
      channels));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ImageNamesIn(FileSystem& files, const Path& folder) {
  SG_ASSIGN_OR_RETURN(std::vector<std::string> names, files.List(folder));
  std::erase_if(names, [](const std::string& name) { return !IsFrameFile(name); });
  SortNaturally(names);
  return names;
}

absl::StatusOr<ListedFrames> ListFramesAt(FileSystem& files, const v1::RecordingPlace& place,
                                          v1::Channel channel, const TimeChoice& choice) {
  const Path path = place.path();
  SG_ASSIGN_OR_RETURN(const FileInfo info, files.Stat(path));
  const bool is_folder = info.kind == FileInfo::Kind::kFolder;
  if (!is_folder && IsVendorFile(place.path())) return NeedsConverting(path);
  ListedFrames listed{.folder = is_folder ? path : path.parent_path()};
  if (!is_folder && IsVideoFile(place.path())) {
    SG_ASSIGN_OR_RETURN(listed.survey, SurveyVideo(files, path));
    SG_ASSIGN_OR_RETURN(listed.notices, ArrangeInTime(listed.survey, std::vector<NameReading>(1), choice));
    return listed;
  }
  // A movie may be readable in a folder that cannot be listed.
  const absl::StatusOr<std::vector<std::string>> listing = ImageNamesIn(files, listed.folder);
  if (!place.member().empty()) SG_RETURN_IF_ERROR(listing.status());
  const std::vector<std::string> beside = listing.value_or(std::vector<std::string>());
  SG_ASSIGN_OR_RETURN(Members members, is_folder ? SeriesWith(files, path, beside, place.member(), listed.notices)
                                                       : PartsOf(path, beside, place.member()));
  SG_ASSIGN_OR_RETURN(listed.survey,
                      SurveyWholeFiles(files, listed.folder, channel, members, listed.notices));
  Survey& survey = listed.survey;
  if (survey.names != members.names) return BadInput("one of its files holds no frame, or is a folder");
  SG_RETURN_IF_ERROR(AddMetadataFile(files, listed.folder, survey));
  const int pages = survey.table.frame_count();
  if (pages == 1) SG_RETURN_IF_ERROR(survey.cut_short);
  SG_RETURN_IF_ERROR(MarkUnstatedChannels(files, channel, members.readings, listed));
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> notices,
                      ArrangeInTime(survey, members.readings, choice));
  listed.notices.insert(listed.notices.end(), notices.begin(), notices.end());
  if (!survey.notice.empty()) listed.notices.push_back(survey.notice);
  if (!is_folder && survey.table.files_size() > 1) {
    if (survey.table.timing() != v1::TIMING_RECORDED) SG_RETURN_IF_ERROR(CheckNoPartMissing(members.names));
    listed.notices.push_back(fmt::format("{} files, up to {}, are read as one recording",
                                         survey.table.files_size(), members.names.back()));
  }
  listed.desktop_reads_it =
      members.names == beside && survey.table.frame_count() == pages && survey.cut_short.ok();
  return listed;
}

}  // namespace swellgrid
