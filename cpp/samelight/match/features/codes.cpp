#include "samelight/match/features/codes.h"

#include <algorithm>
#include <cmath>

#include "samelight/image/plane.h"
#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

// The kernels multiply unsigned bytes. The components sum to zero, so an offset adds the same to
// every dot product: kCodeSize kOffset². With kLength² that still fits in 15 bits.
constexpr int kOffset = 30, kMaxValue = 63;
constexpr float kLength = 62;

constexpr float kKeyUnit = 1 << 14;   // one standard deviation of the first component
constexpr float kKeysPerKind = 1000;  // far beyond any reach

constexpr std::int16_t kProjection[(2 + kCodeSize) * kDescriptorSize] = {
#include "samelight/match/features/projection.inc"
};
constexpr const std::int16_t *kMean = kProjection, *kKey = kMean + kDescriptorSize,
                             *kComponents = kKey + kDescriptorSize;

std::int32_t project(const Descriptor& descriptor, const std::int16_t* row) {
  std::int32_t sum = 0;
  for (int k = 0; k < kDescriptorSize; ++k) sum += row[k] * std::int16_t(descriptor[k] - kMean[k]);
  return sum;
}

std::array<std::uint8_t, kCodeSize> code_of(const Descriptor& descriptor) {
  std::int32_t components[kCodeSize];
  for (int i = 0; i < kCodeSize; ++i)
    components[i] = project(descriptor, kComponents + i * kDescriptorSize);
  std::int64_t squares = 1;
  for (std::int64_t each : components) squares += each * each;
  const float scale = kLength / std::sqrt(float(squares));
  std::array<std::uint8_t, kCodeSize> code;
  int excess = -kCodeSize * kOffset;
  for (int i = 0; i < kCodeSize; ++i) {
    code[i] = std::uint8_t(
        confine(scale * float(components[i]) + (kOffset + 0.5f), 0.0f, float{kMaxValue}));
    excess += code[i];
  }
  // Rounding must not change the sum.
  for (int i = 0; excess != 0; i = (i + 1) % kCodeSize) {
    const int step = excess < 0 ? -(code[i] < kMaxValue) : code[i] > 0;
    code[i] = std::uint8_t(code[i] - step), excess -= step;
  }
  return code;
}

}  // namespace

Codes::Codes(std::span<const Descriptor> descriptors, std::span<const std::uint8_t> kinds) {
  constexpr int kCount = CodeBlock::kCount;
  std::vector<std::pair<float, int>> order;
  vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
    for (int i = 0; i < std::ssize(descriptors); ++i) {
      const float key = float(project(descriptors[i], kKey)) / kKeyUnit;
      order.push_back({key + (kinds.empty() ? 0 : kKeysPerKind * kinds[i]), i});
    }
    std::ranges::sort(order);
    blocks_.resize((order.size() + kCount - 1) / kCount), keys_.resize(blocks_.size());
    for (int i = 0; i < std::ssize(order); ++i) {
      const auto [key, index] = order[i];
      const auto code = code_of(descriptors[index]);
      for (int group = 0; group < CodeBlock::kGroups; ++group)
        std::copy_n(&code[4 * group], 4, blocks_[i / kCount].values[group][i % kCount]);
      indices_.push_back(index);
      if (i % kCount == 0) keys_[i / kCount][0] = key;
      keys_[i / kCount][1] = key;
    }
  });
}

std::array<std::vector<int>, 2> Codes::nearest(const Codes& others, float reach,
                                               const Kernels& kernels) const {
  std::vector<BlockRange> rivals;
  BlockRange range{};
  for (const auto [least, greatest] : keys_) {
    const int count = int(others.keys_.size());
    while (range.first < count && others.keys_[range.first][1] < least - reach) ++range.first;
    while (range.end < count && others.keys_[range.end][0] <= greatest + reach) ++range.end;
    rivals.push_back(range);
  }
  std::vector<RankedIndex> of_these(blocks_.size() * CodeBlock::kCount);
  std::vector<RankedIndex> of_others(others.blocks_.size() * CodeBlock::kCount);
  kernels.find_nearest(blocks_, others.blocks_, rivals.data(), of_these.data(), of_others.data());
  const auto unsorted = [](const Codes& from, const Codes& to, std::span<const RankedIndex> best) {
    std::vector<int> found(from.indices_.size());
    // The zeros that pad the last block are similar to nothing.
    for (std::size_t i = 0; i < found.size(); ++i)
      found[from.indices_[i]] = best[i] >> 16 ? to.indices_[best[i] & 0xFFFF] : -1;
    return found;
  };
  return {unsorted(*this, others, of_these), unsorted(others, *this, of_others)};
}

}  // namespace samelight
