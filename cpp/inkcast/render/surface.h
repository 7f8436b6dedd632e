#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>

#include "inkcast/expr/derivative.h"
#include "inkcast/expr/expr.h"
#include "inkcast/render/context.h"

namespace inkcast {

/// The triangle under a sample, as graphs over the sample's raw hit. Lengths are in unit space.
///
/// Interpolation is part of each shader's graph. So only what a shader reads is fetched, and the
/// derivative of anything in the picture follows from those of u, v and depth.
class Triangle {
 public:
  using Corners = std::array<Expr, 3>;

  /// `facts` gains each attribute that is asked about.
  Triangle(const Context& context, Facts& facts);

  const Facts& facts() const { return facts_; }
  /// The attribute's width; 0 if the mesh lacks it.
  int width_of(const std::string& attribute);
  /// An attribute that the mesh has, at each corner.
  const Corners& corners(const std::string& attribute);
  const Corners& positions() const { return positions_; }

  /// One of the six rows of the object's data: see `World::kRowWidth`.
  Expr object_row(int row) const;
  /// From the mesh's space. Neither keeps lengths.
  Expr turn_normal(const Expr& normal) const;
  Expr turn_direction(const Expr& direction) const;
  Expr place(const Expr& point) const;

  /// The change of any lowered expression per pixel, rightwards (0) or downwards (1).
  Expr derivative(const Expr& x, int axis) { return derivatives_[axis](x); }

 private:
  NodePtr seed(const Node& leaf, int axis) const;

  const Context& context_;
  Facts& facts_;
  Expr vertices_;
  Corners positions_;
  std::map<std::string, Corners> corners_;
  std::array<std::array<Expr, 3>, 2> hit_slopes_;  ///< Of u, v and depth, along each axis.
  std::array<Derivative, 2> derivatives_;
};

/// One light at one point.
struct Incoming {
  Expr direction;
  Expr color;
  Expr attenuation;
  Expr shadow;
};

/// A point of the triangle, and all that a shader can read there.
class Surface {
 public:
  /// The sample itself, moved by `offset` pixels within the triangle's plane.
  static Surface at_sample(Triangle& triangle, const Expr& offset = vec(0, 0));
  static Surface at_corner(Triangle& triangle, int corner);

  /// A shader's input by name, in the world's units; but not those of lights.
  Expr input(const std::string& name);
  /// Light `index`; a black one if there are not so many.
  Incoming light(std::size_t index);

  Triangle& triangle() const { return *triangle_; }
  Expr interpolate(const Triangle::Corners& corners) const;
  /// The mesh's normal, before any normal map, on the side seen.
  Expr smooth_normal();
  Expr face_normal() const;
  Expr pixel_size() const;

  Expr pixel;
  Expr depth;
  Expr u;
  Expr v;
  Expr point;  ///< In unit space.
  Expr ray;    ///< From the camera towards the point, of any length.

 private:
  explicit Surface(Triangle& triangle) : triangle_(&triangle) {}

  Expr make_input(const std::string& name);
  /// Padded to four components with `fill`, which is also its value where the mesh lacks it.
  Expr attribute(const std::string& name, float fill);
  Expr map(const std::string& name);
  Expr normal();
  Expr tangent();

  Triangle* triangle_;
  std::map<std::string, Expr> made_;
};

}  // namespace inkcast
