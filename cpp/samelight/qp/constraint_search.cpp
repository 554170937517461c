#include "samelight/qp/constraint_search.h"

#include <cmath>
#include <numeric>

#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

constexpr double kRounding = 1e-14;  // relative to the numbers that were subtracted

// Reading every row is the larger part of an iteration once there are this many quads. Then the
// rows that were violated are tried first, and will do if one is this share as far off as the worst
// was.
constexpr std::size_t kQuadsWorthSuspects = 256;
constexpr double kStillBad = 0.6;

}  // namespace

struct ConstraintSearch::Scan {
  const Constraints& constraints;
  const double* x;
  double tolerance;
  double largest_entry;  // of x
  double least_terms;
  int worst = -1;
  double distance = 0, largest_gap = 0;

  SAMELIGHT_INLINE void consider(int index, double gap) {
    largest_gap = std::max(largest_gap, gap);
    const double scale = constraints.scales[index], away = gap * scale;
    // Of equals the first counts, in whatever order they are met.
    if (away >= distance && gap > tolerance && (away > distance || index < worst)) {
      const bool is_plain = away > 2 * kRounding * constraints.variables * largest_entry;
      if (is_plain || away > kRounding * (2 * terms_of(index) * scale + least_terms)) {
        worst = index, distance = away;
      }
    }
  }

  double terms_of(int index) const {
    if (index < constraints.variables) return std::abs(x[index]);
    const SparseQuads row = constraints.rows[index - constraints.variables];
    double terms = 0;
    for (int i = 0; i < 4 * row.count; ++i) {
      terms += std::abs(row.values[i] * x[row.offsets[i / 4] + i % 4]);
    }
    return terms;
  }
};

void ConstraintSearch::reset(const Constraints& constraints) {
  const int rows = constraints.rows.size();
  variables_ = constraints.variables;
  is_taken_.assign(constraints.size(), false);
  for (auto* each : {&waiting_, &places_, &suspects_}) each->resize(rows);
  std::iota(waiting_.begin(), waiting_.end(), 0);
  places_ = waiting_;
  values_.make_room(rows);
}

void ConstraintSearch::take(int constraint) {
  is_taken_[constraint] = true;
  if (constraint < variables_) return;
  const int place = places_[constraint - variables_];
  places_[waiting_[place] = waiting_.back()] = place;
  waiting_.pop_back();
}

void ConstraintSearch::release(int constraint) {
  is_taken_[constraint] = false;
  if (constraint < variables_) return;
  places_[constraint - variables_] = int(waiting_.size());
  waiting_.push_back(constraint - variables_);
}

void ConstraintSearch::start(double tolerance, bool reads_all_rows) {
  tolerance_ = tolerance, reads_all_rows_ = reads_all_rows, largest_x_ = 0;
  suspect_count_ = 0;
}

int ConstraintSearch::most_violated(const Constraints& constraints, const double* x,
                                    const Kernels& kernels) {
  return vectorised(kernels, [&]() SAMELIGHT_INLINED {
    const int variables = constraints.variables;
    const double largest_entry = largest(x, variables);
    largest_x_ = std::max(largest_x_, largest_entry);
    Scan scan{constraints, x, tolerance_, std::max(largest_entry, least_terms()), least_terms()};
    const char* const is_taken = is_taken_.data();
    const double *lower = constraints.lower.data(), *upper = constraints.upper.data();
    const auto gap_of = [&](int index, double value) SAMELIGHT_INLINED {
      return std::max(lower[index] - value, value - upper[index]);
    };
    for (int index = 0; constraints.has_bounds && index < variables; ++index) {
      const double gap = gap_of(index, x[index]);
      if (gap > 0 && !is_taken[index]) scan.consider(index, gap);
    }
    // Where reading the rows costs more than an iteration, a violated bound will do.
    if (scan.worst >= 0 && constraints.rows.quads() > std::size_t(variables) * variables)
      return scan.worst;
    // Keeps the violated ones. Which those are cannot be predicted, so they are gathered without a
    // branch, and only then compared.
    int* const suspects = suspects_.data();
    const auto sift = [&](const int* rows, int count) SAMELIGHT_INLINED {
      double* const values = values_.data();
      constraints.rows.multiply(x, count, [rows](int i) { return rows[i]; }, values);
      int kept = 0;
      for (int i = 0; i < count; ++i) {
        const int row = rows[i];
        const double gap = gap_of(variables + row, values[i]);
        suspects[kept] = row, values[kept] = gap;
        kept += (gap > 0) & !is_taken[variables + row];
      }
      for (int i = 0; i < kept; ++i) scan.consider(variables + suspects[i], values[i]);
      suspect_count_ = kept;
    };
    if (suspect_count_ > 0 && !reads_all_rows_ && constraints.rows.quads() >= kQuadsWorthSuspects) {
      sift(suspects, suspect_count_);
      if (scan.distance > kStillBad * last_worst_) return scan.worst;
    }
    sift(waiting_.data(), int(waiting_.size()));
    last_worst_ = scan.distance, largest_gap_ = scan.largest_gap;
    return scan.worst;
  });
}

}  // namespace samelight
