#include "core/stack/time/planes.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/stack/frame_names.h"

namespace swellgrid {
namespace {

// Each is told by the file's name, and by the file's own description. Planes are counted in this order.
enum Axis : size_t { kSeries, kPosition, kNamedSlice, kSlice, kNamedChannel, kChannel, kAxes };
using PlaneKey = std::array<int, kAxes>;

size_t ChangesIn(const std::vector<PlaneKey>& keys, std::initializer_list<Axis> axes) {
  size_t changes = 0;
  for (size_t i = 1; i < keys.size(); ++i)
    changes +=
        std::ranges::any_of(axes, [&](Axis axis) { return keys[i][axis] != keys[i - 1][axis]; }) ? 1 : 0;
  return changes;
}

void Forget(std::vector<PlaneKey>& keys, std::initializer_list<Axis> axes) {
  for (PlaneKey& key : keys) {
    for (const Axis axis : axes) key[axis] = 0;
  }
}

std::vector<std::string> NamedChannels(std::span<const NameReading> names) {
  std::set<std::string> once;
  for (const NameReading& name : names) once.insert(name.channel);
  std::vector<std::string> channels(once.begin(), once.end());
  std::ranges::sort(channels, {}, NaturalKey);
  return channels;
}

std::vector<PlaneKey> KeysOf(const Survey& survey, std::span<const NameReading> names,
                             const std::vector<std::string>& named_channels) {
  std::vector<PlaneKey> keys;
  keys.reserve(survey.pages.size());
  std::set<std::array<int, 3>> described;
  bool undescribed_still = false;
  for (size_t i = 0; i < survey.pages.size(); ++i) {
    const PageFacts& page = survey.pages[i];
    const v1::FrameSource& frame = survey.table.frames(static_cast<int>(i));
    const NameReading& name = names[frame.file()];
    const int named =
        static_cast<int>(std::ranges::find(named_channels, name.channel) - named_channels.begin());
    keys.push_back({name.series, page.position, name.slice, page.slice, named, page.channel});
    if (page.channel >= 0) described.insert({page.position, page.slice, page.channel});
    undescribed_still |= page.channel < 0 && frame.name() == survey.names[frame.file()];
  }
  // Of a series of single frames, often only the first file is described.
  if (described.size() <= 1 || undescribed_still) Forget(keys, {kPosition, kSlice, kChannel});
  // Files that merely have other names are one recording, unless the names take turns.
  const size_t series = std::ranges::max(names, {}, &NameReading::series).series + 1;
  if (ChangesIn(keys, {kSeries}) < std::max(keys.size() / 2, 3 * series)) Forget(keys, {kSeries});
  // One pass through the slices is a film that was saved as slices.
  if (std::set(keys.begin(), keys.end()).size() == keys.size()) Forget(keys, {kNamedSlice, kSlice});
  return keys;
}

}  // namespace

std::string Planes::List() const {
  constexpr int kFirstShown = 6;
  std::string list;
  for (int i = 0; i < count(); ++i) {
    if (i >= kFirstShown && i + 1 < count()) continue;
    list += fmt::format("{}{} is {}", i == 0 ? "" : (i > kFirstShown ? "; … " : "; "), i + 1, names[i]);
  }
  return list;
}

Planes PlanesOf(const Survey& survey, std::span<const NameReading> names) {
  const std::vector<std::string> named_channels = NamedChannels(names);
  const std::vector<PlaneKey> keys = KeysOf(survey, names, named_channels);
  std::map<PlaneKey, int> numbers;
  std::map<int, std::string> first_of_series;
  for (size_t i = 0; i < keys.size(); ++i) {
    numbers.try_emplace(keys[i], 0);
    first_of_series.try_emplace(keys[i][kSeries],
                                survey.names[survey.table.frames(static_cast<int>(i)).file()]);
  }
  // Of the positions, the slices and the channels.
  std::array<std::set<std::pair<int, int>>, 3> values;
  for (const auto& [key, number] : numbers) {
    for (size_t i = 0; i < values.size(); ++i) values[i].emplace(key[2 * i], key[2 * i + 1]);
  }
  const auto place = [&](size_t i, const PlaneKey& key) {
    return 1 + std::distance(values[i].begin(), values[i].find({key[2 * i], key[2 * i + 1]}));
  };

  Planes planes;
  for (auto& [key, number] : numbers) {
    number = planes.count();
    std::vector<std::string> words;
    if (values[2].size() > 1 && named_channels.size() > 1) {
      words.push_back(named_channels[key[kNamedChannel]].empty() ? "unnamed"
                                                                 : named_channels[key[kNamedChannel]]);
    } else if (values[2].size() > 1) {
      words.push_back(key[kChannel] < 0 ? "the files that name no channel"
                                        : survey.channel_names[key[kChannel]]);
    }
    if (values[1].size() > 1) words.push_back(fmt::format("slice {}", place(1, key)));
    if (first_of_series.size() > 1) {
      words.push_back("the files like " + first_of_series[key[kSeries]]);
    } else if (values[0].size() > 1) {
      words.push_back(fmt::format("position {}", place(0, key)));
    }
    planes.names.push_back(absl::StrJoin(words, ", "));
  }
  for (const PlaneKey& key : keys) planes.of_frame.push_back(numbers.at(key));
  const std::array kinds = {first_of_series.size() > 1 ? "series of files" : "positions", "slices",
                            "channels"};
  for (size_t i = values.size(); i-- > 0;) {
    if (values[i].size() > 1)
      planes.summary +=
          fmt::format("{}{} {}", planes.summary.empty() ? "" : " and ", values[i].size(), kinds[i]);
  }
  constexpr size_t kLongRun = 16;
  const size_t changes = ChangesIn(keys, {kSeries, kPosition, kNamedSlice, kSlice, kNamedChannel, kChannel});
  planes.alternate = changes >= numbers.size() && changes * kLongRun > keys.size();
  return planes;
}

}  // namespace swellgrid
