#include "core/project/writing/project_upgrade.h"

#include <unordered_map>

#include "absl/strings/ascii.h"
#include "core/base/digest.h"
#include "core/base/json.h"
#include "core/project/calibration.h"
#include "core/project/marks/event_marks.h"
#include "core/project/python_json.h"

namespace swellgrid {
namespace {

// Python's JSON reader refuses it.
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

Json& ObjectAt(Json& parent, const char* key) {
  Json& member = parent[key];
  if (!member.is_object()) member = Json::object();
  return member;
}

// On any system, since the project may go back to the one that it came from.
bool IsAbsolute(std::string_view path) {
  return path.starts_with('/') || path.starts_with('\\') ||
         (path.size() >= 2 && absl::ascii_isalpha(path[0]) && path[1] == ':');
}

// The desktop app takes neither null nor `"3.0"` for a whole number.
void StateWholeNumbers(Json& object, Spellings keys) {
  for (const std::string_view key : keys) {
    const std::optional<int64_t> number = AsWholeNumber(Member(object, key));
    if (number) object[std::string(key)] = *number;
    if (Member(object, key).is_null()) object.erase(std::string(key));
  }
}

class Upgrade {
 public:
  Upgrade(const Project& project, const ProjectAdditions& additions)
      : project_(project), archive_(project.archive()), additions_(additions) {
    for (const Event& event : project.events()) ++prompts_users_[PromptsEntry(project.Stored(event))];
  }

  absl::StatusOr<std::map<std::string, std::string>> Run() {
    SG_RETURN_IF_ERROR(Edit("manifest.json", &Upgrade::EditManifest));
    SG_RETURN_IF_ERROR(Edit("stack.json", &Upgrade::EditStack));
    SG_RETURN_IF_ERROR(Edit("events.json", &Upgrade::EditEvents));
    SG_RETURN_IF_ERROR(Edit("analysis_sidecar.json", &Upgrade::EditSidecar));
    if (!additions_.sources_to_embed.empty())
      SG_RETURN_IF_ERROR(Edit("images_embedded.json", &Upgrade::EditImages));
    return std::move(entries_);
  }

 private:
  // An entry that the edit leaves as it was is not replaced.
  absl::Status Edit(const std::string& entry, absl::Status (Upgrade::*edit)(Json&)) {
    std::string stored = "null";
    if (archive_.Find(entry)) {
      SG_ASSIGN_OR_RETURN(stored, ReadJsonText(archive_, entry));
    }
    const bool marked = stored.starts_with(kByteOrderMark);
    SG_ASSIGN_OR_RETURN(Json document, Within(entry, ParsePythonJson(std::move(stored))));
    const std::string before = Sha256().Add(PythonJsonText(document)).Finish();
    SG_RETURN_IF_ERROR((this->*edit)(document));
    std::string after = PythonJsonText(document);
    if (marked || Sha256().Add(after).Finish() != before) entries_[entry] = std::move(after);
    return absl::OkStatus();
  }

  absl::Status EditManifest(Json& manifest) {
    manifest["schema_version"] = kProjectSchema;
    ObjectAt(manifest, "persistence")["owner"] = "swell_project";
    Json& metadata = ObjectAt(manifest, "metadata");
    if (metadata.contains("persistence_owner")) metadata["persistence_owner"] = "swell_project";
    if (!additions_.sources_to_embed.empty()) metadata["embed_source_images"] = true;
    if (project_.trace()) MakeAbsolute(metadata["dc_trace_attachment"], "source_path", additions_.trace_file);
    Json& defaults = ObjectAt(metadata, "global_metrics_defaults");
    UpgradeSettings(defaults, project_.overrides(), nullptr);
    MendReference(defaults, "roi_mask_ref");
    return absl::OkStatus();
  }

  absl::Status EditStack(Json& stack) {
    StateWholeNumbers(stack, {"frame_count", "frame_height", "frame_width"});
    MakeAbsolute(stack, "input_dir", additions_.stack_folder);
    if (const int channel = project_.overrides().channel_number; channel != 0)
      ObjectAt(stack, kRecordingKey)["channel"] = channel;
    if (!additions_.frame_to_embed) return absl::OkStatus();
    // A folder that exists would be read before the embedded frames.
    stack["input_dir"] = AsString(Member(stack, "input_dir")) + " (embedded frames)";
    for (const char* key : {kRecordingKey, "frame_names_digest", "source_fingerprint"}) stack.erase(key);
    return absl::OkStatus();
  }

  absl::Status EditEvents(Json& rows) {
    if (rows.is_null()) rows = Json::array();
    for (const Event& event : project_.events()) {
      const StoredEvent& stored = project_.Stored(event);
      if (!stored.fault.ok()) continue;
      Json& row = rows[stored.row];
      row["event_id"] = event.id;
      if (Member(row, "label").is_null()) row["label"] = event.id;
      row["global_start_idx"] = stored.event.frames.first.value();
      row["global_end_idx"] = stored.event.frames.last.value();
      Json& flags = ObjectAt(row, "flags");
      StateWholeNumbers(flags, {"baseline_pre_frames", "analysis_scope_start_idx", "analysis_scope_end_idx",
                                "analysis_local_event_start_idx", "analysis_local_event_end_idx"});
    }
    return absl::OkStatus();
  }

  absl::Status EditSidecar(Json& sidecar) {
    if (!sidecar.is_object()) sidecar = Json::object();
    // Looking a key up in the object itself would search it.
    auto& entries = sidecar.get_ref<Json::object_t&>();
    std::unordered_map<std::string, size_t> places;
    for (const auto& [id, entry] : entries) places.emplace(id, places.size());
    for (const Event& event : project_.events()) {
      if (additions_.cancelled && additions_.cancelled()) return absl::CancelledError("cancelled");
      const StoredEvent& stored = project_.Stored(event);
      if (!stored.fault.ok() || stored.sidecar->empty()) continue;
      const auto [place, added] = places.try_emplace(event.id, entries.size());
      if (added) entries.emplace_back(event.id, nullptr);
      SG_ASSIGN_OR_RETURN(entries.data()[place->second].second, UpgradedEntry(stored));
    }
    return absl::OkStatus();
  }

  absl::Status EditImages(Json& index) {
    if (!index.is_object()) index = Json::object();
    Json::object_t embedded;
    embedded.reserve(additions_.sources_to_embed.size());
    for (const Path& source : additions_.sources_to_embed) {
      embedded.emplace_back(source.filename().string(), EmbeddedEntryOf(source));
    }
    index["embedded"] = std::move(embedded);
    return absl::OkStatus();
  }

  absl::StatusOr<Json> UpgradedEntry(const StoredEvent& stored) {
    Json entry = *stored.sidecar;
    for (const char* key : {"prompts_ref", "masks_committed_ref", "masks_draft_ref"})
      MendReference(entry, key);
    if (Member(entry, "metrics_settings").is_object()) {
      Json& settings = entry["metrics_settings"];
      UpgradeSettings(settings, project_.overrides(), Member(*project_.calibration().settings, "scale_unit"));
      MendReference(settings, "roi_mask_ref");
    }
    const absl::StatusOr<EventMarks> marks = ReadMarks(project_, stored);
    if (!marks.ok() && !absl::IsInvalidArgument(marks.status())) return marks.status();
    if (marks.ok() && marks->masks) entry["masks_committed_frame_origin"] = marks->masks_origin.name;
    if (marks.ok() && !PromptsEntry(stored).empty()) {
      SG_RETURN_IF_ERROR(UpgradePrompts(stored, marks->prompts_origin, entry));
    }
    return absl::StatusOr<Json>(absl::in_place, std::move(entry));
  }

  absl::Status UpgradePrompts(const StoredEvent& stored, const FrameOrigin& origin, Json& entry) {
    const std::string name = PromptsEntry(stored);
    SG_ASSIGN_OR_RETURN(std::string text, ReadJsonText(archive_, name));
    SG_ASSIGN_OR_RETURN(const Json document, Within(name, ParsePythonJson(text)));
    const FrameIndex zero = origin.frames.first, last = std::max(stored.scope.last, stored.event.frames.last);
    // Where the flags state no scope, the desktop app would number these prompts from the event's start.
    const bool scope_unknown =
        origin.name == "analysis_scope_local" &&
        Member(*stored.event.flags, "analysis_scope_start_idx").is_null() &&
        !(Member(document, "frames").empty() && Member(document, "persistent_regions").empty());
    entry["prompts_frame_origin"] = origin.name;
    if (!Member(document, "frames").is_null() && !text.starts_with(kByteOrderMark) && !scope_unknown &&
        !HasRegionsToUpgrade(document, zero, std::min(last, origin.frames.last))) {
      return absl::OkStatus();
    }
    // Prompts that several events share have other frames for each.
    const bool shared = prompts_users_[name] > 1;
    const std::string target = shared ? FreeName("upgraded/", stored.archive_folder + "/prompts.json") : name;
    entries_[target] = PythonJsonText(UpgradedPrompts(document, zero, last));
    if (!shared) entries_[FreeName("original/", name)] = std::move(text);
    entry["prompts_ref"] = target;
    entry["prompts_frame_origin"] = "global";
    return absl::OkStatus();
  }

  std::string PromptsEntry(const StoredEvent& stored) const {
    const std::string reference = AsString(Member(*stored.sidecar, "prompts_ref"));
    return reference.empty() ? "" : archive_.StoredName(reference);
  }

  std::string FreeName(std::string_view folder, std::string name) const {
    do {
      name.insert(0, folder);
    } while (archive_.Find(name) || entries_.contains(name));
    return name;
  }

  // The desktop app finds an entry only by its exact name.
  void MendReference(Json& object, const char* key) const {
    const std::string name = archive_.StoredName(AsString(Member(object, key)));
    if (!name.empty()) object[key] = name;
  }

  void MakeAbsolute(Json& object, const char* key, const std::optional<Path>& found) const {
    std::string stored = AsString(Member(object, key));
    if (IsAbsolute(stored) || (stored.empty() && !found)) return;
    std::replace(stored.begin(), stored.end(), '\\', '/');
    object[key] = std::filesystem::absolute(found.value_or(project_.path().parent_path() / stored)).string();
  }

  const Project& project_;
  const Archive& archive_;
  const ProjectAdditions& additions_;
  std::unordered_map<std::string, int> prompts_users_;
  std::map<std::string, std::string> entries_;
};

}  // namespace

std::string EmbeddedEntryOf(const Path& source) {
  std::string name = source.filename().string();
  std::replace(name.begin(), name.end(), '\\', '_');
  return "images/" + name;
}

absl::StatusOr<std::map<std::string, std::string>> UpgradedEntries(const Project& project,
                                                                   const ProjectAdditions& additions) {
  return Upgrade(project, additions).Run();
}

}  // namespace swellgrid
