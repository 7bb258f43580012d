#include "core/cohort/sheet/path_columns.h"

#include <algorithm>
#include <array>
#include <span>

#include "absl/strings/ascii.h"
#include "core/base/unicode.h"
#include "core/cohort/sheet/column_meanings.h"
#include "core/cohort/sheet/typed_values.h"

namespace swellgrid {
namespace {

// Names are compared by their words, numbers and dates, so that `Slice 01` is `slice_1`.
struct Token {
  enum class Kind { kWord, kNumber, kDate };

  Kind kind = Kind::kWord;
  // A number has no leading zeros, and a date is `20260302`.
  std::string text;
  // The character that parts it from the token before, or 0 if they touch.
  char separator = 0;
  // How many slashes come before its end.
  int depth = 0;

  bool operator==(const Token& other) const { return text == other.text; }
};
using Tokens = std::vector<Token>;

// How to read `02/03/2026`.
enum class DateOrder { kNoDate, kDayFirst, kMonthFirst };

Tokens WordsAndDigits(std::string_view name) {
  const std::string text = CaseFolded(name);
  int slashes = 0;
  Tokens tokens;
  char separator = '/';
  for (const char c : text) {
    const Token::Kind kind = absl::ascii_isdigit(c) ? Token::Kind::kNumber : Token::Kind::kWord;
    if (static_cast<unsigned char>(c) < 0x80 && !absl::ascii_isalnum(c)) {
      slashes += c == '/' ? 1 : 0;
      separator = separator == '/' ? '/' : c;
      continue;
    }
    if (separator != 0 || tokens.back().kind != kind) tokens.push_back({kind, "", separator, slashes});
    tokens.back().text += c;
    separator = 0;
  }
  return tokens;
}

// Empty if these digits are no date.
std::string DateText(const std::string& year, const std::string& month, const std::string& day) {
  if ((year.size() != 2 && year.size() != 4) || month.size() > 2 || day.size() > 2) return "";
  const int y = std::stoi(year) + (year.size() == 2 ? 2000 : 0), m = std::stoi(month), d = std::stoi(day);
  const bool sound = y >= 1970 && y < 2100 && m >= 1 && m <= 12 && d >= 1 && d <= 31;
  return sound ? fmt::format("{}{:02}{:02}", y, m, d) : "";
}

// Of `2-Mar-26`, `March 2, 2026` or `2026-Mar-02`; empty for anything else.
std::string DateWithMonthName(std::span<const Token> rest) {
  constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                        "may",       "june",     "july",     "august",
                                                        "september", "october",  "november", "december"};
  if (rest.size() < 3) return "";
  const bool month_first = rest[0].kind == Token::Kind::kWord;
  const Token &name = rest[month_first ? 0 : 1], &first = rest[month_first ? 1 : 0], &last = rest[2];
  const auto* month = std::find_if(kMonths.begin(), kMonths.end(), [&name](std::string_view whole) {
    return name.text.size() >= 3 && whole.starts_with(name.text);
  });
  if (month == kMonths.end() || first.kind != Token::Kind::kNumber || last.kind != Token::Kind::kNumber)
    return "";
  const std::string number = std::to_string(month - kMonths.begin() + 1);
  return first.text.size() == 4 ? DateText(first.text, number, last.text)
                                : DateText(last.text, number, first.text);
}

// The date that `rest` starts with, and how many of its tokens that takes.
std::pair<std::string, size_t> LeadingDate(std::span<const Token> rest, DateOrder order) {
  const auto is_number = [](const Token& token) { return token.kind == Token::Kind::kNumber; };
  if (const std::string date = DateWithMonthName(rest); !date.empty()) return {date, 3};
  if (!is_number(rest[0])) return {};
  const std::string& first = rest[0].text;
  if (const size_t size = first.size(); size == 6 || size == 8)
    return {DateText(first.substr(0, size - 4), first.substr(size - 4, 2), first.substr(size - 2)), 1};
  if (rest.size() < 3 || !is_number(rest[1]) || !is_number(rest[2]) || rest[1].separator != rest[2].separator)
    return {};
  const std::string &second = rest[1].text, &third = rest[2].text;
  if (first.size() == 4) return {DateText(first, second, third), 3};
  if (order == DateOrder::kNoDate) return {};
  return {order == DateOrder::kDayFirst ? DateText(third, second, first) : DateText(third, first, second), 3};
}

Tokens TokensOf(std::string_view name, DateOrder order = DateOrder::kNoDate) {
  const Tokens pieces = WordsAndDigits(name);
  Tokens tokens;
  for (size_t i = 0; i < pieces.size();) {
    Token& token = tokens.emplace_back(pieces[i]);
    const auto [date, length] = LeadingDate(std::span(pieces).subspan(i), order);
    i += date.empty() ? 1 : length;
    if (!date.empty()) {
      token.kind = Token::Kind::kDate;
      token.text = date;
      token.depth = pieces[i - 1].depth;
    } else if (token.kind == Token::Kind::kNumber) {
      token.text.erase(0, std::min(token.text.find_first_not_of('0'), token.text.size() - 1));
    }
  }
  return tokens;
}

// How well a value fits a path: not at all, but for its numbers, or exactly.
enum class Fit { kNone, kForm, kExact };

bool EndsAt(const Tokens& path, size_t end) { return end >= path.size() || path[end].separator != 0; }

// What a column's values are held against.
struct Scope {
  std::string heading;
  // Folders above this depth are not looked at.
  int depth = 0;
  int sheet_depth = 0;
};

// A bare number counts after a word like its heading (`slice2`, `s2`). If the path has no such word and the
// heading is one that names things, it counts where it stands alone near the path's end, or anywhere if it is
// long.
Fit FitOfNumber(const Token& number, const Scope& scope, const Tokens& path) {
  const std::optional<Meaning> meaning = MeaningOf(scope.heading);
  const std::string letters = HeadingLetters(scope.heading);
  const bool names_things =
      meaning == Meaning::kAnimal || meaning == Meaning::kPartOfName || meaning == Meaning::kProject;
  Fit after_word = Fit::kNone, alone = Fit::kNone;
  std::optional<int> outer_word_depth;
  for (size_t i = 0; i < path.size(); ++i) {
    if (path[i].kind != Token::Kind::kNumber) continue;
    const Fit fit = path[i] == number ? Fit::kExact : Fit::kForm;
    const bool follows_word = i > 0 && path[i].separator != '/' && path[i - 1].kind == Token::Kind::kWord;
    const std::string word = follows_word ? path[i - 1].text : "";
    const bool word_for_animal = word == "m" || word == "r" || MeaningOf(word) == Meaning::kAnimal;
    const bool is_long = fit == Fit::kExact && number.text.size() >= 3;
    // The 1 of `m14/1.swell` is no mouse, though the scope may end below `m14`. But a word above the sheet's
    // own folder does not outweigh a number that the sheet has.
    const bool outweighed =
        outer_word_depth && !is_long &&
        (fit != Fit::kExact || follows_word || *outer_word_depth + 1 >= scope.sheet_depth);
    if (follows_word && (letters.starts_with(word) || (meaning == Meaning::kAnimal && word_for_animal))) {
      if (path[i].depth < scope.depth)
        outer_word_depth = path[i].depth;
      else
        after_word = std::max(after_word, fit);
    } else if (names_things && path[i].depth >= scope.depth && !outweighed && path[i].separator != 0 &&
               EndsAt(path, i + 1) && (path.back().depth - path[i].depth < 2 || is_long)) {
      alone = std::max(alone, fit);
    }
  }
  return after_word != Fit::kNone ? after_word : alone;
}

Fit FitOf(const Tokens& value, const Scope& scope, const Tokens& path) {
  if (value.empty()) return Fit::kNone;
  if (value.size() == 1 && value[0].kind == Token::Kind::kNumber) return FitOfNumber(value[0], scope, path);
  const auto same_form = [](const Token& a, const Token& b) {
    return a.kind == b.kind && (a.kind != Token::Kind::kWord || a == b);
  };
  Fit best = Fit::kNone;
  for (size_t start = 0, end = value.size(); end <= path.size(); ++start, ++end) {
    if (path[end - 1].depth < scope.depth ||
        !std::equal(value.begin(), value.end(), path.begin() + start, same_form))
      continue;
    // `m14` is in `m14s2`, but `slice1` is not in `slice1b`, nor `m` in `m14`.
    const bool whole = EndsAt(path, end) || (path[end].kind == Token::Kind::kWord && !EndsAt(path, end + 1));
    if (whole && std::equal(value.begin(), value.end(), path.begin() + start)) return Fit::kExact;
    if (path[start].separator != 0 && EndsAt(path, end)) best = Fit::kForm;
  }
  return best;
}

absl::StatusOr<DateOrder> DateOrderOf(const Scope& scope, const std::set<std::string>& values,
                                      std::span<const Tokens> paths) {
  const auto fits = [&](const Tokens& value) {
    return std::any_of(paths.begin(), paths.end(),
                       [&](const Tokens& path) { return FitOf(value, scope, path) == Fit::kExact; });
  };
  // Index 0 is the day first, and 1 the month.
  std::array<bool, 2> possible = {true, true};
  std::array<std::string, 2> fitting;
  for (const std::string& value : values) {
    const Tokens as_typed = TokensOf(value);
    const std::array read = {TokensOf(value, DateOrder::kDayFirst), TokensOf(value, DateOrder::kMonthFirst)};
    if (read[0] == as_typed && read[1] == as_typed) continue;
    if (fits(as_typed)) return DateOrder::kNoDate;
    for (size_t i = 0; i < 2; ++i) {
      possible.at(i) = possible.at(i) && read.at(i) != as_typed;
      if (read[0] != read[1] && fits(read.at(i))) fitting.at(i) = value;
    }
  }
  if (possible[0] && possible[1] && !fitting[0].empty() && !fitting[1].empty()) {
    return BadInput(
        R"(in the column "{}", "{}" may start with the day or the month; write dates as 2026-03-02)",
        scope.heading, fitting[0]);
  }
  return !possible[0] || (possible[1] && !fitting[1].empty()) ? DateOrder::kMonthFirst : DateOrder::kDayFirst;
}

// It has no cells yet.
absl::StatusOr<std::optional<PathColumn>> ColumnWithin(const Scope& scope,
                                                       const std::set<std::string>& values,
                                                       std::span<const Tokens> paths) {
  SG_ASSIGN_OR_RETURN(const DateOrder order, DateOrderOf(scope, values, paths));
  PathColumn column{.heading = scope.heading, .depth = scope.depth};
  std::set<size_t> paths_of_form;
  size_t values_of_form = 0;
  for (const std::string& value : values) {
    // pandas writes slice 1 as `1.0` if the column has an empty cell.
    Tokens tokens = TokensOf(value.ends_with(".0") ? ValueKey(value) : value, order);
    const bool is_date = !tokens.empty() && tokens[0].kind == Token::Kind::kDate;
    // A time of day is seldom in a path.
    if (is_date && value.find(':') != std::string::npos) tokens.resize(1);
    column.holds_dates = column.holds_dates || (is_date && tokens.size() == 1);
    std::set<size_t>& fitted = column.paths_with[value];
    bool of_form = false;
    for (size_t i = 0; i < paths.size(); ++i) {
      const Fit fit = FitOf(tokens, scope, paths[i]);
      if (fit == Fit::kExact) fitted.insert(i);
      if (fit != Fit::kNone) paths_of_form.insert(i);
      of_form = of_form || fit != Fit::kNone;
    }
    values_of_form += of_form ? 1 : 0;
  }
  // Often only the treated recordings have their group in their names.
  const std::optional<Meaning> meaning = MeaningOf(scope.heading);
  const size_t least_paths = meaning == Meaning::kGroup ? paths.size() : (paths.size() + 1) / 2;
  const bool has_names = meaning && meaning != Meaning::kGroup;
  if (paths_of_form.size() < std::max<size_t>(least_paths, 1) ||
      (!has_names && 2 * values_of_form < values.size()))
    return std::nullopt;
  return column;
}

int SharedDepth(std::string_view one, std::string_view other) {
  return std::count(one.begin(), std::ranges::mismatch(one, other).in1, '/');
}

}  // namespace

ProjectPaths::ProjectPaths(std::vector<std::string> paths, std::string_view sheet_path)
    : all(std::move(paths)) {
  if (all.empty()) return;
  const auto [first, last] = std::ranges::minmax_element(all);
  own_depth = SharedDepth(*first, *last);
  sheet_depth = std::min(own_depth, SharedDepth(*first, sheet_path));
  below_sheet = sheet_depth == std::ranges::count(sheet_path, '/');
}

bool PathColumn::FitsAnyPath() const {
  return std::any_of(paths_with.begin(), paths_with.end(),
                     [](const auto& entry) { return !entry.second.empty(); });
}

bool PathColumn::NamesAnimalOrDay() const { return holds_dates || MeaningOf(heading) == Meaning::kAnimal; }

absl::StatusOr<std::optional<PathColumn>> AsPathColumn(const std::string& heading,
                                                       std::vector<std::string> cells,
                                                       const ProjectPaths& paths) {
  std::set<std::string> values(cells.begin(), cells.end());
  std::erase_if(values, SaysNothing);
  std::vector<Tokens> tokens;
  tokens.reserve(paths.all.size());
  for (const std::string& path : paths.all) tokens.push_back(TokensOf(path));
  const auto within = [&](int depth) {
    return ColumnWithin({heading, depth, paths.sheet_depth}, values, tokens);
  };
  // Most columns are in no part of the paths, which one look shows.
  if (const auto whole = within(0); whole.ok() && !*whole) return std::nullopt;
  std::optional<PathColumn> column;
  for (int depth = paths.own_depth; !column && depth >= 0; --depth) {
    SG_ASSIGN_OR_RETURN(column, within(depth));
  }
  if (column) column->cells = std::move(cells);
  return column;
}

}  // namespace swellgrid
