#include "inkcast/lines/line_fields.h"

#include <algorithm>
#include <map>

#include "inkcast/core/error.h"
#include "inkcast/core/parallel.h"
#include "inkcast/lines/shape.h"
#include "inkcast/scene/curvature.h"

namespace inkcast {
namespace {

/// `per_unit` is the length in the SmoothSurface's units of one of the world's.
FieldSample sample(const Shape& shape, const Curvature& curvature, float per_unit,
                   const Face& nodes, const Vec3f& weights) {
  const Vec3f zero = Vec3f::Zero();
  FieldSample sum{zero, 0, 0, zero, zero, 0, 0, 0, zero, curvature.feature_size / per_unit};
  const auto add_line = [](Vec3f& total, const Vec3f& line) {
    total += total.dot(line) < 0 ? -line : line;
  };
  for (int i = 0; i < 3; ++i) {
    const CurvaturePoint& point = curvature.points[nodes[i]];
    const Vec3f& normal = shape.surface->normals[nodes[i]];
    const Vec3f view = shape.surface->view(nodes[i], shape.surface_eye).normalized();
    const RadialCurvature radial(point, normal, view);
    const ViewCurvature apparent(point, normal, view);
    const float weight = weights[i] * per_unit;
    sum.normal += weights[i] * normal;
    sum.k1 += weight * point.k1;
    sum.k2 += weight * point.k2;
    sum.radial += weight * radial.value;
    sum.radial_derivative +=
        weight * per_unit * radial.derivative_times_sine / std::max(radial.sine, 1e-6F);
    sum.view_dependent += weight * apparent.value;
    add_line(sum.e1, weights[i] * point.e1);
    add_line(sum.view_direction, weights[i] * apparent.direction);
  }
  sum.normal = (shape.rotation * sum.normal).normalized();
  for (Vec3f* tangent : {&sum.e1, &sum.view_direction}) {
    const Vec3f turned = shape.rotation * *tangent;
    *tangent = (turned - sum.normal * sum.normal.dot(turned)).normalized();
  }
  sum.e2 = sum.normal.cross(sum.e1);
  return sum;
}

}  // namespace

std::vector<FieldSample> sample_fields(const World& world, const Lens& lens, int smoothing,
                                       std::span<const std::int32_t> objects,
                                       std::span<const std::int32_t> faces,
                                       std::span<const Vec3f> weights) {
  if (faces.size() != objects.size() || weights.size() != objects.size()) {
    fail("objects, faces and weights must be equally long");
  }
  std::map<std::int32_t, std::pair<Shape, std::shared_ptr<const Curvature>>> used;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (static_cast<std::size_t>(objects[i]) >= world.objects().size() ||
        static_cast<std::size_t>(faces[i]) >= world.objects()[objects[i]].mesh->faces.size()) {
      fail("the scene has no face ", faces[i], " of object ", objects[i]);
    }
    if (used.contains(objects[i])) continue;
    Shape shape(world, objects[i], lens.homogeneous_eye());
    shape.smooth();
    used.emplace(objects[i], std::pair(shape, curvature_of(*shape.mesh, smoothing)));
  }
  std::vector<FieldSample> samples(objects.size());
  parallel_for(samples.size(), 2048, [&](std::size_t i) {
    const auto& [shape, curvature] = used.at(objects[i]);
    const auto per_unit = static_cast<float>(shape.surface->scale / (shape.size * world.radius()));
    samples[i] =
        sample(shape, *curvature, per_unit, shape.surface->triangles[faces[i]], weights[i]);
  });
  return samples;
}

}  // namespace inkcast
