#pragma once

#include "inkcast/lines/segment.h"
#include "inkcast/scene/camera.h"

namespace inkcast {

/// A segment in the picture: x, y and *nearness*, which grows towards the eye and is linear there.
struct Projected {
  Vec3f from;
  Vec3f to;
  /// For an outline that surely hides what is behind it, the sign of cross(to - from, p - from) for
  /// the points p that it covers. Otherwise 0.
  std::int8_t covers;
};

inline Projected project(const Lens& lens, const Segment& segment) {
  const auto place = [&lens](const Vec3f& point) __attribute__((always_inline)) {
    const Vec3f h = lens.to_picture.linear() * point + lens.to_picture.translation();
    const float nearness = lens.orthographic ? -h.z() : 1 / h.z();
    const float scale = lens.orthographic ? 1 : nearness;
    return Vec3f(h.x() * scale, h.y() * scale, nearness);
  };
  return {place(segment.ends[0]), place(segment.ends[1]), segment.covers};
}

}  // namespace inkcast
