#include "samelight/qp/constraint_search.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace samelight {
namespace {

constexpr int kLanes = PanelRow::kLanes;
constexpr double kTolerance = 1e-14;  // relative to the numbers that were subtracted

int panels_for(int count) { return (count + kLanes - 1) / kLanes; }

}  // namespace

ConstraintSearch::ConstraintSearch(const DenseQp& problem, double allowance, const Kernels& kernels)
    : problem_(problem),
      kernels_(kernels),
      size_(int(problem.a.size())),
      waiting_(int(problem.b.size())),
      allowance_(allowance),
      scales_(Eigen::VectorXd::Zero(waiting_)),
      constraints_(Eigen::VectorXi::LinSpaced(waiting_, 0, waiting_ - 1)),
      distances_(waiting_),
      normals_(std::size_t(panels_for(waiting_)) * size_),
      products_(panels_for(waiting_) * kLanes) {
  for (const auto& row : problem.c.rowwise()) scales_ += row.transpose().cwiseAbs2();
  scales_ = (scales_.array() > 0).select(scales_.cwiseSqrt().cwiseInverse(), 1);
  offsets_ = scales_.cwiseProduct(problem.b);
  for (int k = 0; k < size_; ++k) {
    const double* row = problem.c.row(k).data();
    for (int first = 0; first < waiting_; first += kLanes) {
      float* lanes = normals_[std::size_t(first / kLanes) * size_ + k].lanes;
      const int count = std::min(kLanes, waiting_ - first);
      for (int i = 0; i < count; ++i) lanes[i] = float(row[first + i] * scales_[first + i]);
    }
  }
}

int ConstraintSearch::take_most_violated(const Eigen::VectorXd& x) {
  if (waiting_ == 0) return -1;
  const double length = std::max(x.norm(), 1e-150);
  largest_x_ = std::max(largest_x_, length);
  x_ = (x * (1 / length)).cast<float>();
  for (int panel = 0; panel < panels_for(waiting_); ++panel) {
    kernels_.multiply_panel(std::span(normals_).subspan(std::size_t(panel) * size_, size_),
                            x_.data(), &products_[panel * kLanes]);
  }
  auto distances = distances_.head(waiting_);
  for (int i = 0, count = waiting_; i < count; ++i)
    distances[i] = products_[i] * length - offsets_[i];
  for (int i = 0; problem_.equalities > 0 && i < waiting_; ++i) {
    if (constraints_[i] < problem_.equalities) distances[i] = -std::abs(distances[i]);
  }

  const double rounding = (size_ + 2) * double(std::numeric_limits<float>::epsilon()) * length;
  const double suspect = std::min(distances.minCoeff(), 0.0) + rounding;
  int worst = -1;
  double furthest = 0;
  for (int i = 0; i < waiting_; ++i) {
    if (!(distances[i] <= suspect)) continue;
    const int p = constraints_[i];
    const double slack = (problem_.c.col(p).dot(x) - problem_.b[p]) * scales_[p];
    const double gap = p < problem_.equalities ? std::abs(slack) : -slack;
    if (gap < furthest || gap <= allowance_ * scales_[p]) continue;
    const double terms = problem_.c.col(p).cwiseProduct(x).lpNorm<1>() * scales_[p];
    // The last part is for a solution at zero, where all the terms are rounding errors.
    if (!(gap > kTolerance * (terms + std::abs(offsets_[i]) + 1e-10 * largest_x_))) continue;
    if (gap > furthest || p < constraints_[worst]) {
      worst = i;
      furthest = gap;
    }
  }
  if (worst < 0) return -1;
  swap(worst, --waiting_);
  return constraints_[waiting_];
}

void ConstraintSearch::release(int constraint) {
  const auto place = std::find(constraints_.begin() + waiting_, constraints_.end(), constraint);
  swap(int(place - constraints_.begin()), waiting_++);
}

void ConstraintSearch::swap(int first, int second) {
  PanelRow* a = &normals_[std::size_t(first / kLanes) * size_];
  PanelRow* b = &normals_[std::size_t(second / kLanes) * size_];
  for (int k = 0; k < size_; ++k)
    std::swap(a[k].lanes[first % kLanes], b[k].lanes[second % kLanes]);
  std::swap(constraints_[first], constraints_[second]);
  std::swap(offsets_[first], offsets_[second]);
}

}  // namespace samelight
