#include "core/project/stored_event.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "core/base/json.h"
#include "core/base/unicode.h"
#include "core/project/calibration.h"
#include "core/project/python_json.h"
#include "core/project/safe_name.h"
#include "core/project/size_limits.h"

namespace swellgrid {
namespace {

constexpr int kUsualBaseline = 30;

absl::Status ReadRange(const Json& row, int frame_count, Event& event) {
  SG_ASSIGN_OR_RETURN(const int start, IntegerAt(row, {"global_start_idx", "start_idx", "frame_start"}));
  SG_ASSIGN_OR_RETURN(const int end, IntegerAt(row, {"global_end_idx", "end_idx", "frame_end"}));
  event.frames = {FrameIndex(start), FrameIndex(end)};
  if (start < 0) return BadInput("it starts at frame {}, before the stack does", start);
  if (end < start) return BadInput("it ends at frame {}, before its start at frame {}", end, start);
  if (end >= frame_count)
    return BadInput("it ends at frame {}, past the stack's last frame, {}", end, frame_count - 1);
  return absl::OkStatus();
}

absl::Status ReadProcessing(const Json& switches, Processing& processing) {
  for (const auto& [key, on] : {std::pair{"horizontal_bar_denoise", &processing.horizontal_bar_denoise},
                                {"smoothing", &processing.smoothing},
                                {"baseline_subtraction", &processing.baseline_subtraction},
                                {"global_normalization", &processing.global_normalization},
                                {"stabilization", &processing.stabilization}}) {
    SG_ASSIGN_OR_RETURN(*on, SwitchAt(switches, key, *on));
  }
  return absl::OkStatus();
}

absl::Status ReadFlags(const Json& flags, const Overrides& overrides, StoredEvent& stored) {
  if (!flags.empty() && !flags.is_object()) return BadInput("its flags are {}, not an object", Shown(flags));
  Event& event = stored.event;
  const int start = event.frames.first.value();
  SG_ASSIGN_OR_RETURN(int own_baseline, IntegerAt(flags, {"baseline_pre_frames"}, kUsualBaseline));
  own_baseline = std::max(0, own_baseline);
  event.baseline_count = overrides.baseline_frames.value_or(own_baseline);
  event.baseline = {FrameIndex(std::max(0, start - event.baseline_count)), FrameIndex(start - 1)};

  // The command line's baseline must not move the scope, by which stored frames are numbered.
  SG_ASSIGN_OR_RETURN(const int first,
                      IntegerAt(flags, {"analysis_scope_start_idx"}, std::max(0, start - own_baseline)));
  SG_ASSIGN_OR_RETURN(const int last,
                      IntegerAt(flags, {"analysis_scope_end_idx"}, event.frames.last.value()));
  stored.scope = {FrameIndex(first), FrameIndex(last)};
  SG_RETURN_IF_ERROR(CheckObjectAt(flags, "analysis_processing"));
  return ReadProcessing(Member(flags, "analysis_processing"), event.processing);
}

StoredEvent ReadRow(const Json& row, size_t place, const Project& project) {
  StoredEvent stored{.row = place};
  Event& event = stored.event;
  event.id = AsString(Member(row, {"event_id", "id"}));
  if (event.id.empty()) {
    event.id = fmt::format("row {} of events.json", place + 1);
    stored.fault = BadInput("it has no event_id");
  }
  event.label = AsString(Member(row, "label"));
  if (Trimmed(event.label).empty()) event.label = event.id;
  const Json& flags = Member(row, "flags");
  event.flags = std::make_shared<Json>(flags.is_object() ? flags : Json::object());
  stored.fault.Update(ReadRange(row, project.stack().frame_count, event));
  if (stored.fault.ok()) stored.fault = ReadFlags(flags, project.overrides(), stored);
  return stored;
}

// Nothing tells which of two events with one id the masks belong to, so both fail, under the first one's
// label.
std::vector<StoredEvent> ReadRows(const Json& rows, const Project& project) {
  std::vector<StoredEvent> events;
  std::unordered_map<std::string, size_t> places;
  for (size_t row = 0; row < rows.size(); ++row) {
    StoredEvent stored = ReadRow(rows[row], row, project);
    const auto [first, added] = places.try_emplace(stored.event.id, events.size());
    if (added) {
      events.push_back(std::move(stored));
      continue;
    }
    events[first->second].fault = BadInput(R"(its id "{}" is repeated by the event "{}" in events.json)",
                                           stored.event.id, stored.event.label);
  }
  return events;
}

Json EntryForFolder(const Archive& archive, const std::string& folder) {
  Json entry = Json::object();
  for (const auto& [key, file] : {std::pair{"prompts_ref", "prompts.json"},
                                  {"masks_committed_ref", "masks.npz"},
                                  {"masks_draft_ref", "masks_draft.npz"}}) {
    const std::string name = archive.StoredName(fmt::format("events/{}/{}", folder, file));
    if (!name.empty()) entry[key] = name;
  }
  return entry;
}

// A script may spell one id `3.0` here and `"3"` there, or with its accents apart.
std::string PlainId(std::string_view id) {
  id = Trimmed(id);
  const bool whole_float = id.ends_with(".0") && id.find_first_not_of("0123456789") == id.size() - 2;
  return Composed(id.substr(0, id.size() - (whole_float ? 2 : 0)));
}

// An event with no entry under its exact id takes the one that is spelt otherwise, if no other event or entry
// is spelt like them.
std::unordered_map<std::string, Json> EntriesById(Json sidecar, const std::vector<StoredEvent>& events) {
  std::unordered_map<std::string, Json> entries;
  std::unordered_map<std::string, std::vector<std::string>> keys, ids;
  for (auto item = sidecar.begin(); item != sidecar.end(); ++item) {
    entries[item.key()] = std::move(*item);
    keys[PlainId(item.key())].push_back(item.key());
  }
  for (const StoredEvent& stored : events) ids[PlainId(stored.event.id)].push_back(stored.event.id);
  for (const auto& [plain, alike] : ids) {
    if (alike.size() == 1 && keys[plain].size() == 1 && !entries.contains(alike[0]))
      entries[alike[0]] = std::move(entries.at(keys[plain][0]));
  }
  return entries;
}

absl::Status AttachSidecar(const Project& project, const Json& defaults, std::vector<StoredEvent>& events) {
  const Archive& archive = project.archive();
  Json sidecar;
  if (archive.Find("analysis_sidecar.json")) {
    SG_ASSIGN_OR_RETURN(sidecar, ReadJson(archive, "analysis_sidecar.json", kRoiLimits));
  }
  if (!sidecar.empty() && !sidecar.is_object()) return BadInput("analysis_sidecar.json: it is not an object");
  std::unordered_map<std::string, Json> entries = EntriesById(std::move(sidecar), events);

  const auto project_roi = std::make_shared<StoredRoi>(archive, defaults, project.stack().size, true);
  FolderNames folders;
  for (StoredEvent& stored : events) {
    stored.archive_folder = folders.Take(stored.event.id);
    Json& entry = entries[stored.event.id];
    if (!entry.empty() && !entry.is_object())
      stored.fault.Update(BadInput("its sidecar entry is not an object"));
    if (entry.empty() || !entry.is_object()) entry = EntryForFolder(archive, stored.archive_folder);
    stored.sidecar = std::make_shared<Json>(std::move(entry));
    stored.fault.Update(CheckObjectAt(*stored.sidecar, "metrics_settings"));
    const Json& settings = Member(*stored.sidecar, "metrics_settings");
    stored.event.calibration = Calibrate(project.calibration(), settings, project.overrides());
    stored.roi = StoredRoi::IsSet(settings)
                     ? std::make_shared<StoredRoi>(archive, settings, project.stack().size, false)
                     : project_roi;
  }
  return absl::OkStatus();
}

void GiveOutFolders(const Path& project, std::vector<StoredEvent>& events) {
  FolderNames folders;
  for (const char* own : {"events_manifest.csv", "events_manifest.json", "events_manifest.md",
                          "trace_data.csv", "cohort.csv", "cohort.xlsx", "report.html", "by_recording.csv",
                          "by_animal.csv", "comparisons.csv", "regions.csv", ".swellgrid"}) {
    folders.Reserve(own);
  }
  for (const char* suffix : {".swell", ".nwb"}) folders.Reserve(project.stem().string() + suffix);
  for (StoredEvent& stored : events) stored.event.folder = folders.Take(stored.event.label);
}

}  // namespace

absl::StatusOr<std::vector<StoredEvent>> ReadEvents(const Project& project, const Json& defaults) {
  SG_ASSIGN_OR_RETURN(const Json rows,
                      ReadJson(project.archive(), "events.json", {{"", kMaxEvents, "events"}}));
  if (!rows.is_array() && !rows.is_null()) return BadInput("events.json: it is {}, not a list", Shown(rows));

  std::vector<StoredEvent> events = ReadRows(rows, project);
  SG_RETURN_IF_ERROR(AttachSidecar(project, defaults, events));
  std::sort(events.begin(), events.end(), [](const StoredEvent& a, const StoredEvent& b) {
    return std::tie(a.event.frames.first, a.event.frames.last, a.event.id) <
           std::tie(b.event.frames.first, b.event.frames.last, b.event.id);
  });
  GiveOutFolders(project.path(), events);
  return events;
}

}  // namespace swellgrid
