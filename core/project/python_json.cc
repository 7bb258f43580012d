#include "core/project/python_json.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>
#include <span>
#include <unordered_map>
#include <vector>

#include "absl/strings/numbers.h"
#include "core/base/json.h"
#include "core/formats/zip/archive.h"
#include "core/project/size_limits.h"

namespace swellgrid {
namespace {

// What the parser is shown in place of the two words. They are as long, so its errors point at the right
// column.
constexpr std::string_view kNanToken = "0E0";
constexpr std::string_view kInfinityToken = "1E000000";

// 0xD800 or 0xDC00 if `text` starts with the escape of the first or second half of a surrogate pair.
uint32_t SurrogateHalf(std::string_view text) {
  uint32_t unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u") || !absl::SimpleHexAtoi({text.data() + 2, 4}, &unit))
    return 0;
  return (unit & 0xF800) == 0xD800 ? unit & 0xFC00 : 0;
}

// Returns the place of the string's closing quote. Python writes half a surrogate pair for a byte of a file
// name that is not UTF-8; that becomes U+FFFD.
size_t MendString(std::string& text, size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] != '\\') continue;
    const std::string_view escape = std::string_view(text).substr(at);
    const uint32_t half = SurrogateHalf(escape);
    if (half == 0xD800 && SurrogateHalf(escape.substr(6)) == 0xDC00) {
      at += 6;
    } else if (half != 0) {
      text.replace(at + 2, 4, "fffd");
    }
    ++at;
  }
  return at;
}

bool IsInNumber(char c) { return (c >= '0' && c <= '9') || c == '.'; }

// Makes the text standard JSON, in which only the two tokens above have a capital E.
void Standardise(std::string& text) {
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') at = MendString(text, at);
    if (c == 'E') text[at] = 'e';
    if (c != 'N' && c != 'I') continue;
    const std::string_view word = c == 'N' ? "NaN" : "Infinity";
    if (text.compare(at, word.size(), word) != 0) continue;
    // Joined to a number, the token would read as more of it.
    if ((at > 0 && IsInNumber(text[at - 1])) || IsInNumber(text[at + word.size()])) continue;
    text.replace(at, word.size(), c == 'N' ? kNanToken : kInfinityToken);
    at += word.size() - 1;
  }
}

// Builds the value from the parser's events. The library's own builder searches an object for each key that
// it adds.
class Builder : public Json::json_sax_t {
 public:
  explicit Builder(std::span<const ListLimit> limits) : limits_(limits) {}

  Json& root() { return root_; }
  const absl::Status& status() const { return status_; }

  bool null() override { return Add(nullptr); }
  bool boolean(bool value) override { return Add(value); }
  bool number_integer(int64_t value) override { return Add(value); }
  bool number_unsigned(uint64_t value) override { return Add(value); }
  bool number_float(double value, const std::string& token) override {
    // A whole number past 64 bits, such as a UUID, keeps its digits.
    if (token.find_first_not_of("-0123456789") == std::string::npos) return Add(token);
    if (token.ends_with(kNanToken)) return Add(std::numeric_limits<double>::quiet_NaN());
    return Add(token.ends_with(kInfinityToken) ? value * std::numeric_limits<double>::infinity() : value);
  }
  bool string(std::string& value) override { return Add(std::move(value)); }
  bool binary(Json::binary_t& /*value*/) override { return false; }

  bool start_array(size_t /*size*/) override {
    const auto object =
        std::find_if(open_.rbegin(), open_.rend(), [](const Level& level) { return !level.keys.empty(); });
    const std::string_view key = object == open_.rend() ? std::string_view() : object->keys.back();
    const auto limit =
        std::find_if(limits_.begin(), limits_.end(), [&](const ListLimit& one) { return one.key == key; });
    return Nest(limit == limits_.end() ? nullptr : &*limit);
  }
  bool end_array() override { return Add(Unnest().values); }

  bool start_object(size_t /*size*/) override { return Nest(nullptr); }
  bool key(std::string& key) override {
    open_.back().keys.push_back(key);
    return true;
  }
  bool end_object() override {
    Level level = Unnest();
    Json::object_t object;
    object.reserve(level.keys.size());
    std::unordered_map<std::string_view, size_t> places;
    for (size_t i = 0; i < level.keys.size(); ++i) {
      const auto [place, added] = places.try_emplace(level.keys[i], object.size());
      if (added) object.emplace_back(level.keys[i], nullptr);
      object.data()[place->second].second = std::move(level.values[i]);
    }
    return Add(std::move(object));
  }

  bool parse_error(size_t /*place*/, const std::string& /*token*/, const Json::exception& error) override {
    // What follows `last read` is the user's own bytes, and may be very long.
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find("; last read"));
    status_ = BadInput("it is not JSON in UTF-8: {:.200}", cause.substr(cause.find("] ") + 2));
    return false;
  }

 private:
  static constexpr size_t kValuesPerCheck = 1 << 18;

  struct Level {
    const ListLimit* limit = nullptr;
    std::vector<std::string> keys;
    Json::array_t values;
  };

  bool Add(Json value) {
    if (++values_ % kValuesPerCheck == 0) KeepRoomToLetGo();
    (open_.empty() ? root_ : open_.back().values.emplace_back()) = std::move(value);
    const ListLimit* limit = open_.empty() ? nullptr : open_.back().limit;
    if (limit == nullptr || open_.back().values.size() <= limit->length) return true;
    std::string place;
    for (const Level& level : open_) {
      if (!level.keys.empty()) place += fmt::format("{:.60}: ", level.keys.back());
    }
    status_ = BadInput("{}it lists too many {}: the limit is {}", place, limit->items, limit->length);
    return false;
  }

  // Destroying a Json allocates, and ends the process if it cannot. So memory must run out here first.
  void KeepRoomToLetGo() const { ::operator delete(::operator new(2 * sizeof(Json) * values_)); }
  bool Nest(const ListLimit* limit) {
    open_.push_back({limit});
    if (open_.size() > kMaxJsonDepth)
      status_ = BadInput("it is nested deeper than the limit of {}", kMaxJsonDepth);
    return status_.ok();
  }
  Level Unnest() {
    Level level = std::move(open_.back());
    open_.pop_back();
    return level;
  }

  const std::span<const ListLimit> limits_;
  std::vector<Level> open_;
  size_t values_ = 0;
  Json root_;
  absl::Status status_;
};

std::string ScalarText(const Json& value) {
  const double number = value.is_number_float() ? value.get<double>() : 0;
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

void AppendText(const Json& value, const std::string& new_line, std::string& text) {
  if (!value.is_structured() || value.empty()) {
    text += ScalarText(value);
    return;
  }
  const std::string inner_line = new_line + "  ";
  text += value.is_object() ? '{' : '[';
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (item != value.begin()) text += ',';
    text += inner_line;
    if (value.is_object()) text += ScalarText(item.key()) + ": ";
    AppendText(*item, inner_line, text);
  }
  text += new_line;
  text += value.is_object() ? '}' : ']';
}

}  // namespace

absl::StatusOr<Json> ParsePythonJson(std::string text, ListLimits limits) {
  Standardise(text);
  try {
    Builder builder(limits);
    if (!Json::sax_parse(text, &builder)) return builder.status();
    return absl::StatusOr<Json>(absl::in_place, std::move(builder.root()));
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(
        fmt::format("there is not enough memory to read its {} MiB of JSON", text.size() >> 20));
  }
}

std::string PythonJsonText(const Json& value) {
  std::string text;
  AppendText(value, "\n", text);
  return text;
}

absl::StatusOr<std::string> ReadJsonText(const Archive& archive, std::string_view entry) {
  SG_ASSIGN_OR_RETURN(const auto reader, Within(entry, archive.OpenEntry(entry)));
  const uint64_t size = archive.Find(entry)->size;
  if (size > kMaxJsonBytes) {
    return BadInput("{}: it has {} bytes, and the limit for JSON is {} MiB", entry, size,
                    kMaxJsonBytes >> 20);
  }
  std::string text(size, '\0');
  SG_RETURN_IF_ERROR(
      Within(entry, reader->ReadExactly({reinterpret_cast<uint8_t*>(text.data()), text.size()})));
  return text;
}

absl::StatusOr<Json> ReadJson(const Archive& archive, std::string_view entry, ListLimits limits) {
  SG_ASSIGN_OR_RETURN(std::string text, ReadJsonText(archive, entry));
  return Within(entry, ParsePythonJson(std::move(text), limits));
}

const Json& Member(const Json& object, std::string_view key) { return Member(object, Spellings{key}); }

const Json& Member(const Json& object, Spellings key) {
  static const Json absent;
  if (!object.is_object()) return absent;
  for (const std::string_view spelling : key) {
    for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
      if (name == spelling && !value.is_null()) return value;
    }
  }
  return absent;
}

std::optional<double> AsNumber(const Json& value) {
  if (value.is_number()) return value.get<double>();
  double number = 0;
  if (value.is_string() && absl::SimpleAtod(value.get_ref<const std::string&>(), &number)) return number;
  return std::nullopt;
}

std::optional<int64_t> AsWholeNumber(const Json& value) {
  const std::optional<double> number = AsNumber(value);
  if (!number || !std::isfinite(*number) || *number != std::trunc(*number)) return std::nullopt;
  return static_cast<int64_t>(std::clamp(*number, -1e18, 1e18));
}

std::optional<bool> AsSwitch(const Json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (const std::optional<double> number = AsNumber(value)) return *number != 0;
  bool on = false;
  if (value.is_string() && absl::SimpleAtob(value.get_ref<const std::string&>(), &on)) return on;
  return std::nullopt;
}

std::string AsString(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() ? ScalarText(value) : "";
}

absl::StatusOr<int> IntegerAt(const Json& object, Spellings key, std::optional<int> fallback) {
  const Json& value = Member(object, key);
  if (value.is_null() && fallback) return *fallback;
  if (value.is_null()) return BadInput("{} is missing", *key.begin());
  const std::optional<int64_t> number = AsWholeNumber(value);
  if (!number) return BadInput("{} is {}, not a whole number", *key.begin(), Shown(value));
  return static_cast<int>(std::clamp<int64_t>(*number, -1'000'000'000, 1'000'000'000));
}

absl::StatusOr<bool> SwitchAt(const Json& object, std::string_view key, bool fallback) {
  const Json& value = Member(object, key);
  if (value.is_null()) return fallback;
  const std::optional<bool> on = AsSwitch(value);
  if (!on) return BadInput("{} is {}, not true or false", key, Shown(value));
  return *on;
}

absl::StatusOr<std::string> EntryNameAt(const Json& object, std::string_view key) {
  const Json& value = Member(object, key);
  if (!value.is_null() && !value.is_string())
    return BadInput("{} is {}, not an entry's name", key, Shown(value));
  return AsString(value);
}

absl::Status CheckObjectAt(const Json& object, std::string_view key) {
  const Json& value = Member(object, key);
  return value.empty() || value.is_object() ? absl::OkStatus()
                                            : BadInput("{} is {}, not an object", key, Shown(value));
}

std::string Shown(const Json& value) {
  if (value.is_structured()) return value.is_array() ? "a list" : "an object";
  return ScalarText(value).substr(0, 60);
}

}  // namespace swellgrid
