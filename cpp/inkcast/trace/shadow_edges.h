#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/trace/tile.h"
#include "inkcast/trace/world.h"

namespace inkcast {

/// Where the shadows of opaque things can have edges: under the silhouettes that the light sees.
/// Elsewhere all of a connected patch of surface is lit or all is dark, and one ray tells which.
class ShadowEdges {
 public:
  /// What passes over a tile's pixels, or between them and their four neighbours.
  struct Overhead {
    PixelMask clear;     ///< No silhouette.
    PixelMask touched;   ///< One or more.
    PixelMask enclosed;  ///< Two that face opposite ways, as around a slit.
  };

  /// `light` is homogeneous and in unit space; with w = 0 it is the unit direction to a sun.
  /// `pixel` is the usual width of a pixel there.
  ShadowEdges(const World& world, const Vec4f& light, float pixel);

  /// Judges the `wanted` pixels of a tile from their points in unit space. Neighbours among them
  /// must lie on one surface. Those nearly behind a lamp are left out of the answer.
  Overhead over(std::span<const Plane<float>, 3> points, const PixelMask& wanted) const;

 private:
  /// A piece of silhouette as the light sees it, with its faces on its left.
  struct Piece {
    Vec2f from;
    Vec2f to;
    float top;  ///< The height of its nearer end.
  };
  class Sheet;

  /// A point's place on the light's map, in cells, and its height towards the light.
  template <bool kLamp>
  Vec3f place(float x, float y, float z) const;
  Vec3f place(const Vec3f& point) const;
  void cut(const Vec3f& a, const Vec3f& b, int halvings, std::vector<Piece>& out) const;
  int cell_of(float at) const;

  bool is_lamp_;
  Affine3f to_light_;
  int side_;
  float scale_;  ///< Cells in a unit of the map.
  /// By the cell of their middles. None is longer than a cell.
  std::vector<Piece> pieces_;
  std::vector<std::uint32_t> starts_;
};

}  // namespace inkcast
