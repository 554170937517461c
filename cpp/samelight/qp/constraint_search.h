// Finds the dense QP's most violated constraint, by distance. Reading all the normals is the larger
// part of an iteration, so they are screened in single precision, and those that might be the worst
// are measured again exactly.
#pragma once

#include "samelight/qp/dense_qp.h"

namespace samelight {

class ConstraintSearch {
 public:
  // A constraint that C'x misses by no more than `allowance` counts as met.
  ConstraintSearch(const DenseQp& problem, double allowance, const Kernels& kernels);

  // It is not looked at again until it is released. -1 if x meets all the constraints.
  int take_most_violated(const Eigen::VectorXd& x);
  void release(int constraint);

 private:
  void swap(int first, int second);

  const DenseQp& problem_;
  const Kernels& kernels_;
  int size_, waiting_;
  double allowance_, largest_x_ = 0;
  Eigen::VectorXd scales_;  // give each normal unit length

  // By place: the constraints that wait come first.
  Eigen::VectorXi constraints_;
  Eigen::VectorXd offsets_, distances_;
  std::vector<PanelRow> normals_;  // panels of `size_` rows, with a constraint to each lane
  Eigen::VectorXf x_, products_;
};

}  // namespace samelight
