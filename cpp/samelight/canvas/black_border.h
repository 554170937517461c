// The black that a warp leaves around an image, which a correction must not lift.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace samelight {

// Pixels are contiguous and of any type. One is black if all its bytes are zero.
class BlackBorder {
 public:
  // `usable` holds 0 or 1 for each pixel.
  BlackBorder(std::span<const std::uint8_t> image, std::span<const std::uint8_t> usable) {
    const std::size_t step = image.size() / usable.size();
    for (std::size_t start = find(usable, 0, 0), end; start < usable.size();
         start = find(usable, end, 0)) {
      end = find(usable, start, 1);
      const auto outside = image.first(end * step);
      for (std::size_t at = start * step; (at = find(outside, at, 0)) < outside.size();) {
        const std::size_t first = (at + step - 1) / step * step;
        while (at < outside.size() && !outside[at]) ++at;
        if (first + step <= at) runs_.push_back({first, (at - first) / step * step});
      }
    }
  }

  // The image must be of the same size as the first.
  void restore(std::uint8_t* image) const {
    for (const Run& run : runs_) std::fill_n(image + run.first, run.length, 0);
  }

 private:
  struct Run {
    std::size_t first, length;  // in bytes
  };

  static std::size_t find(std::span<const std::uint8_t> bytes, std::size_t from, int value) {
    const void* found = std::memchr(bytes.data() + from, value, bytes.size() - from);
    return found ? static_cast<const std::uint8_t*>(found) - bytes.data() : bytes.size();
  }

  std::vector<Run> runs_;
};

}  // namespace samelight
