#include "samelight/aligned/aligned_fit.h"

#include <algorithm>
#include <cmath>

#include "samelight/aligned/curve_smoother.h"

namespace samelight {
namespace {

constexpr float kLevel = 1 / 255.0f;
// The fine curves have a knot at each 8-bit level, so that they can be exact.
constexpr int kCoarseSegments = 32, kFineSegments = 255;
// Knots span black to white and all the samples, but no more than this. Curves go on straight.
constexpr float kLowestKnot = -1, kHighestKnot = 4;

// The least width that each round smooths over. A curve that was supple from the start would bend
// to a changed part with tones of its own, such as a new sky.
constexpr std::array kCoarseWidths{0.2f, 0.2f, 0.15f, 0.1f, 0.07f, 0.05f, 0.03f, 0.02f};
constexpr std::array kFineWidths{0.004f, 0.002f};
// Beyond that, the worse the images agree, the smoother the curves.
constexpr float kWidthPerNoise = 3;

// The noise is the error of the median cell, and no less than that of rounding to 8 bits.
constexpr float kLeastNoise = 0.25f * kLevel;
// A cell has changed if its error is over this many times the noise, plus a margin for curves that
// have yet to find their shape. The margin is wider where light and dark lie alike.
constexpr float kCutoffPerNoise = 4, kMargin = 6 * kLevel, kMarginIfAlike = 24 * kLevel;
// Even where nothing looks alike a cell keeps this much weight, so that there is always a fit.
constexpr float kLeastLikeness = 0.02f;

// A change of saturation by 1 is as unlikely as this many squared errors the size of the noise.
constexpr float kSaturationPrior = 0.3f;
// A smaller change cannot be seen, and would cost the curves their exactness.
constexpr float kNegligibleSaturation = 0.015f;
constexpr float kMostSaturation = 4;

constexpr int kMedianRank = kCellSamples / 2;

bool is_black(float value) { return std::abs(value) < 1e-5f; }
bool is_white(float value) { return is_black(value - 1); }

// A clipped value is only a bound on the true one. A pair that meets its bound says nothing more.
bool is_censored(float x, float y, float predicted) {
  return predicted > y ? int{is_white(y)} | is_black(x) : int{is_black(y)} | is_white(x);
}

ToneTable resampled(const ToneTable& curve, float first, float last, int segments) {
  ToneTable result{first, last, std::vector<float>(segments + 1)};
  for (int knot = 0; knot <= segments; ++knot) result.values[knot] = result.input(knot);
  curve.evaluate(result.values.data(), result.values.data(), segments + 1);
  return result;
}

// The mean of the least rising curve above the values and the greatest below them.
void make_rising(std::vector<float>& values) {
  std::vector<float> below = values;
  for (int i = int(values.size()) - 2; i >= 0; --i) below[i] = std::min(below[i], below[i + 1]);
  float above = values[0];
  for (std::size_t i = 0; i < values.size(); ++i) {
    above = std::max(above, values[i]);
    values[i] = (above + below[i]) / 2;
  }
}

float median_of(std::vector<float>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

class Fitter {
 public:
  explicit Fitter(const Cells& cells) : cells_(cells), likeness_(cells.likeness()) {
    const CellSamples gray = luma_of(cells.source);
    for (int c = 0; c < 3; ++c) {
      chroma_[c] = cells.source[c] - gray;
      mean_chroma_[c] = chroma_[c].rowwise().mean();
      x_[c] = ranked(cells.source[c]);
      y_[c] = ranked(cells.reference[c]);
    }
  }

  AlignedFit run() {
    for (int c = 0; c < 3; ++c) fit_.curves[c] = line_through_moments(c);
    take_as_priors(kCoarseSegments);
    for (float width : kCoarseWidths) refine(kMedianRank, 1, width, true);

    const bool saturates = std::abs(fit_.saturation - 1) > kNegligibleSaturation;
    if (!saturates) fit_.saturation = 1;
    rank_source();
    take_as_priors(kFineSegments);
    for (float width : kFineWidths) {
      rank_source();
      refine(0, kCellSamples, width, saturates);
    }
    for (int c = 0; c < 3; ++c) settle_ends(c);
    return fit_;
  }

 private:
  // Matches mean and spread. If the images have nothing in common, the curves stay near this.
  ToneTable line_through_moments(int c) const {
    PerCell weights = cells_.usable * (likeness_ + kLeastLikeness);
    weights /= weights.sum();
    const auto moments = [&](const CellSamples& samples) {
      const float mean = (samples.rowwise().mean() * weights).sum();
      const float variance = ((samples - mean).square().rowwise().mean() * weights).sum();
      return std::pair(mean, std::sqrt(variance + kLevel * kLevel));
    };
    const auto [mean_x, spread_x] = moments(x_[c]);
    const auto [mean_y, spread_y] = moments(y_[c]);
    const float slope = spread_y / spread_x;
    return {0, 1, {mean_y - slope * mean_x, mean_y + slope * (1 - mean_x)}};
  }

  void take_as_priors(int segments) {
    float first = 0, last = 1;
    for (const CellSamples& x : x_) {
      first = confine(x.col(0).minCoeff(), kLowestKnot, first);
      last = confine(x.col(kCellSamples - 1).maxCoeff(), last, kHighestKnot);
    }
    for (int c = 0; c < 3; ++c) priors_[c] = resampled(fit_.curves[c], first, last, segments);
  }

  void rank_source() {
    if (ranked_at_ == fit_.saturation) return;
    ranked_at_ = fit_.saturation;
    for (int c = 0; c < 3; ++c) x_[c] = ranked(cells_.source[c] + (ranked_at_ - 1) * chroma_[c]);
  }

  // One round, on `ranks` of each cell's samples: weighs the cells, then solves.
  void refine(int first_rank, int ranks, float least_width, bool saturates) {
    const int count = int(likeness_.size());
    std::array<Eigen::ArrayXXf, 3> x, counts;
    PerCell errors = PerCell::Zero(count), predicted(count);
    for (int c = 0; c < 3; ++c) {
      // Between rankings, a change of saturation moves a cell's samples together.
      x[c] = x_[c].middleCols(first_rank, ranks).colwise() +
             (fit_.saturation - ranked_at_) * mean_chroma_[c];
      counts[c].resize(count, ranks);
      for (int k = 0; k < ranks; ++k) {
        const float *from = &x[c](0, k), *to = &y_[c](0, first_rank + k);
        float* counted = &counts[c](0, k);
        fit_.curves[c].evaluate(from, predicted.data(), count);
        for (int i = 0; i < count; ++i)
          counted[i] = is_censored(from[i], to[i], predicted[i]) ? 0.0f : 1.0f;
        errors += counts[c].col(k) * (predicted - y_[c].col(first_rank + k)).square();
      }
    }
    const PerCell weights = weigh(errors / float(3 * ranks)) / float(ranks);

    std::array<SmoothedCurve, 3> smoothed;
    for (int c = 0; c < 3; ++c) {
      CurveSmoother smoother(priors_[c]);
      const PerCell z = saturates ? response_to_saturation(c) : PerCell::Zero(count);
      for (int k = 0; k < ranks; ++k) {
        smoother.add(x[c].col(k), y_[c].col(first_rank + k), z, weights * counts[c].col(k));
      }
      smoothed[c] = smoother.solve(std::clamp(kWidthPerNoise * noise_, least_width, 1.0f));
    }
    adopt(smoothed);
  }

  // From each cell's mean squared error, weights that add up to 1.
  PerCell weigh(const PerCell& errors) {
    std::vector<float> known;
    for (int i = 0; i < errors.size(); ++i) {
      if (cells_.usable[i] > 0 && errors[i] > 0) known.push_back(errors[i]);
    }
    noise_ = std::max(known.empty() ? 0 : std::sqrt(median_of(known)), kLeastNoise);
    const PerCell cutoffs = kCutoffPerNoise * noise_ + kMargin + kMarginIfAlike * likeness_;
    // Tukey's biweight. What changed is an area, so a cell amid changed ones agrees by chance.
    const PerCell inliers = (1 - errors / cutoffs.square()).max(0.0f).square();
    unchanged_ = cells_.usable * inliers * cells_.around(inliers).square();
    const PerCell weights = unchanged_ * (likeness_ + kLeastLikeness) / (errors + noise_ * noise_);
    return weights / weights.sum();
  }

  // How each cell's result moves with saturation.
  PerCell response_to_saturation(int c) const {
    constexpr float kStep = 8 * kLevel;  // wide enough to pass over the steps of 8-bit data
    PerCell above = x_[c].col(kMedianRank) + kStep, below = x_[c].col(kMedianRank) - kStep;
    for (PerCell* side : {&above, &below}) {
      fit_.curves[c].evaluate(side->data(), side->data(), int(side->size()));
    }
    return (above - below) / (2 * kStep) * mean_chroma_[c];
  }

  // Takes a Gauss-Newton step in saturation, with the curves that go with it.
  void adopt(const std::array<SmoothedCurve, 3>& smoothed) {
    const double prior = kSaturationPrior * noise_ * noise_;
    double covariance = prior * (1 - fit_.saturation), variance = prior;
    for (const SmoothedCurve& each : smoothed) {
      covariance += each.covariance;
      variance += std::max(each.variance, 0.0);
    }
    const float step =
        confine(float(covariance / variance), -fit_.saturation, kMostSaturation - fit_.saturation);
    fit_.saturation += step;
    for (int c = 0; c < 3; ++c) {
      fit_.curves[c] = smoothed[c].curve;
      std::vector<float>& values = fit_.curves[c].values;
      for (std::size_t i = 0; i < values.size(); ++i) values[i] -= step * smoothed[c].absorbed[i];
      make_rising(values);
    }
  }

  // What is clipped in the source takes the median of what the reference shows there. And a
  // reference that stops at black or white makes the curve stop there too.
  void settle_ends(int c) {
    std::vector<float> under_black, under_white;
    for (int k = 0; k < kCellSamples; ++k) {
      for (int i = 0; i < unchanged_.size(); ++i) {
        if (!(unchanged_[i] > 0.5f * cells_.usable[i])) continue;
        if (is_black(x_[c](i, k))) under_black.push_back(y_[c](i, k));
        if (is_white(x_[c](i, k))) under_white.push_back(y_[c](i, k));
      }
    }
    auto& [first, last, values] = fit_.curves[c];
    if (is_black(first) && !under_black.empty())
      values.front() = std::min(values[1], median_of(under_black));
    if (is_white(last) && !under_white.empty())
      values.back() = std::max(values.end()[-2], median_of(under_white));
    const bool has_black = y_[c].col(0).minCoeff() >= 0;
    const bool has_white = y_[c].col(kCellSamples - 1).maxCoeff() <= 1;
    for (float& value : values) {
      if (has_black) value = std::max(value, 0.0f);
      if (has_white) value = std::min(value, 1.0f);
    }
  }

  const Cells& cells_;
  const PerCell likeness_;
  CellColors chroma_;  // the source's distance from grey, by place
  std::array<PerCell, 3> mean_chroma_;
  CellColors x_, y_;     // the source and the reference, by rank
  float ranked_at_ = 1;  // the saturation that x_ has
  std::array<ToneTable, 3> priors_;
  AlignedFit fit_;
  float noise_ = 0;
  PerCell unchanged_;  // from 0 to 1
};

}  // namespace

AlignedFit fit_aligned(const Cells& cells) { return Fitter(cells).run(); }

}  // namespace samelight
