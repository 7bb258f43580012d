// JSON as Python writes it, where NaN, Infinity and -Infinity are values, and as scripts fill it, where a
// number may be `3.0` or `"3"` and null stands for a key that is absent.

#ifndef SWELLGRID_CORE_PROJECT_PYTHON_JSON_H_
#define SWELLGRID_CORE_PROJECT_PYTHON_JSON_H_

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/json_fwd.h"
#include "core/base/status.h"

namespace swellgrid {

class Archive;

// Stops the parser at a list that is too long, before it fills the memory.
struct ListLimit {
  // The nearest key above the list; empty for one with no key above it.
  std::string_view key;
  size_t length = 0;
  // For the message: `vertices`.
  std::string_view items;
};

using ListLimits = std::initializer_list<ListLimit>;

// In time and memory linear in the text; running out of memory is an error. A byte-order mark is skipped, and
// the last of repeated keys counts.
absl::StatusOr<Json> ParsePythonJson(std::string text, ListLimits limits = {});
// Indented ASCII that Python reads back as `value`.
std::string PythonJsonText(const Json& value);

// An entry's text, and its value. Errors name the entry.
absl::StatusOr<std::string> ReadJsonText(const Archive& archive, std::string_view entry);
absl::StatusOr<Json> ReadJson(const Archive& archive, std::string_view entry, ListLimits limits = {});

// The spellings of one key, the current one first.
using Spellings = std::initializer_list<std::string_view>;

// Null if `object` lacks the key, or is not an object. It takes time in step with the object's size.
const Json& Member(const Json& object, std::string_view key);
const Json& Member(const Json& object, Spellings key);

// Each is empty for a value that cannot be read as its kind.
std::optional<double> AsNumber(const Json& value);
std::optional<int64_t> AsWholeNumber(const Json& value);
std::optional<bool> AsSwitch(const Json& value);
// A string, or a number as it is written; else empty.
std::string AsString(const Json& value);

// A member of `object`. One of another kind is an error that names it, and so is one that is absent and has
// no `fallback`. Whole numbers beyond a billion either way, which is beyond every limit, stop there.
absl::StatusOr<int> IntegerAt(const Json& object, Spellings key, std::optional<int> fallback = std::nullopt);
absl::StatusOr<bool> SwitchAt(const Json& object, std::string_view key, bool fallback);
// Empty if it is absent.
absl::StatusOr<std::string> EntryNameAt(const Json& object, std::string_view key);
// Settings of another kind must not pass for absent ones, in whose place others would hold.
absl::Status CheckObjectAt(const Json& object, std::string_view key);

// The start of a value's text, for a message.
std::string Shown(const Json& value);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_PYTHON_JSON_H_
