#include "core/trace/text/text_layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/unicode.h"
#include "core/trace/channel_reader.h"
#include "core/trace/text/text_fields.h"
#include "core/trace/units.h"

namespace swellgrid {
namespace {

using Lines = std::span<const std::string_view>;
using Fields = std::vector<std::string_view>;

// A preamble has lines of numbers too, but not this many together.
constexpr size_t kRowsThatProveATable = 5;
constexpr size_t kRowsThatShowTheFormat = 500;

struct Heading {
  std::string name;
  std::string unit;
};

// `DC (mV)` and `DC [mV]`. A known unit is also read as the last word: `DC_mV`, `mV` alone, `Time..ms.` as R
// writes it, or `TimeMs`.
Heading ReadHeading(std::string_view field) {
  const std::string text = InstrumentText(field);
  const size_t open =
      text.ends_with(')') ? text.rfind('(') : (text.ends_with(']') ? text.rfind('[') : std::string::npos);
  const auto trimmed = [&](size_t begin, size_t end) {
    return std::string(Trimmed(std::string_view(text).substr(begin, end - begin)));
  };
  if (open != std::string::npos) return {trimmed(0, open), trimmed(open + 1, text.size() - 1)};
  constexpr std::string_view kSigns = "_/ .,:-(){}<>";
  const std::string words = text.substr(0, text.find_last_not_of(kSigns) + 1);
  size_t last_word = words.find_last_of(kSigns) + 1;
  const size_t capital = words.rend() - std::find_if(words.rbegin(), words.rend(), absl::ascii_isupper);
  if (capital > last_word + 1 && absl::StartsWithIgnoreCase(words, "time") &&
      !SecondsIn(words.substr(last_word)) && absl::ascii_islower(words[capital - 2]))
    last_word = capital - 1;
  const std::string word = words.substr(last_word);
  if (!MillivoltsIn(word) && !SecondsIn(word)) return {text, ""};
  return {last_word == 0 ? text : trimmed(0, words.find_last_not_of(kSigns, last_word - 1) + 1), word};
}

std::vector<Heading> ReadHeadings(std::string_view line, char delimiter) {
  // NumPy marks the headings as a comment.
  if (line.starts_with("# ")) line.remove_prefix(2);
  std::vector<Heading> headings;
  for (const std::string_view field : FieldsOf(line, delimiter)) {
    Heading heading = ReadHeading(field);
    if (delimiter == ' ' && heading.name.empty() && !headings.empty() && headings.back().unit.empty() &&
        !headings.back().name.empty()) {
      headings.back().unit = heading.unit;
    } else {
      headings.push_back(std::move(heading));
    }
  }
  return headings;
}

bool NamesTime(const Heading& heading) {
  const std::string name = CaseFolded(heading.name);
  constexpr std::array<std::string_view, 6> kOtherNames = {"t",      "zeit",  "temps",
                                                           "tiempo", "tempo", "elapsed"};
  return SecondsIn(heading.unit) || name.find("time") != std::string::npos ||
         std::ranges::count(kOtherNames, name) > 0;
}

bool IsAnyNumber(std::string_view field) { return TimeInField(field, '.') || TimeInField(field, ','); }

bool IsRow(std::string_view line, char delimiter) {
  if (line.find(delimiter) == std::string_view::npos) return false;
  const std::string_view first = TakeField(line, delimiter), second = TakeField(line, delimiter);
  // A preamble may have a line with only the date and the time.
  if (!IsAnyNumber(first) && !IsClockField(first))
    return IsDateField(first) && (IsAnyNumber(second) || IsClockField(second)) && !line.empty();
  // These two delimiters also stand inside and around numbers.
  return (delimiter != ',' && delimiter != ' ') || SampleInField(second, '.') || SampleInField(second, ',') ||
         IsClockField(second) || IsDateField(second);
}

// Under such a heading the table has begun even if its first rows are faulty, so that the error names them. A
// preamble may have a time of day under the word, so that counts only if a row follows.
bool HeadsTable(std::string_view line, Lines rest, char delimiter) {
  const Fields words = FieldsOf(line, delimiter), below = FieldsOf(rest[0], delimiter);
  if (words.size() < 2 || below.empty() || !NamesTime(ReadHeading(words[0])) ||
      std::ranges::any_of(words, IsAnyNumber) || rest[0].find(delimiter) == std::string_view::npos)
    return false;
  if (below[0].find(':') == std::string_view::npos) return std::ranges::any_of(below, IsAnyNumber);
  return IsClockField(below[0]) && rest.size() > 1 && IsRow(rest[1], delimiter) &&
         IsClockField(FieldsOf(rest[1], delimiter)[0]);
}

struct Table {
  Lines preamble;
  // The first few.
  Lines rows;
  char delimiter = '\t';
};

std::optional<Table> FindTable(Lines lines) {
  for (size_t first = 0; first < lines.size(); ++first) {
    for (const char delimiter : {'\t', ';', ',', ' '}) {
      if (first > 0 && HeadsTable(lines[first - 1], lines.subspan(first), delimiter))
        return Table{lines.first(first),
                     lines.subspan(first, std::min(kRowsThatShowTheFormat, lines.size() - first)), delimiter};
      size_t end = first;
      while (end < lines.size() && end - first < kRowsThatShowTheFormat && IsRow(lines[end], delimiter))
        ++end;
      const bool is_last = end == lines.size() || StartsLabChartBlock(lines[end]);
      if (end - first >= kRowsThatProveATable || (end > first && is_last))
        return Table{lines.first(first), lines.subspan(first, end - first), delimiter};
    }
  }
  return std::nullopt;
}

// The one that more of the numbers have. A number with the other is then refused, never misread.
char DecimalMarkOf(const Table& table) {
  int commas_over_points = 0;
  for (const std::string_view row : table.rows) {
    for (const std::string_view field : FieldsOf(row, table.delimiter)) {
      // A time of day is read with either.
      if (std::ranges::count(field, ':') < 2)
        commas_over_points += (TimeInField(field, ',') ? 1 : 0) - (TimeInField(field, '.') ? 1 : 0);
    }
  }
  return commas_over_points > 0 ? ',' : '.';
}

// The values of the preamble's line that starts with `key`, as LabChart and Clampfit write them.
Fields ValuesOf(const Table& table, std::string_view key, char delimiter) {
  for (const std::string_view line : table.preamble) {
    const Fields fields = FieldsOf(line, delimiter);
    if (!fields.empty() && fields[0] == key) return {fields.begin() + 1, fields.end()};
  }
  return {};
}

std::string_view FieldOrNothing(const Fields& fields, size_t place) {
  return place < fields.size() ? fields[place] : "";
}

absl::Status ReadLabChartHeader(const Table& table, TextLayout& layout) {
  const Fields titles = ValuesOf(table, "ChannelTitle=", '\t'), ranges = ValuesOf(table, "Range=", '\t'),
               unit_names = ValuesOf(table, "UnitName=", '\t');
  for (size_t i = 0; i < titles.size(); ++i) {
    layout.names.push_back(InstrumentText(titles[i]));
    // Samples are in the unit of the range, such as `200.0 mV`.
    const std::string_view range = FieldOrNothing(ranges, i), named = FieldOrNothing(unit_names, i);
    const size_t space = range.find(' ');
    const std::string_view of_range = space == std::string_view::npos ? "" : range.substr(space + 1);
    const bool converted = !named.empty() && named != "*" &&
                           !(MillivoltsIn(InstrumentText(named)) && MillivoltsIn(InstrumentText(of_range)));
    layout.units.push_back(InstrumentText(converted ? named : of_range));
  }
  // A column of dates may stand beside the time, and a comment after the channels.
  const std::string_view row = table.rows[0].substr(0, table.rows[0].find("#*"));
  const Fields fields = FieldsOf(row, table.delimiter);
  layout.time_column = IsDateField(FieldOrNothing(fields, 0)) ? 1 : 0;
  const int first_column =
      layout.time_column == 0 && SampleInField(FieldOrNothing(fields, 1), layout.decimal_mark) ? 1 : 2;
  for (int i = 0; i < std::ssize(titles); ++i) layout.columns.push_back(first_column + i);
  if (fields.size() < first_column + titles.size())
    return BadInput("it has no column of times; export it from LabChart again with \"Time\" ticked");
  if (FieldOrNothing(ValuesOf(table, "TimeFormat=", '\t'), 0) == "StartOfBlock") {
    const std::string_view day = FieldOrNothing(ValuesOf(table, "ExcelDateTime=", '\t'), 0);
    layout.start_day = TimeInField(day, day.find(',') == std::string_view::npos ? '.' : ',');
  }
  return absl::OkStatus();
}

// The last line of the preamble, or the one before it if the last holds the units.
std::vector<Heading> FindHeadings(const Table& table) {
  if (table.preamble.empty()) return {};
  std::vector<Heading> last = ReadHeadings(table.preamble.back(), table.delimiter);
  if (table.preamble.size() < 2) return last;
  std::vector<Heading> above = ReadHeadings(table.preamble[table.preamble.size() - 2], table.delimiter);
  const size_t time = std::ranges::find_if(above, NamesTime) - above.begin();
  if (time == above.size() || time >= last.size() || last.size() > above.size()) return last;
  if (!last[time].name.empty() && !SecondsIn(last[time].name)) return last;
  for (size_t i = 0; i < last.size(); ++i) {
    if (above[i].unit.empty()) above[i].unit = last[i].unit.empty() ? last[i].name : last[i].unit;
  }
  return above;
}

// Clampfit heads each column `Trace #1`, and lists the channels above. It puts sweeps side by side.
absl::Status ReadClampfitSignals(const Table& table, TextLayout& layout) {
  const Fields signals = ValuesOf(table, "Signals=", table.delimiter);
  if (std::set(signals.begin(), signals.end()).size() < signals.size() ||
      (signals.empty() && std::ranges::count(layout.names, "Trace #2") > 0))
    return BadInput("it holds sweeps side by side; give the .abf file, which says when each began");
  if (signals.size() == layout.names.size())
    std::ranges::transform(signals, layout.names.begin(), InstrumentText);
  return absl::OkStatus();
}

bool IsDateOrClock(std::string_view field) { return IsDateField(field) || IsClockField(field); }

// The first that is headed as a time and holds no mere date, or else the first that holds a time of day.
std::optional<size_t> TimeColumnOf(std::span<const Heading> headings, const Fields& first_row) {
  for (size_t i = 0; headings.size() >= 2 && i < headings.size(); ++i) {
    if (NamesTime(headings[i]) && !IsDateField(FieldOrNothing(first_row, i))) return i;
  }
  const size_t clock = std::ranges::find_if(first_row, IsClockField) - first_row.begin();
  return clock < first_row.size() && headings.size() == first_row.size() ? std::optional(clock)
                                                                         : std::nullopt;
}

absl::Status ReadColumnsWithoutHeadings(const Fields& first_row, TextLayout& layout) {
  layout.time_column = IsDateField(FieldOrNothing(first_row, 0)) ? 1 : 0;
  if (IsClockField(FieldOrNothing(first_row, 1)) && !IsClockField(first_row[0])) layout.time_column = 1;
  if (!IsClockField(FieldOrNothing(first_row, layout.time_column))) {
    if (layout.time_column > 0) return NotATrace("it has dates, but no column is headed as a time");
    layout.notices.emplace_back("its columns have no headings, so the first is taken as the time in seconds");
  }
  for (int i = layout.time_column + 1; i < std::ssize(first_row); ++i) {
    if (!IsDateOrClock(first_row[i])) layout.columns.push_back(i);
  }
  // The first row may lack its sample.
  if (layout.columns.empty()) layout.columns.push_back(std::max<int>(std::ssize(first_row), 1));
  layout.names.resize(layout.columns.size());
  layout.units.resize(layout.columns.size());
  return absl::OkStatus();
}

absl::Status ReadColumns(const Table& table, TextLayout& layout) {
  const std::vector<Heading> headings = FindHeadings(table);
  const Fields first_row = FieldsOf(table.rows[0], table.delimiter);
  const std::optional<size_t> time = TimeColumnOf(headings, first_row);
  const size_t columns = first_row.size();
  const auto has_point = [](std::string_view row) {
    return row.find_first_of(".\"") != std::string_view::npos;
  };
  if (table.delimiter == ',' && (!time || columns > headings.size()) &&
      std::ranges::none_of(table.rows, has_point))
    return BadInput(
        "its commas could part columns or be decimal marks; save it with tabs or semicolons between the "
        "columns");
  if (!time) {
    if (headings.size() == columns)
      return NotATrace("none of its columns is headed as a time, such as \"Time (s)\"");
    return ReadColumnsWithoutHeadings(first_row, layout);
  }
  if (table.delimiter == ' ' && columns != headings.size())
    return BadInput("it has {} headings over {} columns; save it with tabs between them", headings.size(),
                    columns);
  const bool has_colon = FieldOrNothing(first_row, *time).find(':') != std::string_view::npos;
  const std::string& time_unit = headings[*time].unit;
  if (!time_unit.empty() && !SecondsIn(time_unit) && !has_colon)
    return BadInput("its times are in \"{}\", and not in s, ms, µs, min or h", time_unit);
  layout.seconds_per_unit = has_colon ? 1 : SecondsIn(time_unit).value_or(1);
  layout.time_column = static_cast<int>(*time);
  constexpr std::array<std::string_view, 7> kCounters = {"", "#", "n", "index", "row", "sample", "frame"};
  for (int column = 0; column < std::ssize(headings); ++column) {
    const auto& [name, unit] = headings[column];
    const bool counts_rows =
        column < layout.time_column && unit.empty() && std::ranges::count(kCounters, CaseFolded(name)) > 0;
    // A logger may give the time twice: by the clock, and since its start.
    const bool tells_time = IsDateOrClock(FieldOrNothing(first_row, column)) ||
                            (has_colon && (SecondsIn(unit) || CaseFolded(name).starts_with("elapsed")));
    if (column == layout.time_column || counts_rows || tells_time) continue;
    layout.columns.push_back(column);
    layout.names.push_back(name);
    layout.units.push_back(unit);
  }
  if (layout.columns.empty()) return NotATrace("it has no column of samples");
  return ReadClampfitSignals(table, layout);
}

void ReadClock(const Table& table, TextLayout& layout) {
  const std::string_view row = table.rows[0];
  const Fields fields = FieldsOf(row, table.delimiter);
  const std::string_view time = FieldOrNothing(fields, layout.time_column);
  if (layout.start_day || time.find(':') == std::string_view::npos) return;
  layout.first_clock_sec = TimeInField(time, layout.decimal_mark).value_or(0);
  if (!IsClockField(time)) return;
  // Times that start at 0:00:00, or with LabChart's file, go on counting when the date beside them changes.
  const bool counts_from_start = TimeInField(time, layout.decimal_mark) == 0.0 ||
                                 FieldOrNothing(ValuesOf(table, "TimeFormat=", '\t'), 0) == "StartOfFile";
  const auto date = std::ranges::find_if(fields, IsDateField);
  std::optional<int> date_column;
  if (date != fields.end() && !counts_from_start) date_column = date - fields.begin();
  layout.first_clock_sec =
      layout.clock.emplace(row, table.delimiter, layout.time_column, date_column).SecondsOf(row);
}

}  // namespace

absl::StatusOr<TextLayout> ReadTextLayout(std::string_view head, char line_break) {
  std::vector<std::string_view> lines;
  for (std::string_view rest = head; !rest.empty();) {
    const std::string_view line = TakeLine(rest, line_break);
    // Empty rows, and rules under the headings.
    if (line.find_first_not_of(" \t,;\"-=") != std::string_view::npos) lines.push_back(line);
  }
  const std::optional<Table> table = FindTable(lines);
  if (!table) return NotATrace(head.empty() ? "the file is empty" : "it has no rows that start with a time");
  TextLayout layout{.delimiter = table->delimiter,
                    .decimal_mark = DecimalMarkOf(*table),
                    .preamble_bytes = static_cast<size_t>(table->rows[0].data() - head.data())};
  SG_RETURN_IF_ERROR(ValuesOf(*table, "ChannelTitle=", '\t').empty() ? ReadColumns(*table, layout)
                                                                     : ReadLabChartHeader(*table, layout));
  ReadClock(*table, layout);
  if (layout.names.size() > kMaxChannels)
    return BadInput("it has more channels than the limit of {}", kMaxChannels);
  return layout;
}

}  // namespace swellgrid
