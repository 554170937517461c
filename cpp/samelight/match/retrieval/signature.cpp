#include "samelight/match/retrieval/signature.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

namespace samelight {
namespace {

bool is_present(const WordSigns& signs) { return signs[0] | signs[1]; }

}  // namespace

Codebook::Codebook(std::span<const Descriptor, kWords> centres)
    : centres_(centres.begin(), centres.end()), codes_(centres) {}

Signature Codebook::signature_of(const Descriptors& descriptors) const {
  Signature signature{};
  WordSigns* signs = signature.data();
  for (const DescriptorSet* set : {&descriptors.upright, &descriptors.turned}) {
    if (set->descriptors.size() != set->keypoints.size())
      throw std::invalid_argument("the photo has kept only its codes");
    const std::vector<int> words = set->codes.nearest(codes_, INFINITY, best_kernels())[0];
    std::vector<std::pair<int, int>> members;  // each descriptor's word, and its index
    for (int i = 0; i < std::ssize(words); ++i) members.push_back({words[i], i});
    std::ranges::sort(members);
    for (auto next = members.begin(); next != members.end();) {
      const int word = next->first;
      int residual[kDescriptorSize] = {};
      for (; next != members.end() && next->first == word; ++next) {
        const Descriptor& descriptor = set->descriptors[next->second];
        for (int k = 0; k < kDescriptorSize; ++k) residual[k] += descriptor[k] - centres_[word][k];
      }
      // Neighbouring values are alike. Spreading them out makes any few bits a good hash.
      for (int half = 0; half < 2; ++half) {
        std::uint64_t bits = 0;
        // 37 has no factor in common with 128, so each value is taken once.
        for (int k = 0; k < 64; ++k)
          bits |= std::uint64_t(residual[(64 * half + k) * 37 % kDescriptorSize] > 0) << k;
        signs[word][half] = bits;
      }
    }
    signs += kWords;
  }
  return signature;
}

// With m the mean of the signs, (a - m).(b - m) = a.b - (a.m - m.m / 2) - (b.m - m.m / 2).
WordKernel::WordKernel(std::span<const Signature> signatures, bool centred)
    : signatures_(signatures), frames_(signatures.size()) {
  constexpr float kPriorPhotos = 3;  // with signs of zero, which shrink a rare word's mean
  constexpr int kGroup = 4;          // bits that are looked up at once
  for (int word = 0; word < 2 * kWords; ++word) {
    // Over the photos that have the word: how many have each bit set.
    int having = 0, ones[kDescriptorSize] = {};
    for (const Signature& signature : signatures) {
      if (!centred || !is_present(signature[word])) continue;
      ++having;
      for (int bit = 0; bit < kDescriptorSize; ++bit)
        ones[bit] += signature[word][bit / 64] >> bit % 64 & 1;
    }
    // What each group of signs adds to a.m, for every value of the group.
    float along_mean[kDescriptorSize / kGroup][1 << kGroup], mean_squared = 0;
    for (int bit = 0; centred && bit < kDescriptorSize; ++bit) {
      const float mean = float(2 * ones[bit] - having) / (float(having) + kPriorPhotos);
      mean_squared += mean * mean;
      float* sums = along_mean[bit / kGroup];
      const int known = 1 << bit % kGroup;
      if (known == 1) sums[0] = 0;
      for (int value = 0; value < known; ++value)
        sums[known + value] = sums[value] + mean, sums[value] -= mean;
    }
    for (std::size_t photo = 0; photo < signatures.size(); ++photo) {
      const WordSigns& signs = signatures[photo][word];
      if (!is_present(signs)) continue;
      float offset = -mean_squared / 2;
      for (int bit = 0; centred && bit < kDescriptorSize; bit += kGroup)
        offset += along_mean[bit / kGroup][signs[bit / 64] >> bit % 64 & ((1 << kGroup) - 1)];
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
      if (is_present(signs)) entries.push_back({signs, photo});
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
