#include "inkcast/scene/camera.h"

#include <algorithm>
#include <cmath>

#include "inkcast/core/error.h"

namespace inkcast {
namespace {

/// In scene radii. Projection needs a positive depth, and floats resolve nothing nearer.
constexpr double kNearest = 1e-7;

void check(const Camera& camera) {
  if (std::min(camera.width, camera.height) < 1 ||
      std::max(camera.width, camera.height) > Camera::kMaxSide) {
    fail("size is ", camera.width, "x", camera.height, "; each side must be from 1 to ",
         Camera::kMaxSide);
  }
  if (!camera.eye.allFinite() || !camera.axes.allFinite() || !camera.intrinsics.allFinite() ||
      std::abs(camera.axes.determinant()) < 0.5 || camera.intrinsics.determinant() == 0 ||
      !(camera.near < camera.far)) {
    fail("the camera is degenerate: it needs a finite pose, a focal length, and near < far");
  }
}

}  // namespace

Lens::Lens(const Camera& camera, const Vec3d& centre, double radius)
    : width(camera.width),
      height(camera.height),
      orthographic(camera.orthographic),
      near(static_cast<float>(std::max(camera.near / radius, kNearest))),
      far(static_cast<float>(camera.far / radius)),
      axes(camera.axes.cast<float>()) {
  check(camera);
  const Vec3d unit_eye = (camera.eye - centre) / radius;
  Mat3d k = camera.intrinsics;
  if (orthographic) k.topLeftCorner<2, 2>() *= radius;
  pixel = static_cast<float>(1 / std::sqrt(std::abs(k.determinant())));

  Mat3d starts = Mat3d::Zero();
  Mat3d aims = camera.axes * k.inverse();
  Vec3d shift = Vec3d::Zero();
  if (orthographic) {
    starts = aims;
    starts.col(2) -= camera.axes.col(2);
    aims.setZero();
    aims.col(2) = camera.axes.col(2);
    shift.head<2>() = k.col(2).head<2>();
    k.col(2) = Vec3d::UnitZ();
  }
  starts.col(2) += unit_eye;
  const Mat3d linear = k * camera.axes.inverse();
  eye = unit_eye.cast<float>();
  origins = starts.cast<float>();
  directions = aims.cast<float>();
  to_picture.linear() = linear.cast<float>();
  to_picture.translation() = (shift - linear * unit_eye).cast<float>();
  if (!to_picture.matrix().allFinite() || !origins.allFinite() || !directions.allFinite() ||
      unit_eye.norm() > 1e12) {
    fail("the camera is out of all proportion to the scene; check their units");
  }
}

Vec2f Lens::clip(const Vec3f& a, const Vec3f& b, float margin) const {
  Vec2f kept(0, 1);
  const auto keep_positive = [&kept](float at_a, float at_b) {
    if (at_a < 0 && at_b < 0) {
      kept = Vec2f(1, 0);
    } else if (at_a < 0) {
      kept.x() = std::max(kept.x(), at_a / (at_a - at_b));
    } else if (at_b < 0) {
      kept.y() = std::min(kept.y(), at_a / (at_a - at_b));
    }
  };
  const Vec3f p = to_picture * a;
  const Vec3f q = to_picture * b;
  const float p_w = orthographic ? 1 : p.z();
  const float q_w = orthographic ? 1 : q.z();
  // Cutting a long segment any nearer than this would round its depth to zero.
  const float nearest = std::max(near, 1e-5F * std::abs(p.z() - q.z()));
  keep_positive(p.z() - nearest, q.z() - nearest);
  keep_positive(far - p.z(), far - q.z());
  for (const int axis : {0, 1}) {
    const float end = static_cast<float>(axis == 0 ? width : height) + margin;
    keep_positive(p[axis] + margin * p_w, q[axis] + margin * q_w);
    keep_positive(end * p_w - p[axis], end * q_w - q[axis]);
  }
  return kept;
}

Vec4f Lens::homogeneous_eye() const {
  const Vec3f at = orthographic ? Vec3f(-axes.col(2)) : eye;
  return {at.x(), at.y(), at.z(), orthographic ? 0.0F : 1.0F};
}

}  // namespace inkcast
