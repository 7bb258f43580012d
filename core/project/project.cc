#include "core/project/project.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/digest.h"
#include "core/base/json.h"
#include "core/project/calibration.h"
#include "core/project/marks/event_marks.h"
#include "core/project/python_json.h"
#include "core/project/size_limits.h"
#include "core/project/stored_event.h"

namespace swellgrid {
namespace {

absl::Status CheckManifest(const Json& manifest) {
  if (!manifest.is_object()) return BadInput("it is {}, not an object", Shown(manifest));
  SG_ASSIGN_OR_RETURN(const int schema, IntegerAt(manifest, {"schema_version"}, 1));
  if (schema < 1 || schema > kProjectSchema) {
    return BadInput("it has schema version {}, and swellgrid reads 1 to {}", schema, kProjectSchema);
  }
  const Json& owner = Member(Member(manifest, "persistence"), "owner");
  if (owner.is_null() || owner == "swell_project" || owner == "host_sdproj") return absl::OkStatus();
  return BadInput("its owner is {}, so it is not a project of Swell's", Shown(owner));
}

absl::StatusOr<StackInfo> ParseStack(const Json& stored) {
  StackInfo stack{.input_dir = AsString(Member(stored, "input_dir")),
                  .dtype = AsString(Member(stored, "dtype")),
                  .frame_names_digest = AsString(Member(stored, "frame_names_digest")),
                  .source_fingerprint = AsString(Member(stored, "source_fingerprint"))};
  SG_ASSIGN_OR_RETURN(stack.frame_count, IntegerAt(stored, {"frame_count"}));
  SG_ASSIGN_OR_RETURN(stack.size.height, IntegerAt(stored, {"frame_height"}));
  SG_ASSIGN_OR_RETURN(stack.size.width, IntegerAt(stored, {"frame_width"}));
  const Json& recording = Member(stored, kRecordingKey);
  stack.recording_movie = Path(AsString(Member(recording, "movie"))).filename().string();
  stack.recording_member = Path(AsString(Member(recording, "member"))).filename().string();
  SG_ASSIGN_OR_RETURN(stack.recording_channel, IntegerAt(recording, {"channel"}, 0));
  if (stack.recording_channel < 0) return BadInput("its channel is {}", stack.recording_channel);
  if (std::min({stack.frame_count, stack.size.height, stack.size.width}) < 1) {
    return BadInput("it states {} frames of {}, which is no stack", stack.frame_count, ToString(stack.size));
  }
  if (stack.frame_count > kMaxStackFrames) {
    return BadInput("it states {} frames, and the limit is {}", stack.frame_count, kMaxStackFrames);
  }
  if (std::max(stack.size.height, stack.size.width) > kMaxFrameSide) {
    return BadInput("its frames are {}, and the limit is {} pixels a side", ToString(stack.size),
                    kMaxFrameSide);
  }
  return stack;
}

absl::StatusOr<TraceAttachment> ParseTrace(const Json& stored) {
  TraceAttachment trace{.source_path = AsString(Member(stored, "source_path"))};
  SG_ASSIGN_OR_RETURN(trace.channel_index, IntegerAt(stored, {"channel_index"}, 0));
  const Json& offset = Member(Member(stored, "alignment"), "offset_s");
  if (!offset.is_null()) trace.offset_sec = AsNumber(offset).value_or(NAN);
  if (!std::isfinite(trace.offset_sec)) return BadInput("offset_s is {}, not a finite number", Shown(offset));
  return trace;
}

absl::StatusOr<std::vector<EmbeddedFile>> ReadEmbeddedFiles(const Archive& archive) {
  std::vector<EmbeddedFile> files;
  if (!archive.Find("images_embedded.json")) return files;
  SG_ASSIGN_OR_RETURN(const Json index, ReadJson(archive, "images_embedded.json"));
  const Json& embedded = Member(index, "embedded");
  if (!embedded.is_object()) return files;
  for (const auto& [name, entry] : embedded.items()) {
    files.push_back({name.substr(name.find_last_of("/\\") + 1), AsString(entry)});
  }
  return files;
}

template <typename T>
void AddValues(Sha256& digest, const std::vector<T>& values) {
  digest.Add(fmt::format("[{}]", values.size()));
  digest.Add(Bytes(reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(T)));
}

void AddPrompts(Sha256& digest, const Prompts& prompts) {
  for (const Region& region : prompts.regions) {
    digest.Add(fmt::format("region {} {} {}", region.exclude, region.frames.first.value(),
                           region.frames.last.value()));
    AddValues(digest, region.polygon);
  }
  for (const auto& [frame, paint] : prompts.paint) {
    digest.Add(fmt::format("paint {}", frame.value()));
    AddValues(digest, paint.plus);
    AddValues(digest, paint.minus);
  }
}

// The masks of every `step`th frame of a stream.
class PickedMasks : public MaskStream {
 public:
  PickedMasks(std::unique_ptr<MaskStream> all, int step) : all_(std::move(all)), step_(step) {}

  bool has_masks() const override { return all_->has_masks(); }
  absl::StatusOr<MaskLayers> Next() override {
    for (int between = std::exchange(started_, true) ? step_ - 1 : 0; between > 0; --between)
      SG_RETURN_IF_ERROR(all_->Next().status());
    return all_->Next();
  }
  absl::Status Finish() override { return all_->Finish(); }

 private:
  const std::unique_ptr<MaskStream> all_;
  const int step_;
  bool started_ = false;
};

// Gives the event the frames of the picked channel that lie among those that the project gives it.
absl::Status CountInTimePoints(const StackTiming& timing, const Overrides& overrides, Event& event) {
  const auto first_from = [&](FrameIndex stored) {
    const int after_first = std::max(0, stored.value() - timing.stored_first);
    return std::min((after_first + timing.stored_step - 1) / timing.stored_step, timing.frame_count);
  };
  const int first = first_from(event.frames.first), end = first_from(event.frames.last + 1);
  if (end <= first) return BadInput("none of its frames is of the channel that --channel picks");
  if (!overrides.baseline_frames)
    event.baseline_count = (event.baseline_count + timing.stored_step - 1) / timing.stored_step;
  event.frames = {FrameIndex(first), FrameIndex(end - 1)};
  event.baseline = {FrameIndex(std::max(0, first - event.baseline_count)), FrameIndex(first - 1)};
  event.stored_first = timing.stored_first;
  event.stored_step = timing.stored_step;
  return absl::OkStatus();
}

}  // namespace

Project::Project(Path path, const Overrides& overrides) : path_(std::move(path)), overrides_(overrides) {}

Project::~Project() = default;

absl::StatusOr<std::shared_ptr<const Project>> Project::Open(FileSystem& files, const Path& path,
                                                             const Overrides& overrides) {
  std::shared_ptr<Project> project(new Project(path, overrides));
  SG_ASSIGN_OR_RETURN(project->archive_, Archive::Open(files, path));
  SG_RETURN_IF_ERROR(Within(path.string(), project->Load()));
  return project;
}

absl::Status Project::Load() {
  if (!archive_->Find("manifest.json"))
    return BadInput("it has no manifest.json, so it is not a project of Swell's");
  SG_ASSIGN_OR_RETURN(const Json manifest, ReadJson(*archive_, "manifest.json", kRoiLimits));
  SG_RETURN_IF_ERROR(Within("manifest.json", CheckManifest(manifest)));
  SG_ASSIGN_OR_RETURN(const Json stack, ReadJson(*archive_, "stack.json"));
  SG_ASSIGN_OR_RETURN(stack_, Within("stack.json", ParseStack(stack)));
  SG_ASSIGN_OR_RETURN(embedded_files_, ReadEmbeddedFiles(*archive_));

  const Json& metadata = Member(manifest, "metadata");
  embeds_sources_ = AsSwitch(Member(metadata, "embed_source_images")).value_or(false);
  if (const Json& attachment = Member(metadata, "dc_trace_attachment");
      attachment.is_object() && !attachment.empty()) {
    const absl::StatusOr<TraceAttachment> trace = ParseTrace(attachment);
    if (trace.ok()) trace_ = *trace;
    if (!trace.ok()) notices_.push_back(Message(Within("the attached trace is left out", trace.status())));
  }
  const Json& defaults = Member(metadata, "global_metrics_defaults");
  calibration_ = Calibrate({}, defaults, overrides_);

  SG_ASSIGN_OR_RETURN(stored_, ReadEvents(*this, defaults));
  calibration_.fps = RateOfWhole(calibration_, stored_, overrides_);
  if (overrides_.timing) {
    const Calibration stated = calibration_;
    SG_ASSIGN_OR_RETURN(calibration_, OnClock(stated, *overrides_.timing, overrides_, {}));
    if (const auto notice = RateOfFilesNotice(stated, calibration_, *overrides_.timing, overrides_))
      notices_.push_back(*notice);
  }
  events_.reserve(stored_.size());
  for (StoredEvent& stored : stored_) {
    places_.emplace(stored.event.id, events_.size());
    Event& event = events_.emplace_back(stored.event);
    if (!overrides_.timing || !stored.fault.ok()) continue;
    absl::StatusOr<Event> timed = OnStack(event, *overrides_.timing);
    stored.fault = timed.status();
    if (timed.ok()) event = *std::move(timed);
  }
  return absl::OkStatus();
}

absl::StatusOr<Event> Project::OnStack(const Event& event, const StackTiming& timing) const {
  Event timed = Stored(event).event;
  SG_RETURN_IF_ERROR(CountInTimePoints(timing, overrides_, timed));
  SG_ASSIGN_OR_RETURN(timed.calibration, OnClock(timed.calibration, timing, overrides_, timed.frames));
  return timed;
}

const Event* Project::FindEvent(std::string_view id) const {
  const auto found = places_.find(std::string(id));
  return found == places_.end() ? nullptr : &events_[found->second];
}

const StoredEvent& Project::Stored(const Event& event) const { return stored_[places_.at(event.id)]; }

absl::StatusOr<std::vector<std::string>> Project::CheckEvent(const Event& event) const {
  const StoredEvent& stored = Stored(event);
  SG_ASSIGN_OR_RETURN(const EventMarks marks, ReadMarks(*this, stored));
  SG_ASSIGN_OR_RETURN(const DecodedRoi roi, stored.roi->Decode());
  std::vector<std::string> notices = UnusableSettings(event.calibration);
  if (const auto notice = OwnRateNotice(calibration_, event.calibration)) notices.push_back(*notice);
  notices.insert(notices.end(), marks.prompts.notices.begin(), marks.prompts.notices.end());
  notices.insert(notices.end(), roi.notices.begin(), roi.notices.end());
  const std::string usual = fmt::format("events/{}/masks.npz", stored.archive_folder);
  if (AsString(Member(*stored.sidecar, "masks_committed_ref")).empty() && archive_->Find(usual)) {
    notices.push_back(fmt::format(
        "{} is not measured, since the event's entry in analysis_sidecar.json has no masks_committed_ref",
        usual));
  }
  return notices;
}

absl::StatusOr<std::string> Project::EventDigest(const Event& on_stack, DigestParts* parts) const {
  const StoredEvent& stored = Stored(on_stack);
  const Event& event = stored.event;
  SG_ASSIGN_OR_RETURN(const EventMarks marks, ReadMarks(*this, stored));
  SG_ASSIGN_OR_RETURN(const DecodedRoi roi, stored.roi->Decode());
  Sha256 digest;
  digest.Add(fmt::format("{} frames {} {} baseline {} roi {}\n", ToString(stack_.size),
                         event.frames.first.value(), event.frames.last.value(), event.baseline_count,
                         roi.digest));
  digest.Add(PythonJsonText(*event.flags)).Add(PythonJsonText(*event.calibration.settings));
  if (trace_) digest.Add(fmt::format("trace {} {}\n", trace_->channel_index, trace_->offset_sec));
  std::string masks;
  if (marks.masks) {
    SG_ASSIGN_OR_RETURN(masks, marks.masks->Digest());
    masks = fmt::format("masks {} from {}\n", masks, marks.masks_origin.frames.first.value());
  }
  AddPrompts(digest.Add(masks), marks.prompts);
  if (parts != nullptr) {
    Sha256 of_masks;
    AddPrompts(of_masks.Add(masks), marks.prompts);
    *parts = {of_masks.Finish(), roi.digest};
  }
  return digest.Finish();
}

absl::StatusOr<std::shared_ptr<const BitMask>> Project::Roi(const Event& event) const {
  SG_ASSIGN_OR_RETURN(const DecodedRoi roi, Stored(event).roi->Decode());
  return roi.mask;
}

absl::StatusOr<std::unique_ptr<MaskStream>> Project::OpenMasks(const Event& event, FrameRange frames) const {
  SG_ASSIGN_OR_RETURN(EventMarks marks, ReadMarks(*this, Stored(event)));
  const auto stored = [&](FrameIndex frame) {
    return FrameIndex(event.stored_first + frame.value() * event.stored_step);
  };
  auto all = StreamMarks(std::move(marks), stack_.size, {stored(frames.first), stored(frames.last)});
  if (event.stored_step == 1) return all;
  return std::make_unique<PickedMasks>(std::move(all), event.stored_step);
}

}  // namespace swellgrid
