#include "client/options/request_options.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "client/options/finding_values.h"
#include "client/options/rows.h"
#include "core/base/size_limits.h"
#include "core/outputs/outputs.h"

namespace swellgrid {
namespace {

std::string OnlyHelp() {
  constexpr size_t kColumns = 56;
  std::string help = "What to write, with commas between. Groups: default, all,\nmetrics. Outputs:";
  for (const v1::Output output : kAllOutputs.List()) {
    const bool fits = help.size() - help.rfind('\n') + WordOf(output).size() < kColumns;
    help += fmt::format("{}{},", fits ? " " : "\n", WordOf(output));
  }
  help.pop_back();
  return help;
}

constexpr int kMostThreads = 4096;

absl::Status SetElectrode(const std::string& text, v1::Settings& settings) {
  const std::vector<std::string> numbers = absl::StrSplit(text, absl::ByAnyChar(",; "), absl::SkipEmpty());
  if (numbers.size() != 2) return BadInput("\"{}\" is not two numbers, such as 412,305.5", text);
  SG_ASSIGN_OR_RETURN(const double x, ParseNumber(numbers[0]));
  SG_ASSIGN_OR_RETURN(const double y, ParseNumber(numbers[1]));
  settings.set_electrode_x_px(x);
  settings.set_electrode_y_px(y);
  return absl::OkStatus();
}

OptionRows InputRows(v1::Request& request) {
  return {
      {"--stack", "DIR", "The folder of frames, if it is not where the project says",
       Into(*request.mutable_stack(), ParsePath)},
      {"--remap", "OLD=NEW", "Look under NEW for stored paths that start with OLD; may be repeated",
       Parsed(ParseRemap, [&](const v1::PathRemap& remap) { *request.add_remaps() = remap; }),
       Option::kAnyNumber},
      Flag("--trust-stack", "Accept frames whose names or pixels differ from those saved",
           [&] { request.set_trust_stack(true); }),
      {"--trace", "FILE", "The DC trace (WaveSurfer, ABF, EDF or text)",
       Into(*request.mutable_trace(), ParsePath)},
      {"--trace-channel", "NAME_OR_N", "The trace's channel: its name, or its number from 1",
       Into(*request.mutable_settings()->mutable_trace_channel(), AsTyped)},
      {"--trace-offset", "SECONDS", "The time on the trace's clock at which the first frame was taken",
       Parsed(ParseNumber, [&](double sec) { request.mutable_settings()->set_trace_offset_sec(sec); })},
      {"--electrode", "X,Y",
       "The electrode's tip, in pixels; the DC shift's delay counts\nfrom the wave's arrival there",
       [&](const std::string& text) { return SetElectrode(text, *request.mutable_settings()); }},
      {"--regions", "FILE", "Areas, points and lines to measure: Fiji's .roi or RoiSet.zip",
       Into(*request.mutable_regions(), ParsePath)},
      {"--stimulus", "SECONDS", "When the stimulus came, from the first frame; may be repeated",
       Parsed(ParseNumber, [&](double sec) { request.mutable_settings()->add_stimulus_sec(sec); }),
       Option::kAnyNumber},
      {"--metadata", "FILE", "Your sheet of animals, groups and settings for each recording (.xlsx or CSV)",
       Into(*request.mutable_metadata(), ParsePath)},
      {"--event", "ID_OR_LABEL", "Only this event; may be repeated",
       Parsed(AsTyped, [&](const std::string& name) { request.add_events(name); }), Option::kAnyNumber},
  };
}

bool IsWord(const std::string& text, const char* word) {
  return absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(text), word);
}

absl::Status TakeRate(const std::string& text, v1::Settings& settings) {
  settings.set_fps_from_files(IsWord(text, "files"));
  if (settings.fps_from_files()) return absl::OkStatus();
  SG_ASSIGN_OR_RETURN(const double fps, ParsePositive(text));
  settings.set_fps(fps);
  return absl::OkStatus();
}

absl::Status TakeChannel(const std::string& text, v1::Settings& settings) {
  if (IsWord(text, "first")) settings.set_channel(v1::CHANNEL_FIRST);
  if (IsWord(text, "first") || IsWord(text, "luma")) return absl::OkStatus();
  const absl::StatusOr<int> number = ParseCount(text, 1, kMaxStackFrames);
  if (!number.ok()) return BadInput("\"{}\" is not luma, first or a channel's number from 1", text);
  settings.set_channel_number(*number);
  return absl::OkStatus();
}

OptionRows MeasuringRows(v1::Settings& settings) {
  return {
      {"--fps", "X|files",
       "Frames per second, in place of the project's; or the times in the recording's files",
       [&](const std::string& text) { return TakeRate(text, settings); }},
      {"--px-per-mm", "X", "The scale, in place of the project's",
       Parsed(ParsePositive, [&](double scale) { settings.set_px_per_mm(scale); })},
      {"--baseline-frames", "N", "Frames before each event that are its baseline, in place of its own count",
       Parsed(CountFrom(0, kMaxStackFrames), [&](int count) { settings.set_baseline_frames(count); })},
      {"--channel", "N|luma|first", "Which channel, from 1; or how colour frames become grey (default luma)",
       [&](const std::string& text) { return TakeChannel(text, settings); }},
      Choice("--stalls", {"zero", "interpolate", "stop"},
             "Speeds where the front stands still (default zero)",
             [&](int index) { settings.set_stalls(static_cast<v1::StallPolicy>(index)); }),
      Choice("--gaps", {"ignore", "interpolate", "stop"}, "Speeds where the mask is missing (default ignore)",
             [&](int index) { settings.set_gaps(static_cast<v1::GapPolicy>(index)); }),
  };
}

OptionRows FindingRows(v1::Request& request) {
  return {
      Flag("--find", "Search folders for recordings, even where there are projects",
           [&] { request.set_find(true); }),
      {"--region", "X,Y,W,H", "Look for waves only in this box of pixels, or in the polygon X,Y,X,Y,X,Y...",
       Parsed(ParseRegion,
              [&](const auto& corners) {
                request.mutable_find_choices()->mutable_region()->Assign(corners.begin(), corners.end());
              })},
      {"--accept", "FIRST-LAST", "Take the doubtful candidate in these frames as a wave; may be repeated",
       Parsed(ParseFrameRanges,
              [&](const auto& ranges) {
                request.mutable_find_choices()->mutable_accept()->Add(ranges.begin(), ranges.end());
              }),
       Option::kAnyNumber},
      {"--drop", "FIRST-LAST", "Leave out the wave in these frames; may be repeated",
       Parsed(ParseFrameRanges,
              [&](const auto& ranges) {
                request.mutable_find_choices()->mutable_drop()->Add(ranges.begin(), ranges.end());
              }),
       Option::kAnyNumber},
  };
}

OptionRows OutputRows(v1::Request& request, bool needs_output) {
  return {
      {"-o,--output", "DIR", "The export; with several projects, each gets DIR/<name>/",
       Into(*request.mutable_output(), ParsePath), needs_output ? Option::kRequired : Option::kOptional},
      Choice("--layout", {"reference", "desktop"},
             "Swell's published layout (default), or what its app writes",
             [&](int index) { request.mutable_settings()->set_layout(static_cast<v1::Layout>(index)); }),
      {"--only", "LIST", OnlyHelp(),
       [&](const std::string& list) {
         request.set_only(request.only().empty() ? list : request.only() + "," + list);
         return list.empty() ? BadInput("the list is empty") : absl::OkStatus();
       },
       Option::kAnyNumber},
      {"--map-seconds", "X", "In figures: colour every arrival map from 0 to X seconds",
       Parsed(ParsePositive, [&](double seconds) { request.mutable_settings()->set_map_seconds(seconds); })},
      {"--map-percent", "X", "In figures and movies: colour every change of light up to X percent",
       Parsed(ParsePositive, [&](double percent) { request.mutable_settings()->set_map_percent(percent); })},
      Flag("--embed", "Put the frames into the project that is written", [&] { request.set_embed(true); }),
      Flag("--hash-sources", "List each source file's SHA-256 in the manifest",
           [&] { request.set_hash_sources(true); }),
      Flag("--overwrite", "Replace results that were made from other inputs or options",
           [&] { request.set_overwrite(true); }),
  };
}

}  // namespace

OptionRows RequestRows(v1::Request& request, bool needs_output) {
  const Option projects{"", "INPUT", "Projects (.swell, .sdproj), recordings, or folders to search for them",
                        Parsed(ParsePath, [&](const std::string& path) { request.add_projects(path); }),
                        Option::kOneOrMore};
  return Joined({{projects},
                 Grouped("Outputs", OutputRows(request, needs_output)),
                 Grouped("Inputs", InputRows(request)),
                 Grouped("Finding waves", FindingRows(request)),
                 Grouped("Measuring", MeasuringRows(*request.mutable_settings()))});
}

OptionRows EngineRows(EngineOptions& options) {
  return Grouped(
      "This machine",
      {
          Choice("--backend", {"auto", "cpu", "cuda"}, "Where the pixels are worked on (default auto)",
                 [&](int index) { options.backend = static_cast<BackendChoice>(index); }),
          {"--device", "N", "Which GPU, from 0", Into(options.device, CountFrom(0, kMostThreads))},
          {"--threads", "N", "Default: the cores that this process may use",
           Into(options.threads, CountFrom(1, kMostThreads))},
          {"--memory", "SIZE", "Such as 8G. Default: what this process may use",
           Into(options.memory_bytes, ParseBytes)},
      });
}

}  // namespace swellgrid
