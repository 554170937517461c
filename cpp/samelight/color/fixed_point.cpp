#include "samelight/color/fixed_point.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "samelight/color/fixed_gain_field.h"
#include "samelight/color/srgb.h"
#include "samelight/image/stretches.h"
#include "samelight/simd/compiler.h"

namespace samelight {
namespace {

// As a Step of correction.cpp, but it returns whether it had room for the run's colours. It is
// empty for a stage that cannot be put in fixed point.
using FixedStep = std::function<bool(FixedRun& run, std::ptrdiff_t first, int count)>;

// For a kernel whose room is checked beforehand, by stays_in_range.
FixedStep unchecked(auto apply) {
  return [apply](FixedRun& run, std::ptrdiff_t first, int count) mutable {
    apply(run, first, count);
    return true;
  };
}

// Through three Chebyshev points of `curve(t)`, which is close to the best fit. False if the piece
// leaves the range.
bool fit_piece(FixedPieces& pieces, int piece, auto curve) {
  constexpr double kNode = std::numbers::sqrt3 / 2;
  const double left = curve(-kNode), middle = curve(0.0), right = curve(kNode);
  const double slope = (right - left) / (2 * kNode);
  const double bend = (left + right - 2 * middle) / (2 * kNode * kNode);
  pieces.by_power[2][piece] = to_fixed(bend);
  pieces.by_power[1][piece] = to_fixed(slope);
  pieces.by_power[0][piece] = to_fixed(middle + (bend - to_fixed(bend)) / 2);
  return std::abs(middle) + std::abs(slope) + std::abs(bend) < INT16_MAX - 2;
}

FixedTransfer fit_transfer() {
  using T = FixedTransfer;
  T transfer;
  for (int piece = 0; piece < FixedPieces::kCount; ++piece) {
    fit_piece(transfer.to_linear, piece, [&](double t) {
      const double x = std::abs(piece + t / 2) * T::kWidth / kFixedWhite;
      const double ratio = x > 0 ? srgb::to_linear(x) / x : 1 / srgb::kToeSlope;
      return (ratio - 1) * kFixedFactor;
    });
    fit_piece(transfer.from_linear, piece, [&](double t) {
      const double u = (piece + t / 2) * T::kStretchedWidth;
      const double lit = u - T::kDarkStretch * T::kDark;
      const double x =
          std::max({u / (1 + T::kMiddleStretch + T::kDarkStretch), lit / (1 + T::kMiddleStretch),
                    lit - T::kMiddleStretch * T::kMiddle}) /
          kFixedWhite;
      return srgb::from_linear(x) * kFixedWhite;
    });
  }
  return transfer;
}

// With room for rounding.
bool is_factor(double value) { return std::abs(value) < 0.99; }

// Whether a stage's kernel has room for a colour with this least and greatest channel.
bool can_take(const Stage& stage, float low, float high) {
  constexpr float kMost = 2 - kGainOffset;
  // A spline doubles what lies below black.
  return low > (std::holds_alternative<CurvesStage>(stage) ? -1 : -kMost) && high < kMost;
}

// Whether the most vivid colours, tried all over the photo, stay where the kernels can hold them.
// Any other that leaves the range stops at its end.
bool stays_in_range(std::span<const Stage> stages, const Kernels& kernels) {
  constexpr int kCorners = 8, kSide = 9, kCount = kCorners * kSide * kSide;
  std::vector<float> colors;
  std::vector<double> places;
  for (int i = 0; i < kCount; ++i) {
    for (int c = 0; c < 3; ++c) colors.push_back(float(i >> c & 1));
    for (int node : {i / kCorners % kSide, i / kCorners / kSide})
      places.push_back(node / (kSide - 1.0));
  }
  // What the last stage gives is clipped in any case.
  for (std::size_t k = 0; k + 1 < stages.size(); ++k) {
    apply_correction(
        stages.subspan(k, 1), StridedView<const float>::of({colors.data(), kCount, 1, 3}),
        StridedView<float>::of({colors.data(), kCount, 1, 3}), kernels, {.places = places.data()});
    for (int i = 0; i < kCount; ++i) {
      const auto [low, high] = std::ranges::minmax(std::span(&colors[3 * i], 3));
      if (!can_take(stages[k + 1], low, high)) return false;
    }
  }
  return true;
}

struct MakeFixedStep {
  const FixedKernels& kernels;
  const Placement& placement;
  std::ptrdiff_t width;
  bool is_first, is_last;

  FixedStep operator()(const CurvesStage& stage) const {
    std::vector<FixedSpline> splines(3);
    for (int c = 0; c < 3; ++c) {
      const SplinePieces& exact = stage.channels[c];
      const double first = exact.first_slope / 2 - 1, last = exact.last_slope / 2 - 1;
      if (std::abs(first) > 1 || std::abs(last) > 1) return {};
      splines[c] = {{},
                    std::int16_t(exact.segments),
                    to_fixed(first * kFixedFactor),
                    to_fixed(last * kFixedFactor)};
      for (int k = 0; k < exact.segments; ++k) {
        const auto curve = [powers = exact.pieces[k]](double t) {
          const double along = (t + 1) / 2;
          return (powers[0] + along * (powers[1] + along * powers[2])) * kFixedWhite;
        };
        if (!fit_piece(splines[c].pieces, k, curve)) return {};
      }
    }
    return unchecked([splines, &kernels = kernels](FixedRun& run, auto...) {
      for (int c = 0; c < 3; ++c) kernels.apply_spline(splines[c], run.channels[c]);
    });
  }
  FixedStep operator()(const SaturationStage& stage) const {
    if (!(std::abs(stage.factor - 1) < kMostFixedExcess)) return {};
    const std::int16_t excess = to_fixed((stage.factor - 1) * kFixedFactor);
    return unchecked(
        [excess, &kernels = kernels](FixedRun& run, auto...) { kernels.saturate(run, excess); });
  }
  FixedStep operator()(const MatrixStage& stage) const {
    static const FixedTransfer transfer = fit_transfer();
    FixedMatrix matrix{transfer, {}};
    for (int c = 0; c < 3; ++c) {
      const auto [red, gray, blue] = stage.matrix[c];
      const float more_red = red - float(c == 0), more_blue = blue - float(c == 2);
      if (to_fixed(gray * kFixedWhite) != kFixedWhite ||
          !is_factor(std::abs(more_red) + std::abs(more_blue)))
        return {};
      matrix.factors[c][0] = to_fixed(more_red * kFixedFactor);
      matrix.factors[c][1] = to_fixed(more_blue * kFixedFactor);
    }
    if (is_last) {
      return [matrix, &kernels = kernels](FixedRun& run, auto...) {
        return kernels.apply_last_matrix(matrix, run);
      };
    }
    const float most = greatest_result(stage.matrix) * kFixedWhite;
    if (!is_first || most >= 0.99f * FixedTransfer::kMostLinear) return {};
    return unchecked([matrix, &kernels = kernels](FixedRun& run, auto...) {
      kernels.apply_first_matrix(matrix, run);
    });
  }
  FixedStep operator()(const GainFieldStage& stage) const {
    const auto fits = [](const Rgba& gains) {
      return is_factor(gains[0] - 1) && is_factor(gains[1] - 1) && is_factor(gains[2] - 1);
    };
    if (!std::ranges::all_of(stage.nodes, fits)) return {};
    return unchecked(FixedGainField(stage, placement, width, kernels));
  }
  FixedStep operator()(const auto&) const { return {}; }  // tables of any kind
};

}  // namespace

bool apply_in_fixed_point(std::span<const Stage> stages, StridedView<const std::uint8_t> in,
                          StridedView<std::uint8_t> out, const Kernels& kernels,
                          const Placement& placement) {
  if (in.channels < 3 || placement.places || stages.empty()) return false;
  // Curves alone are quicker to look up.
  if (stages.size() == 1 && std::holds_alternative<CurvesStage>(stages[0])) return false;
  const FixedKernels& fixed = color_kernels(kernels).fixed;
  std::vector<FixedStep> steps;
  for (const Stage& stage : stages) {
    const MakeFixedStep make_step{fixed, placement, in.width, &stage == &stages.front(),
                                  &stage == &stages.back()};
    if (!steps.emplace_back(std::visit(make_step, stage))) return false;
  }
  if (!stays_in_range(stages, kernels)) return false;
  PixelMap<std::uint8_t> in_floats;  // only a last matrix can run out of room
  if (std::holds_alternative<MatrixStage>(stages.back()))
    in_floats = correction_map<std::uint8_t>(stages, in.width, in.channels, kernels, placement);
  const std::size_t bytes = FixedRun::kLength * in.channels, share = bytes / steps.size();
  const auto apply = [&](const std::uint8_t* from, std::uint8_t* to, std::ptrdiff_t first,
                         int count) {
    FixedRun run;
    fixed.read(from, in.channels, run);
    // Memory is idle while the steps work, so each fetches a share of the next run.
    std::size_t fetched = 0;
    for (const FixedStep& step : steps) {
      for (const std::size_t end = fetched + share; fetched < end; fetched += kCacheLine)
        prefetch(from, bytes + fetched);
      if (!step(run, first, count)) return in_floats(from, to, first, count);
    }
    fixed.write(run, from, in.channels, to);
  };
  map_pixels(in, out, kernels,
             [&](auto* from, auto* to, std::ptrdiff_t first, std::ptrdiff_t count) {
               constexpr int kLength = FixedRun::kLength;
               for (; count >= kLength; count -= kLength, first += kLength) {
                 apply(from, to, first, kLength);
                 from += kLength * in.channels;
                 to += kLength * in.channels;
               }
               if (count == 0) return;
               std::uint8_t padded[4 * kLength] = {};
               std::copy_n(from, count * in.channels, padded);
               apply(padded, padded, first, int(count));
               std::copy_n(padded, count * in.channels, to);
             });
  return true;
}

}  // namespace samelight
