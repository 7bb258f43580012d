#include "worker/find/find.h"

#include <algorithm>

#include "worker/find/film/planes.h"
#include "worker/find/fronts/search.h"
#include "worker/find/wave_masks.h"

namespace swellgrid::finding {
namespace {

// Waves go at 1 to 10 mm/min. Each thing that is only assumed widens the range by the factor.
constexpr SpeedRange kWaveSpeeds = {0.5F, 15};
constexpr float kUncalibratedSpeedMargin = 2;
// A film with no rate in which no wave is found is searched again, as if it were this many times faster.
constexpr int kRateFactor = 7, kHighestAssumedFps = 49, kFewestTicksToRetry = 20;
constexpr size_t kMostDoubtful = 50;
// Smaller candidates are not worth a line.
constexpr double kLeastReportedMm2 = 0.05;

absl::StatusOr<cv::Mat1b> RegionCells(const FilmSetup& setup, const Polygon& region) {
  const Sampling sampling(setup);
  cv::Mat1b cells(sampling.cells.height, sampling.cells.width, region.empty() ? 255 : 0);
  if (region.empty()) return cells;
  BitMask pixels(setup.format.size);
  FillRoiPolygon(region, pixels);
  for (const PixelRun run : pixels.Runs())
    cells.row(run.y / sampling.cell_px)
        .colRange(run.begin / sampling.cell_px, (run.end - 1) / sampling.cell_px + 1) = 255;
  if (cv::countNonZero(cells) == 0)
    return BadInput("--region has no pixel of the frames, which are {}", ToString(setup.format.size));
  return cells;
}

std::vector<TimelineFrame> TimelineOf(const ScanReader& scans, std::span<const StepSurvey> survey) {
  const auto cell_px = static_cast<float>(Sampling(scans.setup()).cell_px);
  std::vector<TimelineFrame> timeline;
  for (int frame = 0; frame < std::ssize(scans.seconds()); ++frame) {
    const cv::Point2f shift = survey[scans.StepOf(frame)].shift * cell_px;
    timeline.push_back({scans.seconds()[frame], scans.means()[frame], {shift.x, shift.y}});
  }
  return timeline;
}

// The first frame at or after this time, or else the last.
FrameIndex FrameAt(const FilmFindings& findings, double seconds) {
  const auto& timeline = findings.timeline;
  const auto frame =
      std::ranges::lower_bound(timeline.begin(), timeline.end() - 1, seconds, {}, &TimelineFrame::seconds);
  return FrameIndex(static_cast<int>(frame - timeline.begin()));
}

WaveCandidate CandidateOf(const FilmFindings& findings, const SteadyFilm& film, const JudgedSheet& judged) {
  const Sheet& sheet = judged.sheet;
  const int cell_px = Sampling(findings.setup).cell_px;
  WaveCandidate candidate{
      .frames = {FrameAt(findings, film.SecondsAt(sheet.first_tick)),
                 FrameAt(findings, film.SecondsAt(sheet.last_tick))},
      .change = sheet.course.change(),
      .confidence = judged.verdict.confidence,
      .area_px = static_cast<double>(
          std::min<size_t>(size_t{1} * sheet.area * cell_px * cell_px, findings.setup.format.size.pixels())),
      .doubt = judged.verdict.doubt,
      .arrivals = {cell_px, {sheet.box.x, sheet.box.y, sheet.box.width, sheet.box.height}}};
  candidate.arrivals.reached.assign(sheet.reached.begin(), sheet.reached.end());
  for (const float tick : sheet.arrival)
    candidate.arrivals.seconds.push_back(static_cast<float>(film.SecondsAt(tick)));
  return candidate;
}

bool Matches(FrameRange range, const WaveCandidate& candidate) {
  const FrameRange shared = {std::max(range.first, candidate.frames.first),
                             std::min(range.last, candidate.frames.last)};
  return !shared.empty() && 2 * shared.size() >= std::min(range.size(), candidate.frames.size());
}

void ApplyChoices(const FindOptions& options, std::vector<WaveCandidate>& candidates,
                  std::vector<std::string>& notices) {
  std::ranges::sort(candidates, std::greater(), [](const WaveCandidate& candidate) {
    return std::pair(candidate.doubt.empty(), candidate.area_px);
  });
  const auto unused = [&](std::string_view option, FrameRange range, std::string_view what) {
    notices.push_back(fmt::format("{} {}-{} changes nothing: there is no {} in those frames", option,
                                  range.first.value(), range.last.value(), what));
  };
  for (const FrameRange range : options.accept) {
    const auto best = std::ranges::find_if(candidates, std::bind_front(Matches, range));
    if (best == candidates.end()) {
      unused("--accept", range, "candidate");
    } else if (!best->doubt.empty()) {
      best->doubt.clear();
      best->accepted = true;
    }
  }
  for (const FrameRange range : options.drop) {
    bool dropped = false;
    for (WaveCandidate& candidate : candidates) {
      if (!candidate.doubt.empty() || !Matches(range, candidate)) continue;
      candidate.doubt = "It was left out by --drop.";
      dropped = true;
    }
    if (!dropped) unused("--drop", range, "wave");
  }
}

// Starts the wave at its first mask that has a pixel, and adds its arrivals to the timeline.
void AddWave(WaveCandidate wave, FilmFindings& findings) {
  const WaveMasks masks(findings, wave);
  while (wave.frames.size() > 1 && masks.At(wave.frames.first).Count() == 0) ++wave.frames.first;
  const CellArrivals& cells = wave.arrivals;
  const double cell_area_px =
      wave.area_px / std::ranges::count_if(cells.reached, [](float value) { return value > 0; });
  for (size_t i = 0; i < cells.reached.size(); ++i) {
    if (cells.reached[i] <= 0) continue;
    const FrameIndex frame =
        std::clamp(FrameAt(findings, cells.seconds[i]), wave.frames.first, wave.frames.last);
    findings.timeline[frame.value()].arriving_px += cell_area_px;
  }
  findings.waves.push_back(std::move(wave));
}

absl::StatusOr<std::vector<WaveCandidate>> FindCandidates(const ScanReader& scans,
                                                          std::span<const StepSurvey> survey,
                                                          std::span<const FrameRange> accept,
                                                          const CheckCancelled& check,
                                                          FilmFindings& findings) {
  const FilmSetup& setup = findings.setup;
  const float margin =
      (setup.fps ? 1 : kUncalibratedSpeedMargin) * (setup.px_per_mm ? 1 : kUncalibratedSpeedMargin);
  GrowthLimits limits{{}, {kWaveSpeeds.slowest_mm_per_min / margin, kWaveSpeeds.fastest_mm_per_min * margin}};
  SG_ASSIGN_OR_RETURN(limits.region, RegionCells(setup, findings.region));
  const IsAccepted is_accepted = [&](double seconds) {
    return std::ranges::any_of(accept,
                               [&](FrameRange range) { return range.Holds(FrameAt(findings, seconds)); });
  };
  std::vector<WaveCandidate> candidates;
  int assumed_fps = 1;
  for (int fps = 1;
       fps == 1 || (!setup.fps && fps <= kHighestAssumedFps && scans.steps() / fps >= kFewestTicksToRetry);
       fps *= kRateFactor) {
    SG_ASSIGN_OR_RETURN(SteadyFilm film, SteadyFilm::Make(scans, survey, fps, check));
    SG_ASSIGN_OR_RETURN(const std::vector<JudgedSheet> sheets, SearchFilm(film, limits, is_accepted, check));
    const bool has_wave = std::ranges::any_of(sheets, &JudgedSheet::is_wave);
    if (fps > 1 && !has_wave) continue;
    assumed_fps = fps;
    candidates.clear();
    for (const JudgedSheet& judged : sheets) {
      if (judged.is_wave() || judged.sheet.area * Square(film.cell_mm()) >= kLeastReportedMm2)
        candidates.push_back(CandidateOf(findings, film, judged));
    }
    if (has_wave) break;
  }
  if (!setup.fps) {
    findings.notices.push_back(fmt::format(
        "waves were looked for as if the rate were {} frames/s; --fps makes the search more reliable",
        assumed_fps));
  }
  if (!setup.px_per_mm) {
    findings.notices.push_back(
        fmt::format("waves were looked for as if the view were {:.2g} mm wide; --px-per-mm makes the search "
                    "more reliable",
                    setup.format.size.width / Sampling(setup).px_per_mm));
  }
  return candidates;
}

}  // namespace
}  // namespace swellgrid::finding

namespace swellgrid {

absl::StatusOr<FilmFindings> FindWaves(FileSystem& files, std::span<const Path> scans,
                                       const FindOptions& options) {
  const finding::CheckCancelled check = [&] {
    return options.cancelled && options.cancelled() ? absl::CancelledError("cancelled") : absl::OkStatus();
  };
  SG_ASSIGN_OR_RETURN(const finding::ScanReader reader, finding::ScanReader::Open(files, scans));
  SG_ASSIGN_OR_RETURN(const auto survey, finding::SurveySteps(reader, check));
  FilmFindings findings{
      .setup = reader.setup(), .region = options.region, .timeline = finding::TimelineOf(reader, survey)};
  SG_ASSIGN_OR_RETURN(auto candidates,
                      finding::FindCandidates(reader, survey, options.accept, check, findings));
  finding::ApplyChoices(options, candidates, findings.notices);
  for (WaveCandidate& candidate : candidates) {
    if (candidate.doubt.empty()) {
      finding::AddWave(std::move(candidate), findings);
    } else if (findings.doubtful.size() < finding::kMostDoubtful) {
      candidate.arrivals = {};
      findings.doubtful.push_back(std::move(candidate));
    }
  }
  for (std::vector<WaveCandidate>* list : {&findings.waves, &findings.doubtful})
    std::ranges::sort(*list, {}, [](const WaveCandidate& candidate) { return candidate.frames.first; });
  return findings;
}

}  // namespace swellgrid
