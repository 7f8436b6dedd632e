#pragma once

#include <array>
#include <memory>

#include "inkcast/scene/surface.h"

namespace inkcast {

/// How a SmoothSurface bends at one node, in the units of its `positions`.
struct CurvaturePoint {
  float k1;  ///< |k1| >= |k2|, and convex is positive.
  float k2;
  Vec3f e1;  ///< The direction of k1. That of k2 is cross(normal, e1).
  /// The derivative tensor C on (e1, e1, e1), (e1, e1, e2), (e1, e2, e2) and (e2, e2, e2).
  std::array<float, 4> derivative;
};

struct Curvature {
  static constexpr int kDefaultSmoothing = 2;
  static constexpr int kMostSmoothing = 1000;

  /// Each pass of `smoothing` averages the tensors over the faces round each node.
  Curvature(const Mesh& mesh, int smoothing);

  Buffer<CurvaturePoint> points;  ///< By node.
  /// The size of the mesh's features, which makes thresholds free of scale.
  float feature_size;
};

/// The mesh's curvature, which is kept for the last few amounts of smoothing.
std::shared_ptr<const Curvature> curvature_of(const Mesh& mesh,
                                              int smoothing = Curvature::kDefaultSmoothing);

/// Curvature along the view, projected into the tangent plane (DeCarlo et al. 2003).
struct RadialCurvature {
  /// `view` is unit and points to the eye.
  RadialCurvature(const CurvaturePoint& point, const Vec3f& normal, const Vec3f& view);

  float cosine;  ///< Between the normal and the view.
  float sine;
  float value;
  float derivative_times_sine;  ///< Unlike the derivative along that direction, this stays finite.
};

/// How fast the normal turns in the picture (Judd et al. 2007).
struct ViewCurvature {
  ViewCurvature(const CurvaturePoint& point, const Vec3f& normal, const Vec3f& view);

  float value;
  Vec3f direction;  ///< The unit tangent whose picture is the way in which it turns fastest.
};

}  // namespace inkcast
