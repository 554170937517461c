// Holds each instruction set to the portable one without Python, so that it can run in an emulator.
#include <cstdio>
#include <cstring>
#include <vector>

#include "samelight/match/field/random.h"
#include "samelight/simd/kernels.h"

namespace {

using namespace samelight;
using Results = std::vector<long>;

Results nearest_descriptors(const Kernels& kernels, Random random) {
  std::vector<CodeBlock> a(1 + random.next() % 4), b(1 + random.next() % 4);
  for (auto* blocks : {&a, &b}) {
    auto* values = reinterpret_cast<std::uint8_t*>(blocks->data());
    for (std::size_t i = 0; i < blocks->size() * sizeof(CodeBlock); ++i) {
      values[i] = random.next() % 2 ? 0 : random.next() % 64;
    }
  }
  std::vector<RankedIndex> nearest((a.size() + b.size()) * CodeBlock::kCount);
  std::vector<BlockRange> rivals(a.size());
  for (auto& [first, end] : rivals) {
    first = int(random.next() % b.size());
    end = first + int(random.next() % (b.size() - first + 1));
  }
  kernels.find_nearest(a, b, rivals.data(), nearest.data(), &nearest[a.size() * CodeBlock::kCount]);
  return {nearest.begin(), nearest.end()};
}

Results warped_patch(const Kernels& kernels, Random random) {
  constexpr int kWidth = 37, kHeight = 29;
  std::vector<std::uint16_t> pairs(kWidth * kHeight);
  for (auto& pair : pairs) pair = std::uint16_t(random.next());
  const auto up_to = [&](int pixels) { return int(random.symmetric() * float(pixels << 16)); };
  const FixedPointWarp warp{
      (18 << 16) + up_to(20), (14 << 16) + up_to(16), up_to(2), up_to(2), up_to(2), up_to(2)};
  Patch source, warped;
  for (auto& value : source.values) value = std::int16_t(random.symmetric() * 2000);
  const PatchSums sums = kernels.warp_patch({pairs.data(), kWidth, kHeight}, warp, source, warped);
  Results results(std::begin(warped.values), std::end(warped.values));
  results.insert(results.end(), {sums.sum, sums.squares, sums.products});
  return results;
}

Results looked_up_bytes(const Kernels& kernels, Random random) {
  ByteTables tables;
  for (auto& table : tables.channels) {
    for (auto& value : table) value = std::uint8_t(random.next());
  }
  std::vector<std::uint8_t> pixels(3 * (random.next() % 200));
  for (auto& value : pixels) value = std::uint8_t(random.next());
  kernels.look_up_rgb8(tables, pixels.data(), pixels.data(), pixels.size() / 3);
  return {pixels.begin(), pixels.end()};
}

}  // namespace

int main() {
  const auto sets = available_kernels();
  for (const Kernels& kernels : sets.subspan(1)) {
    int different = 0;
    Random random;
    for (int trial = 0; trial < 300; ++trial, random.next()) {
      for (auto work : {nearest_descriptors, warped_patch, looked_up_bytes}) {
        different += work(kernels, random) != work(sets.front(), random);
      }
    }
    std::printf("%s: %d differ\n", kernels.name.data(), different);
  }
}
