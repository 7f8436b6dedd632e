#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/scene/camera.h"
#include "inkcast/trace/tile.h"
#include "inkcast/trace/world.h"

namespace inkcast {

/// A straight piece of line in the picture, and the points of one face that it joins.
struct PictureEdge {
  /// The surface point, and the place in the picture, a fraction of the way along in the picture.
  Hit hit_at(float along, bool orthographic) const;
  Vec2f place_at(float along) const { return ends[0] + along * (ends[1] - ends[0]); }

  std::array<Vec2f, 2> ends;
  std::array<Hit, 2> hits;
  /// +1 or -1: the sign of cross(ends[1] - ends[0], p - ends[0]) for points p off the face.
  float outside = 0;
};

/// The widest outline, in pixels. Edges are kept this far outside the picture.
constexpr float kMaxOutlineWidth = 256;

/// Whether an object's box may reach within `margin` pixels of the picture.
bool in_view(const Lens& lens, float margin, const Object& object);

/// The edges at which each object ends or folds behind itself, hidden or not.
Buffer<PictureEdge> project_silhouettes(const World& world, const Lens& lens);

/// The edges across which shading jumps.
Buffer<PictureEdge> project_seams(const World& world, const Lens& lens);

/// Which of some edges come near each tile.
class EdgeBins {
 public:
  /// `reach` is how far from each edge counts as near; a pixel is added to it.
  EdgeBins(const TileGrid& grid, std::span<const PictureEdge> edges, std::span<const float> reach);

  std::span<const std::uint32_t> near(std::size_t tile) const {
    return std::span(members_).subspan(starts_[tile], starts_[tile + 1] - starts_[tile]);
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> members_;
};

}  // namespace inkcast
