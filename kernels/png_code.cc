#include "kernels/png_code.h"

#include <algorithm>
#include <array>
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
  weights.reserve(parents.size());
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
  // Most symbols are as rare as the rarest, and need no sorting.
  const uint32_t rarest = std::ranges::min(counts);
  const auto is_rarest = [&](int symbol) { return counts[symbol] == rarest; };
  std::vector<int> symbols(counts.size()), order(counts.size());
  std::iota(symbols.begin(), symbols.end(), 0);
  const auto others = order.begin() + std::ranges::count(counts, rarest);
  std::ranges::partition_copy(symbols, order.begin(), others, is_rarest);
  std::ranges::sort(others, order.end(), {},
                    [&](int symbol) { return uint64_t{counts[symbol]} << 32 | symbol; });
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

// Of at most 16 bits.
uint32_t Reversed(uint32_t bits, int count) {
  bits = (bits & 0x5555) << 1 | (bits >> 1 & 0x5555);
  bits = (bits & 0x3333) << 2 | (bits >> 2 & 0x3333);
  bits = (bits & 0x0F0F) << 4 | (bits >> 4 & 0x0F0F);
  return ((bits & 0xFF) << 8 | bits >> 8) >> (16 - count);
}

// RFC 1951, 3.2.2.
void AssignCodes(std::span<const int> lengths, uint32_t* entries) {
  std::array<uint32_t, kMaxCodeBits + 1> counts{}, next{};
  for (const int length : lengths) ++counts[length];
  for (int length = 1; length < kMaxCodeBits; ++length)
    next[length + 1] = 2 * (next[length] + counts[length]);
  for (size_t symbol = 0; symbol < lengths.size(); ++symbol) {
    if (const int length = lengths[symbol]; length > 0)
      entries[symbol] = Reversed(next[length]++, length) << 8 | length;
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
