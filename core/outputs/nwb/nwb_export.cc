// `<name>.nwb`, from the parts in the events' folders, the trace and the sheet. docs/outputs/nwb.md describes
// it.

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/strings/str_join.h"
#include "core/base/digest.h"
#include "core/base/json.h"
#include "core/base/pinned_file.h"
#include "core/formats/nwb/nwb_file.h"
#include "core/outputs/export_contents.h"
#include "core/outputs/nwb/nwb_part.h"
#include "core/outputs/nwb/nwb_subject.h"
#include "core/outputs/overrides.h"
#include "core/results/figure_table.h"
#include "core/trace/trace.h"

namespace swellgrid {
namespace {

// Empty if the event has no such file.
absl::StatusOr<std::string> ReadNwbPart(const ExportContents& contents, const ExportedEvent& exported,
                                        std::string_view name) {
  const auto file =
      std::ranges::find_if(exported.files, [&](const v1::WrittenFile& one) { return one.path() == name; });
  if (file == exported.files.end()) return "";
  const Path path = Path(contents.plan.export_path()) / exported.event->folder / name;
  SG_ASSIGN_OR_RETURN(std::string part, contents.files.ReadFile(path));
  if (Checksum().Add(AsBytes(part)).value() == file->checksum()) return part;
  return BadInput("{} has changed since it was written; delete it and run again", path.string());
}

double NumberOrEmpty(const Json& value) { return value.is_number() ? value.get<double>() : kEmpty; }

Series SeriesIn(const Json& list) {
  Series series;
  for (const Json& value : list) series.push_back(NumberOrEmpty(value));
  return series;
}

struct NwbWave {
  const Event* event = nullptr;
  // Its part, without the curves.
  Json part;
};

absl::Status AddWaveModule(const ExportContents& contents, const ExportedEvent& exported, const Json& part,
                           NwbFile& file) {
  const std::string module =
      file.AddModule(exported.event->folder, fmt::format("The wave \"{}\".", exported.event->label));
  for (const auto& [name, curve] : part.at("curves").items()) {
    file.AddSeries(fmt::format("{}/{}", module, name),
                   {curve.at("description"), curve.at("unit"), SeriesIn(curve.at("values")),
                    SeriesIn(curve.at("times_sec"))});
  }
  const v1::FrameTable& frames = contents.plan.frames();
  NwbMap map{.description =
                 "When the wave first covers each pixel, in seconds after its start_time; NaN where it never "
                 "does. The first index is the row, as in the film.",
             .size = {frames.height(), frames.width()}};
  if (part.at("px_per_mm").is_number()) map.px_per_mm = part.at("px_per_mm").get<double>();
  SG_ASSIGN_OR_RETURN(map.deflated, ReadNwbPart(contents, exported, kNwbArrivalsName));
  if (!map.deflated.empty()) file.AddMap(module + "/arrival_map", map);
  return absl::OkStatus();
}

std::vector<NwbColumn> WaveColumns(const std::vector<NwbWave>& waves) {
  const auto each = [&](auto value_of) {
    std::vector<decltype(value_of(waves[0]))> values;
    values.reserve(waves.size());
    for (const NwbWave& wave : waves) values.push_back(value_of(wave));
    return values;
  };
  std::vector<NwbColumn> columns = {
      {"start_time", "The time of the wave's first frame, in seconds.",
       each([](const NwbWave& wave) { return NumberOrEmpty(wave.part.at("start_sec")); })},
      {"stop_time", "The end of its last frame, in seconds.",
       each([](const NwbWave& wave) { return NumberOrEmpty(wave.part.at("stop_sec")); })},
      {"event_id", "Its id in the project.", each([](const NwbWave& wave) { return wave.event->id; })},
      {"label", "Its label in the project.", each([](const NwbWave& wave) { return wave.event->label; })},
      {"module", "The processing module with its curves and arrival map.",
       each([](const NwbWave& wave) { return wave.event->folder; })},
      {"quality_flags", "Reasons to doubt its figures.",
       each([](const NwbWave& wave) { return wave.part.at("flags").get<std::string>(); })}};
  for (const Figure& figure : FigureTable()) {
    const std::string key(figure.key);
    const auto value = [&](const NwbWave& wave) { return wave.part.at("figures").value(key, Json()); };
    if (figure.rank == Figure::Rank::kUnlisted || std::ranges::all_of(waves, &Json::is_null, value)) continue;
    if (std::ranges::any_of(waves, &Json::is_string, value)) {
      columns.push_back({key, figure.Heading(), each([&](const NwbWave& wave) {
                           return value(wave).is_string() ? value(wave).get<std::string>() : "";
                         })});
    } else {
      columns.push_back(
          {key, figure.Heading(), each([&](const NwbWave& wave) { return NumberOrEmpty(value(wave)); })});
    }
  }
  return columns;
}

// On the film's clock, and on past its end for as long as a shift may take to recover.
absl::Status AddNwbTrace(const ExportContents& contents, double last_stop_sec, NwbFile& file) {
  constexpr double kAfterFilmSec = 600, kUsualPerSec = 100, kMostBins = 2e6;
  constexpr int kBinsAtATime = 100'000;
  const v1::ProjectPlan& plan = contents.plan;
  const TraceChoice choice = TraceChoiceOf(contents.project, plan.request().settings());
  SG_ASSIGN_OR_RETURN(const auto trace, Trace::Open(contents.files, plan.trace().path(), choice.channel));
  const double film_sec = contents.project.calibration().clock().Seconds(plan.frames().frame_count());
  const double whole_sec = std::fmax(film_sec, last_stop_sec) + kAfterFilmSec;
  const double per_sec = std::min(kUsualPerSec, kMostBins / whole_sec);
  const int count = static_cast<int>(whole_sec * per_sec);
  NwbSeries series{.description = fmt::format("Channel \"{}\" of {}: the mean of the {:g} s from each time "
                                              "on. Times with no sample are left out.",
                                              trace->channel_name(),
                                              Path(plan.trace().path()).filename().string(), 1 / per_sec),
                   .unit = trace->unit().empty() ? "unknown" : trace->unit()};
  for (int first = 0; first < count; first += kBinsAtATime) {
    SG_ASSIGN_OR_RETURN(
        const std::vector<TraceBin> bins,
        trace->Bins(first, std::min(kBinsAtATime, count - first), per_sec, choice.offset_sec));
    for (int i = 0; i < std::ssize(bins); ++i) {
      if (std::isnan(bins[i].mean)) continue;
      series.values.push_back(bins[i].mean);
      series.times_sec.push_back((first + i) / per_sec);
    }
  }
  if (!series.values.empty()) file.AddSeries("acquisition/dc_trace", series);
  return CheckUnchanged(contents.files, plan.trace());
}

std::string IsoTimeOf(const v1::SourceFile& file) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}+00:00",
                     fmt::gmtime(static_cast<time_t>(file.modified_ns() / 1'000'000'000)));
}

NwbSession SessionOf(const ExportContents& contents) {
  const v1::ProjectPlan& plan = contents.plan;
  Sha256 identity;
  identity.Add(fmt::format("{} {} {}\n", plan.version(), contents.project.stack().source_fingerprint,
                           plan.trace().size()));
  for (const ExportedEvent& exported : contents.events) {
    for (const v1::WrittenFile& file : exported.files) {
      if (file.output() == v1::OUTPUT_NWB)
        identity.Add(fmt::format("{} {}\n", exported.event->id, file.checksum()));
    }
  }
  for (const v1::SheetCell& cell : plan.request().sheet_row()) identity.Add(cell.SerializeAsString());
  const std::string name = Path(NwbFileName(plan)).stem().string();
  const std::optional<std::string> date = NwbSessionDateOf(plan.request());
  const bool frames_have_time = !plan.frames().files().empty() && plan.frames().files(0).modified_ns() != 0;
  return {.identifier = fmt::format("{}-{:.16}", name, identity.Finish()),
          .description = fmt::format("Waves in the recording {}, measured by swellgrid {}. Times count from "
                                     "its first frame. The session's start is {}.",
                                     name, plan.version(),
                                     date ? "the date in the lab's sheet, which gives no time of day"
                                          : "not known, and is given as the time of its first file"),
          .start_time = date.value_or(IsoTimeOf(frames_have_time ? plan.frames().files(0) : plan.project())),
          .create_time = IsoTimeOf(plan.project())};
}

}  // namespace

absl::Status WriteNwb(const ExportContents& contents, OutputFile& out) try {
  NwbFile file(SessionOf(contents));
  if (const auto subject = NwbSubjectOf(contents.plan.request()); !subject.empty()) file.SetSubject(subject);
  std::vector<NwbWave> waves;
  std::vector<std::string> left_out;
  double last_stop_sec = 0;
  for (const ExportedEvent& exported : contents.events) {
    SG_ASSIGN_OR_RETURN(const std::string text, ReadNwbPart(contents, exported, kNwbPartName));
    if (text.empty()) {
      left_out.push_back(exported.event->label);
      continue;
    }
    Json part = Json::parse(text);
    SG_RETURN_IF_ERROR(AddWaveModule(contents, exported, part, file));
    last_stop_sec = std::fmax(last_stop_sec, NumberOrEmpty(part.at("stop_sec")));
    part.erase("curves");
    waves.push_back({exported.event, std::move(part)});
  }
  std::ranges::sort(waves, {},
                    [](const NwbWave& wave) { return std::tie(wave.event->frames.first, wave.event->id); });
  file.AddIntervals("waves", "One row for each wave, in the order of time.", waves.size(),
                    WaveColumns(waves));
  if (!left_out.empty())
    file.SetGeneral("notes", "These waves are left out, as they have no frame rate or no current results: " +
                                 absl::StrJoin(left_out, ", "));
  if (contents.plan.has_trace()) SG_RETURN_IF_ERROR(AddNwbTrace(contents, last_stop_sec, file));
  SG_ASSIGN_OR_RETURN(const std::string bytes, file.Finish());
  return out.Append(AsBytes(bytes));
} catch (const Json::exception& error) {
  return BadInput("an event's {} is damaged: {}", kNwbPartName, error.what());
}

}  // namespace swellgrid
