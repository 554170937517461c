#include "samelight/match/features/keypoints.h"

#include <algorithm>

#include "samelight/image/filters.h"

namespace samelight {
namespace {

constexpr int kMargin = 4;  // pixels: nearer the edge, most of a descriptor would be outside
constexpr float kBlobSigma = 1.2f;       // pixels: the smallest blobs that survive resampling
constexpr float kMinResponse = 0.01f;    // below this is rounding noise
constexpr int kSurroundings = 10;        // pixels: half a descriptor's width
constexpr float kQuietResponse = 0.05f;  // so that noise in a blank area does not rank first

Plane<float> hessian_response(const Plane<float>& gray) {
  const Plane<float> smooth = gaussian_blur(gray, kBlobSigma);
  const int width = gray.width();
  Plane<float> response(width, gray.height());
  for (int y = 1; y < gray.height() - 1; ++y) {
    const float *above = smooth.row(y - 1), *row = smooth.row(y), *below = smooth.row(y + 1);
    float* out = response.row(y);
    for (int x = 1; x < width - 1; ++x) {
      const float xx = row[x - 1] - 2 * row[x] + row[x + 1];
      const float yy = above[x] - 2 * row[x] + below[x];
      const float xy = 0.25f * (below[x + 1] - below[x - 1] - above[x + 1] + above[x - 1]);
      out[x] = std::abs(xx * yy - xy * xy);
    }
  }
  return response;
}

// The top of the parabola through three values, of which the middle one is the largest.
float peak_offset(float before, float peak, float after) {
  return 0.5f * (after - before) / (2 * peak - before - after);
}

}  // namespace

std::vector<Point> find_keypoints(const Plane<float>& gray, const Plane<std::uint8_t>& usable,
                                  int count) {
  struct Candidate {
    float rank;
    Point position;
  };
  const Plane<float> response = hessian_response(gray);
  const Plane<float> surroundings = box_blur(response, kSurroundings);
  std::vector<Candidate> candidates;
  for (int y = kMargin; y < gray.height() - kMargin; ++y) {
    const float *above = response.row(y - 1), *row = response.row(y), *below = response.row(y + 1);
    for (int x = kMargin; x < gray.width() - kMargin; ++x) {
      const float rival = std::max({kMinResponse, above[x - 1], above[x], above[x + 1], row[x - 1],
                                    row[x + 1], below[x - 1], below[x], below[x + 1]});
      if (row[x] <= rival || !usable(x, y)) continue;
      candidates.push_back({row[x] / std::sqrt(surroundings(x, y) + kQuietResponse),
                            {x + 0.5f + peak_offset(row[x - 1], row[x], row[x + 1]),
                             y + 0.5f + peak_offset(above[x], row[x], below[x])}});
    }
  }
  std::ranges::stable_sort(candidates, std::greater{}, &Candidate::rank);
  std::vector<Point> best(std::min<std::size_t>(count, candidates.size()));
  for (std::size_t i = 0; i < best.size(); ++i) best[i] = candidates[i].position;
  return best;
}

}  // namespace samelight
