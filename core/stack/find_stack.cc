#include "core/stack/find_stack.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "core/base/unicode.h"
#include "core/stack/frame_names.h"
#include "core/stack/side_by_side.h"
#include "core/stack/survey.h"

namespace swellgrid {
namespace {

struct Candidate {
  Path location;
  bool embedded = false;
  std::vector<NamedFile> files;

  std::string name() const { return embedded ? "the embedded stack" : location.string(); }
};

absl::StatusOr<Candidate> InFolder(FileSystem& files, const Path& folder) {
  SG_ASSIGN_OR_RETURN(std::vector<std::string> names, files.List(folder));
  Candidate candidate{.location = folder};
  for (std::string& name : names) {
    if (!IsFrameFile(name)) continue;
    NamedFile& named = candidate.files.emplace_back();
    named.file.set_path(folder.string() + "/" + name);
    named.name = std::move(name);
  }
  if (candidate.files.empty()) return BadInput("{}: it has no TIFF, PNG, JPEG or BMP files", folder.string());
  return candidate;
}

Candidate InProject(const Project& project) {
  Candidate candidate{.location = AbsolutePath(project.path()), .embedded = true};
  for (const EmbeddedFile& embedded : project.embedded_files()) {
    if (!IsFrameFile(embedded.name)) continue;
    NamedFile& named = candidate.files.emplace_back(NamedFile{.name = embedded.name});
    named.file.set_path(candidate.location.string());
    named.file.set_archive_entry(embedded.entry);
  }
  return candidate;
}

absl::StatusOr<Candidate> Locate(FileSystem& files, const Project& project, const StackSearch& search) {
  if (search.stack) return Within("--stack", InFolder(files, AbsolutePath(*search.stack)));
  const std::string& stored = project.stack().input_dir;
  std::vector<Path> tried;
  std::vector<std::string> reasons;
  const auto first_of = [&](const std::vector<Path>& places) -> std::optional<Candidate> {
    for (const Path& place : places) {
      if (std::find(tried.begin(), tried.end(), place) != tried.end()) continue;
      tried.push_back(place);
      absl::StatusOr<Candidate> candidate = InFolder(files, place);
      if (candidate.ok()) return *std::move(candidate);
      reasons.push_back(Message(candidate.status()));
    }
    return std::nullopt;
  };
  if (auto stated = first_of(StatedPlacesOf(stored, project.path(), search.remaps)))
    return *std::move(stated);
  if (Candidate embedded = InProject(project); !embedded.files.empty()) return embedded;
  if (auto beside = first_of(PlacesBeside(stored, project.path()))) return *std::move(beside);
  return BadInput(
      "cannot find its frames, which were in \"{}\"{}{}{}. Give their folder with --stack DIR, or use "
      "--remap OLD=NEW",
      stored, reasons.empty() ? "" : " (", absl::StrJoin(reasons, "; "), reasons.empty() ? "" : ")");
}

absl::Status CheckDimensions(const Candidate& candidate, const v1::FrameTable& table,
                             const StackInfo& stated) {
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

// How the stack differs from the one that the project was made on, and whether that proves it to be another.
struct Difference {
  std::string what;
  bool decisive = true;
};

absl::StatusOr<std::optional<Difference>> FindDifference(FileSystem& files, const StackInfo& stated,
                                                         const Survey& survey, Fingerprint* fingerprint,
                                                         v1::Channel channel) {
  const v1::FrameTable& table = survey.table;
  if (!HasStatedNames(table, stated)) return Difference{"its files have other names"};
  if (!stated.dtype.empty() && stated.dtype != table.pixel_type() && stated.dtype != survey.other_type_name) {
    return Difference{fmt::format("its pixels are {}, not {}", table.pixel_type(), stated.dtype),
                      survey.unambiguous};
  }
  if (fingerprint == nullptr) return std::nullopt;
  SG_ASSIGN_OR_RETURN(const std::unique_ptr<Stack> stack, Stack::Open(files, table, channel));
  SG_ASSIGN_OR_RETURN(const bool matches, fingerprint->Matches(*stack, stated.source_fingerprint));
  if (matches) return std::nullopt;
  return Difference{"its files have other contents", survey.unambiguous};
}

}  // namespace

absl::StatusOr<FoundStack> FindStack(FileSystem& files, const Project& project, const StackSearch& search) {
  const StackInfo& stated = project.stack();
  SG_ASSIGN_OR_RETURN(Candidate candidate, Locate(files, project, search));
  const SourceOpener opener(files, &project.archive(), stated.size, stated.frame_count);

  // The fingerprint starts with the count and the names. Taking those as stated lets one pass serve.
  std::unique_ptr<Fingerprint> fingerprint;
  if (!stated.source_fingerprint.empty()) {
    std::string names_digest = stated.frame_names_digest;
    if (names_digest.empty()) {
      SG_ASSIGN_OR_RETURN(const Survey first,
                          SurveyFiles(files, opener, candidate.files, search.channel, nullptr));
      names_digest = NamesDigestOf(first.table, std::identity());
    }
    fingerprint = std::make_unique<Fingerprint>(stated.frame_count, names_digest);
  }
  SG_ASSIGN_OR_RETURN(Survey survey, SurveyFiles(files, opener, std::move(candidate.files), search.channel,
                                                 fingerprint.get()));
  SG_RETURN_IF_ERROR(CheckDimensions(candidate, survey.table, stated));
  SG_ASSIGN_OR_RETURN(const auto difference,
                      FindDifference(files, stated, survey, fingerprint.get(), search.channel));

  FoundStack found{
      .location = candidate.location, .embedded = candidate.embedded, .table = std::move(survey.table)};
  if (!survey.notice.empty()) found.notices.push_back(survey.notice);
  if (!difference) return found;
  if (!difference->decisive) {
    found.notices.push_back(
        fmt::format("{} cannot be confirmed as the recording that the project was made on: colour and lossy "
                    "frames depend on "
                    "--channel and on the decoder, and these do not read as they did in the desktop",
                    candidate.name()));
    return found;
  }
  const std::string doubt = fmt::format("{} is not the recording that the project was made on: {}",
                                        candidate.name(), difference->what);
  if (!search.trust_stack)
    return BadInput("{}. Give the right folder with --stack, or use it anyway with --trust-stack", doubt);
  found.notices.push_back(doubt + "; it is used because of --trust-stack");
  return found;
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
