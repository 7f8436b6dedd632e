#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/scene/camera.h"
#include "inkcast/trace/world.h"

namespace inkcast {

/// What the lines are found from, at one point, in the world's units and axes.
struct FieldSample {
  Vec3f normal;
  float k1;
  float k2;
  Vec3f e1;
  Vec3f e2;
  float radial;
  float radial_derivative;
  float view_dependent;
  Vec3f view_direction;
  float feature_size;
};

/// The fields at points of the world, each on the given face of the given object. They are
/// interpolated from the face's corners, as they are for the lines.
std::vector<FieldSample> sample_fields(const World& world, const Lens& lens, int smoothing,
                                       std::span<const std::int32_t> objects,
                                       std::span<const std::int32_t> faces,
                                       std::span<const Vec3f> weights);

}  // namespace inkcast
