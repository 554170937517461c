#include "samelight/qp/bound_guess.h"

#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

// A wrong guess costs an inverse, so a larger problem gets more sweeps: in all, and in a row that
// change no bound.
int most_sweeps(int variables) { return 5 + variables / 20; }
int quiet_sweeps(int variables) { return 1 + variables / 64; }

}  // namespace

void descend_within_bounds(const SparseRows& hessian, const double* diagonal,
                           const Constraints& constraints, double* x, double* gradient,
                           const Kernels& kernels) {
  const int size = constraints.variables;
  const double *lower = constraints.lower.data(), *upper = constraints.upper.data();
  vectorised(kernels, [&]() SAMELIGHT_INLINED {
    for (int sweep = 0, quiet = 0; sweep < most_sweeps(size) && quiet < quiet_sweeps(size);
         ++sweep) {
      bool has_changed = sweep == 0;
      for (int i = 0; i < size; ++i) {
        const double old = x[i], free = old - gradient[i] * (1 / diagonal[i]);
        const double next = x[i] = std::min(std::max(free, lower[i]), upper[i]);
        if (next == old) continue;
        has_changed |= (next != free) | (old == lower[i]) | (old == upper[i]);
        add_scaled(hessian[i], next - old, gradient);
      }
      quiet = has_changed ? 0 : quiet + 1;
    }
  });
}

}  // namespace samelight
