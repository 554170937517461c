// Finds where a JPEG file's compressed data ends, several times as fast as a regular expression.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace samelight {

// Inside compressed data 0xFF is followed by a stuffed zero, the temporary marker, a restart marker
// or more padding, and those do not count. It has no branches, so that a loop over it vectorises.
inline bool is_jpeg_marker(const char* bytes) {
  const auto code = static_cast<unsigned char>(bytes[1]);
  return (bytes[0] == '\xFF') & (code > 0x01) & ((code & 0xF8) != 0xD0) & (code != 0xFF);
}

// The place of the next marker's 0xFF, or -1.
inline std::ptrdiff_t find_jpeg_marker(std::string_view data, std::size_t start) {
  // A photo has a stuffed 0xFF every few hundred bytes, too often to stop at each.
  constexpr std::size_t kBlock = 256;
  std::size_t at = std::min(start, data.size());
  for (; at + kBlock < data.size(); at += kBlock) {
    unsigned char found = 0;
    for (std::size_t i = 0; i < kBlock; ++i) found |= is_jpeg_marker(&data[at + i]);
    if (found) break;
  }
  for (; at + 1 < data.size(); ++at) {
    if (is_jpeg_marker(&data[at])) return std::ptrdiff_t(at);
  }
  return -1;
}

}  // namespace samelight
