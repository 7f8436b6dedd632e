#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "inkcast/core/derived.h"
#include "inkcast/core/pool.h"
#include "inkcast/scene/camera.h"
#include "inkcast/trace/edges.h"
#include "inkcast/trace/rays.h"
#include "inkcast/trace/tile.h"
#include "inkcast/trace/world.h"

namespace inkcast {

/// One ray through every pixel, at the same offset from each centre.
struct Pass {
  Vec2f offset = Vec2f::Zero();
  std::vector<Pool<Tile>::Handle> tiles;  ///< Null where nothing is seen.
};

/// What a camera sees of a World: the record that any number of styles are shaded from.
class View {
 public:
  /// One ray a pixel, and kSubsamples more where geometry has an edge.
  static constexpr int kAuto = 0;
  static constexpr int kMaxSamples = 1024;
  /// Of pixels times samples.
  static constexpr std::size_t kMaxRays = std::size_t{1} << 29U;

  /// `samples` is kAuto, or the number of rays in every pixel. One ray may pass up to half a pixel
  /// beside the centre, by `offset`.
  View(std::shared_ptr<const World> world, const Camera& camera, int samples,
       const Vec2f& offset = Vec2f::Zero());

  const World& world() const { return *world_; }
  const Rays& rays() const { return world_->derived<Rays>(); }
  const Lens& lens() const { return lens_; }
  const TileGrid& grid() const { return grid_; }
  bool is_auto() const { return is_auto_; }

  /// The pass through pixel centres, which buffers are read from.
  const Pass& centres() const { return passes_.front(); }
  /// The passes whose mean is the picture.
  std::span<const Pass> passes() const {
    return std::span(passes_).subspan(passes_.size() > 1 ? 1 : 0);
  }
  const Buffer<PictureEdge>& silhouettes() const;

  /// The number of camera rays cast for this view.
  std::size_t ray_count() const { return ray_count_; }
  std::size_t bytes() const;

 private:
  void cast(Pass& pass, std::size_t tile, std::uint64_t blocks, const Rays& rays);
  void refine();

  std::shared_ptr<const World> world_;
  Lens lens_;
  TileGrid grid_;
  bool is_auto_;
  std::vector<Pass> passes_;
  std::atomic<std::size_t> ray_count_ = 0;
  DerivedCache cache_;
};

}  // namespace inkcast
