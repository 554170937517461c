// The geometry of the matcher: pyramid levels, points and local affine maps.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace samelight {

// Pyramid level n is 2^(n/2) times smaller than level 0, which is at the working size.
constexpr int kLevels = 7;

// What to multiply a coordinate by to go `levels` levels down the pyramid (up, if negative).
constexpr float level_scale(int levels) {
  const float halved = std::bit_cast<float>((127 - (levels >> 1)) << 23);
  return levels % 2 ? halved * 0.70710678f : halved;
}

struct Point {
  float x, y;
};

constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
constexpr Point operator*(float factor, Point a) { return {factor * a.x, factor * a.y}; }
constexpr float squared_length(Point a) { return a.x * a.x + a.y * a.y; }

// A local affine map: where a source point lands in the target, and where unit steps from it go.
struct Warp {
  Point centre;
  Point right;
  Point down;

  Point step(Point offset) const { return offset.x * right + offset.y * down; }
  Point at(Point offset) const { return centre + step(offset); }
  Warp moved(Point offset) const { return {at(offset), right, down}; }
  float determinant() const { return right.x * down.y - right.y * down.x; }

  // How many levels down the target's pyramid a pixel is as large as a source pixel: log2(det).
  int level_shift() const {
    return (std::bit_cast<std::int32_t>(determinant() * 1.41421356f) >> 23 & 255) - 127;
  }
};

// Whether `point` is within `distance` source pixels of the warp's centre.
inline bool lands_near(const Warp& warp, Point point, float distance) {
  return squared_length(warp.centre - point) < distance * distance * warp.determinant();
}

}  // namespace samelight
