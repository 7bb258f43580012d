#include "worker/find/found_project.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/base/version.h"
#include "core/formats/table/csv.h"
#include "worker/find/wave_masks.h"

namespace swellgrid {
namespace {

// A baseline is this long, but has at least the first count of frames and at most the second.
constexpr double kBaselineSec = 30;
constexpr int kFewestBaselineFrames = 5, kMostBaselineFrames = 30;

// Adding zero turns -0 into 0.
double ToDecimals(double value, int decimals) {
  const double scale = std::pow(10.0, decimals);
  return std::round(value * scale) / scale + 0.0;
}

// The cells' means are floats, which hold no more.
double ToSixDigits(double value) {
  return value == 0 ? 0 : ToDecimals(value, 5 - static_cast<int>(std::floor(std::log10(std::abs(value)))));
}

std::optional<double> InSquareMm(const FilmSetup& setup, double area_px) {
  if (!setup.px_per_mm) return std::nullopt;
  return ToDecimals(area_px / (*setup.px_per_mm * *setup.px_per_mm), 5);
}

std::string WaveLabel(size_t place) { return fmt::format("SD {}", place + 1); }

Json CandidateJson(const FilmSetup& setup, const WaveCandidate& candidate) {
  const std::optional<double> area_mm2 = InSquareMm(setup, candidate.area_px);
  return {{"start_idx", candidate.frames.first.value()}, {"end_idx", candidate.frames.last.value()},
          {"change", ToDecimals(candidate.change, 4)},   {"confidence", ToDecimals(candidate.confidence, 2)},
          {"area_px", std::llround(candidate.area_px)},  {"area_mm2", area_mm2 ? Json(*area_mm2) : Json()}};
}

int BaselineFramesOf(const FilmFindings& findings, const WaveCandidate& wave) {
  const auto first = findings.timeline.begin() + wave.frames.first.value();
  const auto from = std::ranges::lower_bound(findings.timeline.begin(), first, first->seconds - kBaselineSec,
                                             {}, &TimelineFrame::seconds);
  return std::clamp(static_cast<int>(first - from), kFewestBaselineFrames, kMostBaselineFrames);
}

}  // namespace

std::string TimelineCsv(const FilmFindings& findings, const FrameNamer& name_of) {
  const auto for_each_row = [&](const Table::TakeRow& take) {
    for (int i = 0; i < std::ssize(findings.timeline); ++i) {
      const TimelineFrame& frame = findings.timeline[i];
      take({int64_t{i}, name_of(FrameIndex(i)),
            findings.setup.fps ? Cell(ToDecimals(frame.seconds, 6)) : Cell(),
            ToSixDigits(frame.mean_intensity), ToDecimals(frame.shift_px.x, 2),
            ToDecimals(frame.shift_px.y, 2), int64_t{std::llround(frame.arriving_px)},
            CellOf(InSquareMm(findings.setup, frame.arriving_px))});
    }
  };
  return CsvText({{"frame_idx", "frame_name", "time_sec", "mean_intensity", "shift_x_px", "shift_y_px",
                   "arriving_area_px", "arriving_area_mm2"},
                  for_each_row});
}

std::string CandidatesJson(const FilmFindings& findings) {
  Json waves = Json::array(), doubtful = Json::array();
  for (const WaveCandidate& wave : findings.waves) {
    Json row = {{"event_id", NewEventId(waves.size())}, {"label", WaveLabel(waves.size())}};
    row.update(CandidateJson(findings.setup, wave));
    row["accepted"] = wave.accepted;
    waves.push_back(std::move(row));
  }
  for (const WaveCandidate& candidate : findings.doubtful) {
    doubtful.push_back(CandidateJson(findings.setup, candidate));
    doubtful.back()["reason"] = candidate.doubt;
  }
  return JsonText({{"version", 1}, {"waves", waves}, {"doubtful", doubtful}, {"notices", findings.notices}});
}

absl::Status WriteFoundProject(const FilmFindings& findings, NewProject project, const FrameNamer& name_of,
                               OutputFile& out) {
  // The Swell app exports no area without an ROI.
  const double right = project.format.size.width - 1, bottom = project.format.size.height - 1;
  project.roi =
      findings.region.empty() ? Polygon{{0, 0}, {right, 0}, {right, bottom}, {0, bottom}} : findings.region;
  for (const WaveCandidate& wave : findings.waves) {
    NewEvent event{WaveLabel(project.events.size()), wave.frames, BaselineFramesOf(findings, wave)};
    event.flags[std::string(kFoundFlag)] = {{"version", Version()},
                                            {"confidence", ToDecimals(wave.confidence, 2)},
                                            {"change", ToDecimals(wave.change, 4)},
                                            {"accepted", wave.accepted}};
    event.mask_at = [masks = WaveMasks(findings, wave)](FrameIndex frame) { return masks.At(frame); };
    project.events.push_back(std::move(event));
  }
  project.entries[std::string(kTimelineEntry)] = TimelineCsv(findings, name_of);
  project.entries[std::string(kCandidatesEntry)] = CandidatesJson(findings);
  return BuildProject(project, out);
}

}  // namespace swellgrid
