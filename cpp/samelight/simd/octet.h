// Eight floats, in the widest registers of the function that uses them, as `Quad` is four doubles.
#pragma once

#include "samelight/simd/compiler.h"

namespace samelight {

#if defined(__GNUC__) || defined(__clang__)
typedef float Octet __attribute__((vector_size(32), may_alias));
#else
using Octet = Eigen::Array<float, 8, 1>;
#endif

// For arrays. A bare vector type loses its alignment where AVX is not enabled.
struct alignas(32) StoredOctet {
  Octet lanes;
};

}  // namespace samelight
