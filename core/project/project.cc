#include "core/project/project.h"

#include <cmath>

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
  for (const StoredEvent& stored : stored_) {
    places_.emplace(stored.event.id, events_.size());
    events_.push_back(stored.event);
  }
  return absl::OkStatus();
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

absl::StatusOr<std::string> Project::EventDigest(const Event& event, DigestParts* parts) const {
  const StoredEvent& stored = Stored(event);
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
  return StreamMarks(std::move(marks), stack_.size, frames);
}

}  // namespace swellgrid
