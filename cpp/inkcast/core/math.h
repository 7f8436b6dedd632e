#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>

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

}  // namespace inkcast
