#include "samelight/image/packing.h"

#include <bit>
#include <cstring>

namespace samelight {
namespace {

using Byte = std::uint8_t;
using Block = std::uint64_t;  // eight differences
using Sides = std::array<std::uint16_t, 2>;
static_assert(std::endian::native == std::endian::little);

constexpr Block kLowBytes = 0x00FF00FF00FF00FF, kLowPairs = 0x0000FFFF0000FFFF;
constexpr Block kLowHalf = 0xFFFFFFFF;

// The data are the sides, four bits for each block that give its depth, and the blocks.
struct Layout {
  explicit Layout(const Sides& sides)
      : width(sides[0]),
        height(sides[1]),
        stride((width + 7) / 8 * 8),
        header(sizeof(Sides) + std::size_t(height) * stride / 4) {}
  int width, height;
  int stride;  // of one channel of a row
  std::size_t header;
};

// Small differences of either sign become small numbers.
constexpr Byte folded(Byte difference) { return Byte(difference << 1 ^ -(difference >> 7)); }
constexpr Byte unfolded(Byte code) { return Byte(code >> 1 ^ -(code & 1)); }

int depth_of(Block block) {
  for (int shift : {32, 16, 8}) block |= block >> shift;
  return int(std::bit_width(2 * (block & 0xFF) + 1)) - 1;
}

// Closes the gaps between the bytes' low `depth` bits, which leaves `depth` bytes.
Block squeezed(Block block, int depth) {
  block = (block & kLowBytes) | (block >> 8 & kLowBytes) << depth;
  block = (block & kLowPairs) | (block >> 16 & kLowPairs) << 2 * depth;
  return (block & kLowHalf) | (block >> 32) << 4 * depth;
}

Block widened(Block block, int depth) {
  const auto split = [&](int bits, int shift, Block starts) {
    const Block mask = ((Block{1} << bits) - 1) * starts;
    block = (block & mask) | (block >> bits & mask) << shift;
  };
  split(4 * depth, 32, 1);
  split(2 * depth, 16, 0x0000000100000001);
  split(depth, 8, 0x0001000100010001);
  return block;
}

void split_channels(const Byte* __restrict pixels, int width, int stride, Byte* __restrict row) {
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const Byte green = pixels[4 * x + 1];
    row[x] = Byte(pixels[4 * x] - green);
    row[x + stride] = green;
    row[x + 2 * stride] = Byte(pixels[4 * x + 2] - green);
    row[x + 3 * stride] = pixels[4 * x + 3];
  }
}

void merge_channels(const Byte* __restrict row, int width, int stride, Rgba8* __restrict pixels) {
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const Byte green = row[x + stride];
    pixels[x][0] = Byte(row[x] + green);
    pixels[x][1] = green;
    pixels[x][2] = Byte(row[x + 2 * stride] + green);
    pixels[x][3] = row[x + 3 * stride];
  }
}

}  // namespace

std::string pack_pixels(ImageView<const std::uint8_t> image) {
  const Sides sides{std::uint16_t(image.width), std::uint16_t(image.height)};
  const auto [width, height, stride, header] = Layout(sides);
  std::string data(header, 0);
  data.reserve(header + std::size_t(4) * stride * height);
  std::memcpy(data.data(), &sides, sizeof sides);
  std::vector<Byte> rows(12 * stride);
  Byte *above = rows.data(), *row = above + 4 * stride, *const blocks = row + 4 * stride;
  for (int y = 0; y < height; ++y, std::swap(above, row)) {
    split_channels(image.row(y), width, stride, row);
    for (int i = 0; i < 4 * stride; ++i) above[i] = folded(Byte(row[i] - above[i]));
    char* depths = &data[sizeof sides + std::size_t(y) * stride / 4];
    Byte* end = blocks;
    for (int i = 0; i < 4 * stride; i += 16) {
      Block two[2];
      std::memcpy(two, above + i, sizeof two);
      *depths++ = char(depth_of(two[0]) | depth_of(two[1]) << 4);
      for (Block block : two) {
        const int depth = depth_of(block);
        block = squeezed(block, depth);
        std::memcpy(end, &block, sizeof block);
        end += depth;
      }
    }
    data.append(reinterpret_cast<const char*>(blocks), end - blocks);
  }
  return data;
}

std::optional<Plane<Rgba8>> unpack_pixels(std::string_view data) {
  Sides sides;
  if (data.size() < sizeof sides) return {};
  std::memcpy(&sides, data.data(), sizeof sides);
  const auto [width, height, stride, header] = Layout(sides);
  if (!width || !height || width > kMaxPackedSide || height > kMaxPackedSide) return {};
  if (data.size() < header) return {};
  const char* depths = data.data() + sizeof sides;
  data.remove_prefix(header);
  Plane<Rgba8> pixels(width, height);
  std::vector<Byte> rows(8 * stride);
  Byte *const row = rows.data(), *const codes = row + 4 * stride;
  for (int y = 0; y < height; ++y, depths += stride / 4) {
    for (int i = 0; i < stride / 2; ++i) {
      const int depth = depths[i / 2] >> i % 2 * 4 & 15;
      if (depth > 8 || depth > std::ssize(data)) return {};
      Block block = 0;
      if (data.size() >= sizeof block) {
        std::memcpy(&block, data.data(), sizeof block);  // a fixed size is one load
      } else {
        std::memcpy(&block, data.data(), data.size());
      }
      data.remove_prefix(depth);
      block = widened(block, depth);
      std::memcpy(codes + 8 * i, &block, sizeof block);
    }
    for (int i = 0; i < 4 * stride; ++i) row[i] += unfolded(codes[i]);
    merge_channels(row, width, stride, pixels.row(y));
  }
  if (!data.empty()) return {};
  return pixels;
}

}  // namespace samelight
