// `--only movie`: ΔI/I₀ with the wave's front, a clock and a scale bar. docs/outputs/figures.md describes it.

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "core/formats/video/mp4_writer.h"
#include "core/outputs/figures/change_film.h"
#include "core/outputs/figures/map_lines.h"

namespace swellgrid {
namespace {

constexpr int kMostMovieFrames = 450;
constexpr double kUsualMovieSec = 15;
constexpr int kMovieMargin = 12, kMovieHeader = 40, kMovieFooter = 44;

class MovieFrames {
 public:
  MovieFrames(const ChangeFilm& film, const Measurements& measured, std::string footer)
      : film_(film), measured_(measured), footer_(std::move(footer)) {
    const Size picture = FittedInto(measured.frame_size, {720, 720});
    place_ = {measured.frame_size, {kMovieMargin, kMovieHeader, picture.width, picture.height}};
    const auto even = [](int side) { return side + side % 2; };
    size_ = {even(kMovieHeader + std::max(picture.height, 160) + kMovieFooter),
             even(2 * kMovieMargin + std::max(picture.width, 360) + kColourBarPx)};
  }

  Size size() const { return size_; }

  absl::StatusOr<Canvas> Draw(FrameIndex frame) const {
    SG_ASSIGN_OR_RETURN(const FloatImage change, film_.Change(frame));
    Canvas canvas(size_);
    canvas.Image(place_.box, film_.Coloured(change));
    if (film_.crossing().Holds(frame))
      place_.Draw(canvas, FrontAt(measured_, frame - film_.event().frames.first), kInk, kWhite, 2);
    const int right = size_.width - kColourBarPx - kMovieMargin, bottom = size_.height - kMovieFooter;
    // Its end stands still while its digits change.
    canvas.Text(Point(right, kMovieHeader / 2.0), film_.TimeText(frame), {.size_px = 24, .anchor = 1});
    DrawColourBar(canvas, {right + kMovieMargin, kMovieHeader, 18, bottom - kMovieHeader},
                  film_.colour_scale());
    DrawScaleBar(canvas, Point(kMovieMargin, bottom + 10), 180, place_.zoom(),
                 film_.event().calibration.px_per_mm);
    canvas.Text(Point(right, bottom + 22), footer_, {.size_px = kLabelPx, .anchor = 1});
    return canvas;
  }

 private:
  const ChangeFilm& film_;
  const Measurements& measured_;
  const std::string footer_;
  FramePlace place_;
  Size size_;
};

// Draws a few frames side by side, and each only once however often it is shown.
absl::Status AddMovieFrames(const MovieFrames& drawer, std::span<const FrameIndex> frames, Mp4Writer& movie) {
  constexpr size_t kBatch = 8;
  for (size_t first = 0; first < frames.size(); first += kBatch) {
    const std::span batch = frames.subspan(first, std::min(kBatch, frames.size() - first));
    std::vector<std::optional<absl::StatusOr<Canvas>>> drawn(batch.size());
    tbb::parallel_for(size_t{0}, batch.size(), [&](size_t i) {
      if (i == 0 || batch[i] != batch[i - 1]) drawn[i].emplace(drawer.Draw(batch[i]));
    });
    Bytes pixels;
    for (const std::optional<absl::StatusOr<Canvas>>& canvas : drawn) {
      if (canvas) {
        SG_RETURN_IF_ERROR(canvas->status());
        pixels = (*canvas)->bytes();
      }
      SG_RETURN_IF_ERROR(movie.Add(pixels));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteWaveMovie(const EventWriting& writing) {
  if (const absl::Status usable = Mp4Writer::CheckInstalled(); !usable.ok()) {
    if (writing.required) return Within("--only movie", usable);
    writing.notices.push_back(std::string(kNoMovieNotice) + Message(usable));
    return absl::OkStatus();
  }
  SG_ASSIGN_OR_RETURN(const ChangeFilm film, ChangeFilm::Open(writing));
  const std::vector<FrameIndex> frames = film.EvenFrames(kMostMovieFrames);
  const int rate = std::clamp<int>(std::lround(frames.size() / kUsualMovieSec), 5, 30);
  const double speed_up = (film.times().high - film.times().low) / (frames.size() - 1) * rate;
  const std::string footer = film.event().calibration.fps ? fmt::format("{:.3g}× real time", speed_up) : "";
  const MovieFrames drawer(film, writing.results.measurements, footer);
  SG_ASSIGN_OR_RETURN(const auto movie, Mp4Writer::Start(drawer.size(), rate));
  SG_RETURN_IF_ERROR(AddMovieFrames(drawer, frames, *movie));
  SG_ASSIGN_OR_RETURN(const std::string file, movie->Finish());
  return writing.folder.Write(v1::OUTPUT_MOVIE, "movie.mp4", file);
}

}  // namespace swellgrid
