#pragma once

#include <vector>

#include "inkcast/trace/world.h"

namespace inkcast {

/// Where a sun's shadows can have edges: under the silhouettes that it sees. Elsewhere, all of a
/// connected patch of surface is lit or all is dark, and one ray tells which. For opaque Worlds.
class ShadowBounds {
 public:
  /// `direction` is unit and points to the sun. `cell` is the finest detail wanted, in unit space.
  ShadowBounds(const World& world, const Vec3f& direction, float cell);

  /// From unit space to the sun's: x and y in cells, and z towards the sun.
  const Affine3f& to_sun() const { return to_sun_; }
  /// Whether no silhouette passes over a small box, in the sun's space, or just beside it.
  bool is_clear(const Box3f& box) const;

 private:
  void raise(const Vec3f& a, const Vec3f& b);

  int side_;
  Affine3f to_sun_;
  std::vector<float> tops_;  ///< The highest silhouette in or near each cell.
};

}  // namespace inkcast
