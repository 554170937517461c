// All that the matcher needs of one photo, computed once and then only read.
#pragma once

#include "samelight/match/features/cell.h"
#include "samelight/match/features/descriptors.h"
#include "samelight/match/features/patch_grid.h"
#include "samelight/match/options.h"

namespace samelight {

// The sizes are those at the default working area.
constexpr int kCoarseLevel = 2;          // 160 x 120: unrelated pairs end here
constexpr int kFineLevel = 1;            // 226 x 169: finer levels give no better curves
constexpr int kMaxThumbnailSide = 1280;  // bounds the work on a long panorama

// The size of level 0: the working area in the photo's shape, so panoramas keep some height.
std::array<int, 2> working_size(std::ptrdiff_t width, std::ptrdiff_t height,
                                const PrepareOptions& options);

class PreparedPhoto {
 public:
  // `thumbnail` is as make_thumbnail gives it, at the working size.
  PreparedPhoto(Plane<Rgba> thumbnail, const PrepareOptions& options);

  // Alpha is 255 where a pixel may be used and 0 elsewhere.
  const Plane<Rgba8>& colors(int level) const { return colors_[level]; }
  const PatchImage& patches(int level) const { return patches_[level]; }
  const PatchGrid& grid(int level) const { return grids_[level - kFineLevel]; }
  const std::optional<Cell>& cell(Node node) const { return cells_(node.x, node.y); }
  const Descriptors& descriptors() const { return descriptors_; }

  // Frees a quarter of its memory, which a signature needs and matching does not.
  void keep_only_codes() {
    for (DescriptorSet* set : {&descriptors_.upright, &descriptors_.turned})
      set->descriptors = std::vector<Descriptor>();
  }

 private:
  std::vector<Plane<Rgba8>> colors_;
  std::vector<PatchImage> patches_;
  std::vector<PatchGrid> grids_;
  Plane<std::optional<Cell>> cells_;  // of the fine grid
  Descriptors descriptors_;
};

}  // namespace samelight
