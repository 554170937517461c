#include "samelight/match/features/keypoints.h"

#include <algorithm>

#include "samelight/image/filters.h"
#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

constexpr int kMargin = 4;  // pixels: nearer the edge, most of a descriptor would be outside
constexpr float kBlobSigma = 1.2f;       // pixels: the smallest blobs that survive resampling
constexpr float kMinResponse = 0.01f;    // below this is rounding noise
constexpr int kSurroundings = 10;        // pixels: half a descriptor's width
constexpr float kQuietResponse = 0.05f;  // so that noise in a blank area does not rank first

struct Hessian {
  float determinant, trace;
};

Hessian hessian_at(const float* pixel, int width) {
  const float *above = pixel - width, *below = pixel + width;
  const float xx = pixel[-1] - 2 * pixel[0] + pixel[1], yy = above[0] - 2 * pixel[0] + below[0];
  const float xy = 0.25f * (below[1] - below[-1] - above[1] + above[-1]);
  return {xx * yy - xy * xy, xx + yy};
}

Plane<float> hessian_response(const Plane<float>& smooth) {
  const int width = smooth.width();
  Plane<float> response(width, smooth.height());
  for (int y = 1; y < smooth.height() - 1; ++y) {
    const float* row = smooth.row(y);
    float* out = response.row(y);
    for (int x = 1; x < width - 1; ++x) out[x] = std::abs(hessian_at(row + x, width).determinant);
  }
  return response;
}

// The top of the parabola through three values, of which the middle one is the largest.
float peak_offset(float before, float peak, float after) {
  return 0.5f * (after - before) / (2 * peak - before - after);
}

struct Candidate {
  float rank;
  int pixel;

  bool operator<(const Candidate& other) const {
    return rank != other.rank ? rank > other.rank : pixel < other.pixel;
  }
};

std::vector<Candidate> local_maxima(const Plane<float>& response,
                                    const Plane<std::uint8_t>& usable) {
  const int width = response.width();
  const Plane<float> surroundings = box_blur(response, kSurroundings);
  std::vector<Candidate> candidates;
  std::vector<int> is_peak(width), columns(width);
  for (int y = kMargin; y < response.height() - kMargin; ++y) {
    const float *above = response.row(y - 1), *row = response.row(y), *below = response.row(y + 1);
    for (int x = kMargin; x < width - kMargin; ++x) {
      const auto most = [x](const float* line) { return std::max(line[x - 1], line[x + 1]); };
      is_peak[x] = row[x] > std::max(std::max(std::max(most(above), most(below)), most(row)),
                                     std::max(std::max(above[x], below[x]), float{kMinResponse}));
    }
    int found = 0;  // without a branch, which could not be predicted
    for (int x = kMargin; x < width - kMargin; ++x) columns[found] = x, found += is_peak[x];
    for (const int x : std::span(columns).first(found)) {
      if (usable(x, y))
        candidates.push_back(
            {row[x] / std::sqrt(surroundings(x, y) + kQuietResponse), y * width + x});
    }
  }
  return candidates;
}

}  // namespace

std::vector<Blob> find_keypoints(const Plane<float>& gray, const Plane<std::uint8_t>& usable,
                                 int count) {
  if (count == 0) return {};
  const Plane<float> smooth = gaussian_blur(gray, kBlobSigma);
  Plane<float> response;
  std::vector<Candidate> candidates = vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
    return local_maxima(response = hessian_response(smooth), usable);
  });
  std::vector<Candidate> ranked = candidates;
  if (count < std::ssize(candidates)) {
    std::nth_element(ranked.begin(), ranked.begin() + count, ranked.end());
    std::erase_if(candidates, [&](const Candidate& each) { return !(each < ranked[count]); });
  }
  std::vector<Blob> blobs;
  for (const auto [rank, pixel] : candidates) {
    const int x = pixel % gray.width(), y = pixel / gray.width();
    const float peak = response[pixel];
    const Point offset{peak_offset(response(x - 1, y), peak, response(x + 1, y)),
                       peak_offset(response(x, y - 1), peak, response(x, y + 1))};
    const auto [determinant, trace] = hessian_at(&smooth[pixel], gray.width());
    blobs.push_back(
        {Point{float(x) + 0.5f, float(y) + 0.5f} + offset, determinant < 0 ? Blob::kSaddle
                                                           : trace > 0     ? Blob::kDark
                                                                           : Blob::kBright});
  }
  return blobs;
}

}  // namespace samelight
