#pragma once

#include <vector>

#include "inkcast/trace/view.h"

namespace inkcast {

/// Finds the pixels of a View that geometry's edges cross, and casts more rays in them.
class Refiner {
 public:
  explicit Refiner(const View& view);

  PixelMask find_edges(std::size_t tile) const;
  /// Lists the subsamples' hits of those pixels. Returns the number of rays cast.
  std::size_t subsample(std::size_t tile, const PixelMask& pixels, Tile& hits) const;

 private:
  void mark_crossed(const PictureEdge& edge, std::size_t tile, const Bordered<float>& depths,
                    PixelMask& marks) const;
  PixelMask unexplained_jumps(std::size_t tile, const Bordered<float>& depths,
                              const PixelMask& crossed) const;

  const View& view_;
  const Rays& rays_;
  const Buffer<PictureEdge>& silhouettes_;
  Buffer<PictureEdge> seams_;
  EdgeBins silhouette_bins_;
  EdgeBins seam_bins_;
};

}  // namespace inkcast
