// Which files are frames, their order and their names, all as the desktop has them.

#ifndef SWELLGRID_CORE_STACK_FRAME_NAMES_H_
#define SWELLGRID_CORE_STACK_FRAME_NAMES_H_

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace swellgrid {

// It has a supported suffix in any letter case, and is not hidden.
bool IsFrameFile(std::string_view name);
bool IsTiffFile(std::string_view name);

// Keys compare as their names do in lower case, with runs of digits as numbers of any length.
std::string NaturalKey(std::string_view name);

// By the NaturalKey of each item's name, and then by the name.
template <typename Item, typename NameOfItem = std::identity>
void SortNaturally(std::vector<Item>& items, NameOfItem name_of = {}) {
  std::vector<std::pair<std::string, Item>> keyed;
  keyed.reserve(items.size());
  for (Item& item : items) {
    std::string key = NaturalKey(std::invoke(name_of, item));
    keyed.emplace_back(std::move(key), std::move(item));
  }
  std::sort(keyed.begin(), keyed.end(), [&](const auto& a, const auto& b) {
    return std::tie(a.first, std::invoke(name_of, a.second)) <
           std::tie(b.first, std::invoke(name_of, b.second));
  });
  for (size_t i = 0; i < items.size(); ++i) items[i] = std::move(keyed[i].second);
}

// `movie.tif_p0003` if the file has several frames.
std::string FrameName(std::string_view file_name, int page, int pages);

// As Python prints a string: `'a_1.tif'`.
std::string PythonText(std::string_view text);

// The SHA-256, in hex, of the names as Python prints a list of them.
std::string NamesDigest(const std::vector<std::string>& names);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_FRAME_NAMES_H_
