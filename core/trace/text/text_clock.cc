#include "core/trace/text/text_clock.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/time/time.h"
#include "core/trace/text/text_fields.h"

namespace swellgrid {
namespace {

constexpr double kHalfDaySec = 12 * 3600;
constexpr std::array<const char*, 4> kDateForms = {"%Y-%m-%d %Ez", "%d-%m-%Y %Ez", "%m-%d-%Y %Ez",
                                                   "%d-%b-%Y %Ez"};

std::optional<absl::Time> StartOfDay(const char* form, std::string_view date, std::string_view zone) {
  std::string day(date.empty() ? "2000-01-01" : date);
  std::ranges::replace_if(day, [](char c) { return c == '/' || c == '.' || c == ' '; }, '-');
  const bool is_utc = zone.empty() || zone == "UTC" || zone == "GMT";
  absl::Time start;
  if (!absl::ParseTime(form, fmt::format("{} {}", day, is_utc ? "Z" : zone), &start, nullptr))
    return std::nullopt;
  return start;
}

struct ClockField {
  std::string_view date;
  double sec_of_day = 0;
  std::string_view zone;
};

std::optional<ClockField> ReadClockField(std::string_view field) {
  const size_t colon = field.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  size_t begin = colon, end = colon;
  while (begin > 0 && absl::ascii_isdigit(field[begin - 1])) --begin;
  const auto is_of_clock = [](char c) { return absl::ascii_isdigit(c) || c == ':' || c == '.' || c == ','; };
  while (end < field.size() && is_of_clock(field[end])) ++end;
  const std::string_view clock = field.substr(begin, end - begin);
  const std::optional<double> sec = TimeInField(clock, clock.find(',') == std::string_view::npos ? '.' : ',');
  if (!sec || std::ranges::count(clock, ':') != 2) return std::nullopt;

  ClockField read{field.substr(0, begin), *sec, field.substr(end)};
  read.date = read.date.substr(0, read.date.find_last_not_of("T _,") + 1);
  read.zone.remove_prefix(std::min(read.zone.find_first_not_of(' '), read.zone.size()));
  const bool after_noon = read.zone.starts_with("PM") || read.zone.starts_with("pm");
  if (after_noon || read.zone.starts_with("AM") || read.zone.starts_with("am")) {
    read.sec_of_day = std::fmod(*sec, kHalfDaySec) + (after_noon ? kHalfDaySec : 0);
    read.zone.remove_prefix(std::min(read.zone.find_first_not_of(' ', 2), read.zone.size()));
  }
  return read;
}

std::optional<ClockField> ClockFieldOfRow(std::string_view row, char delimiter, int time_column,
                                          std::optional<int> date_column) {
  std::string_view time, date;
  for (int column = 0; column <= std::max(time_column, date_column.value_or(0)); ++column) {
    const std::string_view field = TakeField(row, delimiter);
    if (column == time_column) time = field;
    if (column == date_column) date = field;
  }
  std::optional<ClockField> read = ReadClockField(time);
  if (read && read->date.empty()) read->date = date;
  return read;
}

bool IsDay(std::string_view date, std::string_view zone) {
  return std::ranges::any_of(kDateForms,
                             [&](const char* form) { return StartOfDay(form, date, zone).has_value(); });
}

}  // namespace

bool IsDateField(std::string_view field) {
  // Spaces part fields, and three numbers are no date.
  const bool parted =
      field.find(' ') == std::string_view::npos || std::ranges::any_of(field, absl::ascii_isalpha);
  return !field.empty() && absl::ascii_isdigit(field[0]) && parted && IsDay(field, "");
}

bool IsClockField(std::string_view field) {
  const std::optional<ClockField> read = ReadClockField(field);
  return read && IsDay(read->date, read->zone);
}

TextClock::TextClock(std::string_view first_row, char delimiter, int time_column,
                     std::optional<int> date_column)
    : delimiter_(delimiter), time_column_(time_column), date_column_(date_column) {
  const ClockField first =
      ClockFieldOfRow(first_row, delimiter, time_column, date_column).value_or(ClockField());
  last_day_ = first_day_ = {std::string(first.date), std::string(first.zone)};
  first_sec_ = first.sec_of_day;
}

double TextClock::SecondsOf(std::string_view row) {
  const std::optional<ClockField> read = ClockFieldOfRow(row, delimiter_, time_column_, date_column_);
  if (!read || read->date.empty() != first_day_.date.empty()) return NAN;
  if (read->date != last_day_.date || read->zone != last_day_.zone) {
    last_day_ = {std::string(read->date), std::string(read->zone)};
    // After `02/03/2026`, `03/03/2026` is the next day and not the next month: the nearest reading counts.
    last_day_sec_ = NAN;
    for (const char* form : kDateForms) {
      const std::optional<absl::Time> first = StartOfDay(form, first_day_.date, first_day_.zone),
                                      start = StartOfDay(form, read->date, read->zone);
      const double sec = first && start ? absl::ToDoubleSeconds(*start - *first) : NAN;
      if (std::isnan(last_day_sec_) || std::abs(sec) < std::abs(last_day_sec_)) last_day_sec_ = sec;
    }
  }
  const bool past_midnight = read->date.empty() && read->sec_of_day < first_sec_ - kHalfDaySec;
  return last_day_sec_ + read->sec_of_day + (past_midnight ? 2 * kHalfDaySec : 0);
}

}  // namespace swellgrid
