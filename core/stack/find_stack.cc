#include "core/stack/find_stack.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "core/base/unicode.h"
#include "core/project/calibration.h"
#include "core/stack/frame_names.h"
#include "core/stack/place/own_files.h"
#include "core/stack/place/shared_folder.h"
#include "core/stack/recording/recording_files.h"
#include "core/stack/side_by_side.h"
#include "core/stack/survey.h"
#include "core/stack/time/metadata_file.h"

namespace swellgrid {
namespace {

struct Candidate {
  Path location;
  bool embedded = false;
  // Whether only its name and its place beside the project speak for it.
  bool beside = false;
  std::vector<NamedFile> files;

  std::string name() const { return embedded ? "the embedded stack" : location.string(); }
};

absl::StatusOr<Candidate> InFolder(FileSystem& files, const Path& folder, const StackInfo& stated) {
  if (stated.names_recording()) {
    const std::string& name =
        stated.recording_movie.empty() ? stated.recording_member : stated.recording_movie;
    SG_RETURN_IF_ERROR(files.Stat(folder / name).status());
    return Candidate{.location = folder};
  }
  SG_ASSIGN_OR_RETURN(std::vector<std::string> names, ImageNamesIn(files, folder));
  if (names.empty()) return BadInput("{}: it has no TIFF, PNG, JPEG or BMP files", folder.string());
  return Candidate{.location = folder, .files = FilesIn(folder, std::move(names))};
}

Candidate InProject(const Project& project) {
  Candidate candidate{.location = AbsolutePath(project.path()), .embedded = true};
  for (const EmbeddedFile& embedded : project.embedded_files()) {
    if (!IsFrameFile(embedded.name)) continue;
    NamedFile& named = candidate.files.emplace_back(NamedFile{.name = embedded.name});
    named.file.set_path(candidate.location.string());
    named.file.set_archive_entry(embedded.entry);
  }
  SortNaturally(candidate.files, &NamedFile::name);
  return candidate;
}

absl::StatusOr<Candidate> Locate(FileSystem& files, const Project& project, const StackSearch& search) {
  if (search.stack) return Within("--stack", InFolder(files, AbsolutePath(*search.stack), project.stack()));
  const std::string& stored = project.stack().input_dir;
  std::vector<Path> tried;
  std::vector<std::string> reasons;
  const auto first_of = [&](const std::vector<Path>& places) -> std::optional<Candidate> {
    for (const Path& place : places) {
      if (std::find(tried.begin(), tried.end(), place) != tried.end()) continue;
      tried.push_back(place);
      absl::StatusOr<Candidate> candidate = InFolder(files, place, project.stack());
      if (candidate.ok()) return *std::move(candidate);
      reasons.push_back(Message(candidate.status()));
    }
    return std::nullopt;
  };
  if (auto stated = first_of(StatedPlacesOf(stored, project.path(), search.remaps)))
    return *std::move(stated);
  if (Candidate embedded = InProject(project); !embedded.files.empty()) return embedded;
  if (auto beside = first_of(PlacesBeside(stored, project.path()))) {
    beside->beside = true;
    return *std::move(beside);
  }
  return BadInput(
      "cannot find its frames, which were in \"{}\"{}{}{}. Give their folder with --stack DIR, or use "
      "--remap OLD=NEW",
      stored, reasons.empty() ? "" : " (", absl::StrJoin(reasons, "; "), reasons.empty() ? "" : ")");
}

absl::Status CheckDimensions(const Candidate& candidate, const Survey& survey, const StackInfo& stated) {
  const v1::FrameTable& table = survey.table;
  if (table.frame_count() < stated.frame_count)
    SG_RETURN_IF_ERROR(Within(candidate.name(), survey.cut_short));
  if (table.frame_count() != stated.frame_count || table.frame_count() == 0) {
    const v1::SourceFile* only = table.files_size() == 1 ? &table.files(0) : nullptr;
    return BadInput(
        "{} has {} frames, but the project was made on {}, so its events would be measured on the wrong "
        "frames",
        only != nullptr ? NameOf(*only) : candidate.name(), table.frame_count(), stated.frame_count);
  }
  if (const Size size{table.height(), table.width()}; size != stated.size) {
    return BadInput("{}: the frame is {}, but the project was made on frames of {}", NameOf(table.files(0)),
                    ToString(size), ToString(stated.size));
  }
  return absl::OkStatus();
}

// The digest of the frames' names, as `spelling` gives them.
template <typename Spelling>
std::string NamesDigestOf(const v1::FrameTable& table, Spelling spelling) {
  std::vector<std::string> names;
  names.reserve(table.frames_size());
  for (const v1::FrameSource& frame : table.frames()) names.push_back(spelling(frame.name()));
  return NamesDigest(names);
}

// Copying to or from macOS may have changed how accents are stored, and that is no renaming.
bool HasStatedNames(const v1::FrameTable& table, const StackInfo& stated) {
  const std::string& digest = stated.frame_names_digest;
  return digest.empty() || NamesDigestOf(table, std::identity()) == digest ||
         NamesDigestOf(table, Composed) == digest || NamesDigestOf(table, Decomposed) == digest;
}

// How the stack stands to the one that the project was made on.
struct Likeness {
  // Empty if they do not differ.
  std::string difference;
  // Whether the difference proves it to be another.
  bool decisive = true;
  bool fingerprint_matches = false;
};

absl::StatusOr<Likeness> Compare(FileSystem& files, const StackInfo& stated, const Survey& survey,
                                 const Fingerprint* fingerprint, v1::Channel channel) {
  const v1::FrameTable& table = survey.table;
  if (!HasStatedNames(table, stated)) return Likeness{"its files have other names"};
  if (!stated.dtype.empty() && stated.dtype != table.pixel_type() && stated.dtype != survey.other_type_name) {
    return Likeness{fmt::format("its pixels are {}, not {}", table.pixel_type(), stated.dtype),
                    survey.unambiguous};
  }
  if (fingerprint == nullptr) return Likeness{};
  // The project does not say how the desktop made grey of colour frames.
  for (const v1::Channel grey :
       {channel, channel == v1::CHANNEL_LUMA ? v1::CHANNEL_FIRST : v1::CHANNEL_LUMA}) {
    SG_ASSIGN_OR_RETURN(const std::unique_ptr<Stack> stack, Stack::Open(files, table, grey));
    const absl::StatusOr<bool> matches = fingerprint->Matches(*stack, stated.source_fingerprint);
    if (grey == channel) SG_RETURN_IF_ERROR(matches.status());
    if (matches.value_or(false)) return Likeness{.fingerprint_matches = true};
  }
  return Likeness{"its files have other contents", survey.unambiguous};
}

// Finds one project's stack.
class StackFinder {
 public:
  StackFinder(FileSystem& files, const Project& project, const StackSearch& search, Candidate candidate)
      : files_(files),
        project_(project),
        stated_(project.stack()),
        search_(search),
        candidate_(std::move(candidate)) {}

  absl::StatusOr<FoundStack> Find() {
    SG_ASSIGN_OR_RETURN(Survey survey, stated_.names_recording() && !candidate_.embedded ? AsRecording() : AsDesktop());
    RestoreSignedPixels(survey, project_.overrides().desktop_rates, notices_);
    return FoundStack{candidate_.location, candidate_.embedded, std::move(survey.table), std::move(notices_)};
  }

 private:
  TimeChoice Choice(bool in_project) const {
    const Overrides& overrides = project_.overrides();
    const std::optional<double> fps = project_.calibration().fps;
    const int saved_channel = in_project && stated_.names_recording() ? 0 : stated_.recording_channel;
    return {.channel_number = overrides.channel_number != 0 ? overrides.channel_number : saved_channel,
            .given_fps = IsRateGiven(project_.calibration(), overrides) ? fps.value_or(0) : 0,
            .in_project = in_project,
            .has_rate = fps.has_value() && !overrides.fps_from_files,
            .as_desktop = in_project && overrides.desktop_rates && !overrides.fps_from_files};
  }

  void AddNotices(const std::vector<std::string>& notices) {
    for (const std::string& notice : notices) notices_.push_back(candidate_.name() + ": " + notice);
  }

  // For a project that was made for one recording in the folder.
  absl::StatusOr<Survey> AsRecording() {
    v1::RecordingPlace place;
    place.set_path(stated_.recording_movie.empty() ? candidate_.location
                                                   : candidate_.location / stated_.recording_movie);
    place.set_member(stated_.recording_member);
    SG_ASSIGN_OR_RETURN(ListedFrames listed,
                        InFile(place.path(), ListFramesAt(files_, place, search_.channel, Choice(false))));
    AddNotices(listed.notices);
    SG_RETURN_IF_ERROR(Check(listed.survey, nullptr));
    return std::move(listed.survey);
  }

  // For a project that counts every page of every file in the folder, as it was when the project was made.
  absl::StatusOr<Survey> AsDesktop() {
    absl::StatusOr<Survey> all = WithFiles(std::move(candidate_.files));
    if (all.ok() || has_stated_shape_ || candidate_.embedded) return all;
    const auto fits = [&](const v1::FrameTable& table) {
      return table.frame_count() == stated_.frame_count &&
             Size{table.height(), table.width()} == stated_.size && HasStatedNames(table, stated_);
    };
    const std::vector<std::string> own = OnlyPartThatFits(files_, candidate_.location, search_.channel, fits);
    if (own.empty()) return all;
    notices_ = {fmt::format("{}: only {}{} the project's frames; the other files are passed over",
                            candidate_.name(), own.front(),
                            own.size() == 1 ? " fits" : " and its series fit")};
    return WithFiles(FilesIn(candidate_.location, own));
  }

  absl::StatusOr<Survey> WithFiles(std::vector<NamedFile> named) {
    const SourceOpener opener(files_, &project_.archive(), stated_.size, stated_.frame_count);
    // The fingerprint starts with the count and the names. Taking those as stated lets one pass serve.
    std::unique_ptr<Fingerprint> fingerprint;
    if (!stated_.source_fingerprint.empty()) {
      std::string names_digest = stated_.frame_names_digest;
      if (names_digest.empty()) {
        SG_ASSIGN_OR_RETURN(const Survey first, SurveyFiles(files_, opener, named, search_.channel, nullptr));
        names_digest = NamesDigestOf(first.table, std::identity());
      }
      fingerprint = std::make_unique<Fingerprint>(stated_.frame_count, names_digest);
    }
    SG_ASSIGN_OR_RETURN(Survey survey,
                        SurveyFiles(files_, opener, std::move(named), search_.channel, fingerprint.get()));
    if (!survey.notice.empty()) notices_.push_back(survey.notice);
    SG_RETURN_IF_ERROR(Check(survey, fingerprint.get()));
    SG_RETURN_IF_ERROR(candidate_.embedded ? AddMetadataFile(project_.archive(), survey)
                                           : AddMetadataFile(files_, candidate_.location, survey));
    SG_ASSIGN_OR_RETURN(
        const std::vector<std::string> notices,
        Within(candidate_.name(), ArrangeInTime(survey, ReadNames(survey.names), Choice(true))));
    AddNotices(notices);
    return survey;
  }

  absl::Status Check(const Survey& survey, const Fingerprint* fingerprint) {
    SG_RETURN_IF_ERROR(CheckDimensions(candidate_, survey, stated_));
    has_stated_shape_ = true;
    SG_ASSIGN_OR_RETURN(const Likeness likeness,
                        Compare(files_, stated_, survey, fingerprint, search_.channel));
    if (!likeness.difference.empty() && likeness.decisive) {
      const std::string doubt = fmt::format("{} is not the recording that the project was made on: {}",
                                            candidate_.name(), likeness.difference);
      if (!search_.trust_stack)
        return BadInput("{}. Give the right folder with --stack, or use it anyway with --trust-stack", doubt);
      notices_.push_back(doubt + "; it is used because of --trust-stack");
    } else if (!likeness.difference.empty()) {
      notices_.push_back(
          fmt::format("{} cannot be confirmed as the recording that the project was made on, since the "
                      "desktop reads frames "
                      "of this kind differently",
                      candidate_.name()));
    }
    if (!candidate_.beside || likeness.fingerprint_matches || search_.trust_stack) return absl::OkStatus();
    return CheckFolderIsNoOthers(files_, project_, candidate_.location, search_.remaps);
  }

  FileSystem& files_;
  const Project& project_;
  const StackInfo& stated_;
  const StackSearch& search_;
  Candidate candidate_;
  bool has_stated_shape_ = false;
  std::vector<std::string> notices_;
};

}  // namespace

absl::StatusOr<FoundStack> FindStack(FileSystem& files, const Project& project, const StackSearch& search) {
  SG_ASSIGN_OR_RETURN(Candidate candidate, Locate(files, project, search));
  return StackFinder(files, project, search, std::move(candidate)).Find();
}

absl::StatusOr<std::vector<std::string>> HashSources(FileSystem& files, const v1::FrameTable& table,
                                                     const std::function<absl::Status()>& after_piece) {
  SG_ASSIGN_OR_RETURN(const std::shared_ptr<const Archive> archive, OpenArchiveOf(files, table));
  const SourceOpener opener(files, archive.get(), {table.height(), table.width()}, table.frame_count());
  std::vector<std::string> digests(table.files_size());
  SG_RETURN_IF_ERROR(SideBySide(digests.size(), [&](int i) {
    Sha256 digest;
    SG_RETURN_IF_ERROR(opener.Stream(table.files(i), [&](Bytes piece) {
      digest.Add(piece);
      return after_piece();
    }));
    digests[i] = digest.Finish();
    return absl::OkStatus();
  }));
  return digests;
}

}  // namespace swellgrid
