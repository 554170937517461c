#include "samelight/color/field_fit.h"

#include <algorithm>
#include <cmath>

#include "samelight/image/plane.h"

namespace samelight {
namespace {

using Field = std::vector<Lanes>;

constexpr float kTiny = 1e-30f;  // a lane with nothing to do divides zero by this

// Where a sample lies in one photo's grid: the first of its eight nodes, and their shares.
struct Corners {
  int first;
  float shares[8];
};

struct Observation {
  Lanes difference, weight;
  float prior_weight;
  Corners sides[2];
};

class Solver {
 public:
  explicit Solver(const FieldFit& fit)
      : fit_(fit),
        per_photo_(fit.side * fit.side * fit.levels),
        size_(per_photo_ * int(fit.stiffness.size())) {
    for (int k = 0; k < 8; ++k) {
      steps_[k] = (k & 1) + (k >> 1 & 1) * fit.levels + (k >> 2) * fit.levels * fit.side;
    }
    for (int level = 1; level < fit.levels; ++level) {
      max_rises_.push_back(fit.max_steepening * std::log(tone(level) / tone(level - 1)));
    }
    const std::size_t count = fit.samples.size() / fit.edges.size();
    for (std::size_t edge = 0; edge < fit.edges.size(); ++edge) {
      observe(fit.edges[edge], fit.samples.subspan(edge * count, count));
    }
  }

  Field run() {
    Field g(size_, Lanes::Zero());
    for (int round = 0; round < fit_.rounds; ++round) {
      improve(g, round == 0 ? 2.0f : 1.0f);  // at first even inliers are far off
      confine_to_bounds(g);
    }
    return g;
  }

 private:
  void observe(const Edge& edge, std::span<const FieldSample> samples) {
    const auto luma_of = [](const float* c) { return luma(c[0], c[1], c[2]); };
    float ratio = 0, total = 1e-20f;
    const std::size_t start = observations_.size();
    for (const FieldSample& sample : samples) {
      const auto& [a, b] = sample.colors;
      const float logs[3] = {std::log(a[0] / b[0]), std::log(a[1] / b[1]), std::log(a[2] / b[2])};
      const float mean = luma_of(logs);
      observations_.push_back({{mean, logs[0] - mean, logs[2] - mean, 0}, {}, sample.weight, {}});
      ratio += sample.weight * mean;
      total += sample.weight;
    }
    // A sample's own luma is off in the direction of its error, so a fit against it would flatten
    // both photos. The mean of the two lumas is not, and the link's ratio tells them apart again.
    const float half = std::exp(ratio / total / 2);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const float mean = std::sqrt(luma_of(samples[i].colors[0]) * luma_of(samples[i].colors[1]));
      for (int side = 0; side < 2; ++side) {
        const float level = (side ? mean / half : mean * half) - fit_.offset;
        observations_[start + i].sides[side] = corners(edge[side], samples[i].places[side], level);
      }
    }
  }

  Corners corners(int photo, const float* place, float level) const {
    Corners result{photo * per_photo_, {1, 1, 1, 1, 1, 1, 1, 1}};
    const float positions[3] = {level, place[0], place[1]};
    for (int axis = 0; axis < 3; ++axis) {
      const int cells = (axis ? fit_.side : fit_.levels) - 1;
      const float position = confine(positions[axis], 0.0f, 1.0f) * float(cells);
      const int cell = std::min(int(position), cells - 1);
      const float beyond = position - float(cell);
      result.first += cell * steps_[1 << axis];
      for (int k = 0; k < 8; ++k) result.shares[k] *= k >> axis & 1 ? beyond : 1 - beyond;
    }
    return result;
  }

  // g_a - g_b at a sample.
  Lanes gap(const Field& g, const Observation& at) const {
    Lanes sums[2] = {Lanes::Zero(), Lanes::Zero()};
    for (int side = 0; side < 2; ++side) {
      const Lanes* nodes = &g[at.sides[side].first];
      for (int k = 0; k < 8; ++k) sums[side] += at.sides[side].shares[k] * nodes[steps_[k]];
    }
    return sums[0] - sums[1];
  }

  // The transpose of `gap`.
  void spread(Lanes value, const Observation& at, Field& sums) const {
    for (int side = 0; side < 2; ++side, value = -value) {
      Lanes* nodes = &sums[at.sides[side].first];
      for (int k = 0; k < 8; ++k) nodes[steps_[k]] += at.sides[side].shares[k] * value;
    }
  }

  // Calls `term(i, j, weight)` for each term weight (g_i - g_j)² of the prior, with j = -1 for
  // zero.
  template <class Term>
  void for_each_prior_term(Term term) const {
    const auto squared = [](int nodes) { return float((nodes - 1) * (nodes - 1)); };
    for (int i = 0; const double stiffness : fit_.stiffness) {
      const float scale = float(stiffness) / float(per_photo_);
      const Lanes value = scale * fit_.value, across = scale * squared(fit_.side) * fit_.gradient,
                  up = scale * squared(fit_.levels) * fit_.level_gradient;
      for (int row = 0; row < fit_.side; ++row) {
        for (int column = 0; column < fit_.side; ++column) {
          for (int level = 0; level < fit_.levels; ++level, ++i) {
            term(i, -1, value);
            if (level) term(i, i - steps_[1], up);
            if (column) term(i, i - steps_[2], across);
            if (row) term(i, i - steps_[4], across);
          }
        }
      }
    }
  }

  void multiply_by_prior(const Field& g, Field& product) const {
    std::ranges::fill(product, Lanes::Zero());
    for_each_prior_term([&](int i, int j, const Lanes& weight) {
      const Lanes pull = weight * (j < 0 ? g[i] : Lanes(g[i] - g[j]));
      product[i] += pull;
      if (j >= 0) product[j] -= pull;
    });
  }

  // One round: new weights, and conjugate gradients on the nodes that no bound holds.
  void improve(Field& g, float widening) {
    Field gradient(size_), scaling(size_, Lanes::Constant(1e-20f)), direction(size_),
        product(size_);
    multiply_by_prior(g, gradient);
    for_each_prior_term([&](int i, int j, const Lanes& weight) {
      scaling[i] += weight;
      if (j >= 0) scaling[j] += weight;
    });
    for (Observation& at : observations_) {
      const Lanes residual = at.difference + gap(g, at);
      at.weight = at.prior_weight / (1 + (residual / (widening * fit_.outlier_scale)).square());
      spread(at.weight * residual, at, gradient);
      for (const Corners& side : at.sides) {
        for (int k = 0; k < 8; ++k) {
          scaling[side.first + steps_[k]] += side.shares[k] * side.shares[k] * at.weight;
        }
      }
    }
    Lanes progress = Lanes::Zero();
    for (int i = 0; i < size_; ++i) {
      const Lanes most = upper(g, i);
      const auto is_held = (g[i] <= lower(i) && gradient[i] >= 0) ||
                           (g[i] >= most && gradient[i] <= 0) || lower(i) >= most;
      scaling[i] = is_held.select(Lanes::Zero(), scaling[i].inverse());
      direction[i] = -scaling[i] * gradient[i];
      progress -= direction[i] * gradient[i];
    }
    for (int iteration = 0; iteration < fit_.iterations; ++iteration) {
      multiply_by_prior(direction, product);
      for (const Observation& at : observations_)
        spread(at.weight * gap(direction, at), at, product);
      Lanes curvature = Lanes::Constant(kTiny), next = Lanes::Zero();
      for (int i = 0; i < size_; ++i) curvature += direction[i] * product[i];
      const Lanes step = progress / curvature;
      for (int i = 0; i < size_; ++i) {
        g[i] += step * direction[i];
        gradient[i] += step * product[i];
        next += scaling[i] * gradient[i].square();
      }
      const Lanes momentum = next / (progress + kTiny);
      for (int i = 0; i < size_; ++i)
        direction[i] = momentum * direction[i] - scaling[i] * gradient[i];
      progress = next;
    }
  }

  // Too steep a rise lifts the darker node as far as it may go, and then lowers the lighter one.
  void confine_to_bounds(Field& g) const {
    for (int first = 0; first < size_; first += fit_.levels) {
      const int last = first + fit_.levels - 1;
      for (int i = last; i >= first; --i) {
        if (i < last) g[i][0] = std::max(g[i][0], g[i + 1][0] - max_rises_[i - first]);
        g[i] = g[i].min(upper(g, i)).max(lower(i));
      }
      for (int i = first; i < last; ++i) {
        g[i + 1][0] = std::min(g[i + 1][0], g[i][0] + max_rises_[i - first]);
        g[i + 1] = g[i + 1].max(lower(i + 1));
      }
    }
  }

  int bound_of(int node) const { return node / per_photo_ * fit_.levels + node % fit_.levels; }
  const Lanes& lower(int node) const { return fit_.lower[bound_of(node)]; }

  Lanes upper(const Field& g, int node) const {
    Lanes most = fit_.upper[bound_of(node)];
    const int level = node % fit_.levels, cells = fit_.levels - 1;
    if (level == cells) return most;
    // Under a gain G that is linear in the tone y, the slope is G + (y + offset) G'. Where G
    // falls, that is least at the lighter node.
    const float least = float(fit_.least_slopes[node / per_photo_ * cells + level]);
    const float lighter = std::exp(g[node + 1][0]);
    const float gain = lighter + (lighter - least) / (tone(level + 1) * float(cells));
    most[0] = std::min(most[0], std::log(std::max(gain, kTiny)));
    return most;
  }

  float tone(int level) const { return float(level) / float(fit_.levels - 1) + fit_.offset; }

  const FieldFit& fit_;
  int per_photo_, size_;
  int steps_[8];                  // from a cell's first node to each of its eight
  std::vector<float> max_rises_;  // of g, from each level to the next
  std::vector<Observation> observations_;
};

}  // namespace

std::vector<Lanes> fit_fields(const FieldFit& fit) { return Solver(fit).run(); }

}  // namespace samelight
