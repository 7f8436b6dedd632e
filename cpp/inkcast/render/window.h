#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "inkcast/core/math.h"
#include "inkcast/trace/tile.h"

namespace inkcast {

/// Estimates at a tile's centres and around it, to be averaged along the surface that each lies on.
class Window {
 public:
  /// A point's coordinates, its normal's, a weighted estimate, and its weight.
  enum Field : std::uint8_t { kPoint = 0, kNormal = 3, kSum = 6, kWeight = 7, kFields = 8 };
  using Planes = std::array<const Plane<float>*, kFields>;
  static constexpr int kWidestStride = 3;

  /// N points that lie in neighbouring pixels of a row.
  template <int N>
  struct Query {
    std::array<std::array<float, N>, kSum> geometry;
    std::array<float, N> tolerance;  ///< How far from its tangent plane a neighbour may lie.
  };

  /// `planes_of(tile)` gives null pointers for a tile that has no estimates.
  template <class PlanesOf>
  void load(const TileGrid& grid, std::size_t tile, const PlanesOf& planes_of) {
    for (int y = -kBorder; y < kTileHeight + kBorder; ++y) {
      for (const auto& [x, count] :
           {std::pair(-kBorder, kBorder), {0, kTileWidth}, {kTileWidth, kBorder}}) {
        const int column = grid.left(tile) + x;
        const int row = grid.top(tile) + y;
        const bool inside = std::min(column, row) >= 0 && column < grid.width && row < grid.height;
        const Planes planes = inside ? planes_of(grid.tile_at(column, row)) : Planes{};
        for (int k = 0; k < kFields; ++k) {
          float* to = &values_[k][index_of(x, y)];
          if (planes[k] == nullptr) {
            std::fill_n(to, count, 0.0F);
          } else {
            std::copy_n(&(*planes[k])[TileGrid::pixel_at(column, row)], count, to);
          }
        }
      }
    }
  }

  /// Means over 5x5 pixels, `stride` apart, about `pixel` and those after it. The border counts
  /// half, so that each phase of a period of four weighs alike. NaN where there is no estimate.
  template <int N>
  std::array<float, N> means(const Query<N>& query, int pixel, int stride) const {
    constexpr float kSameFacing = 0.7F;  // The cosine of about 45 degrees.
    constexpr float kStranger = 1e-4F;   // The weight of another surface, for want of better.
    std::array<float, N> sums{};
    std::array<float, N> weights{};
    for (int y = -2; y <= 2; ++y) {
      for (int x = -2; x <= 2; ++x) {
        const int at = index_of(pixel % kTileWidth + x * stride, pixel / kTileWidth + y * stride);
        const float share = (std::abs(x) == 2 ? 0.5F : 1) * (std::abs(y) == 2 ? 0.5F : 1);
#pragma GCC unroll 1
        for (int i = 0; i < N; ++i) {
          float facing = 0;
          float off = 0;
          for (int k = 0; k < 3; ++k) {
            const float normal = query.geometry[kNormal + k][i];
            facing += normal * values_[kNormal + k][at + i];
            off += normal * (values_[kPoint + k][at + i] - query.geometry[kPoint + k][i]);
          }
          const bool alike = std::min(facing - kSameFacing, query.tolerance[i] - std::abs(off)) > 0;
          const float counted = alike ? share : kStranger * share;
          sums[i] += counted * values_[kSum][at + i];
          weights[i] += counted * values_[kWeight][at + i];
        }
      }
    }
    for (int i = 0; i < N; ++i) sums[i] /= weights[i];
    return sums;
  }

 private:
  static constexpr int kBorder = 2 * kWidestStride;
  static constexpr int kPitch = kTileWidth + 2 * kBorder;

  static int index_of(int x, int y) { return (y + kBorder) * kPitch + x + kBorder; }

  std::array<std::array<float, std::size_t{kPitch} * (kTileHeight + 2 * kBorder)>, kFields> values_;
};

}  // namespace inkcast
