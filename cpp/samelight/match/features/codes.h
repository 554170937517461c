// What descriptors are compared by: their leading principal components, at one length. A quarter of
// the numbers find the same neighbours.
#pragma once

#include <vector>

#include "samelight/simd/kernels.h"

namespace samelight {

using Descriptor = std::array<std::uint8_t, kDescriptorSize>;
constexpr float kDescriptorLength = 175, kMaxDescriptorValue = 63;

class Codes {
 public:
  Codes() = default;

  // Descriptors of different `kinds` are never compared. Without any, all are of one kind.
  explicit Codes(std::span<const Descriptor> descriptors, std::span<const std::uint8_t> kinds = {});

  // The index of each descriptor's nearest among `others`, and of each of theirs among these, or
  // -1. It looks only at those whose first component is within `reach` standard deviations.
  std::array<std::vector<int>, 2> nearest(const Codes& others, float reach,
                                          const Kernels& kernels) const;

 private:
  // In the order of their keys: the kind, and then the first component.
  std::vector<CodeBlock> blocks_;
  std::vector<int> indices_;
  std::vector<std::array<float, 2>> keys_;  // the least and the greatest of each block
};

}  // namespace samelight
