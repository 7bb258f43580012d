// `--only figures`: one wave's figures for a paper. docs/outputs/figures.md describes them.

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <opencv2/imgproc.hpp>
#include <set>

#include "core/draw/map_figure.h"
#include "core/outputs/event/metric_plots.h"
#include "core/outputs/figures/kymograph.h"
#include "core/outputs/figures/map_lines.h"
#include "core/project/safe_name.h"

namespace swellgrid {
namespace {

constexpr int kFigureMargin = 12;
// Below a picture of the frame.
constexpr int kScaleBarRoom = 38;
// Less and the colour bar's label would not fit beside it.
constexpr int kLeastBarHeight = 200;

// How much of the anatomy shows through the arrival times.
constexpr double kAnatomyShare = 0.25;
Colour ArrivalColour(double share) { return Mixed(Viridis(share), Grey(128), kAnatomyShare); }

void Scale(Series& values, double factor) {
  for (double& value : values) value *= factor;
}

class WaveFigures {
 public:
  WaveFigures(const EventWriting& writing, const ChangeFilm& film)
      : writing_(writing),
        film_(film),
        event_(writing.results.event),
        measured_(writing.results.measurements),
        findings_(writing.results.findings),
        metrics_(event_, measured_, AreaKind::kPixels),
        has_wave_(findings_.spread && findings_.spread->recruited_px > 0),
        path_(has_wave_ ? MainPath(measured_, *findings_.spread) : Polyline()) {}

  absl::Status Write() const {
    using Maker = std::function<absl::StatusOr<FigureFiles>()>;
    std::vector<std::pair<std::string, Maker>> figures = {{"frames", [&] { return Strip(); }}};
    if (has_wave_) {
      figures.emplace_back("arrival_map", [&] { return ArrivalMap(); });
      figures.emplace_back("curves", [&] { return Curves(); });
    } else {
      writing_.notices.emplace_back("the masks show no wave, so its map, kymograph and curves are left out");
    }
    if (!findings_.signal.time_sec.empty()) figures.emplace_back("time_course", [&] { return TimeCourse(); });
    const size_t first_kymograph = figures.size();
    std::vector<std::vector<RoiPoint>> lines;
    absl::StatusOr<std::vector<Kymograph>> kymographs;
    const auto add_kymograph = [&](const std::string& name, std::vector<RoiPoint> line) {
      figures.emplace_back(name, [&, i = lines.size()] { return Along((*kymographs)[i]); });
      lines.push_back(std::move(line));
    };
    if (!path_.empty()) {
      add_kymograph("kymograph", {});
      for (const Point point : path_) lines[0].push_back({point.x, point.y});
    } else if (has_wave_) {
      writing_.notices.emplace_back(
          "the arrival map shows no direction of travel, so there is no figure of a kymograph");
    }
    SG_ASSIGN_OR_RETURN(const std::vector<FijiRoi> regions, RegionsOf(writing_.results.settings));
    FolderNames names;
    for (const FijiRoi& region : regions) {
      if (region.kind != FijiRoi::Kind::kLine || LengthOf(region.paths.front()) == 0) continue;
      add_kymograph("kymograph_" + names.Take(region.name), region.paths.front());
    }
    std::vector<absl::StatusOr<FigureFiles>> made(figures.size());
    const auto make = [&](size_t first, size_t end) {
      tbb::parallel_for(first, end, [&](size_t i) { made[i] = figures[i].second(); });
    };
    tbb::parallel_invoke([&] { make(0, first_kymograph); },
                         [&] {
                           kymographs = MakeKymographs(film_, lines);
                           if (kymographs.ok()) make(first_kymograph, figures.size());
                         });
    SG_RETURN_IF_ERROR(Within("figures/kymograph", kymographs.status()));
    for (size_t i = 0; i < figures.size(); ++i) {
      const std::string stem = fmt::format("figures/{}", figures[i].first);
      SG_RETURN_IF_ERROR(Within(stem, made[i].status()));
      SG_RETURN_IF_ERROR(writing_.folder.Write(v1::OUTPUT_FIGURES, stem + ".svg", made[i]->svg));
      SG_RETURN_IF_ERROR(writing_.folder.Write(v1::OUTPUT_FIGURES, stem + ".pdf", made[i]->pdf));
    }
    return absl::OkStatus();
  }

 private:
  ColourScale ArrivalScale() const {
    const FrameRange crossing = film_.crossing();
    const v1::Settings& settings = writing_.results.settings;
    const double last = settings.has_map_seconds() && event_.calibration.fps
                            ? settings.map_seconds()
                            : film_.TimeOf(std::max(crossing.last, crossing.first + 1));
    return {.values = {0, last},
            .colour = ArrivalColour,
            .label = film_.TimeLabel(),
            .ticks = TicksBetween(0, last, 8)};
  }

  // At up to 430 dots per inch.
  absl::StatusOr<Canvas> ArrivalsOverAnatomy(const ColourScale& scale) const {
    constexpr Size kLargest = {1200, 1100};
    const Size frame = measured_.frame_size, fitted = FittedInto(frame, kLargest);
    const Size size = fitted.width < frame.width ? fitted : frame;
    Buffer pixels;
    SG_ASSIGN_OR_RETURN(const FrameView grey, writing_.film.Grey(event_.frames.first, pixels));
    cv::Mat_<uint8_t> anatomy;
    cv::resize(cv::Mat(frame.height, frame.width, CV_8U, const_cast<uint8_t*>(grey.data)), anatomy,
               {size.width, size.height}, 0, 0, cv::INTER_AREA);
    std::vector<Colour> colours;
    for (FrameIndex arrival = event_.frames.first; arrival <= event_.frames.last; ++arrival)
      colours.push_back(Viridis(scale.values.ShareOf(film_.TimeOf(arrival))));
    Canvas picture(size);
    for (int y = 0; y < size.height; ++y) {
      const size_t row = static_cast<size_t>((y + 0.5) * frame.height / size.height) * frame.width;
      for (int x = 0; x < size.width; ++x) {
        const int arrival =
            measured_.arrival_frame[row + static_cast<size_t>((x + 0.5) * frame.width / size.width)];
        picture.row(y)[x] =
            arrival < 0 ? Grey(anatomy(y, x)) : Mixed(colours[arrival], Grey(anatomy(y, x)), kAnatomyShare);
      }
    }
    return picture;
  }

  void DrawPath(Surface& surface, const FramePlace& place) const {
    if (path_.empty()) return;
    const Point tip = path_.back(), behind = path_[path_.size() - 4];
    const float reach = 9 / place.zoom() / std::hypot(tip.x - behind.x, tip.y - behind.y);
    const Point back{(behind.x - tip.x) * reach, (behind.y - tip.y) * reach};
    const auto barb = [&](float side) {
      return Point{tip.x + back.x - side * back.y, tip.y + back.y + side * back.x};
    };
    place.Draw(surface, std::vector{path_, Polyline{barb(0.5), tip, barb(-0.5)}}, kInk, kWhite, 1.5);
  }

  absl::StatusOr<FigureFiles> ArrivalMap() const {
    const Size size =
        FittedInto(measured_.frame_size, {420, kOneColumnPx - kColourBarPx - 2 * kFigureMargin});
    const FramePlace place{measured_.frame_size, {kFigureMargin, kFigureMargin, size.width, size.height}};
    const int bottom = kFigureMargin + size.height, bar_height = std::max(size.height, kLeastBarHeight);
    JournalFigure figure(
        {kFigureMargin + std::max(size.height + kScaleBarRoom, bar_height + kFigureMargin), kOneColumnPx});
    const ColourScale scale = ArrivalScale();
    SG_ASSIGN_OR_RETURN(const Canvas picture, ArrivalsOverAnatomy(scale));
    figure.Image(place.box, picture);
    std::set<FrameIndex> isochrones;
    for (const Tick& tick : scale.ticks) {
      if (tick.value > 0 && tick.value < film_.TimeOf(film_.crossing().last))
        isochrones.insert(film_.FrameAt(tick.value));
    }
    for (const FrameIndex frame : isochrones)
      place.Draw(figure, FrontAt(measured_, frame - event_.frames.first), kInk, 0.9);
    if (measured_.roi) place.Draw(figure, OutlinesOf(*measured_.roi), kWhite, kInk, 1.2);
    DrawPath(figure, place);
    for (const Point origin : findings_.spread->origins) {
      figure.Dot(place.At(origin), 5.5, kWhite);
      figure.Dot(place.At(origin), 4, 0xE4002B);
    }
    const int right = kFigureMargin + std::max(size.width, 220);
    DrawColourBar(figure, {right + kFigureMargin, kFigureMargin, 14, bar_height}, scale);
    DrawScaleBar(figure, Point(kFigureMargin, bottom + 8), 100, place.zoom(), event_.calibration.px_per_mm);
    if (const double speed = metrics_.MmPerMin(findings_.spread->speed.median); std::isfinite(speed))
      figure.Text(Point(right, bottom + 20), fmt::format("{:.{}f} mm/min", speed, speed < 10 ? 2 : 1),
                  {.size_px = kLabelPx, .anchor = 1});
    return figure.Finish();
  }

  // One before the wave, most while it crosses, and two while the tissue recovers.
  std::vector<FrameIndex> StripFrames() const {
    const double crossed = film_.TimeOf(film_.crossing().last), end = film_.times().high;
    const bool recovers = end > 1.2 * crossed;
    const int during = recovers ? 5 : 7;
    std::set<FrameIndex> frames = {
        film_.FrameAt(std::min(-crossed / during, film_.TimeOf(event_.frames.first - 1)))};
    for (int i = 1; i <= during; ++i) frames.insert(film_.FrameAt(crossed * i / during));
    if (recovers) frames.insert({film_.FrameAt(crossed + (end - crossed) / 3), film_.FrameAt(end)});
    return {frames.begin(), frames.end()};
  }

  absl::StatusOr<FigureFiles> Strip() const {
    constexpr int kGap = 6, kForTime = 24;
    const std::vector<FrameIndex> frames = StripFrames();
    const Size frame_size = measured_.frame_size;
    const int count = frames.size(), columns = frame_size.height > 1.5 * frame_size.width ? 8 : 4,
              rows = (count + columns - 1) / columns;
    const Size size = FittedInto(
        frame_size, {300, (kTwoColumnsPx - kColourBarPx - 2 * kFigureMargin + kGap) / columns - kGap});
    const int row_height = kForTime + size.height + kGap, bottom = rows * row_height - kGap;
    const int bar_height = std::max(bottom - kForTime, 120);
    JournalFigure figure(
        {std::max(bottom + kScaleBarRoom, kForTime + bar_height + kFigureMargin), kTwoColumnsPx});
    for (int i = 0; i < count; ++i) {
      const Box box{kFigureMargin + i % columns * (size.width + kGap), kForTime + i / columns * row_height,
                    size.width, size.height};
      SG_ASSIGN_OR_RETURN(const FloatImage change, film_.Change(frames[i]));
      figure.Fill({box.x - 1, box.y - 1, box.width + 2, box.height + 2}, Grey(150));
      figure.Image(box, film_.Coloured(change));
      figure.Text(Point(box.x, box.y - 12), film_.TimeText(frames[i]), {.size_px = kLabelPx});
    }
    const int right = kFigureMargin + std::min(count, columns) * (size.width + kGap) - kGap;
    DrawColourBar(figure, {right + kFigureMargin, kForTime, 14, bar_height}, film_.colour_scale());
    DrawScaleBar(figure, Point(kFigureMargin, bottom + 8), std::max(size.width / 2, 40),
                 1.0 * size.width / frame_size.width, event_.calibration.px_per_mm);
    return figure.Finish();
  }

  absl::StatusOr<FigureFiles> Along(const Kymograph& kymograph) const {
    JournalFigure figure({310, kOneColumnPx});
    DrawKymograph(kymograph, film_, figure);
    return figure.Finish();
  }

  absl::StatusOr<FigureFiles> Curves() const {
    Plot plot{.x_label = film_.TimeLabel(), .panels = {AreaPanel(metrics_)}};
    const auto add = [&](Panel panel, const char* label, double factor) {
      panel.y_label = label;
      Scale(panel.curves.back().y, factor);
      if (std::isfinite(MaxOf(panel.curves.back().y))) plot.panels.push_back(std::move(panel));
    };
    add(SpeedPlot(metrics_).panels.front(), "Contour speed (mm/min)", 60 / 1000.0);
    add(IntensityPlot(metrics_).panels.front(),
        measured_.roi ? "Mean of the ROI, ΔI/I₀ (%)" : "Mean of the frame, ΔI/I₀ (%)", 100);
    if (findings_.dc_shift && !findings_.dc_shift->trace.empty())
      plot.panels.push_back(TracePanel(metrics_, *findings_.dc_shift));
    for (Panel& panel : plot.panels) {
      for (Curve& curve : panel.curves) {
        for (double& time : curve.x) time += film_.TimeOf(event_.frames.first);
      }
    }
    return DrawForJournal(plot);
  }

  absl::StatusOr<FigureFiles> TimeCourse() const {
    Plot plot = TimeCoursePlot(metrics_, findings_.signal);
    plot.x_label = event_.calibration.fps ? "Time from local arrival (s)" : "Frames from local arrival";
    plot.panels.front().y_label = "ΔI/I₀ (%)";
    Scale(plot.panels.front().curves.front().y, 100);
    return DrawForJournal(plot);
  }

  const EventWriting& writing_;
  const ChangeFilm& film_;
  const Event& event_;
  const Measurements& measured_;
  const Findings& findings_;
  const Metrics metrics_;
  const bool has_wave_;
  const Polyline path_;
};

}  // namespace

absl::Status WriteWaveFigures(const EventWriting& writing) {
  SG_ASSIGN_OR_RETURN(const ChangeFilm film, ChangeFilm::Open(writing));
  return WaveFigures(writing, film).Write();
}

}  // namespace swellgrid
