#include "core/stack/recording/recording_search.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "core/formats/video/video.h"
#include "core/stack/frame_names.h"
#include "core/stack/recording/frame_likeness.h"
#include "core/stack/recording/movie_parts.h"
#include "core/stack/recording/recording_files.h"
#include "core/stack/recording/vendor_formats.h"
#include "core/stack/time/file_numbers.h"

namespace swellgrid {
namespace {

// Fewer pictures in a series are snapshots.
constexpr size_t kLeastFrames = 8;

v1::RecordingPlace PlaceAt(const Path& path, const std::string& member = "") {
  v1::RecordingPlace place;
  place.set_path(path.string());
  place.set_member(member);
  return place;
}

v1::RecordingPlace PlaceOfParts(const Path& folder, std::span<const std::string> parts) {
  return PlaceAt(folder / parts.front(), parts.size() > 1 ? parts.back() : "");
}

// Whether it has several time points. For a file that cannot be read, `otherwise`.
bool IsMovie(FileSystem& files, const Path& folder, const std::string& name, bool otherwise) {
  if (!IsTiffFile(name)) return false;
  const absl::StatusOr<Survey> survey = SurveyOnDisk(files, folder, {name}, v1::CHANNEL_FIRST);
  if (!survey.ok()) return otherwise;
  std::set<std::array<int, 3>> planes;
  for (const PageFacts& page : survey->pages) planes.insert({page.channel, page.slice, page.position});
  // One pass through more planes than this is a film.
  constexpr size_t kMostPlanes = 32;
  return survey->pages.size() > std::min(planes.size(), kMostPlanes) ||
         (otherwise && !survey->cut_short.ok());
}

// What a folder's image files are.
struct Images {
  // By family.
  std::map<std::string, std::vector<std::string>> movies;
  std::vector<std::vector<std::string>> series;
  std::vector<std::string> strays;
  // Of all the series.
  absl::Status fault;
};

// A camera that names frames by the second calls a second one `143059(1).jpg`, and so does a browser a copy.
absl::Status CheckTimeIsItsOwn(const std::string& name, const std::vector<std::string>& names,
                               const std::vector<NameReading>& readings) {
  const Path path = name;
  std::string stem = path.stem().string();
  if (stem.ends_with(')')) stem.pop_back();
  stem.resize(stem.find_last_not_of("0123456789") + 1);
  stem.resize(stem.find_last_not_of("(_- ") + 1);
  const std::string plain = stem + path.extension().string();
  const size_t place = std::ranges::find(names, plain) - names.begin();
  if (plain == name || place == names.size() || !readings[place].clock_ms) return absl::OkStatus();
  return BadInput(
      "{} and {} are named by the same time: either they are two frames of one second, or one is a copy. "
      "Number the frames in their order, or remove the copies",
      plain, name);
}

// Frames that count from a trigger would fall into two series, of which the earlier runs backwards.
absl::Status CheckNoMinusSign(const std::vector<std::string>& series, const std::vector<std::string>& names) {
  const std::string& name = series.front();
  const size_t shared = std::ranges::mismatch(name, series.back()).in1 - name.begin();
  const size_t at = std::string_view(name).substr(0, shared).find_last_not_of("0123456789");
  if (at == std::string::npos || name[at] != '-' || (at > 0 && absl::ascii_isalnum(name[at - 1])))
    return absl::OkStatus();
  for (const char* sign : {"", "+"}) {
    if (std::ranges::count(names, std::string(name).replace(at, 1, sign)) > 0)
      return BadInput("its frames have numbers below zero, as in {}; number them from 0 in their order",
                      name);
  }
  return absl::OkStatus();
}

// MetaMorph saves a small copy beside each frame.
bool IsThumbnail(std::string name, const std::vector<std::string>& names) {
  constexpr std::string_view kMark = "_thumb";
  const size_t at = name.find(kMark);
  return at != std::string::npos && std::ranges::count(names, name.erase(at, kMark.size())) > 0;
}

Images SortImages(FileSystem& files, const Path& folder, const std::vector<std::string>& names) {
  const std::vector<NameReading> readings = ReadNames(names);
  std::map<int, std::vector<std::string>> by_series;
  for (size_t i = 0; i < names.size(); ++i) by_series[readings[i].series].push_back(names[i]);
  Images images;
  for (auto& [number, series] : by_series) {
    if (IsThumbnail(series.front(), names)) {
      images.strays.insert(images.strays.end(), series.begin(), series.end());
      continue;
    }
    if (series.size() >= kLeastFrames && !IsMovie(files, folder, series.front(), false) &&
        !IsMovie(files, folder, series[series.size() / 2], false)) {
      images.fault.Update(CheckTimeIsItsOwn(series.front(), names, readings));
      images.fault.Update(CheckNoMinusSign(series, names));
      images.series.push_back(std::move(series));
      continue;
    }
    for (std::string& name : series) {
      const absl::StatusOr<FileInfo> info = files.Stat(folder / name);
      if (info.ok() && info->kind == FileInfo::Kind::kFolder) continue;
      (IsMovie(files, folder, name, true) ? images.movies[FamilyOf(name)] : images.strays)
          .push_back(std::move(name));
    }
  }
  for (auto& [family, movies] : images.movies) SortFamily(movies);
  return images;
}

std::string PassedOver(const Path& folder, std::vector<std::string> names) {
  constexpr size_t kMostShown = 5;
  const size_t more = names.size() - std::min(names.size(), kMostShown);
  names.resize(names.size() - more);
  return fmt::format("{}: passed over, as no part of a recording: {}{}", folder.string(),
                     absl::StrJoin(names, ", "), more == 0 ? "" : fmt::format(" and {} more", more));
}

// A recording that may be a part of another, although the names do not join them.
struct Film {
  Path name;
  Path folder;
  // The first and the last few files.
  std::vector<std::string> ends;
  // Empty for a series of frames.
  std::string family;

  bool MayBeOneWith(const Film& other) const {
    if (!family.empty() || !other.family.empty()) return folder == other.folder && family != other.family;
    return this != &other && folder.parent_path() == other.folder.parent_path();
  }
};

void NoteFilmsThatRunOn(FileSystem& files, const std::vector<Film>& films,
                        std::vector<std::string>& notices) {
  std::map<const Film*, absl::StatusOr<FilmEnds>> known;
  const auto ends = [&](const Film& film) -> const absl::StatusOr<FilmEnds>& {
    const auto [place, added] = known.try_emplace(&film);
    if (added) place->second = EndsOf(files, film.folder, film.ends);
    return place->second;
  };
  // In the order of their names. A folder may hold thousands.
  constexpr ptrdiff_t kNeighbours = 12;
  for (ptrdiff_t i = 0; i < std::ssize(films); ++i) {
    const Film& later = films[i];
    const std::span near(films.begin() + std::max<ptrdiff_t>(i - kNeighbours, 0),
                         films.begin() + std::min(i + kNeighbours + 1, std::ssize(films)));
    const auto earlier = std::ranges::find_if(near, [&](const Film& film) {
      return film.MayBeOneWith(later) && SeamOfPictures(ends(film), ends(later)) == Seam::kJoined;
    });
    if (earlier == near.end()) continue;
    notices.push_back(
        fmt::format("{} starts as {} ends, but they are taken as two recordings, so a wave across both "
                    "counts twice. If they are one, {}",
                    later.name.string(), earlier->name.string(),
                    later.family.empty() ? "put all the frames in one folder, under one name and counter"
                                         : "rename them as in \"film part 1.tif\""));
  }
}

class FolderSearch {
 public:
  FolderSearch(FileSystem& files, const Path& root, std::string_view export_mark)
      : files_(files), root_(root), export_mark_(export_mark) {}

  RecordingSearch Run(const FileInfo& info) {
    AddFolder("", info);
    NoteFilmsThatRunOn(files_, films_, search_.notices);
    std::ranges::sort(search_.recordings, {}, [](const FoundRecording& found) {
      return std::pair(NaturalKey(found.name.string()), found.name);
    });
    search_.is_one_recording =
        search_.recordings.size() == 1 && (in_root_ || movie_in_root_) && search_.recordings[0].fault.ok();
    if (search_.is_one_recording && in_root_) search_.recordings[0].name = root_.filename();
    return std::move(search_);
  }

 private:
  Path PathOf(const Path& below) const { return below.empty() ? root_ : root_ / below; }
  Path NameOfFolder(const Path& below) const { return below.empty() ? root_.filename() : below; }

  void AddFolder(const Path& below, const FileInfo& info) {
    // A link may lead back up.
    if (!folders_.emplace(info.device, info.inode).second) return;
    const Path folder = PathOf(below);
    absl::StatusOr<std::vector<std::string>> names = files_.List(folder);
    if (!names.ok()) {
      // Every ext4 disk has this folder, which only root may read.
      if (folder.filename() != "lost+found") Add(PlaceAt(folder), NameOfFolder(below), names.status());
      return;
    }
    if (std::ranges::count(*names, export_mark_) != 0) return;
    SortNaturally(*names);
    std::vector<std::string> images;
    std::ranges::copy_if(*names, std::back_inserter(images), IsFrameFile);
    AddImages(below, images);
    NoteVideosNamedAsParts(folder, *names);
    for (const std::string& name : *names) {
      if (name.starts_with('.') || name == "__MACOSX" || IsFrameFile(name)) continue;
      const absl::StatusOr<FileInfo> entry = files_.Stat(folder / name);
      if (entry.ok() && entry->kind == FileInfo::Kind::kFolder) {
        AddFolder(below / name, *entry);
      } else if (IsVideoFile(name)) {
        Add(PlaceAt(folder / name), below / name, entry.status());
        movie_in_root_ |= below.empty();
      } else if (IsVendorFile(name) && !IsConverted(name, *names)) {
        Add(PlaceAt(folder / name), below / name, NeedsConverting(folder / name));
      }
    }
  }

  void NoteVideosNamedAsParts(const Path& folder, const std::vector<std::string>& names) {
    std::map<std::string, std::vector<std::string>> families;
    for (const std::string& name : names) {
      if (IsVideoFile(name) && !name.starts_with('.')) families[FamilyOf(name)].push_back(name);
    }
    for (const auto& [family, videos] : families) {
      if (videos.size() < 2 || !std::ranges::any_of(videos, HasNameOfPart)) continue;
      search_.notices.push_back(
          fmt::format("{}: {} and {} are named as parts, but each video is taken as a recording, so a wave "
                      "across two counts twice. Join them first, as with ffmpeg's concat",
                      folder.string(), videos[0], videos[1]));
    }
  }

  void AddImages(const Path& below, const std::vector<std::string>& names) {
    const Path folder = PathOf(below);
    const Images images = SortImages(files_, folder, names);
    const bool alone = images.series.size() == 1 && images.movies.empty();
    for (const std::vector<std::string>& series : images.series) {
      Add(PlaceAt(folder, series.front()), alone ? NameOfFolder(below) : below / series.front(),
          images.fault);
      films_.push_back({search_.recordings.back().name,
                        folder,
                        {series[0], series[1], series[series.size() - 2], series.back()}});
    }
    in_root_ |= alone && below.empty();
    for (const auto& [family, movies] : images.movies) {
      for (const std::span<const std::string> parts : RecordingsAmong(files_, folder, movies)) {
        Add(PlaceOfParts(folder, parts), below / parts.front());
        Film& film =
            films_.emplace_back(Film{search_.recordings.back().name, folder, {parts.front()}, family});
        if (parts.size() > 1) film.ends.push_back(parts.back());
        in_root_ |= parts.size() > 1 && below.empty();
        movie_in_root_ |= below.empty();
      }
    }
    if (!images.strays.empty()) search_.notices.push_back(PassedOver(folder, images.strays));
  }

  void Add(v1::RecordingPlace place, Path name, absl::Status fault = absl::OkStatus()) {
    // The searched folder's own frames have its name, and so may a folder in it.
    while (!names_.insert(name).second) name += "_";
    search_.recordings.push_back({std::move(place), std::move(name), std::move(fault)});
  }

  FileSystem& files_;
  const Path root_;
  const std::string export_mark_;
  std::set<std::pair<uint64_t, uint64_t>> folders_;
  std::set<Path> names_;
  std::vector<Film> films_;
  // Whether the searched folder's own files are the frames or the parts of a recording.
  bool in_root_ = false;
  bool movie_in_root_ = false;
  RecordingSearch search_;
};

// The movie, with its other parts and channels.
v1::RecordingPlace PlaceOfMovie(FileSystem& files, const Path& path) {
  const Path folder = path.parent_path();
  const std::string name = path.filename().string(), family = FamilyOf(name);
  std::vector<std::string> movies = ImageNamesIn(files, folder).value_or(std::vector<std::string>());
  std::erase_if(movies, [&](const std::string& other) { return FamilyOf(other) != family; });
  SortFamily(movies);
  const size_t place = std::ranges::find(movies, name) - movies.begin();
  if (place == movies.size() || movies.size() == 1 || !IsMovie(files, folder, name, false))
    return PlaceAt(path);
  return PlaceOfParts(folder, RecordingAt(files, folder, movies, place));
}

}  // namespace

bool IsRecordingFile(std::string_view name) {
  return IsFrameFile(name) || IsVideoFile(name) || IsVendorFile(name);
}

RecordingSearch FindRecordings(FileSystem& files, const Path& path, std::string_view export_mark) {
  const absl::StatusOr<FileInfo> info = files.Stat(path);
  if (info.ok() && info->kind == FileInfo::Kind::kFolder)
    return FolderSearch(files, path.has_filename() ? path : path.parent_path(), export_mark).Run(*info);
  FoundRecording found{.place = PlaceOfMovie(files, path), .fault = info.status()};
  found.name = Path(found.place.path()).filename();
  if (info.ok() && IsVendorFile(path.string())) found.fault = NeedsConverting(path);
  return {.recordings = {std::move(found)}, .is_one_recording = true};
}

}  // namespace swellgrid
