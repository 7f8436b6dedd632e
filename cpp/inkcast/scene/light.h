#pragma once

#include <array>
#include <cstdint>

#include "inkcast/core/color.h"

namespace inkcast {

enum class LightKind : std::uint8_t { Sun, Point, Spot };

/// Where a light is: all that its shadows depend on. Lengths are the world's.
struct LightSource {
  LightKind kind = LightKind::Sun;
  /// A sun's unit direction, to the light; the others' position.
  std::array<double, 3> place{0, 0, 1};
  /// Makes shadows soft: the tangent of a sun's angular radius, the others' radius.
  double radius = 0;

  bool operator==(const LightSource&) const = default;
};

struct Light {
  LightSource source;
  Rgb color{1, 1, 1};
  bool shadows = true;
  double reach = 1;  ///< The distance at which a point or spot light has just its colour.
  double range = 0;  ///< Where a point or spot light has faded out; 0 for never.
  float decay = 2;   ///< The power of distance by which it dims.
  std::array<float, 3> axis{0, 0, -1};  ///< The way a spot shines.
  float cos_inner = 1;
  float cos_outer = 0;
};

}  // namespace inkcast
