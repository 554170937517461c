// Finds where a JPEG file's compressed data ends, several times as fast as a regular expression.
#pragma once

#include <cstddef>
#include <string_view>

namespace samelight {

// The place of the next marker's 0xFF, or -1. Inside compressed data 0xFF is followed by a stuffed
// zero, the temporary marker, a restart marker or more padding, and those do not count.
inline std::ptrdiff_t find_jpeg_marker(std::string_view data, std::size_t start) {
  for (std::size_t at = start; (at = data.find('\xFF', at)) != data.npos && at + 1 < data.size();
       ++at) {
    const auto code = static_cast<unsigned char>(data[at + 1]);
    if (code > 0x01 && (code < 0xD0 || code > 0xD7) && code != 0xFF) return std::ptrdiff_t(at);
  }
  return -1;
}

}  // namespace samelight
