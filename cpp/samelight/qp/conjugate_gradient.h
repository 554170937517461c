// For graphs whose factor would fill in: conjugate gradients, preconditioned by the diagonal
// blocks. Such graphs are well connected, which is just when this converges quickly.
#pragma once

#include "samelight/qp/free_system.h"

namespace samelight {

class ConjugateGradient final : public FreeSystem {
 public:
  // `matrix` must outlive this.
  explicit ConjugateGradient(const BlockMatrix& matrix) : matrix_(matrix) {}

  Vector solve(const Mask& held, const Vector& b, const Vector& guess) override;

 private:
  const BlockMatrix& matrix_;
};

}  // namespace samelight
