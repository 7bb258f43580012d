#include "core/stack/recording/recording.h"

#include "core/base/json.h"
#include "core/formats/video/video.h"
#include "core/project/calibration.h"
#include "core/project/python_json.h"
#include "core/stack/frame_names.h"
#include "core/stack/recording/recording_files.h"
#include "core/stack/stored_path.h"
#include "core/stack/time/stack_timing.h"

namespace swellgrid {
namespace {

absl::Status CheckRate(const v1::FrameTable& table, const v1::Settings& settings) {
  if (settings.fps_from_files() && table.files_fps() == 0)
    return BadInput(
        "--fps files: its files do not say when the frames were taken; give the rate with --fps X");
  if (!table.video() || settings.has_fps() || settings.fps_from_files()) return absl::OkStatus();
  return BadInput(
      "it plays at {:.4g} frames/s, which need not be the rate at which it was filmed. Give that with --fps "
      "X, or "
      "--fps files if it plays in real time",
      table.files_fps());
}

absl::StatusOr<Calibration> CalibrationOf(const Survey& survey, const v1::Settings& settings) {
  Overrides overrides{.fps_from_files = settings.fps_from_files()};
  if (settings.has_fps()) overrides.fps = settings.fps();
  if (settings.has_px_per_mm()) overrides.px_per_mm = settings.px_per_mm();
  SG_ASSIGN_OR_RETURN(overrides.timing, TimingOf(survey.table));
  const Calibration calibration = Calibrate({}, SettingsOfRecording(survey.px_per_mm, overrides), overrides);
  return OnClock(calibration, *overrides.timing, overrides, {});
}

std::string StackJson(const ListedFrames& listed, const v1::RecordingPlace& place, int channel_number) {
  const v1::FrameTable& table = listed.survey.table;
  std::vector<std::string> names;
  names.reserve(table.frames_size());
  for (const v1::FrameSource& frame : table.frames()) names.push_back(frame.name());
  const bool desktop_reads_unsigned = listed.desktop_reads_it && listed.survey.signed_with_offset;
  Json stack = {{"input_dir", AbsolutePath(listed.folder).string()},
                {"frame_count", table.frame_count()},
                {"frame_height", table.height()},
                {"frame_width", table.width()},
                {"dtype", desktop_reads_unsigned ? "uint16" : table.pixel_type()},
                {"frame_names_digest", NamesDigest(names)}};
  if (channel_number != 0) stack[kRecordingKey]["channel"] = channel_number;
  if (!listed.desktop_reads_it) {
    if (listed.folder != place.path()) stack[kRecordingKey]["movie"] = Path(place.path()).filename().string();
    if (!place.member().empty()) stack[kRecordingKey]["member"] = place.member();
  }
  return PythonJsonText(stack);
}

}  // namespace

absl::StatusOr<Recording> ListRecording(FileSystem& files, const v1::RecordingPlace& place,
                                        const v1::Settings& settings) {
  const TimeChoice choice{.channel_number = settings.channel_number(), .given_fps = settings.fps()};
  SG_ASSIGN_OR_RETURN(ListedFrames listed, ListFramesAt(files, place, settings.channel(), choice));
  if (listed.survey.table.frame_count() < 2)
    return BadInput("it is a single picture. If the recording has a file for each frame, name their folder");
  SG_RETURN_IF_ERROR(CheckRate(listed.survey.table, settings));
  RestoreSignedPixels(listed.survey, settings.layout() == v1::LAYOUT_DESKTOP, listed.notices);
  Recording recording{.stack_json = StackJson(listed, place, settings.channel_number()),
                      .folder = listed.folder,
                      .desktop_reads_it = listed.desktop_reads_it,
                      .notices = std::move(listed.notices)};
  SG_ASSIGN_OR_RETURN(recording.calibration, CalibrationOf(listed.survey, settings));
  recording.table = std::move(listed.survey.table);
  return recording;
}

}  // namespace swellgrid
