#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "inkcast/core/math.h"

namespace inkcast {

enum class LineKind : std::uint8_t {
  Silhouette,
  Contour,
  Crease,
  Border,
  Material,
  Intersection,
  Suggestive,
  Ridge,
  Valley,
  ApparentRidge,
  Isophote,
};

inline constexpr std::array<std::string_view, 11> kLineKindNames{
    "silhouette", "contour", "crease", "border",         "material", "intersection",
    "suggestive", "ridge",   "valley", "apparent_ridge", "isophote"};

/// A straight piece of a line, in unit space. Pieces that join have bitwise equal ends.
struct Segment {
  /// The `stance` of an edge at whose ends an outline may pass unnoticed.
  static constexpr std::uint8_t kAlone = 255;

  std::array<Vec3f, 2> ends;
  /// Of the surface, on the side from which the line can be seen. Rays start just off the line
  /// in this direction.
  Vec3f normal;
  std::uint32_t object;
  std::uint32_t face;
  LineKind kind;
  /// Whether the smooth surface, and not the mesh, decides what hides it; see LineSight.
  bool smooth = false;
  /// Whether the mesh folds over it where the smooth surface does not.
  bool tucked = false;
  /// For a contour, whether it curves as those inside a solid do.
  bool hollow = false;
  /// For an edge between a front and a back face, Projected::covers.
  std::int8_t covers = 0;
  /// The corner of `face` from which it runs along an edge, or -1 if it crosses the face.
  std::int8_t corner = -1;
  /// How its faces stand to the eye. Where this changes along a line, they may begin to hide it.
  std::uint8_t stance = 0;
  std::array<float, 2> strengths{1, 1};
  /// For a contour, a distance along `normal` that takes it past the mesh's own silhouette.
  float clearance = 0;

  /// Whether the smooth surface may end here in the picture.
  bool bounds() const { return smooth && (kind == LineKind::Contour || kind == LineKind::Border); }
  bool stands_as(const Segment& other) const { return stance == other.stance && stance != kAlone; }
  Vec3f at(float share) const {
    return share >= 1 ? ends[1] : Vec3f(ends[0] + share * (ends[1] - ends[0]));
  }
  float strength_at(float share) const {
    return strengths[0] + share * (strengths[1] - strengths[0]);
  }
  /// The stretch between two shares of the way along.
  Segment part(float from, float to) const {
    Segment result = *this;
    result.ends = {at(from), at(to)};
    result.strengths = {strength_at(from), strength_at(to)};
    return result;
  }
};

/// A Segment::stance, from whether each of two faces is turned to the eye, in either order.
inline std::uint8_t stance_of(bool first, bool second, bool concave = false) {
  return static_cast<std::uint8_t>((first ? 1 : 0) + (second ? 1 : 0) + (concave ? 4 : 0));
}

using Segments = std::vector<Segment>;

}  // namespace inkcast
