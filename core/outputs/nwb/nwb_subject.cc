#include "core/outputs/nwb/nwb_subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/unicode.h"

namespace swellgrid {
namespace {

std::string LettersOf(std::string_view text) {
  std::string letters = CaseFolded(text);
  std::erase_if(letters, [](char c) { return !absl::ascii_isalpha(c); });
  return letters;
}

// The cell under the first of `headings` that the row fills, whatever their case and punctuation.
std::string CellUnder(const v1::Request& request, std::initializer_list<std::string_view> headings) {
  for (const std::string_view heading : headings) {
    for (const v1::SheetCell& cell : request.sheet_row()) {
      if (LettersOf(cell.column()) == heading && !cell.value().empty()) return cell.value();
    }
  }
  return "";
}

std::string NwbSexOf(const std::string& cell) {
  const std::string sex = LettersOf(cell);
  if (sex == "m" || sex == "male") return "M";
  return sex == "f" || sex == "female" ? "F" : "U";
}

bool IsWholeNumber(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// As an ISO 8601 duration. A bare number under a bare heading has no unit, and so gives nothing.
std::string NwbAgeOf(const v1::Request& request) {
  for (const auto& [heading, unit] : {std::pair("agedays", 'D'), {"ageweeks", 'W'}, {"agemonths", 'M'}}) {
    if (const std::string count = CellUnder(request, {heading}); IsWholeNumber(count))
      return "P" + count + unit;
  }
  const std::string age = absl::AsciiStrToUpper(CellUnder(request, {"age"}));
  if (!age.starts_with('P')) return "";
  // Labs write a postnatal day as `P30`.
  if (IsWholeNumber(age.substr(1))) return age + "D";
  const bool has_unit = std::string_view("DWMY").find(age.back()) != std::string_view::npos;
  return has_unit && IsWholeNumber(age.substr(1, age.size() - 2)) ? age : "";
}

std::string NwbSpeciesOf(const v1::Request& request) {
  std::string given = CellUnder(request, {"species"});
  const std::string word = LettersOf(given);
  if (word == "mouse" || (given.empty() && !CellUnder(request, {"mouse", "mouseid"}).empty()))
    return "Mus musculus";
  if (word == "rat" || (given.empty() && !CellUnder(request, {"rat", "ratid"}).empty()))
    return "Rattus norvegicus";
  return given;
}

}  // namespace

std::map<std::string, std::string> NwbSubjectOf(const v1::Request& request) {
  std::string row;
  for (const v1::SheetCell& cell : request.sheet_row()) {
    if (!cell.value().empty())
      row += fmt::format("{}{}: {}", row.empty() ? "" : "; ", cell.column(), cell.value());
  }
  if (row.empty()) return {};
  std::map<std::string, std::string> fields = {
      {"subject_id", CellUnder(request, {"animal", "animalid", "mouse", "mouseid", "rat", "ratid", "subject",
                                         "subjectid"})},
      {"species", NwbSpeciesOf(request)},
      {"sex", NwbSexOf(CellUnder(request, {"sex"}))},
      {"age", NwbAgeOf(request)},
      {"genotype", CellUnder(request, {"genotype"})},
      {"strain", CellUnder(request, {"strain"})},
      {"description", row}};
  std::erase_if(fields, [](const auto& field) { return field.second.empty(); });
  return fields;
}

std::optional<std::string> NwbSessionDateOf(const v1::Request& request) {
  const std::vector<std::string> parts = absl::StrSplit(CellUnder(request, {"date"}), absl::ByAnyChar("-/."));
  int year = 0;
  unsigned month = 0, day = 0;
  if (parts.size() != 3 || parts[0].size() != 4 || !absl::SimpleAtoi(parts[0], &year) ||
      !absl::SimpleAtoi(parts[1], &month) || !absl::SimpleAtoi(parts[2], &day) || year < 1900 || month > 12 ||
      day > 31 || !(std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day)).ok()) {
    return std::nullopt;
  }
  return fmt::format("{}-{:02}-{:02}T00:00:00+00:00", year, month, day);
}

}  // namespace swellgrid
