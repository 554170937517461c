#include "samelight/canvas/registration.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace samelight {
namespace {

using Edge = EdgePyramid::Edge;

constexpr float kDark = 0.05f;       // added to tones, so that noise in shadows makes no edges
constexpr float kFaintEdge = 0.02f;  // a relative step below which an edge counts less and less
constexpr float kUnit = 63;  // of an edge: the products of a row of a million pixels fit in 32 bits
constexpr int kLeastSide = 4;              // cells, of a level or a window
constexpr double kLeastCorrelation = 0.2;  // unrelated edges stay well below it
constexpr double kLeastGain = 1.1;  // over the guess: along one straight edge, all are as good
// In the place of a tone. Every mean that takes it in is negative too.
constexpr float kUnusable = -1e30f;

template <class Pixel, class Tone>
Plane<float> halved(const Plane<Pixel>& image, Tone tone) {
  Plane<float> half(image.width() / 2, image.height() / 2);
  for (int y = 0, width = half.width(); y < half.height(); ++y) {
    const Pixel *above = image.row(2 * y), *below = image.row(2 * y + 1);
    float* out = half.row(y);
    for (int x = 0; x < width; ++x) {
      out[x] = tone(above[2 * x], above[2 * x + 1], below[2 * x], below[2 * x + 1]);
    }
  }
  return half;
}

Plane<Edge> edges_of(const Plane<float>& tones) {
  Plane<Edge> edges(tones.width() - 1, tones.height() - 1);
  const int width = edges.width();
  Eigen::ArrayXf across(width), down(width), scale(width);
  for (int y = 0; y < edges.height(); ++y) {
    const auto at = [&](int right, int below) {
      return Eigen::ArrayXf::Map(tones.row(y + below) + right, width);
    };
    across = at(1, 0).max(0) - at(0, 0).max(0);
    down = at(0, 1).max(0) - at(0, 0).max(0);
    // Tones are kDark at least, so this is kUnit where all three are usable, and else 0.
    scale = (at(0, 0).min(at(1, 0)).min(at(0, 1)).max(0) * (kUnit / kDark)).min(kUnit);
    scale /= across.abs() + down.abs() + kFaintEdge * at(0, 0).max(kDark);
    Edge* out = edges.row(y);
    for (int x = 0; x < width; ++x) {
      out[x] = {std::int16_t(across[x] * scale[x]), std::int16_t(down[x] * scale[x])};
    }
  }
  return edges;
}

// Σ a(p) · b(p + offset), over those p of the window that both have.
double correlation(const Plane<Edge>& a, const Plane<Edge>& b, const Box& window,
                   const Place& offset) {
  const Box box = inside(inside(window, a), b, offset);
  const int count = 2 * box.size().x();
  std::int64_t total = 0;
  for (int y = box.start.y(); count && y < box.end.y(); ++y) {
    const auto* first = reinterpret_cast<const std::int16_t*>(&a(box.start.x(), y));
    const auto* second =
        reinterpret_cast<const std::int16_t*>(&b(box.start.x() + offset.x(), y + offset.y()));
    std::uint32_t sum = 0;
    for (int i = 0; i < count; ++i) sum += std::uint32_t(first[i] * second[i]);
    total += std::int32_t(sum);
  }
  return double(total);
}

struct Peak {
  Place offset;
  double score = -std::numeric_limits<double>::infinity();
};

// Among the offsets from `least` to `most`.
Peak highest(const Plane<Edge>& a, const Plane<Edge>& b, const Box& window, const Place& least,
             const Place& most) {
  Peak peak{least};
  for (int y = least.y(); y <= most.y(); ++y) {
    for (int x = least.x(); x <= most.x(); ++x) {
      const double score = correlation(a, b, window, {x, y});
      if (score > peak.score) peak = {{x, y}, score};
    }
  }
  return peak;
}

// In cells: the tip of the symmetric tent through the peak and its neighbours, along each axis.
Eigen::Array2d summit(const Plane<Edge>& a, const Plane<Edge>& b, const Box& window,
                      const Peak& peak) {
  Eigen::Array2d top = peak.offset.cast<double>();
  for (int axis = 0; axis < 2; ++axis) {
    const Place step(axis == 0, axis == 1);
    const double before = correlation(a, b, window, peak.offset - step),
                 after = correlation(a, b, window, peak.offset + step);
    const double slope = peak.score - std::min(before, after);
    if (slope > 0) top[axis] += std::clamp((after - before) / (2 * slope), -0.5, 0.5);
  }
  return top;
}

int side_at(int level) { return 2 << level; }

Box in_cells(const Box& box, int level) {
  return {box.start / side_at(level), box.end / side_at(level)};
}

}  // namespace

EdgePyramid::EdgePyramid(const Plane<Rgba8>& image) {
  Plane<float> tones = halved(image, [](const auto&... pixels) {
    const int sum = ((pixels[0] + pixels[1] + pixels[2]) + ...);
    return kDark + float(sum) * (1 / (12 * 255.0f)) + ((pixels[3] & ...) == 255 ? 0 : kUnusable);
  });
  while (std::min(tones.width(), tones.height()) >= kLeastSide) {
    levels_.push_back(edges_of(tones));
    tones = halved(tones, [](auto... four) { return (four + ...) / 4; });
  }
}

Place best_offset(const EdgePyramid& a, const EdgePyramid& b, const Box& window, const Place& guess,
                  const ShiftSearch& search) {
  const auto has_room = [&](int level) {
    return level < std::min(a.levels(), b.levels()) &&
           in_cells(window, level).size().minCoeff() >= kLeastSide;
  };
  if (!has_room(0)) return guess;
  const auto level_with = [&](int cells) {
    int level = 0;
    while (in_cells(window, level).area() > cells && has_room(level + 1)) ++level;
    return level;
  };
  const auto guess_at = [&](int level) -> Eigen::Array2d {
    return guess.cast<double>() / side_at(level);
  };

  int level = level_with(search.coarse_cells);
  Box cells = in_cells(window, level);
  const Place centre = guess_at(level).round().cast<int>();
  const Place reach = (cells.size() / 2).min(search.reach);
  Peak peak = highest(a[level], b[level], cells, centre - reach, centre + reach);
  for (const int finest = level_with(search.fine_cells); level > finest;) {
    cells = in_cells(window, --level);
    peak = highest(a[level], b[level], cells, 2 * peak.offset - 1, 2 * peak.offset + 1);
  }

  const Plane<Edge>& first = a[level];
  const Plane<Edge>& second = b[level];
  const Peak guessed = highest(first, second, cells, guess_at(level).floor().cast<int>(),
                               guess_at(level).ceil().cast<int>());
  if (peak.score <= kLeastGain * guessed.score) return guess;
  const Box moved{cells.start + peak.offset, cells.end + peak.offset};
  const double perfect = std::sqrt(correlation(first, first, cells, Place::Zero()) *
                                   correlation(second, second, moved, Place::Zero()));
  if (peak.score <= kLeastCorrelation * perfect) return guess;
  return (summit(first, second, cells, peak) * side_at(level)).round().cast<int>();
}

}  // namespace samelight
