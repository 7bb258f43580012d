#include "core/formats/npy/npy_header.h"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace swellgrid {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr uint32_t kMaxDictionaryBytes = 1 << 20;

absl::Status Damaged() { return BadInput("its array's header is damaged"); }

// What follows `'key':` in a Python dictionary with neither spaces nor double quotes.
std::string_view ValueOf(std::string_view dictionary, std::string_view key) {
  const size_t at = dictionary.find(fmt::format("'{}':", key));
  return at == std::string_view::npos ? "" : dictionary.substr(at + key.size() + 3);
}

// From `'<f4'`.
absl::Status ParseType(std::string_view value, NpyHeader& header) {
  std::string_view type = value.starts_with('\'') ? value.substr(1, value.find('\'', 1) - 1) : "a record";
  const bool big_endian = type.starts_with('>');
  if (type.find_first_of("<>|=") == 0) type.remove_prefix(1);
  if (type == "?") type = "b1";
  if (type.size() != 2 || type.find_first_of("biuf") != 0 || type.find_first_of("1248") != 1) {
    return BadInput("its array's type is {:.20}, not a boolean, integer or float of up to 64 bits", type);
  }
  header.element_size = type[1] - '0';
  if (type[0] == 'f')
    header.value_bits = ~(uint64_t{0x80} << (big_endian ? 0 : 8 * (header.element_size - 1)));
  return absl::OkStatus();
}

// From `(4,89,125)`. Python 2 wrote `4L`.
absl::Status ParseShape(std::string_view value, NpyHeader& header) {
  const size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos) return Damaged();
  for (const absl::string_view side :
       absl::StrSplit(std::string(value.substr(1, end - 1)), ',', absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(absl::StripSuffix(side, "L"), &header.shape.emplace_back())) return Damaged();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<NpyHeader> ReadNpyHeader(EntryReader& reader) {
  std::array<uint8_t, 8> start{};
  SG_RETURN_IF_ERROR(reader.ReadExactly(start));
  if (!AsText(start).starts_with(kMagic)) return BadInput("it does not hold a NumPy array");
  const int version = start[kMagic.size()];
  if (version < 1 || version > 3) return BadInput("its array has .npy version {}; 1 to 3 are read", version);

  uint32_t length = 0;
  const size_t length_size = version == 1 ? 2 : 4;
  SG_RETURN_IF_ERROR(reader.ReadExactly({reinterpret_cast<uint8_t*>(&length), length_size}));
  if (length > kMaxDictionaryBytes) return Damaged();
  std::vector<uint8_t> stored(length);
  SG_RETURN_IF_ERROR(reader.ReadExactly(stored));
  std::string dictionary;
  for (const uint8_t c : stored) {
    if (absl::ascii_isgraph(c)) dictionary += c == '"' ? '\'' : static_cast<char>(c);
  }

  NpyHeader header{.size = start.size() + length_size + length};
  const std::string_view order = ValueOf(dictionary, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) return Damaged();
  SG_RETURN_IF_ERROR(ParseShape(ValueOf(dictionary, "shape"), header));
  SG_RETURN_IF_ERROR(ParseType(ValueOf(dictionary, "descr"), header));
  return header;
}

std::string NpyHeaderText(const std::vector<int>& shape) {
  // The elements start at a multiple of 64 bytes; this leaves room for three sides within every limit.
  constexpr int kDictionaryBytes = 118;
  const std::string dictionary =
      fmt::format("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}), }}", fmt::join(shape, ", "));
  return fmt::format("{}\1{:c}{:c}{:c}{:<{}}\n", kMagic, 0, kDictionaryBytes, 0, dictionary,
                     kDictionaryBytes - 1);
}

}  // namespace swellgrid
