#include "coordinator/admission/sheet_settings.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "coordinator/assembly/sheet_file.h"
#include "core/cohort/sheet/column_meanings.h"
#include "core/cohort/sheet/row_matching.h"
#include "core/cohort/sheet/typed_values.h"
#include "core/stack/stored_path.h"

namespace swellgrid {
namespace {

struct SheetCell {
  const std::string& text;
  FileSystem& files;
  const Path& sheet;
};

// With one of `units` after it, or none.
std::optional<double> Quantity(std::string text, std::initializer_list<const char*> units) {
  for (const std::string unit : units) {
    if (absl::EndsWithIgnoreCase(text, unit)) text.resize(text.size() - unit.size());
  }
  absl::StripAsciiWhitespace(&text);
  return TypedNumber(text);
}

// Counted from the sheet's folder, or moved by --remap. Nothing for a word such as `yes`, which is no file's
// name.
std::optional<Path> FileNamed(const SheetCell& cell, const v1::Request& request) {
  std::string name = cell.text;
  std::replace(name.begin(), name.end(), '\\', '/');
  std::vector<Remap> remaps;
  for (const v1::PathRemap& remap : request.remaps()) remaps.push_back({remap.from(), remap.to()});
  const Path plain = (cell.sheet.parent_path() / name).lexically_normal();
  const bool whole = name.starts_with('/') || name.find(":/") == 1;
  for (const Path& place : whole ? StatedPlacesOf(cell.text, cell.sheet, remaps) : std::vector{plain}) {
    if (cell.files.Stat(place).ok()) return place;
  }
  const std::string suffix = plain.extension();
  return suffix.size() > 2 && absl::ascii_isalpha(suffix[1]) ? std::optional(plain) : std::nullopt;
}

// A comma alone is a decimal one, so times are parted by a semicolon, or by a comma and a space.
bool SetStimuli(const SheetCell& cell, v1::Request& request) {
  request.mutable_settings()->clear_stimulus_sec();
  const std::vector<std::string> times =
      absl::StrSplit(absl::StrReplaceAll(cell.text, {{", ", ";"}}), ';', absl::SkipWhitespace());
  for (const std::string& time : times) {
    const std::optional<double> seconds = Quantity(time, {"sec", "s"});
    if (!seconds) return false;
    request.mutable_settings()->add_stimulus_sec(*seconds);
  }
  return !times.empty();
}

bool SetElectrodePlace(const SheetCell& cell, v1::Request& request) {
  const char* separators = absl::StrContains(cell.text, ";") ? "; ()" : ", ()";
  const std::vector<std::string> numbers =
      absl::StrSplit(cell.text, absl::ByAnyChar(separators), absl::SkipEmpty());
  if (numbers.size() != 2) return false;
  const std::optional<double> x = TypedNumber(numbers[0]), y = TypedNumber(numbers[1]);
  request.mutable_settings()->set_electrode_x_px(x.value_or(0));
  request.mutable_settings()->set_electrode_y_px(y.value_or(0));
  return x && y;
}

struct SettingColumn {
  Meaning meaning;
  // For messages: what it sets, and what a cell holds.
  const char* sets;
  const char* form;
  // False if the cell is not of that form.
  bool (*apply)(const SheetCell& cell, v1::Request& request);
};

constexpr std::array kSettingColumns = std::to_array<SettingColumn>({
    {Meaning::kFps, "the frame rate", "a number above 0",
     [](const SheetCell& cell, v1::Request& request) {
       v1::Settings& settings = *request.mutable_settings();
       settings.set_fps_from_files(absl::EqualsIgnoreCase(cell.text, "files"));
       settings.clear_fps();
       if (!settings.fps_from_files()) settings.set_fps(Quantity(cell.text, {"fps", "Hz"}).value_or(0));
       return settings.fps_from_files() || settings.fps() > 0;
     }},
    {Meaning::kPxPerMm, "the scale", "a number above 0",
     [](const SheetCell& cell, v1::Request& request) {
       request.mutable_settings()->set_px_per_mm(Quantity(cell.text, {"px/mm"}).value_or(0));
       return request.settings().px_per_mm() > 0;
     }},
    {Meaning::kTrace, "the electrode's file", "the name of a file",
     [](const SheetCell& cell, v1::Request& request) {
       request.set_trace(FileNamed(cell, request).value_or("").string());
       return !request.trace().empty();
     }},
    {Meaning::kTraceChannel, "the electrode's channel", "a channel's name or number",
     [](const SheetCell& cell, v1::Request& request) {
       request.mutable_settings()->set_trace_channel(cell.text);
       return true;
     }},
    {Meaning::kTraceOffset, "the trace's offset", "a number of seconds",
     [](const SheetCell& cell, v1::Request& request) {
       const std::optional<double> seconds = Quantity(cell.text, {"sec", "s"});
       request.mutable_settings()->set_trace_offset_sec(seconds.value_or(0));
       return seconds.has_value();
     }},
    {Meaning::kRegions, "the regions", "the name of a file",
     [](const SheetCell& cell, v1::Request& request) {
       request.set_regions(FileNamed(cell, request).value_or("").string());
       return !request.regions().empty();
     }},
    {Meaning::kStimulus, "the stimulus time", "a number of seconds", SetStimuli},
    {Meaning::kElectrode, "the electrode's position", "two numbers, such as 412, 305", SetElectrodePlace},
    {Meaning::kElectrodeX, "the electrode's x", "a number of pixels",
     [](const SheetCell& cell, v1::Request& request) {
       const std::optional<double> px = Quantity(cell.text, {"px"});
       request.mutable_settings()->set_electrode_x_px(px.value_or(0));
       return px.has_value();
     }},
    {Meaning::kElectrodeY, "the electrode's y", "a number of pixels",
     [](const SheetCell& cell, v1::Request& request) {
       const std::optional<double> px = Quantity(cell.text, {"px"});
       request.mutable_settings()->set_electrode_y_px(px.value_or(0));
       return px.has_value();
     }},
});

std::vector<std::string> ProjectPathsOf(const v1::Plan& plan) {
  std::vector<std::string> paths;
  paths.reserve(plan.projects_size());
  for (const v1::ProjectPlan& project : plan.projects()) paths.push_back(project.project().path());
  return paths;
}

class SheetSettings {
 public:
  SheetSettings(FileSystem& files, const MetadataSheet& sheet, const absl::StatusOr<RowMatches>& matches,
                v1::Plan& plan)
      : files_(files), path_(sheet.path), sheet_(sheet), matches_(matches), plan_(plan) {}

  absl::Status Apply() {
    for (const SettingColumn& setting : kSettingColumns) {
      const std::optional<size_t> column = ColumnMeaning(setting.meaning, sheet_.columns);
      if (!column || !HasOurMeaning(setting, *column)) continue;
      SG_RETURN_IF_ERROR(matches_.status());
      SG_RETURN_IF_ERROR(ApplyColumn(setting, *column));
    }
    return absl::OkStatus();
  }

 private:
  // A lab may use the heading for something of its own, as with `trace` for "good" and "noisy".
  bool HasOurMeaning(const SettingColumn& setting, size_t column) {
    std::string example;
    for (const std::string& cell : sheet_.ValuesIn(column)) {
      v1::Request trial = plan_.projects(0).request();
      if (SaysNothing(cell)) continue;
      if (setting.apply({cell, files_, path_}, trial)) return true;
      example = cell;
    }
    if (!example.empty()) {
      plan_.add_notices(fmt::format(R"({}"{}" does not set {}, since no cell of it is {}: one is "{}")",
                                    kSettingNoticeStart, sheet_.columns[column], setting.sets, setting.form,
                                    example));
    }
    return false;
  }

  absl::Status ApplyColumn(const SettingColumn& setting, size_t column) {
    const std::string& heading = sheet_.columns[column];
    const std::optional<std::string> ambiguous = AmbiguousNumber(sheet_.ValuesIn(column));
    std::vector<const MetadataSheet::Row*> rows(plan_.projects_size());
    for (size_t i = 0; i < sheet_.rows.size(); ++i) {
      const MetadataSheet::Row& row = sheet_.rows[i];
      const std::string& cell = row.values[column];
      const bool names_file = setting.meaning == Meaning::kTrace || setting.meaning == Meaning::kRegions;
      if (names_file ? SaysNo(cell) : SaysNothing(cell)) continue;
      if (cell == ambiguous && setting.meaning != Meaning::kElectrode) {
        return BadInput(R"({}: "{}" under "{}" may have decimals or thousands; write it another way)",
                        row.place, cell, heading);
      }
      for (const size_t project : matches_->rows[i].projects) {
        if (rows[project] != nullptr && ValueKey(rows[project]->values[column]) != ValueKey(cell)) {
          return BadInput(R"({} and {} give {} different values of "{}", which holds for a whole recording)",
                          rows[project]->place, row.place, plan_.projects(project).name(), heading);
        }
        rows[project] = &row;
        if (setting.apply({cell, files_, path_}, *plan_.mutable_projects(project)->mutable_request()))
          continue;
        return BadInput(R"({}: "{}" under "{}" is not {}; if the column does not give {}, rename it)",
                        row.place, cell, heading, setting.form, setting.sets);
      }
    }
    const size_t count = rows.size() - std::count(rows.begin(), rows.end(), nullptr);
    if (count > 0) {
      plan_.add_notices(fmt::format(
          R"({}"{}" sets {} for {} of {} recording{}, in place of any that a project or an option gives; )"
          "rename it if it means something else",
          kSettingNoticeStart, heading, setting.sets, count, rows.size(), rows.size() == 1 ? "" : "s"));
    }
    return absl::OkStatus();
  }

  FileSystem& files_;
  const Path path_;
  const MetadataSheet& sheet_;
  const absl::StatusOr<RowMatches>& matches_;
  v1::Plan& plan_;
};

// Gives each project the cells on which all its rows agree.
void NoteSheetRows(const MetadataSheet& sheet, const RowMatches& matches, v1::Plan& plan) {
  for (size_t column = 0; column < sheet.columns.size(); ++column) {
    std::vector<std::set<std::string>> values(plan.projects_size());
    for (size_t row = 0; row < sheet.rows.size(); ++row) {
      const std::string& cell = sheet.rows[row].values[column];
      if (SaysNothing(cell)) continue;
      for (const size_t project : matches.rows[row].projects) values[project].insert(cell);
    }
    for (int project = 0; project < plan.projects_size(); ++project) {
      if (values[project].size() != 1) continue;
      v1::SheetCell& cell = *plan.mutable_projects(project)->mutable_request()->add_sheet_row();
      cell.set_column(sheet.columns[column]);
      cell.set_value(*values[project].begin());
    }
  }
}

}  // namespace

absl::StatusOr<AppliedSheet> ApplySheetSettings(FileSystem& files, const v1::Request& request,
                                                v1::Plan& plan) {
  SG_ASSIGN_OR_RETURN(const SheetFile file, SheetOf(files, request));
  if (file.path.empty()) return AppliedSheet();
  const std::string name =
      file.path.string() + (request.metadata().empty() ? ", as it was last given with --metadata" : "");
  SG_ASSIGN_OR_RETURN(MetadataSheet sheet, Within(name, SheetIn(file)));
  // Unless a setting needs them, rows that cannot be matched are the join's to report.
  const absl::StatusOr<RowMatches> matches = MatchRows(sheet, ProjectPathsOf(plan));
  SG_RETURN_IF_ERROR(Within(name, SheetSettings(files, sheet, matches, plan).Apply()));
  std::vector<bool> has_row(plan.projects_size());
  if (matches.ok()) {
    NoteSheetRows(sheet, *matches, plan);
    for (const RowMatches::Match& row : matches->rows) {
      for (const size_t project : row.projects) has_row[project] = true;
    }
  }
  return AppliedSheet{std::move(sheet), std::move(has_row)};
}

}  // namespace swellgrid
