// Lossless compression of a thumbnail, at a small part of the time that deflate takes.
//
// Red and blue are taken less green, and each row less the one above. Every eight of a channel's
// differences are then stored with as many bits as the largest of them needs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "samelight/image/plane.h"

namespace samelight {

constexpr int kMaxPackedSide = 4096;

// RGBA, with at most kMaxPackedSide pixels a side.
std::string pack_pixels(ImageView<const std::uint8_t> image);

// Nothing, if the data are not of that form. Any data are safe to read.
std::optional<Plane<Rgba8>> unpack_pixels(std::string_view data);

}  // namespace samelight
