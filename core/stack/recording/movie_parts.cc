#include "core/stack/recording/movie_parts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

#include "core/stack/frame_names.h"
#include "core/stack/stack.h"
#include "core/stack/survey.h"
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

PartName PartNameOf(std::string_view name) {
  const std::string plain = WithoutChannel(name);
  size_t dot = plain.rfind('.');
  if (std::string_view(plain).substr(0, dot).ends_with(".ome")) dot -= 4;
  PartName part{.stem = plain.substr(0, dot), .suffix = plain.substr(std::min(dot, plain.size()))};
  TakeNumber(part);
  return part;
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

// The ends of one movie, in the plane of its first page.
struct MovieEnds {
  FrameFormat format;
  // The first, the second, the last but one and the last frame, each as the means of a grid of cells.
  std::array<std::vector<double>, 4> cells;
  std::array<double, 4> seconds{};
};

std::vector<double> CellMeans(FrameView frame) {
  constexpr int kCells = 32;
  const Size size = frame.format.size;
  std::vector<double> sums(static_cast<size_t>(kCells) * kCells);
  WithPixelType(frame.format.type, [&]<typename T>(T) {
    const int stride = std::max(1, std::min(size.height, size.width) / (8 * kCells));
    for (int y = 0; y < size.height; y += stride) {
      for (int x = 0; x < size.width; x += stride)
        sums[y * kCells / size.height * kCells + x * kCells / size.width] += frame.row<T>(y)[x];
    }
  });
  return sums;
}

absl::StatusOr<MovieEnds> EndsOf(FileSystem& files, const Path& path) {
  SG_ASSIGN_OR_RETURN(Survey survey,
                      SurveyOnDisk(files, path.parent_path(), {path.filename().string()}, v1::CHANNEL_FIRST));
  std::vector<int> frames;
  for (int i = 0; i < survey.table.frames_size(); ++i) {
    const PageFacts &page = survey.pages[i], &first = survey.pages[0];
    if (std::tie(page.channel, page.slice, page.position) ==
        std::tie(first.channel, first.slice, first.position))
      frames.push_back(i);
  }
  if (frames.size() < 2) return BadInput("it has one time point");
  SG_ASSIGN_OR_RETURN(const auto stack, Stack::Open(files, std::move(survey.table), v1::CHANNEL_FIRST));
  MovieEnds ends{.format = stack->format()};
  const Buffer pixels(ends.format.bytes());
  const std::array chosen = {frames[0], frames[1], frames[frames.size() - 2], frames.back()};
  for (size_t i = 0; i < chosen.size(); ++i) {
    SG_RETURN_IF_ERROR(stack->Read(FrameIndex(chosen[i]), pixels.bytes()));
    ends.cells[i] = CellMeans({ends.format, pixels.data()});
    ends.seconds[i] = survey.pages[chosen[i]].seconds;
  }
  return ends;
}

double Distance(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum);
}

// kPossible: the picture runs on, but so would that of a second film of tissue at rest.
enum class Seam { kApart, kPossible, kJoined };

Seam SeamBetween(const absl::StatusOr<MovieEnds>& earlier, const absl::StatusOr<MovieEnds>& later) {
  if (!earlier.ok() || !later.ok() || earlier->format != later->format) return Seam::kApart;
  const MovieEnds &a = *earlier, &b = *later;
  const double interval = std::max(a.seconds[3] - a.seconds[2], b.seconds[1] - b.seconds[0]);
  if (const double across = b.seconds[0] - a.seconds[3]; across > 0 && interval > 0)
    return across <= 3 * interval ? Seam::kJoined : Seam::kApart;
  const double usual = std::max(Distance(a.cells[2], a.cells[3]), Distance(b.cells[0], b.cells[1]));
  const double across = Distance(a.cells[3], b.cells[0]);
  if (across > 1.5 * usual) return Seam::kApart;
  return Distance(a.cells[0], b.cells[0]) > 2.5 * std::max(usual, across) ? Seam::kJoined : Seam::kPossible;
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

  const absl::StatusOr<MovieEnds>& Ends(size_t part) {
    const auto [known, added] = ends_.try_emplace(part);
    if (added) known->second = EndsOf(files_, folder_ / names_[starts_[part]]);
    return known->second;
  }

  FileSystem& files_;
  const Path& folder_;
  std::span<const std::string> names_;
  // Of each part in `names_`, and their end.
  std::vector<size_t> starts_;
  // Before each part, and after the last.
  std::vector<std::optional<Seam>> seams_;
  std::map<size_t, absl::StatusOr<MovieEnds>> ends_;
};

}  // namespace

std::string FamilyOf(std::string_view name) {
  const PartName part = PartNameOf(name);
  return part.stem + "/" + part.suffix;
}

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
