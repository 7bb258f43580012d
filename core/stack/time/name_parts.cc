#include "core/stack/time/name_parts.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace swellgrid {
namespace {

constexpr std::string_view kDyes =
    " gfp egfp rfp yfp cfp bfp dapi fitc tritc mcherry tdtomato tdtom gcamp rcamp green red blue bf dic "
    "brightfield "
    "ios chana chanb chanc chand ";

std::string_view TakeWhile(std::string_view& text, bool (*holds)(unsigned char)) {
  const size_t length = std::ranges::find_if_not(text, holds) - text.begin();
  return std::exchange(text, text.substr(length)).substr(0, length);
}

bool StartsWithFraction(std::string_view text) {
  return text.size() > 1 && (text[0] == '.' || text[0] == ',') && absl::ascii_isdigit(text[1]);
}

// MetaMorph puts the user's own name for each channel after its number: `_w2Trans_t17.tif`.
std::string TakeMetaMorphChannel(std::string& name) {
  const size_t time = name.rfind("_t"), start = name.rfind("_w", time);
  if (time == std::string::npos || start == std::string::npos || start + 3 >= time ||
      !absl::ascii_isdigit(name[start + 2]) || !absl::ascii_isdigit(name[time + 2]))
    return "";
  const size_t end = name.find('_', start + 1);
  std::string channel = name.substr(start + 1, end - start - 1);
  if (std::count_if(channel.begin(), channel.end(), absl::ascii_isalpha) < 2) return "";
  name.replace(start + 1, channel.size(), "@");
  return channel;
}

// Takes `am` or `pm` after a time of day into its hour. False for any other word or place.
bool TakeHalfOfDay(std::string_view word, NameParts& parts) {
  if ((word != "am" && word != "pm") || parts.numbers.empty() ||
      std::ranges::any_of(parts.texts.back(), absl::ascii_isalpha))
    return false;
  std::vector<NameNumber>& numbers = parts.numbers;
  const bool in_one = numbers.back().digits == 6;
  const size_t length = in_one ? 1 : (numbers.back().digits == 3 ? 4 : 3);
  const int64_t unit = in_one ? 10'000 : 1;
  if (numbers.size() < length || (!in_one && numbers[numbers.size() - length + 2].digits != 2)) return false;
  NameNumber& hour = numbers[numbers.size() - length];
  if (hour.value < unit || hour.value >= 13 * unit) return false;
  hour.value = hour.value % (12 * unit) + (word == "pm" ? 12 * unit : 0);
  hour.digits = std::max(hour.digits, 2);
  return true;
}

}  // namespace

bool IsAmong(std::string_view word, std::string_view words) {
  return !word.empty() && words.find(" " + std::string(word) + " ") != std::string_view::npos;
}

std::string NameParts::Pattern() const { return absl::StrJoin(texts, "/"); }

std::string_view NameParts::WordBefore(size_t number) const {
  std::string_view text = texts[number];
  if (text.ends_with('_') || text.ends_with('-')) text.remove_suffix(1);
  return text.substr(text.rend() - std::find_if_not(text.rbegin(), text.rend(), absl::ascii_isalpha));
}

std::string_view NameParts::WordAfter(size_t number) const {
  std::string_view text = texts[number + 1];
  return TakeWhile(text, absl::ascii_isalpha);
}

bool NameParts::NamesChannel(size_t number) const {
  return IsAmong(WordBefore(number), " ch chan channel ") || WordAfter(number) == "nm" ||
         (number == 0 && texts[0] == "c" && texts[1].starts_with('-') && numbers[0].digits == 1);
}

NameParts SplitName(std::string_view name, bool decimals) {
  constexpr size_t kMostDigits = 18;
  std::string lower = absl::AsciiStrToLower(std::string(name));
  NameParts parts{.texts = {""}, .dyes = TakeMetaMorphChannel(lower)};
  for (std::string_view rest = lower; !rest.empty();) {
    if (const std::string_view word = TakeWhile(rest, absl::ascii_isalpha); !word.empty()) {
      if (TakeHalfOfDay(word, parts)) continue;
      const bool dye = IsAmong(word, kDyes);
      parts.texts.back() += dye ? "@" : word;
      if (dye) parts.dyes += word;
    } else if (const std::string_view digits = TakeWhile(rest, absl::ascii_isdigit); !digits.empty()) {
      const bool follows_point =
          !parts.numbers.empty() && (parts.texts.back() == "." || parts.texts.back() == ",");
      NameNumber& number = parts.numbers.emplace_back(NameNumber{.digits = static_cast<int>(digits.size())});
      for (const char digit : digits.substr(digits.size() - std::min(digits.size(), kMostDigits)))
        number.value = number.value * 10 + (digit - '0');
      if (decimals && !follows_point && StartsWithFraction(rest)) {
        std::string_view after = rest.substr(1);
        const std::string_view fraction = TakeWhile(after, absl::ascii_isdigit);
        if (!StartsWithFraction(after)) {
          number.fraction = fraction;
          rest = after;
        }
      }
      parts.texts.emplace_back();
    } else {
      parts.texts.back() += rest.front();
      rest.remove_prefix(1);
    }
  }
  return parts;
}

}  // namespace swellgrid
