// The dense QP's vectors and products, on four doubles at a time. Vectors are padded with zeros to
// whole quads, so no loop has a remainder.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "samelight/simd/compiler.h"

namespace samelight {

constexpr int padded(int size) { return (size + 3) & ~3; }

static const Quad kZeroQuad = {0.0, 0.0, 0.0, 0.0};

SAMELIGHT_INLINE Quad& quad_at(double* values) { return *reinterpret_cast<Quad*>(values); }

SAMELIGHT_INLINE const Quad& quad_at(const double* values) {
  return *reinterpret_cast<const Quad*>(values);
}

SAMELIGHT_INLINE double total(const Quad& quad) {
  return (quad[0] + quad[2]) + (quad[1] + quad[3]);
}

// Aligned doubles. It only ever grows, so that setting up another problem allocates nothing.
class QuadBuffer {
 public:
  // What it held is unspecified afterwards.
  void make_room(std::size_t size) {
    if (size > 4 * blocks_.size()) blocks_ = std::vector<Block>((size + 3) / 4);
  }
  void set_zeros(int size) {
    make_room(size);
    std::fill_n(data(), padded(size), 0.0);
  }

  double* data() { return reinterpret_cast<double*>(blocks_.data()); }
  const double* data() const { return reinterpret_cast<const double*>(blocks_.data()); }
  double& operator[](std::size_t index) { return data()[index]; }
  double operator[](std::size_t index) const { return data()[index]; }

 private:
  struct alignas(32) Block {
    Block() {}  // leaves pages untouched until they are needed
    double values[4];
  };
  std::vector<Block> blocks_;
};

// The quads of a vector that are not all zero, and where each starts. A dense vector costs little
// more this way, so dense and sparse problems take one path.
struct SparseQuads {
  const double* values;
  const int* offsets;
  int count;
};

// With a dense vector.
SAMELIGHT_INLINE double dot(const SparseQuads& a, const double* x) {
  Quad even = kZeroQuad, odd = kZeroQuad;
  int i = 0;
  for (; i + 2 <= a.count; i += 2) {
    even += quad_at(a.values + 4 * i) * quad_at(x + a.offsets[i]);
    odd += quad_at(a.values + 4 * i + 4) * quad_at(x + a.offsets[i + 1]);
  }
  if (i < a.count) even += quad_at(a.values + 4 * i) * quad_at(x + a.offsets[i]);
  even += odd;
  return total(even);
}

// y += weight a
SAMELIGHT_INLINE void add_scaled(SparseQuads a, double weight, double* y) {
  for (int i = 0; i < a.count; ++i) quad_at(y + a.offsets[i]) += quad_at(a.values + 4 * i) * weight;
}

// With each of four dense columns. `dots` is aligned.
SAMELIGHT_INLINE void dot_four(const SparseQuads& a, const double* const* columns, double* dots) {
  Quad sums[4] = {kZeroQuad, kZeroQuad, kZeroQuad, kZeroQuad};
  for (int i = 0; i < a.count; ++i) {
    for (int k = 0; k < 4; ++k) {
      sums[k] += quad_at(a.values + 4 * i) * quad_at(columns[k] + a.offsets[i]);
    }
  }
  const auto& [p, q, r, s] = sums;
  const Quad pq = Quad{p[0], q[0], p[2], q[2]} + Quad{p[1], q[1], p[3], q[3]};
  const Quad rs = Quad{r[0], s[0], r[2], s[2]} + Quad{r[1], s[1], r[3], s[3]};
  quad_at(dots) = Quad{pq[0], pq[1], rs[0], rs[1]} + Quad{pq[2], pq[3], rs[2], rs[3]};
}

// y += the columns, each times its weight, on the rows from `top` to `bottom`.
template <int kCount>
SAMELIGHT_INLINE void add_columns(const double* const* columns, const double* weights, int top,
                                  int bottom, double* y) {
  const double* sources[kCount];  // copies, which no store can change
  double factors[kCount];
  for (int k = 0; k < kCount; ++k) sources[k] = columns[k], factors[k] = weights[k];
  for (int i = top; i < bottom; i += 4) {
    Quad sum = quad_at(y + i);
    for (int k = 0; k < kCount; ++k) sum += quad_at(sources[k] + i) * factors[k];
    quad_at(y + i) = sum;
  }
}

// The largest absolute value. It passes over NaN.
SAMELIGHT_INLINE double largest(const double* values, int size) {
  Quad most = kZeroQuad;
  for (int i = 0; i < size; i += 4) raise_to_size(most, quad_at(values + i));
  return std::max(std::max(most[0], most[1]), std::max(most[2], most[3]));
}

}  // namespace samelight
