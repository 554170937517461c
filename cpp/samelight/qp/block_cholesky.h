// A block-sparse Cholesky factor that follows the set of held variables. Holding or freeing one
// is a rank-one change along its path in the elimination tree (Davis and Hager 2005); when many
// change at once, the matrix is factorised again.
#pragma once

#include "samelight/qp/elimination.h"
#include "samelight/qp/free_system.h"
#include "samelight/simd/kernels.h"

namespace samelight {

class BlockCholesky final : public FreeSystem {
 public:
  // `matrix` must outlive this.
  BlockCholesky(const BlockMatrix& matrix, std::shared_ptr<const Elimination> plan,
                const Kernels& kernels);

  Vector solve(const Mask& held, const Vector& b, const Vector& guess) override;

 private:
  bool update_to(const Mask& held);
  void factorise(const Mask& held);
  void hold(int variable);
  bool free(int variable);
  bool add_rank_one(int column, double sign);
  void eliminate(int column, Vector& x) const;
  void push_down(int column, const BlockVector& solved, Vector& x) const;

  const BlockMatrix& matrix_;
  std::shared_ptr<const Elimination> plan_;
  const Kernels& kernels_;
  std::vector<std::vector<int>> edges_at_;
  std::vector<Block> factor_;
  Mask held_;    // empty while there is no valid factor
  Vector work_;  // in elimination order; zero between operations
};

}  // namespace samelight
