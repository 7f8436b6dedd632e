#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <cmath>
#include <numbers>

namespace inkcast {

using Vec2f = Eigen::Vector2f;
using Vec3f = Eigen::Vector3f;
using Vec4f = Eigen::Vector4f;
using Vec3d = Eigen::Vector3d;
using Mat3f = Eigen::Matrix3f;
using Mat3d = Eigen::Matrix3d;
using Affine3f = Eigen::AffineCompact3f;
using Affine3d = Eigen::AffineCompact3d;
using Box3f = Eigen::AlignedBox3f;

/// Point `index` of a Fibonacci spiral on the unit sphere, at a height along Y.
inline Vec3f spiral_point(int index, float height) {
  const float angle = static_cast<float>(index) * std::numbers::pi_v<float> * (3 - std::sqrt(5.0F));
  const float out = std::sqrt(1 - height * height);
  return {out * std::cos(angle), height, out * std::sin(angle)};
}

}  // namespace inkcast
