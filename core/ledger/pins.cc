#include "core/ledger/pins.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/json.h"
#include "core/outputs/overrides.h"
#include "core/project/python_json.h"
#include "core/results/nearby_events.h"
#include "core/results/signal_frames.h"
#include "core/stack/time/stack_timing.h"

namespace swellgrid {
namespace {

// Stored pins begin with these bytes.
constexpr std::string_view kPinSeed = "0.1.0";
constexpr std::string_view kFramesInput = "the frames";

Pin& AddFrames(Pin& pin, const v1::FrameTable& table, std::span<const uint64_t> source_pins,
               FrameRange frames) {
  for (FrameIndex frame = frames.first; frame <= frames.last; ++frame) {
    const v1::FrameSource& source = table.frames(frame.value());
    pin.Add(source_pins[source.file()], source.page());
  }
  return pin;
}

// The rate that the project or the command line states, whichever rate is then used.
double StatedRate(const Calibration& calibration) {
  const double rate = AsNumber(Member(*calibration.settings, "frames_per_sec")).value_or(0);
  return std::isfinite(rate) && rate > 0 ? rate : 0;
}

// An even clock adds nothing to its rate.
Pin& AddTimes(Pin& pin, const FrameClock& clock, FrameRange frames) {
  for (FrameIndex frame = frames.first; !clock.even() && frame <= frames.last; ++frame)
    pin.Add(clock.PeriodsAfter(FrameIndex(0), frame.value()));
  return pin;
}

class InputList {
 public:
  void Add(std::string_view name, Sources source, const Pin& pin) {
    v1::InputDigest& input = *pins_.add_inputs();
    input.set_name(std::string(name));
    input.set_source(source);
    input.set_digest(pin.value());
  }
  // Only where the option is given.
  void AddOption(std::string_view name, Sources source, const Pin& pin) {
    Add(name, source, pin);
    pins_.mutable_inputs()->rbegin()->set_is_option(true);
  }
  const v1::EventPins& pins() const { return pins_; }

 private:
  v1::EventPins pins_;
};

// Each thing that the event's outputs are made from, under the name that a stale event gives for it.
InputList InputsOf(const v1::ProjectPlan& plan, const EventInputs& known) {
  const v1::Settings& settings = plan.request().settings();
  const Event& event = known.event;
  const TraceAttachment trace = known.project.trace().value_or(TraceAttachment{});
  Pin frames(event.frames.first.value(), known.sample), baseline, times;
  InputList inputs;
  inputs.Add(kFramesInput, kFromFrames, AddFrames(frames, plan.frames(), known.source_pins, event.frames));
  inputs.Add("the baseline", kFromFrames,
             AddFrames(baseline, plan.frames(), known.source_pins, event.baseline));
  inputs.Add("--layout", kFromFrames, Pin(settings.layout()));
  inputs.Add("--channel", kFromFrames, Pin(settings.channel()));
  inputs.Add("the masks", kFromMarks, Pin(known.parts.masks));
  inputs.Add("the ROI", kFromMarks, Pin(known.parts.roi));
  inputs.Add("the frame rate", kFromMarks, Pin(event.calibration.fps.value_or(0)));
  inputs.Add("the frames' times", kFromMarks,
             AddTimes(times, event.calibration.clock(), event.baseline_and_frames()));
  inputs.Add("the scale", kFromMarks, Pin(event.calibration.px_per_mm.value_or(0)));
  inputs.Add("the event's label", kFromMarks, Pin(event.label));
  inputs.Add("the event's settings", kFromMarks, Pin(PythonJsonText(*event.flags)));
  inputs.Add("the trace's channel or offset", kFromMarks, Pin(trace.channel_index, trace.offset_sec));
  inputs.Add("--stalls", kFromPolicies, Pin(settings.stalls()));
  inputs.Add("--gaps", kFromPolicies, Pin(settings.gaps()));
  inputs.Add("the trace", kFromTrace, Pin(plan.trace().size(), plan.trace().modified_ns()));
  if (plan.frames().colour_sample() != 0)
    inputs.AddOption("--channel N", kFromFrames, Pin(plan.frames().colour_sample()));
  Pin around, earlier;
  for (const FrameIndex frame : ExtraSignalFrames(event, plan.frames().frame_count()))
    AddFrames(around, plan.frames(), known.source_pins, {frame, frame});
  inputs.Add("the frames around the event", kFromSurroundings, around);
  if (plan.has_trace()) {
    for (const NearbyEvent& other : EventsBefore(event, known.project.events()))
      earlier.Add(other.label, other.start_sec, other.end_sec);
  }
  inputs.Add("the events before it, which may own its DC shift", kFromSurroundings, earlier);
  Pin regions, stimuli;
  for (const v1::Region& region : settings.regions()) regions.Add(region.SerializeAsString());
  for (const double sec : settings.stimulus_sec()) stimuli.Add(sec);
  if (!settings.regions().empty()) inputs.AddOption("--regions", kFromPlaces, regions);
  if (!settings.stimulus_sec().empty()) inputs.AddOption("--stimulus", kFromPlaces, stimuli);
  if (settings.has_electrode_x_px())
    inputs.AddOption("--electrode", kFromPlaces, Pin(settings.electrode_x_px(), settings.electrode_y_px()));
  if (!settings.trace_channel().empty())
    inputs.AddOption("--trace-channel", kFromTrace, Pin(settings.trace_channel()));
  if (settings.has_trace_offset_sec())
    inputs.AddOption("--trace-offset", kFromTrace, Pin(settings.trace_offset_sec()));
  if (settings.has_map_seconds())
    inputs.AddOption("--map-seconds", kFromMapSeconds, Pin(settings.map_seconds()));
  if (settings.has_map_percent())
    inputs.AddOption("--map-percent", kFromMapPercent, Pin(settings.map_percent()));
  return inputs;
}

const v1::InputDigest* InputNamed(const v1::EventPins& pins, std::string_view name) {
  const auto found = std::ranges::find(pins.inputs(), name, &v1::InputDigest::name);
  return found == pins.inputs().end() ? nullptr : &*found;
}

uint64_t PinOfSources(const v1::EventPins& pins, Sources sources) {
  if ((sources & kFromTrace) != 0) return pins.with_trace();
  if ((sources & kFromPolicies) != 0) return pins.measurements();
  return (sources & kFromMarks) != 0 ? pins.pictures() : pins.frames();
}

// For a change that no named input shows.
std::string_view KindOfChange(const v1::EventPins& then, const v1::EventPins& now) {
  if (then.frames() != now.frames()) return "the frames, the baseline, --layout or --channel";
  if (then.pictures() != now.pictures()) return "the event's masks, ROI, calibration or settings";
  return then.measurements() != now.measurements() ? "--stalls or --gaps" : "the trace";
}

// Adds a few pieces of the file, from about where the frame lies in it.
absl::Status AddSample(FileSystem& files, const v1::FrameTable& table, int frame, Pin& pin) {
  constexpr int kPieces = 4;
  const int file_index = table.frames(frame).file();
  const v1::SourceFile& source = table.files(file_index);
  if (!source.archive_entry().empty()) return absl::OkStatus();
  // A file's frames are consecutive in the table.
  const auto [first, end] = std::ranges::equal_range(table.frames(), file_index, {}, &v1::FrameSource::file);
  const uint64_t frame_bytes = source.size() / std::max<int64_t>(end - first, 1);
  const uint64_t start = frame_bytes * (frame - (first - table.frames().begin()));
  SG_ASSIGN_OR_RETURN(const InputFile file, files.Open(source.path()));
  SG_RETURN_IF_ERROR(CheckUnchanged(source, file.info()));
  std::array<uint8_t, 2048> piece{};
  const uint64_t size = std::min<uint64_t>(piece.size(), frame_bytes / kPieces);
  for (int i = 0; i < kPieces; ++i) {
    const uint64_t middle = start + frame_bytes * (2 * i + 1) / (uint64_t{2} * kPieces);
    SG_RETURN_IF_ERROR(file.ReadAt(middle - size / 2, {piece.data(), size}));
    pin.Add(std::string_view(reinterpret_cast<const char*>(piece.data()), size));
  }
  return absl::OkStatus();
}

}  // namespace

v1::SourceFile PinnedFile(const Path& path, const FileInfo& info) {
  v1::SourceFile file;
  file.set_path(path.string());
  file.set_size(info.size);
  file.set_modified_ns(info.modified_ns);
  return file;
}

std::vector<uint64_t> SourcePins(const v1::FrameTable& table) {
  std::vector<uint64_t> pins;
  pins.reserve(table.files_size());
  for (const v1::SourceFile& file : table.files()) {
    const std::string name =
        file.archive_entry().empty() ? Path(file.path()).filename().string() : file.archive_entry();
    pins.push_back(Pin(name, file.size(), file.modified_ns(), file.archive_crc()).value());
  }
  return pins;
}

std::vector<uint64_t> HashPins(const v1::ProjectPlan& plan) {
  std::vector<uint64_t> pins = SourcePins(plan.frames());
  for (uint64_t& pin : pins) pin = Pin(pin, plan.stack_sample()).value();
  return pins;
}

absl::StatusOr<uint64_t> SampleOf(FileSystem& files, const v1::FrameTable& table, FrameRange frames) {
  const int count = std::min(frames.size(), 5);
  Pin pin;
  for (int i = 0; i < count; ++i) {
    const FrameIndex frame = frames.first + i * (frames.size() - 1) / std::max(count - 1, 1);
    SG_RETURN_IF_ERROR(AddSample(files, table, frame.value(), pin));
  }
  return pin.value();
}

absl::Status SampleStack(FileSystem& files, v1::ProjectPlan& plan) {
  const FrameRange all_frames{FrameIndex(0), FrameIndex(plan.frames().frames_size() - 1)};
  SG_ASSIGN_OR_RETURN(const uint64_t sample, SampleOf(files, plan.frames(), all_frames));
  plan.set_stack_sample(sample);
  return absl::OkStatus();
}

v1::EventPins PinsOf(const v1::ProjectPlan& plan, const EventInputs& inputs) {
  const v1::Settings& settings = plan.request().settings();
  const Event& event = inputs.event;
  const FrameRange frames = event.baseline_and_frames();
  v1::EventPins pins = InputsOf(plan, inputs).pins();
  Pin pin(kPinSeed, settings.layout(), settings.channel(), frames.first.value(), event.frames.first.value());
  pins.set_frames(AddFrames(pin, plan.frames(), inputs.source_pins, frames).value());
  pin.Add(event.id, event.label, inputs.digest, event.baseline_count);
  pins.set_pictures(pin.Add(StatedRate(event.calibration), event.calibration.px_per_mm.value_or(0)).value());
  pins.set_measurements(pin.Add(settings.stalls(), settings.gaps()).value());
  pins.set_with_trace(pin.Add(plan.trace().size(), plan.trace().modified_ns()).value());
  return pins;
}

uint64_t TraceTablePin(const v1::ProjectPlan& plan, const Project& project, bool on_stated_rate) {
  const TraceChoice choice = TraceChoiceOf(project, plan.request().settings());
  const Calibration& calibration = project.calibration();
  const int frames = plan.frames().frame_count();
  Pin pin(kPinSeed, plan.trace().size(), plan.trace().modified_ns(), choice.channel.number, choice.offset_sec,
          on_stated_rate ? StatedRate(calibration) : calibration.fps.value_or(0), frames);
  if (!choice.channel.typed.empty()) pin.Add(choice.channel.typed);
  if (!on_stated_rate) AddTimes(pin, calibration.clock(), {FrameIndex(0), FrameIndex(frames - 1)});
  return pin.value();
}

uint64_t PinOf(const v1::EventPins& pins, v1::Output output) { return PinOfSources(pins, SourcesOf(output)); }

bool SameInputs(const v1::EventPins& then, const v1::EventPins& now, OutputSet outputs) {
  return ChangedInputs(then, now, outputs).empty();
}

std::vector<std::string> ChangedInputs(const v1::EventPins& then, const v1::EventPins& now,
                                       OutputSet outputs) {
  Sources sources = 0;
  for (const v1::Output output : outputs.List()) sources |= SourcesOf(output);
  std::vector<std::string> changed;
  for (const v1::InputDigest& input : now.inputs()) {
    if ((input.source() & sources) == 0) continue;
    const v1::InputDigest* old = InputNamed(then, input.name());
    if (old == nullptr ? input.is_option() : old->digest() != input.digest()) changed.push_back(input.name());
  }
  for (const v1::InputDigest& old : then.inputs()) {
    if (old.is_option() && (old.source() & sources) != 0 && InputNamed(now, old.name()) == nullptr)
      changed.push_back(old.name());
  }
  if (changed.empty() && sources != 0 && PinOfSources(then, sources) != PinOfSources(now, sources))
    changed.emplace_back(KindOfChange(then, now));
  return changed;
}

void AdoptSample(const v1::EventPins& now, v1::EventPins& then) {
  const v1::InputDigest* frames = InputNamed(now, kFramesInput);
  if (frames != nullptr && then.frames() == now.frames() && InputNamed(then, kFramesInput) == nullptr)
    *then.add_inputs() = *frames;
}

const v1::SourceFile& ProjectFileOf(const v1::ProjectPlan& plan) {
  return plan.has_recording() ? plan.recording().project() : plan.project();
}

absl::StatusOr<std::shared_ptr<const Project>> OpenProject(FileSystem& files, const v1::ProjectPlan& plan) {
  Overrides overrides = OverridesOf(plan.request().settings());
  if (plan.has_frames()) {
    SG_ASSIGN_OR_RETURN(overrides.timing, TimingOf(plan.frames()));
  }
  return Project::Open(files, ProjectFileOf(plan).path(), overrides);
}

}  // namespace swellgrid
