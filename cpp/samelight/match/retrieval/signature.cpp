#include "samelight/match/retrieval/signature.h"

#include <algorithm>
#include <bit>

namespace samelight {

Codebook::Codebook(std::span<const DescriptorSet::Descriptor, kWords> centres)
    : centres_(centres.begin(), centres.end()) {
  for (DescriptorSet::Descriptor centre : centres) {
    float squares = 1e-9f;
    for (float value : centre) squares += value * value;
    for (std::uint8_t& value : centre) {
      value = std::uint8_t(
          std::min(kDescriptorLength * value / std::sqrt(squares) + 0.5f, kMaxDescriptorValue));
    }
    directions_.add({}, centre);
  }
}

Signature Codebook::signature_of(const Descriptors& descriptors) const {
  Signature signature{};
  WordSigns* signs = signature.data();
  for (const DescriptorSet* set : {&descriptors.upright, &descriptors.turned}) {
    std::vector<RankedIndex> words(set->blocks().size() * DescriptorBlock::kCount), unused(kWords);
    best_kernels().find_nearest(set->blocks(), directions_.blocks(), words.data(), unused.data());
    std::vector<std::array<int, kDescriptorSize>> residuals(kWords);
    for (int i = 0; i < int(set->keypoints().size()); ++i) {
      const int word = words[i] & 0xFFFF;
      const DescriptorSet::Descriptor descriptor = set->descriptor(i);
      for (int k = 0; k < kDescriptorSize; ++k)
        residuals[word][k] += descriptor[k] - centres_[word][k];
    }
    for (const auto& residual : residuals) {
      // Neighbouring values are alike. Spreading them out makes any few bits a good hash.
      for (int k = 0; k < kDescriptorSize; ++k) {
        // 37 has no factor in common with 128, so each value is taken once.
        (*signs)[k / 64] |= std::uint64_t(residual[k * 37 % kDescriptorSize] > 0) << k % 64;
      }
      ++signs;
    }
  }
  return signature;
}

// With m the mean of the signs, (a - m).(b - m) = a.b - (a.m - m.m / 2) - (b.m - m.m / 2).
WordKernel::WordKernel(std::span<const Signature> signatures, bool centred)
    : signatures_(signatures), frames_(signatures.size()) {
  constexpr float kPriorPhotos = 3;  // with signs of zero, which shrink a rare word's mean
  constexpr int kBytes = kDescriptorSize / 8;
  const auto byte_of = [](const WordSigns& signs, int k) {
    return signs[k / 8] >> 8 * (k % 8) & 255;
  };
  const auto sign_of = [](int byte, int bit) { return float(byte >> bit & 1) * 2 - 1; };
  for (int word = 0; word < 2 * kWords; ++word) {
    float count = kPriorPhotos;
    int seen[kBytes][256] = {};
    for (const Signature& signature : signatures) {
      if (!centred || !(signature[word][0] | signature[word][1])) continue;
      ++count;
      for (int k = 0; k < kBytes; ++k) ++seen[k][byte_of(signature[word], k)];
    }
    float along_mean[kBytes][256] = {}, mean_squared = 0;
    for (int k = 0; centred && k < kBytes; ++k) {
      for (int bit = 0; bit < 8; ++bit) {
        int ones = 0;
        for (int byte = 0; byte < 256; ++byte) ones += seen[k][byte] * (byte >> bit & 1);
        const float mean = (2 * float(ones) - (count - kPriorPhotos)) / count;
        mean_squared += mean * mean;
        for (int byte = 0; byte < 256; ++byte) along_mean[k][byte] += mean * sign_of(byte, bit);
      }
    }
    for (std::size_t photo = 0; photo < signatures.size(); ++photo) {
      const WordSigns& signs = signatures[photo][word];
      if (!(signs[0] | signs[1])) continue;
      float offset = -mean_squared / 2;
      for (int k = 0; k < kBytes; ++k) offset += along_mean[k][byte_of(signs, k)];
      frames_[photo][word] = {offset, 1 / std::sqrt(std::max(kDescriptorSize - 2 * offset, 1.0f))};
    }
  }
  for (int i = 0; i < int(signatures.size()); ++i) norms_.push_back(std::sqrt(score(i, i) + 1e-6f));
}

float WordKernel::score(int a, int b) const {
  return best_kernels().compare_words(signatures_[a], frames_[a].data(), signatures_[b].data(),
                                      frames_[b].data());
}

std::vector<std::array<int, 2>> shortlist(std::span<const Signature> signatures, int count) {
  constexpr int kWindow = 3;  // neighbours in sorted order: further ones share too few leading bits
  constexpr int kMaxDistance = 40;  // bits of 128; unrelated descriptors differ by about 62
  struct Vote {
    int partner, weight;
  };
  struct Entry {
    WordSigns signs;
    int photo;
  };
  std::vector<std::vector<Vote>> votes(signatures.size());
  std::vector<Entry> entries;
  for (int word = 0; word < 2 * kWords; ++word) {
    entries.clear();
    for (int photo = 0; photo < int(signatures.size()); ++photo) {
      const WordSigns& signs = signatures[photo][word];
      if (signs[0] | signs[1]) entries.push_back({signs, photo});
    }
    for (int half = 0; half < 2; ++half) {
      std::ranges::sort(entries, {},
                        [half](const Entry& e) { return std::pair(e.signs[half], e.photo); });
      for (std::size_t i = 0; i < entries.size(); ++i) {
        for (std::size_t j = i + 1; j < std::min(i + 1 + kWindow, entries.size()); ++j) {
          const Entry &a = entries[i], &b = entries[j];
          const int margin = kMaxDistance - std::popcount(a.signs[0] ^ b.signs[0]) -
                             std::popcount(a.signs[1] ^ b.signs[1]);
          if (margin <= 0) continue;
          votes[a.photo].push_back({b.photo, margin});
          votes[b.photo].push_back({a.photo, margin});
        }
      }
    }
  }
  std::vector<std::array<int, 2>> pairs;
  std::vector<int> totals(signatures.size()), partners;
  for (int photo = 0; photo < int(signatures.size()); ++photo, partners.clear()) {
    for (const auto& [partner, weight] : votes[photo]) {
      if (totals[partner] == 0) partners.push_back(partner);
      totals[partner] += weight;
    }
    std::ranges::sort(partners, {},
                      [&](int partner) { return std::pair(-totals[partner], partner); });
    for (int rank = 0; rank < int(partners.size()); ++rank) {
      if (rank < count) pairs.push_back({photo, partners[rank]});
      totals[partners[rank]] = 0;
    }
  }
  return pairs;
}

}  // namespace samelight
