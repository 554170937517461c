#include "samelight/color/fixed_gain_field.h"

#include <utility>

namespace samelight {

FixedGainField::FixedGainField(const GainFieldStage& field, const Placement& placement,
                               std::ptrdiff_t width, const FixedKernels& kernels)
    : field_(field),
      placement_(placement),
      kernels_(kernels),
      channels_(field.is_gray() ? 1 : 3),
      steps_(std::max(field.levels - 1, 1)),
      terms_(field.columns * channels_ * FixedCell::kTerms * steps_ + FixedCell::kMargin),
      columns_(field, placement, width),
      across_(width + 2 * FixedCell::kMargin) {
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const float fraction = columns_.fractions[GainRow::kMargin + x];
    across_[FixedCell::kMargin + x] = to_fixed((2 * fraction - 1) * kFixedFactor);
  }
}

void FixedGainField::operator()(FixedRun& run, std::ptrdiff_t first, int count) {
  for_each_row_part(
      first, count, std::ssize(columns_.lefts), [&](auto left, auto y, int done, int length) {
        move_to_row(placement_.top + y);
        for (std::ptrdiff_t x = left, end; x < left + length; x = end) {
          const int column = columns_.lefts[x];
          end = std::min(left + length, columns_.ends[column]);
          const FixedCell cell{&terms_[column * channels_ * FixedCell::kTerms * steps_], channels_,
                               steps_, &across_[FixedCell::kMargin + x]};
          kernels_.apply_gains(cell, run, int(done + x - left), int(end - x));
        }
      });
}

Eigen::ArrayXf FixedGainField::terms_at(int row) const {
  Eigen::ArrayXf terms(std::ssize(terms_) - FixedCell::kMargin);
  float* cell = terms.data();
  for (int column = 0; column < field_.columns; ++column) {
    for (int c = 0; c < channels_; ++c, cell += FixedCell::kTerms * steps_) {
      for (int step = 0; step < steps_; ++step) {
        const auto quarter = [&](int across, int up) {
          return (field_.node(row, column + across, step + up)[c] - 1) * (kFixedFactor / 4);
        };
        const float left = quarter(0, 1) + quarter(0, 0), left_rise = quarter(0, 1) - quarter(0, 0);
        const float right = quarter(1, 1) + quarter(1, 0),
                    right_rise = quarter(1, 1) - quarter(1, 0);
        cell[step] = right + left;
        cell[steps_ + step] = right_rise + left_rise;
        cell[2 * steps_ + step] = right - left;
        cell[3 * steps_ + step] = right_rise - left_rise;
      }
    }
  }
  return terms;
}

void FixedGainField::move_to_row(std::ptrdiff_t y) {
  if (std::exchange(y_, y) == y) return;
  const auto [row, fraction] = locate_pixel(y, placement_.photo_height, field_.rows);
  if (std::exchange(row_, row) != row) {
    above_ = terms_at(row);
    rise_ = terms_at(row + 1) - above_;
  }
  kernels_.interpolate(above_.data(), rise_.data(), fraction, int(above_.size()), terms_.data());
}

}  // namespace samelight
