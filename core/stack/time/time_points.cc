#include "core/stack/time/time_points.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "core/stack/time/frame_times.h"
#include "core/stack/time/planes.h"

namespace swellgrid {
namespace {

class Arrangement {
 public:
  Arrangement(Survey& survey, std::span<const NameReading> names, const TimeChoice& choice)
      : survey_(survey),
        table_(survey.table),
        names_(names),
        choice_(choice),
        planes_(PlanesOf(survey, names)) {}

  absl::StatusOr<std::vector<std::string>> Run() {
    SG_RETURN_IF_ERROR(ChooseFrames());
    TakeCalibrationOfPosition();
    if (choice_.in_project) SG_RETURN_IF_ERROR(CheckOrder());
    // Pages that take turns have no times of their own.
    if (choice_.channel_number != 0 || !planes_.alternate) SetTimes();
    if (survey_.cut_before_end && table_.timing() != v1::TIMING_RECORDED && !choice_.in_project) {
      return BadInput("{}, so the frames that follow it have no known time", Message(survey_.cut_short));
    }
    if (!survey_.cut_short.ok())
      notices_.push_back(Message(survey_.cut_short) + "; the frames that are whole are read");
    KeepChosen();
    return std::move(notices_);
  }

 private:
  const NameReading& NameOfFrame(int frame) const { return names_[table_.frames(frame).file()]; }

  absl::Status ChooseFrames() {
    const int number = choice_.channel_number;
    if (number > planes_.count() && !(table_.video() && number <= 3)) {
      if (planes_.count() > 1)
        return BadInput("--channel {}: it has {}: {}", number, planes_.summary, planes_.List());
      return BadInput("--channel {}: it has only one channel. For colour frames, give luma or first", number);
    }
    const bool picks = number != 0 && planes_.count() > 1;
    if (!picks) table_.set_colour_sample(number);
    for (int frame = 0; frame < table_.frames_size(); ++frame) {
      if (!picks || planes_.of_frame[frame] == number - 1) chosen_.push_back(frame);
    }
    if (picks) return NotePicked();
    if (planes_.count() == 1) return absl::OkStatus();
    if (!choice_.in_project || (planes_.alternate && !choice_.as_desktop)) {
      return BadInput("it has {}, so its pages are not a time series. Pick one with --channel N, where {}",
                      planes_.summary, planes_.List());
    }
    const char* how =
        planes_.alternate
            ? "whose pages are read one by one, as the desktop does, so times and speeds are wrong"
            : "one after another";
    notices_.push_back(
        fmt::format("it has {}, {}; --channel N picks one, where {}", planes_.summary, how, planes_.List()));
    return absl::OkStatus();
  }

  void TakeCalibrationOfPosition() {
    if (choice_.channel_number == 0 || chosen_.empty()) return;
    const auto stated = survey_.of_positions.find(survey_.pages[chosen_[0]].position);
    if (stated == survey_.of_positions.end()) return;
    survey_.interval_sec = stated->second.interval_sec;
    survey_.px_per_mm = stated->second.px_per_mm;
  }

  absl::Status NotePicked() {
    const int number = choice_.channel_number;
    notices_.push_back(
        fmt::format("it has {}; --channel {} is {}", planes_.summary, number, planes_.names[number - 1]));
    if (!choice_.in_project) return absl::OkStatus();
    const int step = chosen_.size() > 1 ? chosen_[1] - chosen_[0] : planes_.count();
    for (size_t i = 1; i < chosen_.size(); ++i) {
      if (chosen_[i] - chosen_[i - 1] == step) continue;
      return BadInput(
          "its channels do not take turns regularly, from {} on, so the project's masks cannot be given to "
          "one. "
          "Save that channel by itself, or run the recording without the project",
          table_.frames(chosen_[i]).name());
    }
    table_.set_stored_first(chosen_[0]);
    table_.set_stored_step(step);
    return absl::OkStatus();
  }

  // The desktop sorts `10.5` before `10.25`.
  absl::Status CheckOrder() {
    for (size_t i = 1; i < chosen_.size(); ++i) {
      const NameReading &before = NameOfFrame(chosen_[i - 1]), &name = NameOfFrame(chosen_[i]);
      if (!name.is_decimal || name.run != before.run || name.channel != before.channel ||
          name.count >= before.count)
        continue;
      const std::string fault =
          fmt::format("the desktop shows {} before {}, so the project's frames are not in the order of time",
                      table_.frames(chosen_[i - 1]).name(), table_.frames(chosen_[i]).name());
      if (!choice_.as_desktop) return BadInput("{}. Run the folder of frames without the project", fault);
      notices_.push_back(fault);
      break;
    }
    return absl::OkStatus();
  }

  // A video's frames count by when they are shown.
  std::vector<double> CountedPeriods() {
    std::vector<double> steps;
    std::vector<int64_t> counts;
    bool rounded = false;
    for (size_t i = 0; i < chosen_.size(); ++i) {
      const int frame = chosen_[i], before = chosen_[i == 0 ? 0 : i - 1];
      const NameReading &name = NameOfFrame(frame), &last = NameOfFrame(before);
      if (name.count) counts.push_back(*name.count);
      rounded |= name.is_time;
      if (i == 0) continue;
      if (table_.video()) {
        steps.push_back(survey_.pages[frame].seconds - survey_.pages[before].seconds);
        continue;
      }
      // The numbers of movies count files.
      if (&name == &last) return {};
      const bool comparable = name.count && last.count && name.run == last.run;
      steps.push_back(comparable ? static_cast<double>(*name.count - *last.count) : 0);
    }
    const auto rollover = RolloverOf(std::move(counts), NameOfFrame(chosen_[0]).digits);
    if (choice_.in_project && rollover && rollover->certain) {
      const auto jump = std::ranges::max_element(steps);
      *jump = 0;
      notices_.push_back(fmt::format(
          "its frame counter has rolled over, so the frames from {} on were taken first. Times hold only "
          "within "
          "each of the two parts; run the folder of frames without the project to put them in order",
          table_.frames(chosen_[jump - steps.begin() + 1]).name()));
    }
    return PeriodsOf(steps, rounded);
  }

  std::optional<RecordedTimes> Recorded() const {
    std::vector<double> stamps;
    std::vector<int> parts = {0};
    for (size_t i = 0; i < chosen_.size(); ++i) {
      const int frame = chosen_[i];
      stamps.push_back(survey_.pages[frame].seconds);
      if (i == 0) continue;
      const bool goes_on = table_.frames(frame).file() == table_.frames(chosen_[i - 1]).file() &&
                           planes_.of_frame[frame] == planes_.of_frame[chosen_[i - 1]];
      parts.push_back(parts.back() + (goes_on ? 0 : 1));
    }
    return TimesOf(stamps, parts);
  }

  // Times of day in the names of single frames count only where they show lost frames that no counter does.
  // They may be rounded, or be the times of saving, so the frames that are there stay evenly spaced.
  std::optional<RecordedTimes> TimesInNames() const {
    constexpr double kLeastSingleSteps = 0.55;
    std::vector<double> steps;
    bool whole_seconds = true;
    for (size_t i = 1; i < chosen_.size(); ++i) {
      const NameReading &before = NameOfFrame(chosen_[i - 1]), &name = NameOfFrame(chosen_[i]);
      if (name.count || !name.clock_ms || !before.clock_ms || name.clock_ms == before.clock_ms)
        return std::nullopt;
      const int64_t step_ms = MillisecondsBetween(*before.clock_ms, *name.clock_ms);
      whole_seconds &= step_ms % 1000 == 0;
      steps.push_back(step_ms / 1000.0);
    }
    std::vector<double> times = PeriodsOf(steps, whole_seconds);
    size_t single = 0;
    for (size_t i = 1; i < times.size(); ++i) single += times[i] - times[i - 1] == 1 ? 1 : 0;
    // Without one usual step, they are no camera's times.
    if (single <= kLeastSingleSteps * steps.size()) return std::nullopt;
    const double period = std::accumulate(steps.begin(), steps.end(), 0.0) / times.back();
    for (double& time : times) time *= period;
    return RecordedTimes{.fps = RateOfInterval(period), .seconds = std::move(times)};
  }

  void SetTimes() {
    const std::optional<RecordedTimes> stamped = Recorded();
    const std::optional<RecordedTimes> recorded = stamped ? stamped : TimesInNames();
    // Converters state an interval of 1 s where they know none.
    const bool interval_counts = survey_.interval_sec && !(choice_.has_rate && survey_.interval_sec == 1);
    if (recorded || interval_counts)
      table_.set_files_fps(recorded ? recorded->fps : RateOfInterval(*survey_.interval_sec));
    const bool uneven = stamped && !stamped->seconds.empty();
    if (choice_.given_fps > 0 && !table_.video() && table_.files_fps() > 0 &&
        (uneven || std::abs(choice_.given_fps / table_.files_fps() - 1) > 0.05)) {
      notices_.push_back(fmt::format("its files give {:.4g} frames/s{}; the {:g} of --fps is used instead",
                                     table_.files_fps(), uneven ? ", and each frame's time" : "",
                                     choice_.given_fps));
    }
    if (recorded && choice_.given_fps == 0 && !choice_.as_desktop) {
      if (recorded->estimated > 0) {
        notices_.push_back(
            fmt::format("{} of its {} frames have no usable time stamp; their times follow from the others'",
                        recorded->estimated, chosen_.size()));
      }
      if (!stamped)
        notices_.emplace_back("the times of day in the frames' names have gaps; times follow the names");
      Set(v1::TIMING_RECORDED, recorded->seconds);
      return;
    }
    std::vector<double> periods = CountedPeriods();
    if (recorded && !stamped) {
      for (const double seconds : recorded->seconds) periods.push_back(std::round(seconds * recorded->fps));
    }
    if (!periods.empty()) {
      notices_.push_back(
          fmt::format("the frames' numbers show that {:.0f} of {:.0f} are missing; {}",
                      periods.back() + 1 - periods.size(), periods.back() + 1,
                      choice_.as_desktop
                          ? "the desktop layout takes no account of that, so its times and speeds are wrong"
                          : "times follow the numbers"));
    } else if (uneven && choice_.as_desktop && choice_.given_fps == 0) {
      notices_.emplace_back(
          "its files record each frame's time, which the desktop layout does not use without --fps files");
    }
    if (!choice_.as_desktop) Set(v1::TIMING_COUNTED, periods);
  }

  void Set(v1::Timing timing, const std::vector<double>& times) {
    if (!times.empty()) table_.set_timing(timing);
    for (size_t i = 0; i < times.size(); ++i) table_.mutable_frames(chosen_[i])->set_time(times[i]);
  }

  void KeepChosen() {
    for (int frame = 0; planes_.count() > 1 && frame < table_.frames_size(); ++frame)
      table_.mutable_frames(frame)->set_channel(planes_.of_frame[frame] + 1);
    if (std::ssize(chosen_) == table_.frames_size()) return;
    google::protobuf::RepeatedPtrField<v1::SourceFile> files;
    google::protobuf::RepeatedPtrField<v1::FrameSource> frames;
    int previous_file = -1;
    for (const int chosen : chosen_) {
      v1::FrameSource& frame = *frames.Add() = table_.frames(chosen);
      if (std::exchange(previous_file, frame.file()) != frame.file())
        *files.Add() = table_.files(frame.file());
      frame.set_file(files.size() - 1);
    }
    table_.mutable_files()->Swap(&files);
    table_.mutable_frames()->Swap(&frames);
    table_.set_frame_count(table_.frames_size());
  }

  Survey& survey_;
  v1::FrameTable& table_;
  std::span<const NameReading> names_;
  const TimeChoice& choice_;
  const Planes planes_;
  // Places in the table as it was surveyed.
  std::vector<int> chosen_;
  std::vector<std::string> notices_;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> ArrangeInTime(Survey& survey, std::span<const NameReading> names,
                                                       const TimeChoice& choice) {
  return Arrangement(survey, names, choice).Run();
}

}  // namespace swellgrid
