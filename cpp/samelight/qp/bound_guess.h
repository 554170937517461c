// Guesses which bounds of a QP will be active, by projected Gauss-Seidel on the problem without its
// rows. A sweep costs less than one step of the active-set method, and settles many bounds at once.
#pragma once

#include "samelight/qp/constraint_search.h"

namespace samelight {

// Leaves in `x` a point at those bounds, and in `gradient` the objective's gradient there. They
// must start as zero and the linear term.
void descend_within_bounds(const SparseRows& hessian, const double* diagonal,
                           const Constraints& constraints, double* x, double* gradient,
                           const Kernels& kernels);

}  // namespace samelight
