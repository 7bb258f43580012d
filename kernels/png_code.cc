#include "kernels/png_code.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

namespace swellgrid {
namespace {

// The depth of each leaf in Huffman's tree over `weights`, which ascend.
std::vector<int> HuffmanDepths(std::vector<uint64_t> weights) {
  const size_t leaves = weights.size();
  std::vector<size_t> parents(2 * leaves - 1);
  size_t leaf = 0, branch = leaves;
  const auto take_lightest = [&] {
    const size_t node =
        leaf < leaves && (branch == weights.size() || weights[leaf] <= weights[branch]) ? leaf++ : branch++;
    parents[node] = weights.size();
    return weights[node];
  };
  while (weights.size() < parents.size()) {
    const uint64_t first = take_lightest();
    weights.push_back(first + take_lightest());
  }
  std::vector<int> depths(parents.size());
  for (size_t node = parents.size() - 1; node-- > 0;) depths[node] = depths[parents[node]] + 1;
  depths.resize(leaves);
  return depths;
}

// Code lengths of at most `limit`, reached by raising the rarest counts until the tree is shallow enough.
void FitLengths(std::span<const uint32_t> counts, int limit, std::span<int> lengths) {
  std::vector<int> order(counts.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](int a, int b) { return std::tie(counts[a], a) < std::tie(counts[b], b); });
  const uint64_t total = std::accumulate(counts.begin(), counts.end(), uint64_t{0});
  std::vector<uint64_t> weights(counts.size());
  for (uint64_t least = (total >> limit) + 1;; least += least / 2 + 1) {
    for (size_t i = 0; i < order.size(); ++i) weights[i] = std::max<uint64_t>(counts[order[i]], least);
    const std::vector<int> depths = HuffmanDepths(weights);
    if (*std::max_element(depths.begin(), depths.end()) > limit) continue;
    for (size_t i = 0; i < order.size(); ++i) lengths[order[i]] = depths[i];
    return;
  }
}

uint32_t Reversed(uint32_t bits, int count) {
  uint32_t reversed = 0;
  for (int i = 0; i < count; ++i) reversed |= (bits >> i & 1) << (count - 1 - i);
  return reversed;
}

// RFC 1951, 3.2.2.
void AssignCodes(std::span<const int> lengths, uint32_t* entries) {
  uint32_t next = 0;
  for (int length = 1; length <= kMaxCodeBits; ++length, next *= 2) {
    for (size_t symbol = 0; symbol < lengths.size(); ++symbol) {
      if (lengths[symbol] == length) entries[symbol] = Reversed(next++, length) << 8 | length;
    }
  }
}

}  // namespace

PngCode FitCode(const SymbolCounts& counts, bool matches) {
  int all_lengths[kSymbols] = {};
  const std::span<int> lengths(all_lengths);
  const std::span<const uint32_t> sampled(counts.of);
  if (matches) {
    FitLengths(sampled.first(kMatchSymbol), kMaxCodeBits - 1, lengths);
    for (int& length : lengths.first(kFirstDistanceSymbol)) ++length;
  } else {
    FitLengths(sampled.first(kMatchSymbol), kMaxCodeBits, lengths);
  }
  FitLengths(sampled.subspan(kFirstDistanceSymbol), kMaxCodeBits, lengths.subspan(kFirstDistanceSymbol));
  PngCode code{};
  AssignCodes(lengths.first(kFirstDistanceSymbol), code.entries);
  AssignCodes(lengths.subspan(kFirstDistanceSymbol), code.entries + kFirstDistanceSymbol);
  return code;
}

void PutHeader(const PngCode& code, BitWriter& writer) {
  writer.Put({0x0178, 16});  // zlib: deflate, with the full window.
  writer.Put({0b101, 3});    // The last block, with a code of its own.
  writer.Put({kFirstDistanceSymbol - 257, 5});
  writer.Put({kSymbols - kFirstDistanceSymbol - 1, 5});
  // The lengths are themselves coded: no repeats (the first three of 19), and four bits for each of 0 to 15.
  writer.Put({19 - 4, 4});
  for (int i = 0; i < 19; ++i) writer.Put({i < 3 ? 0U : 4U, 3});
  for (int symbol = 0; symbol < kSymbols; ++symbol) writer.Put({Reversed(code.Of(symbol).count, 4), 4});
}

}  // namespace swellgrid
