// A whole photo's descriptors in 32 kB, to predict which photos will match: the aggregated
// selective match kernel (Tolias, Avrithis and Jégou 2013). Each visual word keeps the signs of its
// descriptors' summed residuals; two photos score the cubed correlations of the words they share.
#pragma once

#include "samelight/match/features/descriptors.h"

namespace samelight {

constexpr int kWords = 1024;

// Upright words, then turned ones. A word that the photo lacks is all zero.
using Signature = std::array<WordSigns, 2 * kWords>;

class Codebook {
 public:
  explicit Codebook(std::span<const Descriptor, kWords> centres);

  Signature signature_of(const Descriptors& descriptors) const;

 private:
  std::vector<Descriptor> centres_;
  Codes codes_;  // of the centres
};

// Compares an album's signatures, which must outlive it. If `centred`, what a word's signs are on
// average in this album is taken away first, so that what all its photos show counts for nothing.
class WordKernel {
 public:
  WordKernel(std::span<const Signature> signatures, bool centred);

  // From 0 to 1.
  float operator()(int a, int b) const { return score(a, b) / (norms_[a] * norms_[b]); }

 private:
  float score(int a, int b) const;

  std::span<const Signature> signatures_;
  std::vector<std::array<WordFrame, 2 * kWords>> frames_;
  std::vector<float> norms_;
};

// Up to `count` promising partners for each photo, in time N log N. Within a word, sorting by
// signs puts like descriptors side by side, and neighbours in that order vote for their photos.
std::vector<std::array<int, 2>> shortlist(std::span<const Signature> signatures, int count);

}  // namespace samelight
