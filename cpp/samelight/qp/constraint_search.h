// The dense QP's constraints, and the search for the most violated one, by distance. The bounds on
// the variables are numbered first, and the rows after them.
#pragma once

#include "samelight/qp/sparse_rows.h"

namespace samelight {

struct Constraints {
  int variables = 0;
  SparseRows rows;
  std::vector<double> lower, upper;
  std::vector<double> scales;  // give each normal unit length
  bool has_bounds = false, has_equalities = false;

  int size() const { return int(lower.size()); }
};

class ConstraintSearch {
 public:
  // A constraint that is taken is passed over until it is released. At first none is.
  void reset(const Constraints& constraints);
  bool is_taken(int constraint) const { return is_taken_[constraint]; }
  void take(int constraint);
  void release(int constraint);

  // For each solve. A constraint that is missed by no more than `tolerance` counts as met.
  void start(double tolerance, bool reads_all_rows);

  // -1 if x meets them all.
  int most_violated(const Constraints& constraints, const double* x, const Kernels& kernels);

  // After x was found to meet them all: the most by which it misses one that is not taken.
  double largest_gap() const { return largest_gap_; }

  // For a solution at zero, where all of x is rounding: the size from which an entry is more.
  double least_terms() const { return 1e-10 * largest_x_; }

 private:
  struct Scan;

  std::vector<char> is_taken_;
  std::vector<int> suspects_;          // the rows that were violated when last looked at
  std::vector<int> waiting_, places_;  // the rows that are not taken, and where each is among them
  QuadBuffer values_;
  int variables_ = 0, suspect_count_ = 0;
  bool reads_all_rows_ = false;
  double tolerance_ = 0, largest_x_ = 0, largest_gap_ = 0;
  double last_worst_ = 0;  // the largest distance in the last scan of all rows
};

}  // namespace samelight
