#include "samelight/color/field_fit.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "samelight/image/plane.h"
#include "samelight/simd/octet.h"
#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

using Field = std::vector<Lanes>;
// Each node beside the one of the next level, so that a sample reads or writes four of these.
using PairedField = std::vector<StoredOctet>;

constexpr float kTiny = 1e-30f;  // a lane with nothing to do divides zero by this
const StoredOctet kZeros{Octet{0, 0, 0, 0, 0, 0, 0, 0}};

// Where a sample lies in one photo's grid.
struct Corners {
  int first;        // of its eight nodes
  float above;      // the share of the upper four
  float shares[4];  // of each pair of levels
};

struct Observation {
  Lanes weight;
  Corners sides[2];
};

struct Difference {
  float lanes[3];
  float prior_weight;
};

SAMELIGHT_INLINE Eigen::Map<const Lanes> half_of(const Octet& octet, int half) {
  return Eigen::Map<const Lanes>(reinterpret_cast<const float*>(&octet) + 4 * half);
}

// Reads and writes the paired fields at samples.
struct Sampler {
  int steps[4];  // from a cell's first pair of nodes to each of its four
  const StoredOctet* field;
  StoredOctet* sums;

  // g_a - g_b at a sample.
  SAMELIGHT_INLINE Lanes gap(const Observation& at) const {
    Lanes values[2];
    for (int side = 0; side < 2; ++side) {
      const auto& [first, above, shares] = at.sides[side];
      const StoredOctet* nodes = field + first;
      const Octet sum = (shares[0] * nodes[0].lanes + shares[1] * nodes[steps[1]].lanes) +
                        (shares[2] * nodes[steps[2]].lanes + shares[3] * nodes[steps[3]].lanes);
      values[side] = half_of(sum, 0) + above * (half_of(sum, 1) - half_of(sum, 0));
    }
    return values[0] - values[1];
  }

  // The transpose of `gap` or, with the shares squared, its part in the diagonal.
  template <bool kSquared>
  SAMELIGHT_INLINE void spread(const Lanes& value, const Observation& at) const {
    const Octet both = {value[0], value[1], value[2], value[3],
                        value[0], value[1], value[2], value[3]};
    const Octet lower = {1, 1, 1, 1, 0, 0, 0, 0}, rising = {-1, -1, -1, -1, 1, 1, 1, 1};
    for (int side = 0; side < 2; ++side) {
      const Corners& corners = at.sides[side];
      const Octet levels = lower + corners.above * rising;
      const Octet part = (kSquared ? Octet(levels * levels) : levels) * both;
      StoredOctet* nodes = sums + corners.first;
      for (int k = 0; k < 4; ++k) {
        const float share = corners.shares[k];
        if (kSquared || !side) {
          nodes[steps[k]].lanes += (kSquared ? share * share : share) * part;
        } else {
          nodes[steps[k]].lanes -= share * part;
        }
      }
    }
  }
};

class Solver {
 public:
  explicit Solver(const FieldFit& fit)
      : fit_(fit),
        per_photo_(fit.side * fit.side * fit.levels),
        size_(per_photo_ * int(fit.stiffness.size())),
        steps_{1, fit.levels, fit.levels * fit.side},
        paired_(size_),
        paired_sums_(size_, kZeros) {
    observations_.reserve(fit.samples.size());
    differences_.reserve(fit.samples.size());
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
    for (const FieldSample& sample : samples) {
      if (sample.weight == 0) continue;
      const auto& [a, b] = sample.colors;
      const float logs[3] = {std::log(a[0] / b[0]), std::log(a[1] / b[1]), std::log(a[2] / b[2])};
      const float mean = luma_of(logs);
      differences_.push_back({{mean, logs[0] - mean, logs[2] - mean}, sample.weight});
      ratio += sample.weight * mean;
      total += sample.weight;
    }
    // A sample's own luma is off in the direction of its error, so a fit against it would flatten
    // both photos. The mean of the two lumas is not, and the link's ratio tells them apart again.
    const float half = std::exp(ratio / total / 2);
    for (const FieldSample& sample : samples) {
      if (sample.weight == 0) continue;
      const float mean = std::sqrt(luma_of(sample.colors[0]) * luma_of(sample.colors[1]));
      Observation& at = observations_.emplace_back();
      place(at.sides[0], edge[0], sample.places[0], mean * half - fit_.offset);
      place(at.sides[1], edge[1], sample.places[1], mean / half - fit_.offset);
    }
  }

  void place(Corners& corners, int photo, const float* point, float level) const {
    int first = photo * per_photo_;
    const auto along = [&](int axis, float position, int nodes) {
      position = confine(position, 0.0f, 1.0f) * float(nodes - 1);
      const int cell = std::min(int(position), nodes - 2);
      first += cell * steps_[axis];
      return position - float(cell);
    };
    const float above = along(0, level, fit_.levels);
    const float x = along(1, point[0], fit_.side), y = along(2, point[1], fit_.side);
    corners = {first, above, {(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y}};
  }

  void read_from(const Field& g) {
    for (int i = 0; i + 1 < size_; ++i)
      std::memcpy(static_cast<void*>(&paired_[i]), g[i].data(), sizeof(StoredOctet));
  }

  // Calls `work(sampler, observation, index)` for each, and adds what that spreads to `sums`.
  template <class Work>
  void add_over_samples(Field& sums, Work work) {
    vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
      const Sampler sampler{
          {0, steps_[1], steps_[2], steps_[1] + steps_[2]}, paired_.data(), paired_sums_.data()};
      for (std::size_t i = 0; Observation& at : observations_) work(sampler, at, i++);
    });
    Lanes carried = Lanes::Zero();
    for (int i = 0; i < size_; ++i) {
      sums[i] += half_of(paired_sums_[i].lanes, 0) + carried;
      carried = half_of(paired_sums_[i].lanes, 1);
      paired_sums_[i] = kZeros;
    }
  }

  // Calls `term(i, j, weight)` for each term weight (g_i - g_j)² of the prior, with j = -1 for
  // zero.
  template <class Term>
  void for_each_prior_term(Term term) const {
    const auto squared = [](int nodes) { return float((nodes - 1) * (nodes - 1)); };
    for (int i = 0; const double stiffness : fit_.stiffness) {
      const float scale = float(stiffness) / float(per_photo_);
      const Lanes across = scale * squared(fit_.side) * fit_.gradient,
                  up = scale * squared(fit_.levels) * fit_.level_gradient;
      for (int row = 0; row < fit_.side; ++row) {
        for (int column = 0; column < fit_.side; ++column) {
          const PlacePrior& here = fit_.places[i / fit_.levels];
          const Lanes value = scale * Lanes(here.value, 1, 1, 1) * fit_.value;
          const auto towards = [&](int step) {
            return Lanes(across * std::max(here.gradient, (&here - step)->gradient));
          };
          const Lanes left = towards(column ? 1 : 0), above = towards(row ? fit_.side : 0);
          for (int level = 0; level < fit_.levels; ++level, ++i) {
            term(i, -1, value);
            if (level) term(i, i - steps_[0], up);
            if (column) term(i, i - steps_[1], left);
            if (row) term(i, i - steps_[2], above);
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
    read_from(g);
    const Lanes narrowing = (widening * fit_.outlier_scale).inverse();
    add_over_samples(
        gradient, [&](const Sampler& sampler, Observation& at, std::size_t i) SAMELIGHT_INLINED {
          const auto& [lanes, prior_weight] = differences_[i];
          const Lanes residual = Lanes(lanes[0], lanes[1], lanes[2], 0) + sampler.gap(at);
          at.weight = prior_weight / (1 + (residual * narrowing).square());
          sampler.spread<false>(at.weight * residual, at);
        });
    add_over_samples(scaling, [](const Sampler& sampler, Observation& at, std::size_t)
                                  SAMELIGHT_INLINED { sampler.spread<true>(at.weight, at); });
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
      read_from(direction);
      add_over_samples(product,
                       [](const Sampler& sampler, Observation& at, std::size_t) SAMELIGHT_INLINED {
                         sampler.spread<false>(at.weight * sampler.gap(at), at);
                       });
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
  int steps_[3];  // to the next level, column and row
  PairedField paired_, paired_sums_;
  std::vector<float> max_rises_;  // of g, from each level to the next
  std::vector<Observation> observations_;
  std::vector<Difference> differences_;  // apart, since the iterations do not read them
};

}  // namespace

std::vector<Lanes> fit_fields(const FieldFit& fit) { return Solver(fit).run(); }

}  // namespace samelight
