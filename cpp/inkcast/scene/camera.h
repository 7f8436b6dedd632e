#pragma once

#include <limits>

#include "inkcast/core/math.h"

namespace inkcast {

/// A camera and its picture's size. Its own axes are x right, y down and z forward.
struct Camera {
  static constexpr int kMaxSide = 16384;

  Vec3d eye = Vec3d::Zero();
  Mat3d axes = Mat3d::Identity();  ///< Columns: the camera's axes in the world.
  /// Takes (x/z, y/z, 1), or (x, y, 1) if orthographic, to pixels. Pixel (0, 0) covers [0, 1]^2.
  Mat3d intrinsics = Mat3d::Identity();
  bool orthographic = false;
  double near = 0;
  double far = std::numeric_limits<double>::infinity();
  int width = 0;
  int height = 0;
};

/// A camera moved into a World's unit space, in the form that rays and projection want.
struct Lens {
  /// `centre` and `radius` are the World's.
  Lens(const Camera& camera, const Vec3d& centre, double radius);

  /// The ray through a place in the picture. Its direction is scaled so that t is depth.
  Vec3f origin(float x, float y) const { return origins * Vec3f(x, y, 1); }
  Vec3f direction(float x, float y) const { return directions * Vec3f(x, y, 1); }

  /// (x, y, depth) of a point. In perspective it means nothing unless the depth is positive.
  Vec3f project(const Vec3f& point) const {
    const Vec3f h = to_picture * point;
    return orthographic ? h : Vec3f(h.x() / h.z(), h.y() / h.z(), h.z());
  }
  float depth(const Vec3f& point) const { return (to_picture * point).z(); }
  /// Cuts the segment to what lies between the near and far planes and within `margin` pixels of
  /// the picture. Gives the ends as fractions of the way from a to b; none is left if x >= y.
  Vec2f clip(const Vec3f& a, const Vec3f& b, float margin) const;
  /// The width of a pixel at that depth.
  float pixel_size(float depth) const { return orthographic ? pixel : pixel * depth; }
  /// The eye as a homogeneous point. An orthographic one is the direction to the eye, with w = 0.
  Vec4f homogeneous_eye() const;

  int width;
  int height;
  bool orthographic;
  float near;
  float far;
  float pixel;
  Vec3f eye;
  Mat3f axes;
  Mat3f origins;
  Mat3f directions;
  Affine3f to_picture;  ///< To (x, y, depth), with x and y times depth in perspective.
};

}  // namespace inkcast
