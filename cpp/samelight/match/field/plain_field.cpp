#include "samelight/match/field/plain_field.h"

#include <algorithm>
#include <limits>

namespace samelight {
namespace {

using Bytes = ImageView<const std::uint8_t>;

// A hash rather than a sequence, so that a draw does not depend on the order of the visits.
std::uint32_t scrambled(std::uint32_t value) {
  value = (value ^ value >> 16) * 0x9E3779B1u;
  value = (value ^ value >> 15) * 0x9E3779B1u;
  return value ^ value >> 16;
}

int drawn_below(int limit, std::uint32_t bits) { return int(std::uint64_t(bits) * limit >> 32); }

class PatchDistance {
 public:
  PatchDistance(Bytes a, Bytes b, int side)
      : a_(a), b_(b), side_(side), length_(side * a.channels) {
    std::fill_n(mask_, (length_ - 1) % kChunk + 1, -1);
  }

  // Gives up, with a sum of at least `limit`, once that is certain.
  int operator()(int x, int y, int u, int v, int limit) const {
    const std::uint8_t *first = a_.row(y) + x * a_.channels, *second = b_.row(v) + u * b_.channels;
    const std::ptrdiff_t step_a = a_.width * a_.channels, step_b = b_.width * b_.channels;
    int total = 0;
    for (int row = 0; row < side_ && total < limit; ++row) {
      total += row_distance(first + row * step_a, second + row * step_b);
    }
    return total;
  }

 private:
  static constexpr int kChunk = 32;

  // A chunk of fixed length becomes a few vector instructions. It may read past the patch, though
  // not past the image.
  int row_distance(const std::uint8_t* first, const std::uint8_t* second) const {
    const bool is_safe = a_.row(a_.height) - first >= length_ + kChunk &&
                         b_.row(b_.height) - second >= length_ + kChunk;
    const int plain = is_safe ? (length_ - 1) / kChunk * kChunk : length_;
    int total = 0;
    for (int i = 0; i < plain; ++i) total += (first[i] - second[i]) * (first[i] - second[i]);
    if (!is_safe) return total;
    for (int i = 0; i < kChunk; ++i) {
      const auto difference = std::int16_t((first[plain + i] - second[plain + i]) & mask_[i]);
      total += difference * difference;
    }
    return total;
  }

  Bytes a_, b_;
  int side_, length_;
  std::int16_t mask_[kChunk] = {};
};

}  // namespace

void find_plain_field(Bytes a, Bytes b, const PlainFieldOptions& options, Neighbour* field) {
  const int margin = options.patch_size - 1;
  const int width = int(a.width) - margin, height = int(a.height) - margin;
  const int columns = int(b.width) - margin, rows = int(b.height) - margin;
  const PatchDistance distance(a, b, options.patch_size);

  // Sweep 0 is the random start. The others alternate in direction.
  for (int sweep = 0; sweep <= options.sweeps; ++sweep) {
    const std::uint32_t salt = scrambled(scrambled(options.seed) + sweep);
    const int step = sweep % 2 ? 1 : -1;
    for (int visit = 0; visit < width * height; ++visit) {
      const int index = step > 0 ? visit : width * height - 1 - visit;
      const int x = index % width, y = index / width;
      std::uint32_t counter = salt + 64u * index;
      Neighbour best = sweep ? field[index] : Neighbour{-1, -1, std::numeric_limits<int>::max()};
      const auto offer = [&](int u, int v) {
        if (u == best.x && v == best.y) return;
        const int found = distance(x, y, u, v, best.distance);
        if (found < best.distance) best = {u, v, found};
      };
      const auto around = [&](int centre, int radius, int size) {
        const int low = std::max(centre - radius, 0), high = std::min(centre + radius + 1, size);
        return low + drawn_below(high - low, scrambled(++counter));
      };
      if (sweep && visit % width) {
        offer(std::clamp(field[index - step].x + step, 0, columns - 1), field[index - step].y);
      }
      if (sweep && visit >= width) {
        const Neighbour& above = field[index - step * width];
        offer(above.x, std::clamp(above.y + step, 0, rows - 1));
      }
      for (int radius = std::max(columns, rows); radius > 0; radius = sweep ? radius / 2 : 0) {
        const int u = around(best.x, radius, columns);
        offer(u, around(best.y, radius, rows));
      }
      field[index] = best;
    }
  }
}

}  // namespace samelight
