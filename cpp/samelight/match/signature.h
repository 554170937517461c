// A whole photo's descriptors in 32 kB, to predict which photos will match: the aggregated
// selective match kernel (Tolias, Avrithis and Jégou 2013). Each visual word keeps the signs of its
// descriptors' summed residuals; two photos score the cubed correlations of the words they share.
#pragma once

#include "samelight/match/descriptors.h"

namespace samelight {

constexpr int kWords = 1024;

// Upright words, then turned ones. A word that the photo lacks is all zero.
using Signature = std::array<WordSigns, 2 * kWords>;

class Codebook {
 public:
  explicit Codebook(std::span<const DescriptorSet::Descriptor, kWords> centres);

  Signature signature_of(const Descriptors& descriptors) const;

 private:
  std::vector<DescriptorSet::Descriptor> centres_;
  DescriptorSet directions_;  // the centres at one length, so that the nearest has the largest dot
};

// From 0 to 1, for each pair of indices.
std::vector<float> similarities(std::span<const Signature> signatures,
                                std::span<const std::array<int, 2>> pairs);

// Up to `count` promising partners for each photo, in time N log N. Within a word, sorting by
// signs puts like descriptors side by side, and neighbours in that order vote for their photos.
std::vector<std::array<int, 2>> shortlist(std::span<const Signature> signatures, int count);

}  // namespace samelight
