// The dense QP's products, written once on 32 bytes at a time. Taking the columns in groups
// keeps several sums in flight, and passes over the vector once for each group.
#pragma once

#include <cstring>

#include "samelight/simd/compiler.h"
#include "samelight/simd/kernels.h"

namespace samelight {

SAMELIGHT_INLINE Quad& quad_at(double* values) { return *reinterpret_cast<Quad*>(values); }

SAMELIGHT_INLINE const Quad& quad_at(const double* values) {
  return *reinterpret_cast<const Quad*>(values);
}

template <int kCount>
SAMELIGHT_INLINE void dot_group(Columns a, int first, const double* x, double* dots) {
  const double* column = a[first];
  Quad sums[kCount];
  for (int k = 0; k < kCount; ++k) sums[k] = quad_at(column + k * a.stride) * quad_at(x);
  for (int i = 4; i < a.rows; i += 4) {
    for (int k = 0; k < kCount; ++k) sums[k] += quad_at(column + k * a.stride + i) * quad_at(x + i);
  }
  for (int k = 0; k < kCount; ++k) {
    dots[first + k] = (sums[k][0] + sums[k][2]) + (sums[k][1] + sums[k][3]);
  }
}

SAMELIGHT_INLINE void dot_columns_loop(const Columns& a, const double* x, double* dots) {
  int k = 0;
  for (; k + 4 <= a.count; k += 4) dot_group<4>(a, k, x, dots);
  for (; k < a.count; ++k) dot_group<1>(a, k, x, dots);
}

template <int kCount>
SAMELIGHT_INLINE void add_group(Columns a, int first, const double* weights, double* y) {
  const double* column = a[first];
  double factors[kCount];
  std::memcpy(factors, weights + first, sizeof(factors));
  for (int i = 0; i < a.rows; i += 4) {
    Quad sum = quad_at(y + i);
    for (int k = 0; k < kCount; ++k) sum += quad_at(column + k * a.stride + i) * factors[k];
    quad_at(y + i) = sum;
  }
}

SAMELIGHT_INLINE void add_columns_loop(const Columns& a, const double* weights, double* y) {
  int k = 0;
  for (; k + 4 <= a.count; k += 4) add_group<4>(a, k, weights, y);
  for (; k < a.count; ++k) add_group<1>(a, k, weights, y);
}

SAMELIGHT_INLINE void add_outer_loop(const Columns& columns, const double* x,
                                     const double* weights) {
  const Columns a = columns;                // a copy, which no store can change
  for (int k = a.count - 1; k >= 0; --k) {  // the last columns are the ones still in the cache
    const double weight = weights[k];
    for (int i = 0; i < a.rows; i += 4) quad_at(a[k] + i) += quad_at(x + i) * weight;
  }
}

SAMELIGHT_INLINE void rotate_columns_loop(const Columns& columns, double cosine, double sine) {
  const Columns a = columns;
  for (int i = 0; i < a.rows; i += 4) {
    const Quad first = quad_at(a[0] + i), second = quad_at(a[1] + i);
    quad_at(a[0] + i) = first * cosine + second * sine;
    quad_at(a[1] + i) = second * cosine - first * sine;
  }
}

SAMELIGHT_INLINE void multiply_panel_loop(std::span<const PanelRow> rows, const float* weights,
                                          float* out) {
  constexpr int kOctets = PanelRow::kLanes / 8;
  Octet sums[kOctets];
  const auto* octets = reinterpret_cast<const Octet*>(rows.data());
  for (int i = 0; i < kOctets; ++i) sums[i] = octets[i] * weights[0];
  for (std::size_t k = 1; k < rows.size(); ++k) {
    for (int i = 0; i < kOctets; ++i) sums[i] += octets[k * kOctets + i] * weights[k];
  }
  std::memcpy(out, sums, sizeof(sums));
}

}  // namespace samelight
