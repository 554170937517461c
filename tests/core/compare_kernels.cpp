// Holds each instruction set to the portable one without Python, so that it can run in an emulator.
#include <bit>
#include <cstdio>
#include <cstring>
#include <vector>

#include "samelight/color/kernels/kernels.h"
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
  color_kernels(kernels).look_up_rgb8(tables, pixels.data(), pixels.data(), pixels.size() / 3);
  return {pixels.begin(), pixels.end()};
}

Results corrected_run(const Kernels& kernels, Random random) {
  const ColorKernels& color = color_kernels(kernels);
  PixelRun run;
  for (auto& channel : run.channels) {
    for (float& value : channel) value = 0.5f + 0.5f * random.symmetric();
  }
  const LinearMatrix matrix{{{1.2f, 1, 0}, {-0.04f, 1, 0}, {-0.02f, 1, 1.1f}}};
  color.apply_matrix_from_bytes(matrix, run);

  SplinePieces spline{{}, {}, 1 + int(random.next() % SplinePieces::kMaxSegments), 0.5f, 2};
  for (int k = 0; k < spline.segments; ++k) {
    for (int p = 0; p < 3; ++p) spline.by_power[p][k] = spline.pieces[k][p] = random.symmetric();
  }
  color.apply_spline(spline, run.channels[0]);

  const int levels = 1 + int(random.next() % GainRow::kMaxLevels),
            edge = 1 + int(random.next() % 200);
  std::vector<float> gains(10 * GainRow::kMaxLevels + 1), fractions(2 * PixelRun::kLength);
  for (float& gain : gains) gain = 1 + 0.2f * random.symmetric();
  for (float& fraction : fractions) fraction = 0.5f + 0.5f * random.symmetric();
  std::vector<int> columns(edge, 0);
  columns.resize(PixelRun::kLength, 1);
  const std::ptrdiff_t ends[] = {edge, PixelRun::kLength};
  color.apply_gains({gains.data(), 3, levels, columns.data(), &fractions[GainRow::kMargin], ends},
                    0, run, 3, 250);
  color.apply_matrix_to_bytes(matrix, run);

  Results results;
  for (auto& channel : run.channels) {
    for (float value : channel) results.push_back(std::bit_cast<std::int32_t>(value));
  }
  return results;
}

// Random tables, and colours all over the range, so that each instruction set also overflows alike.
Results corrected_fixed_run(const Kernels& kernels, Random random) {
  const FixedKernels& fixed = color_kernels(kernels).fixed;
  const auto fill = [&](auto& values, int shift) {
    for (auto& value : values) value = std::int16_t(std::int16_t(random.next()) >> shift);
  };
  FixedMatrix matrix;
  FixedSpline spline{{}, std::int16_t(1 + random.next() % FixedPieces::kCount), -9000, 20000};
  for (auto* pieces : {&spline.pieces, &matrix.transfer.to_linear, &matrix.transfer.from_linear}) {
    for (auto& power : pieces->by_power) fill(power, 2);
  }
  for (auto& row : matrix.factors) fill(row, 1);
  std::vector<std::int16_t> terms(3 * FixedCell::kTerms * GainRow::kMaxLevels + FixedCell::kMargin),
      across(FixedRun::kLength + 2 * FixedCell::kMargin);
  fill(terms, 2);
  fill(across, 0);
  const int channels = 3 + int(random.next() % 2);
  const FixedCell cell{terms.data(), random.next() % 2 ? 1 : 3, 1 + int(random.next() % 31),
                       &across[FixedCell::kMargin]};
  std::vector<std::uint8_t> pixels(channels * FixedRun::kLength);
  for (auto& value : pixels) value = std::uint8_t(random.next());

  FixedRun run;
  Results results;
  const auto record = [&] {
    for (auto& channel : run.channels)
      results.insert(results.end(), std::begin(channel), std::end(channel));
  };
  fixed.read(pixels.data(), channels, run);
  fixed.apply_first_matrix(matrix, run);
  record();
  for (auto& channel : run.channels) fill(channel, 0);
  fixed.saturate(run, 5000);
  fixed.apply_spline(spline, run.channels[0]);
  fixed.apply_gains(cell, run, int(random.next() % 50), 900);
  record();
  results.push_back(fixed.apply_last_matrix(matrix, run));
  for (auto& channel : run.channels) fill(channel, 2);
  results.push_back(fixed.apply_last_matrix(matrix, run));
  record();
  fixed.write(run, pixels.data(), channels, pixels.data());
  results.insert(results.end(), pixels.begin(), pixels.end());
  return results;
}

}  // namespace

int main() {
  const auto sets = available_kernels();
  for (const Kernels& kernels : sets.subspan(1)) {
    int different = 0;
    Random random;
    for (int trial = 0; trial < 300; ++trial, random.next()) {
      for (auto work : {nearest_descriptors, warped_patch, looked_up_bytes, corrected_run,
                        corrected_fixed_run}) {
        different += work(kernels, random) != work(sets.front(), random);
      }
    }
    std::printf("%s: %d differ\n", kernels.name.data(), different);
  }
}
