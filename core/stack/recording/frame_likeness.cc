#include "core/stack/recording/frame_likeness.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/stack/stack.h"
#include "core/stack/survey.h"

namespace swellgrid {
namespace {

// A shutter may still be opening in the frames before this.
constexpr int kFirst = 2;

std::vector<double> CellSums(FrameView frame) {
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

double Distance(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum);
}

// Whether each frame is far more like the one `period` later than like any between.
bool RepeatsAfter(const std::vector<std::vector<double>>& frames, size_t period) {
  constexpr double kLeastRatio = 8;
  double same = 0, other = INFINITY;
  for (size_t i = 0; i + period < frames.size(); ++i) {
    same = std::max(same, Distance(frames[i], frames[i + period]));
    for (size_t step = 1; step < period; ++step)
      other = std::min(other, Distance(frames[i], frames[i + step]));
  }
  return other > kLeastRatio * same;
}

}  // namespace

absl::StatusOr<FilmEnds> EndsOf(FileSystem& files, const Path& folder, std::vector<std::string> names) {
  SG_ASSIGN_OR_RETURN(Survey survey, SurveyOnDisk(files, folder, std::move(names), v1::CHANNEL_FIRST));
  std::vector<int> frames;
  for (int i = 0; i < survey.table.frames_size(); ++i) {
    const PageFacts &page = survey.pages[i], &first = survey.pages[0];
    if (std::tie(page.channel, page.slice, page.position) ==
        std::tie(first.channel, first.slice, first.position))
      frames.push_back(i);
  }
  if (frames.size() < 2) return BadInput("it has one time point");
  SG_ASSIGN_OR_RETURN(const auto stack, Stack::Open(files, std::move(survey.table), v1::CHANNEL_FIRST));
  FilmEnds ends{.format = stack->format()};
  const Buffer pixels(ends.format.bytes());
  const std::array chosen = {frames[0], frames[1], frames[frames.size() - 2], frames.back()};
  for (size_t i = 0; i < chosen.size(); ++i) {
    SG_RETURN_IF_ERROR(stack->Read(FrameIndex(chosen[i]), pixels.bytes()));
    ends.cells[i] = CellSums({ends.format, pixels.data()});
    ends.seconds[i] = survey.pages[chosen[i]].seconds;
  }
  return ends;
}

Seam SeamBetween(const absl::StatusOr<FilmEnds>& earlier, const absl::StatusOr<FilmEnds>& later) {
  if (!earlier.ok() || !later.ok() || earlier->format != later->format) return Seam::kApart;
  const FilmEnds &a = *earlier, &b = *later;
  const double interval = std::max(a.seconds[3] - a.seconds[2], b.seconds[1] - b.seconds[0]);
  if (const double across = b.seconds[0] - a.seconds[3]; across > 0 && interval > 0)
    return across <= 3 * interval ? Seam::kJoined : Seam::kApart;
  return SeamOfPictures(earlier, later);
}

Seam SeamOfPictures(const absl::StatusOr<FilmEnds>& earlier, const absl::StatusOr<FilmEnds>& later) {
  if (!earlier.ok() || !later.ok() || earlier->format != later->format) return Seam::kApart;
  const FilmEnds &a = *earlier, &b = *later;
  const double usual = std::max(Distance(a.cells[2], a.cells[3]), Distance(b.cells[0], b.cells[1]));
  const double across = Distance(a.cells[3], b.cells[0]);
  if (across > 1.5 * usual) return Seam::kApart;
  return Distance(a.cells[0], b.cells[0]) > 2.5 * std::max(usual, across) ? Seam::kJoined : Seam::kPossible;
}

int PicturesInTurn(FileSystem& files, const v1::FrameTable& table, v1::Channel channel) {
  constexpr int kMostPictures = 4, kFramesCompared = 3 * kMostPictures;
  // A lamp's flicker may repeat too, but is less than this share of the light.
  constexpr double kLeastDifference = 0.1;
  if (table.frames_size() < kFirst + kFramesCompared) return 1;
  const auto stack = Stack::Open(
      files, SliceOf(table, {FrameIndex(kFirst), FrameIndex(kFirst + kFramesCompared - 1)}), channel);
  if (!stack.ok()) return 1;
  const Buffer pixels((*stack)->format().bytes());
  std::vector<std::vector<double>> frames;
  for (int i = 0; i < kFramesCompared; ++i) {
    if (!(*stack)->Read(FrameIndex(kFirst + i), pixels.bytes()).ok()) return 1;
    frames.push_back(CellSums({(*stack)->format(), pixels.data()}));
    if (i != 1) continue;
    const double light = Distance(frames[0], std::vector<double>(frames[0].size()));
    if (Distance(frames[0], frames[1]) <= kLeastDifference * light) return 1;
  }
  for (int period = 2; period <= kMostPictures; ++period) {
    if (RepeatsAfter(frames, period)) return period;
  }
  return 1;
}

absl::Status CheckTurnsAreKept(FileSystem& files, const Survey& survey, v1::Channel channel, int pictures) {
  constexpr int kMostPlaces = 64;
  SG_ASSIGN_OR_RETURN(const auto stack, Stack::Open(files, survey.table, channel));
  const Buffer pixels(stack->format().bytes());
  const int last = survey.table.frames_size() - pictures, stride = std::max(last / kMostPlaces, pictures);
  std::vector<std::vector<double>> earlier, now(pictures);
  for (int start = kFirst; start < last + stride; start += stride) {
    const int first = std::min(start, last);
    for (int i = first; i < first + pictures; ++i) {
      SG_RETURN_IF_ERROR(stack->Read(FrameIndex(i), pixels.bytes()));
      now[survey.pages[i].channel] = CellSums({stack->format(), pixels.data()});
    }
    // A counter may show that one of these was lost.
    if (std::ranges::any_of(now, &std::vector<double>::empty)) continue;
    if (earlier.empty()) earlier = now;
    const auto mismatch = [&](int shift) {
      double sum = 0;
      for (int i = 0; i < pictures; ++i)
        sum += std::pow(Distance(now[i], earlier[(i + shift) % pictures]), 2);
      return sum;
    };
    for (int shift = 1; shift < pictures; ++shift) {
      if (mismatch(shift) >= mismatch(0) / 2) continue;
      return BadInput(
          "{} different pictures take turns in it, but they are out of turn by {}, as if a frame had been "
          "lost. Save each lamp's frames as a film of their own",
          pictures, survey.table.frames(first).name());
    }
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
