#include "core/stack/recording/movie_parts.h"

#include <algorithm>
#include <map>
#include <optional>
#include <regex>
#include <tuple>

#include "core/stack/frame_names.h"
#include "core/stack/recording/frame_likeness.h"
#include "core/stack/time/file_numbers.h"
#include "core/stack/time/name_parts.h"

namespace swellgrid {
namespace {

// A name as `<stem><word><number>.<suffix>`.
struct PartName {
  std::string stem;
  std::string word;
  // Absent in the first of `a.tif`, `a_1.tif`.
  std::optional<int64_t> number;
  int digits = 0;
  std::string suffix;
};

// Takes the last number off the end of `part.stem`, with `(`, a word for a part and one mark before it.
void TakeNumber(PartName& part) {
  std::string_view stem = part.stem;
  if (stem.ends_with(')')) stem.remove_suffix(1);
  const std::string_view digits = stem.substr(stem.find_last_not_of("0123456789") + 1);
  if (digits.empty()) return;
  stem.remove_suffix(digits.size());
  const auto take_marks = [&] { stem = stem.substr(0, stem.find_last_not_of("_-( ") + 1); };
  const size_t before_marks = stem.size();
  take_marks();
  for (const std::string_view word : {"part", "file", "chunk", "_x", "@"}) {
    // `ch@` has lost a channel's number, and `profile` is no part.
    const std::string_view before = stem.substr(0, stem.size() - std::min(stem.size(), word.size()));
    const bool alone = word.size() < 3 ? before_marks == stem.size()
                                       : before.empty() || before.back() < 'a' || before.back() > 'z';
    if (!stem.ends_with(word) || !alone) continue;
    part.word = word;
    stem = before;
    take_marks();
    break;
  }
  // The number of Micro-Manager's `Pos0` is the stage's.
  if (stem.ends_with("pos") && before_marks == stem.size()) return;
  part.number = SplitName(digits, false).numbers[0].value;
  part.digits = static_cast<int>(digits.size());
  part.stem = std::string(stem);
}

bool IsNamedAsPart(const PartName& part) {
  const bool micro_manager =
      part.stem.find("mmstack") != std::string::npos || part.stem.ends_with("ndtiffstack");
  // ScanImage numbers the acquisition, and then its files.
  const size_t last_mark = part.stem.find_last_not_of("0123456789");
  const bool scan_image = part.digits == 5 && last_mark != std::string::npos &&
                          last_mark + 6 == part.stem.size() && part.stem[last_mark] == '_';
  return micro_manager || scan_image || !part.word.empty();
}

// In `a_1of3` and `a_part1_raw`, what follows the number joins the suffix. They may as well be three slices
// and the first part of a study, so only their pictures or times can join them.
bool TakeInnerNumber(PartName& part) {
  static const std::regex kInner(R"((.*\D)?(\d+)([-_ ]?of[-_ ]?\d+)|(.*part[-_ ]?)(\d+)([-_ ].*[a-z]))");
  std::smatch found;
  const bool may_match =
      part.stem.find("of") != std::string::npos || part.stem.find("part") != std::string::npos;
  if (!may_match || !std::regex_match(part.stem, found, kInner)) return false;
  const size_t first = found[2].matched ? 1 : 4;
  part.number = SplitName(found.str(first + 1), false).numbers[0].value;
  part.suffix.insert(0, found.str(first + 2));
  part.stem = found.str(first);
  return true;
}

PartName PartNameOf(std::string_view name) {
  const std::string plain = WithoutChannel(name);
  size_t dot = plain.rfind('.');
  if (std::string_view(plain).substr(0, dot).ends_with(".ome")) dot -= 4;
  PartName part{.stem = plain.substr(0, dot), .suffix = plain.substr(std::min(dot, plain.size()))};
  if (!TakeInnerNumber(part)) TakeNumber(part);
  return part;
}

// A part is one movie, or one for each channel. It reads only the movies that an answer depends on.
class Family {
 public:
  Family(FileSystem& files, const Path& folder, std::span<const std::string> names)
      : files_(files), folder_(folder), names_(names) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (i == 0 || WithoutChannel(names[i]) != WithoutChannel(names[i - 1])) starts_.push_back(i);
    }
    starts_.push_back(names.size());
    seams_.resize(starts_.size());
    seams_.front() = seams_.back() = Seam::kApart;
  }

  std::span<const std::string> RecordingAt(size_t place) {
    const size_t part = std::ranges::upper_bound(starts_, place) - starts_.begin() - 1;
    size_t first = part, end = part + 1;
    while (SeamBefore(first) != Seam::kApart) --first;
    while (SeamBefore(end) != Seam::kApart) ++end;
    if (std::count(seams_.begin() + first, seams_.begin() + end, Seam::kJoined) == 0) {
      first = part;
      end = part + 1;
    }
    return names_.subspan(starts_[first], starts_[end] - starts_[first]);
  }

 private:
  Seam SeamBefore(size_t part) {
    std::optional<Seam>& seam = seams_[part];
    if (seam) return *seam;
    const PartName name = PartNameOf(names_[starts_[part]]), before = PartNameOf(names_[starts_[part - 1]]);
    seam = IsNamedAsPart(name) && name.number != before.number ? Seam::kJoined
                                                               : SeamBetween(Ends(part - 1), Ends(part));
    return *seam;
  }

  const absl::StatusOr<FilmEnds>& Ends(size_t part) {
    const auto [known, added] = ends_.try_emplace(part);
    if (added) known->second = EndsOf(files_, folder_, {names_[starts_[part]]});
    return known->second;
  }

  FileSystem& files_;
  const Path& folder_;
  std::span<const std::string> names_;
  // Of each part in `names_`, and their end.
  std::vector<size_t> starts_;
  // Before each part, and after the last.
  std::vector<std::optional<Seam>> seams_;
  std::map<size_t, absl::StatusOr<FilmEnds>> ends_;
};

}  // namespace

std::string FamilyOf(std::string_view name) {
  const PartName part = PartNameOf(name);
  return part.stem + "/" + part.suffix;
}

bool HasNameOfPart(std::string_view name) { return IsNamedAsPart(PartNameOf(name)); }

void SortFamily(std::vector<std::string>& names) {
  std::vector<std::tuple<std::optional<int64_t>, std::string, std::string, std::string>> keyed;
  keyed.reserve(names.size());
  for (const std::string& name : names)
    keyed.emplace_back(PartNameOf(name).number, WithoutChannel(name), NaturalKey(name), name);
  std::ranges::sort(keyed);
  for (size_t i = 0; i < names.size(); ++i) names[i] = std::move(std::get<3>(keyed[i]));
}

std::vector<std::span<const std::string>> RecordingsAmong(FileSystem& files, const Path& folder,
                                                          std::span<const std::string> family) {
  Family parts(files, folder, family);
  std::vector<std::span<const std::string>> recordings;
  for (size_t place = 0; place < family.size(); place += recordings.back().size())
    recordings.push_back(parts.RecordingAt(place));
  return recordings;
}

std::span<const std::string> RecordingAt(FileSystem& files, const Path& folder,
                                         std::span<const std::string> family, size_t place) {
  return Family(files, folder, family).RecordingAt(place);
}

absl::Status CheckNoPartMissing(std::span<const std::string> parts) {
  for (size_t i = 1; i < parts.size(); ++i) {
    const PartName before = PartNameOf(parts[i - 1]), part = PartNameOf(parts[i]);
    // After `a.tif`, some rigs go on with 1 and some with 2.
    const int64_t expected = before.number.value_or(part.word.empty() ? 0 : 1) + 1;
    if (IsNamedAsPart(part) && part.number > expected)
      return BadInput("the part between {} and {} is missing, so the later frames have no known time",
                      parts[i - 1], parts[i]);
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
