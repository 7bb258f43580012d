#include "core/stack/time/file_numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/numbers.h"
#include "core/stack/time/name_parts.h"

namespace swellgrid {
namespace {

// Fewer files are not taken for a recording, or a channel, of their own.
constexpr size_t kLeastInSeries = 8;
constexpr int64_t kHourMs = kDayMs / 24;

using Group = std::vector<const NameParts*>;

std::vector<int64_t> SortedOnce(std::vector<int64_t> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

// The numbers at one place in names of one pattern.
struct Field {
  Field(const Group& group, size_t place) : digits(group.front()->numbers[place].digits) {
    size_t decimals = 0;
    for (const NameParts* name : group) {
      decimals = std::max(decimals, name->numbers[place].fraction.size());
      if (name->numbers[place].digits != digits) digits = 0;
    }
    for (const NameParts* name : group) {
      const NameNumber& number = name->numbers[place];
      uint64_t value = number.value;
      for (size_t i = 0; i < decimals; ++i)
        value = value * 10 + (i < number.fraction.size() ? number.fraction[i] - '0' : 0);
      values.push_back(static_cast<int64_t>(value & (UINT64_MAX >> 2)));
      wholes.push_back(number.value);
    }
    is_decimal = decimals > 0;
    distinct = SortedOnce(values);
    wholes = SortedOnce(std::move(wholes));
  }

  bool varies() const { return distinct.size() > 1; }
  bool could_be_minutes() const { return digits == 2 && wholes.back() < 60; }

  int digits;
  bool is_decimal = false;
  // By name.
  std::vector<int64_t> values;
  // Sorted: all values, and their parts before the point.
  std::vector<int64_t> distinct;
  std::vector<int64_t> wholes;
};

// Whether `10.25` and `10.5` are decimals, and not two counters with a dot between them.
bool HasDecimals(const Group& group) {
  for (size_t place = 0; place < group.front()->numbers.size(); ++place) {
    const Field field(group, place);
    if (!field.is_decimal || field.wholes.size() < 2) continue;
    std::map<int64_t, const NameNumber*> by_value;
    bool repeats = false;
    for (size_t i = 0; i < group.size(); ++i) {
      const NameNumber* number = &group[i]->numbers[place];
      repeats |= by_value.try_emplace(field.values[i], number).first->second->fraction != number->fraction;
    }
    // From one whole number to the next, a second counter would jump.
    std::vector<int64_t> steps;
    int64_t least_across = INT64_MAX;
    for (auto before = by_value.begin(), at = std::next(before); at != by_value.end(); ++before, ++at) {
      steps.push_back(at->first - before->first);
      if (at->second->value != before->second->value) least_across = std::min(least_across, steps.back());
    }
    std::ranges::sort(steps);
    if (!repeats && !steps.empty() && least_across <= 1.5 * steps[steps.size() / 2]) return true;
  }
  return false;
}

// As in `143059`, `20260302143059` or the seconds since 1970.
bool IsTimeOfDay(const Field& field) {
  const std::vector<int64_t>& values = field.wholes;
  if (values.front() >= 1'000'000'000) return true;
  const auto under_sixty = [&](int64_t unit) {
    return std::ranges::all_of(values, [&](int64_t value) { return value / unit % 100 < 60; });
  };
  if (field.digits == 6 && values.front() >= 10'000 && values.back() < 240'000 && under_sixty(1) &&
      under_sixty(100))
    return true;
  // Two digits that pass from 59 to 00 are no counter's.
  for (int64_t unit = 1; values.back() >= 100 * unit && (field.digits >= 4 || values.front() >= 1000);
       unit *= 10) {
    const bool round = std::ranges::all_of(values, [&](int64_t value) { return value / unit % 50 == 0; });
    if (under_sixty(unit) && !round && values.front() / unit / 100 != values.back() / unit / 100) return true;
  }
  return false;
}

// What each number of one pattern of names is for.
class Roles {
 public:
  enum class Role { kOther, kFixed, kClock, kChannel, kSlice, kPosition, kRun, kCounter };

  explicit Roles(const Group& group) : name_(*group.front()), group_(group) {
    for (size_t place = 0; place < name_.numbers.size(); ++place) fields_.emplace_back(group, place);
    for (size_t place = 0; place < fields_.size(); ++place)
      roles_.push_back(fields_[place].varies() ? NamedRole(place) : Role::kFixed);
    MarkClocks();
    ChooseCounter();
  }

  // `series` and `run` tell the name's series and run from all others. `after` is the text after the counter.
  struct Keys {
    std::string series;
    std::string run;
    std::string after;
  };

  Keys Read(size_t index, NameReading& reading) const {
    const NameParts& name = *group_[index];
    reading.channel = name.dyes;
    reading.clock_ms = ClockOf(name);
    Keys keys;
    bool after_clock = false;
    for (size_t place = 0; place < fields_.size(); ++place) {
      const Field& field = fields_[place];
      const Role role = roles_[place];
      const int64_t value = field.values[index];
      (reading.count && role != Role::kPosition ? keys.after : keys.series) +=
          name.texts[place] + (role == Role::kFixed || role == Role::kPosition ? std::to_string(value) : "/");
      if (role == Role::kRun) keys.run += fmt::format("/{}", value);
      if (role == Role::kClock && !std::exchange(after_clock, true) && field.digits >= 2 && field.digits <= 9)
        reading.hour = static_cast<int>(name.numbers[place].value / std::pow(10, field.digits - 2));
      if (role == Role::kSlice) reading.slice = static_cast<int>(value);
      if (role == Role::kChannel) {
        const bool wavelength = name.WordAfter(place) == "nm";
        reading.channel +=
            fmt::format("{}{}{}", wavelength ? "" : name.WordBefore(place), value, wavelength ? "nm" : "");
      }
      if (role != Role::kCounter) continue;
      reading.count = value;
      reading.is_decimal = field.is_decimal;
      reading.is_time = field.is_decimal || IsAmong(name.WordAfter(place), " ms msec s sec min ");
      reading.digits = reading.is_time ? 0 : field.digits;
    }
    if (reading.clock_ms) reading.hour = static_cast<int>(*reading.clock_ms / kHourMs);
    const std::string& last = name.texts.back();
    const size_t suffix = reading.count ? std::min(last.rfind('.'), last.size()) : 0;
    keys.after += last.substr(0, suffix);
    keys.series += last.substr(suffix);
    if (group_.size() < kLeastInSeries) keys.series += "/" + keys.after;
    return keys;
  }

 private:
  // From `14-30-59`, `143059` or `20260302143059`, each perhaps with milliseconds, or from the seconds or
  // milliseconds since 1970.
  std::optional<int64_t> ClockOf(const NameParts& name) const {
    const size_t end = roles_.rend() - std::find(roles_.rbegin(), roles_.rend(), Role::kClock);
    std::string digits;
    for (const NameNumber& number : std::span(name.numbers).first(end))
      digits += fmt::format("{:0{}}{}", number.value, std::max(number.digits, 2), number.fraction);
    // Milliseconds that are not padded would pass for seconds.
    if (end == 0 || (fields_[end - 1].digits == 0 && fields_[end - 1].wholes.back() >= 60))
      return std::nullopt;
    const size_t width = std::max(name.numbers[end - 1].digits, 2) + name.numbers[end - 1].fraction.size();
    if (width == 2 || width == 6 || width == 10 || width == 14) {
      digits += "000";
    } else if (width != 3 && width != 5 && width != 9 && width != 13 && width != 17) {
      return std::nullopt;
    }
    const bool since_1970 = width == 10 || width == 13;
    const size_t length = since_1970 ? 13 : 9;
    int64_t value = 0;
    if (digits.size() < length || !absl::SimpleAtoi(digits.substr(digits.size() - length), &value))
      return std::nullopt;
    if (since_1970) return value % kDayMs;
    const int64_t hours = value / 10'000'000, minutes = value / 100'000 % 100, ms = value % 100'000;
    if (hours > 23 || minutes > 59 || ms >= 60'000) return std::nullopt;
    return (hours * 60 + minutes) * 60'000 + ms;
  }

  bool NamesTime(size_t place) const { return IsAmong(name_.WordBefore(place), " t tp time frame "); }

  // The word before a number is believed only beside another number that counts the frames.
  Role NamedRole(size_t place) const {
    const size_t values = fields_[place].distinct.size();
    if (name_.NamesChannel(place) && values <= kLeastInSeries) return Role::kChannel;
    bool counted_elsewhere = false;
    for (size_t other = 0; other < fields_.size(); ++other) {
      counted_elsewhere |= other != place && fields_[other].varies() &&
                           (fields_[other].distinct.size() > values || NamesTime(other));
    }
    const std::string_view word = counted_elsewhere ? name_.WordBefore(place) : "";
    if (IsAmong(word, " c w cy ") && values <= kLeastInSeries) return Role::kChannel;
    if (IsAmong(word, " z plane ")) return Role::kSlice;
    // The `s` of `2m05s500` is a unit.
    if (place > 1 && name_.texts[place] == "s" && IsAmong(name_.texts[place - 1], " m min "))
      return Role::kOther;
    return IsAmong(word, " pos position xy s site ") ? Role::kPosition : Role::kOther;
  }

  // As in `14-9-59` and `14-10-0`. A counter that starts again would start at its least in the first film
  // too.
  bool EndsUnpaddedClock(size_t place) const {
    if (place < 2 || name_.texts[place] != name_.texts[place - 1] ||
        !IsAmong(name_.texts[place], " - _ : . "))
      return false;
    const std::vector<int64_t>& seconds = fields_[place].wholes;
    const bool may_count_frames =
        place + 1 == fields_.size() && name_.numbers[place].value == seconds.front();
    return !may_count_frames && fields_[place - 2].wholes.back() <= 24 && fields_[place - 1].varies() &&
           fields_[place - 1].wholes.back() < 60 && fields_[place].digits == 0 && seconds.back() >= 45 &&
           seconds.back() < 60 && (seconds.front() == 0 || std::ssize(seconds) < seconds.back());
  }

  void MarkClocks() {
    const auto follows = [&](size_t place) {
      return place > 0 && fields_[place].could_be_minutes() && fields_[place - 1].wholes.back() < 60 &&
             IsAmong(name_.texts[place], " - _ : . h m min h_ m_ ") && fields_[place - 1].digits <= 2;
    };
    const auto mark = [&](size_t first, size_t last) {
      for (size_t place = first; place <= last; ++place) {
        if (roles_[place] != Role::kFixed) roles_[place] = Role::kClock;
      }
    };
    for (size_t place = 0; place < fields_.size(); ++place) {
      if (roles_[place] == Role::kOther && IsTimeOfDay(fields_[place])) mark(place, place);
      if (EndsUnpaddedClock(place)) mark(place - 2, place);
      if (!follows(place)) continue;
      if (follows(place - 1) && fields_[place - 2].wholes.back() <= 24) mark(place - 2, place);
      if (fields_[place - 1].varies() && fields_[place].wholes.back() >= 45) mark(place - 1, place);
    }
    if (ClockNamesFilms()) std::ranges::replace(roles_, Role::kClock, Role::kPosition);
    if (std::ranges::count(roles_, Role::kClock) == 0) return;
    for (size_t place = 0; place < fields_.size(); ++place) {
      if (roles_[place] == Role::kOther && NamesFilm(place)) roles_[place] = Role::kPosition;
    }
    // What follows a time of day may be its milliseconds, and what leads it its date.
    for (size_t place = 0; place < fields_.size(); ++place) {
      const bool beside_clock = (place > 0 && roles_[place - 1] == Role::kClock) ||
                                (place + 1 < fields_.size() && roles_[place + 1] == Role::kClock);
      if (beside_clock && roles_[place] == Role::kOther && !Rises(place)) mark(place, place);
    }
  }

  // Such as the slice's number beside each frame's time: it has a word, and holds for many frames in a row.
  bool NamesFilm(size_t place) const {
    const Field& field = fields_[place];
    const std::string_view word = name_.WordBefore(place);
    return !word.empty() && word != "cycle" && field.distinct.back() < 10'000 &&
           std::ranges::is_sorted(field.values) && field.distinct.size() * kLeastInSeries <= group_.size() &&
           !ChangesAtMidnight(field);
  }

  // Then it is the day, in a film that runs on.
  bool ChangesAtMidnight(const Field& field) const {
    constexpr int64_t kLongestStepMs = 60'000;
    for (size_t i = 1; i < group_.size(); ++i) {
      if (field.values[i] == field.values[i - 1]) continue;
      const std::optional<int64_t> before = ClockOf(*group_[i - 1]), after = ClockOf(*group_[i]);
      if (before && after && *after + kDayMs - *before <= kLongestStepMs) return true;
    }
    return false;
  }

  // Whether the clock stands still for many frames and then jumps, as a counter starts again. It then says
  // when each film was started, as in `143059-0000`. That of a fast camera also stands still, but then goes
  // on to the next second.
  bool ClockNamesFilms() const {
    if (std::ranges::count(roles_, Role::kClock) == 0) return false;
    std::vector<uint64_t> times(group_.size());
    for (size_t place = 0; place < fields_.size(); ++place) {
      if (roles_[place] != Role::kClock) continue;
      for (size_t i = 0; i < times.size(); ++i) times[i] = times[i] * 100 + fields_[place].values[i];
    }
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
    size_t ticks = 0;
    for (size_t i = 1; i < times.size(); ++i)
      ticks += times[i] == times[i - 1] + 1 || (times[i - 1] % 100 == 59 && times[i] % 100 == 0) ? 1 : 0;
    bool counted = false;
    for (size_t place = 0; place < fields_.size(); ++place)
      counted |= roles_[place] == Role::kOther &&
                 fields_[place].distinct.size() > std::max(times.size(), kLeastInSeries) && !Rises(place);
    return counted && times.size() * kLeastInSeries <= group_.size() && 2 * ticks + 1 < times.size();
  }

  // Whether the number alone puts the files of each channel in order.
  bool Rises(size_t place) const {
    std::map<std::string, std::vector<int64_t>> by_plane;
    for (size_t i = 0; i < group_.size(); ++i) {
      std::string plane = group_[i]->dyes;
      for (size_t other = 0; other < fields_.size(); ++other) {
        if (roles_[other] >= Role::kChannel) plane += fmt::format("/{}", fields_[other].values[i]);
      }
      by_plane[plane].push_back(fields_[place].values[i]);
    }
    const bool after_clock = place > 0 && roles_[place - 1] == Role::kClock;
    return std::ranges::all_of(by_plane, [&](const auto& plane) {
      return after_clock ? std::ranges::is_sorted(plane.second)
                         : SortedOnce(plane.second).size() == plane.second.size();
    });
  }

  void ChooseCounter() {
    std::vector<size_t> free;
    for (size_t place = 0; place < fields_.size(); ++place) {
      if (roles_[place] == Role::kOther) free.push_back(place);
    }
    if (free.empty()) return;
    auto counter = std::ranges::find_if(free, [&](size_t place) { return Rises(place); });
    const bool restarts = counter == free.end();
    if (restarts) counter = std::ranges::find_if(free, [&](size_t place) { return NamesTime(place); });
    if (counter == free.end()) --counter;
    for (const size_t place : free) {
      const std::string_view word = name_.WordBefore(place);
      const bool few = fields_[place].distinct.size() * kLeastInSeries <= group_.size();
      const bool names_recording = few && word != "cycle" && (restarts || !word.empty());
      if (place < *counter && (restarts || names_recording))
        roles_[place] = names_recording ? Role::kPosition : Role::kRun;
      if (place > *counter && restarts) roles_[place] = Role::kChannel;
    }
    roles_[*counter] = Role::kCounter;
  }

  const NameParts& name_;
  const Group& group_;
  std::vector<Field> fields_;
  std::vector<Role> roles_;
};

// The places in `parts` of the names of each pattern.
std::map<std::string, std::vector<size_t>> ByPattern(const std::vector<NameParts>& parts) {
  std::map<std::string, std::vector<size_t>> patterns;
  for (size_t i = 0; i < parts.size(); ++i) patterns[parts[i].Pattern()].push_back(i);
  return patterns;
}

Group GroupOf(const std::vector<NameParts>& parts, const std::vector<size_t>& places) {
  Group group;
  for (const size_t place : places) group.push_back(&parts[place]);
  return group;
}

std::vector<NameParts> SplitNames(std::span<const std::string> names) {
  std::vector<NameParts> parts;
  parts.reserve(names.size());
  for (const std::string& name : names) parts.push_back(SplitName(name, true));
  for (const auto& [pattern, places] : ByPattern(parts)) {
    if (HasDecimals(GroupOf(parts, places))) continue;
    for (const size_t i : places) {
      if (std::ranges::any_of(parts[i].numbers,
                              [](const NameNumber& number) { return !number.fraction.empty(); }))
        parts[i] = SplitName(names[i], false);
    }
  }
  return parts;
}

int NumberFor(const std::string& key, std::map<std::string, int>& numbers) {
  return numbers.try_emplace(key, numbers.size()).first->second;
}

}  // namespace

int64_t MillisecondsBetween(int64_t earlier_ms, int64_t later_ms) {
  const bool passes_one = earlier_ms / kHourMs == 12 && later_ms / kHourMs == 1;
  return (later_ms - earlier_ms + kDayMs) % (passes_one ? kDayMs / 2 : kDayMs);
}

std::vector<NameReading> ReadNames(std::span<const std::string> names) {
  const std::vector<NameParts> parts = SplitNames(names);
  std::vector<NameReading> readings(names.size());
  std::vector<std::string> after(names.size());
  std::map<std::string, int> series, runs;
  for (const auto& [pattern, places] : ByPattern(parts)) {
    const Group group = GroupOf(parts, places);
    const Roles roles(group);
    for (size_t i = 0; i < places.size(); ++i) {
      NameReading& reading = readings[places[i]];
      Roles::Keys keys = roles.Read(i, reading);
      reading.series = NumberFor(keys.series, series);
      reading.run = NumberFor(keys.series + keys.run, runs);
      after[places[i]] = std::move(keys.after);
    }
  }
  // Where two files have one count, what follows the counter names their channels.
  std::map<std::pair<int, int64_t>, size_t> first_with_count;
  std::set<int> named_after;
  for (size_t i = 0; i < readings.size(); ++i) {
    if (!readings[i].count) continue;
    const size_t first = first_with_count.try_emplace({readings[i].run, *readings[i].count}, i).first->second;
    if (after[first] != after[i]) named_after.insert(readings[i].series);
  }
  for (size_t i = 0; i < readings.size(); ++i) {
    if (!named_after.contains(readings[i].series)) continue;
    std::erase_if(after[i], [](char c) { return c == '/' || c == '@'; });
    readings[i].channel += after[i].substr(std::min(after[i].find_first_not_of("_- "), after[i].size()));
  }
  return readings;
}

std::string WithoutChannel(std::string_view name) {
  const NameParts parts = SplitName(name, false);
  std::string rest;
  for (size_t place = 0; place < parts.numbers.size(); ++place) {
    const NameNumber& number = parts.numbers[place];
    rest += parts.texts[place] +
            (parts.NamesChannel(place) ? "@" : fmt::format("{:0{}}", number.value, number.digits));
  }
  return rest + parts.texts.back();
}

}  // namespace swellgrid
