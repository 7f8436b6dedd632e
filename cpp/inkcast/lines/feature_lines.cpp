#include "inkcast/lines/feature_lines.h"

#include <algorithm>
#include <cmath>

#include "inkcast/lines/face_lines.h"

namespace inkcast {
namespace {

constexpr std::size_t kGrain = 4096;

/// Appends the part of a chord where `value` exceeds `bar`, both being given at the corners.
void keep_strong(const Shape& shape, std::uint32_t face, LineKind kind, Chord chord,
                 const Vec3f& value, const Vec3f& bar, Segments& out) {
  const float first = chord[0].weights.dot(value - bar);
  const float last = chord[1].weights.dot(value - bar);
  if (!(first > 0 || last > 0) || shape.culled(face)) return;
  if (first < 0 || last < 0) {
    const float share = first / (first - last);
    chord[first < 0 ? 0 : 1] = {chord[0].unit + share * (chord[1].unit - chord[0].unit),
                                chord[0].weights + share * (chord[1].weights - chord[0].weights)};
  }
  Segment segment = chord_segment(shape, face, kind, chord);
  for (int end = 0; end < 2; ++end) {
    const float test = std::max(chord[end].weights.dot(value), 1e-30F);
    segment.strengths[end] = std::clamp(1 - chord[end].weights.dot(bar) / test, 0.0F, 1.0F);
  }
  out.push_back(segment);
}

/// The gradient of a field with these values at a face's corners, times twice the face's area.
Vec3f scaled_gradient(const Shape& shape, std::uint32_t face, const Vec3f& values) {
  const Face& nodes = shape.surface->triangles[face];
  const Buffer<Vec3f>& positions = shape.surface->positions;
  const Vec3f turned = (values[1] - values[0]) * (positions[nodes[0]] - positions[nodes[2]]) +
                       (values[2] - values[0]) * (positions[nodes[1]] - positions[nodes[0]]);
  return shape.topology->normals[face].cross(turned) * (shape.topology->flipped(face) ? -1 : 1);
}

/// A field at a node, a direction there that has no sign, and the field's slope along it.
struct Crest {
  float value;
  float slope;
  Vec3f direction;
};

/// Appends the curve in a face where the field has a maximum along its direction, above `bar`.
void trace_crest(const Shape& shape, std::uint32_t face, LineKind kind, const Buffer<Crest>& field,
                 float bar, float feature_size, Segments& out) {
  const Face& nodes = shape.surface->triangles[face];
  const std::array<const Crest*, 3> at{&field[nodes[0]], &field[nodes[1]], &field[nodes[2]]};
  const Vec3f values(at[0]->value, at[1]->value, at[2]->value);
  if (values.maxCoeff() <= bar || values.minCoeff() <= 0 || !shape.topology->live(face)) return;

  Vec3f signs(1, 1, 1);
  for (int i = 1; i < 3; ++i) signs[i] = at[i]->direction.dot(at[0]->direction) < 0 ? -1 : 1;
  // Round an umbilic the directions cannot be made to agree.
  if (signs[1] * signs[2] * at[1]->direction.dot(at[2]->direction) < 0) return;
  const Vec3f slopes = signs.cwiseProduct(Vec3f(at[0]->slope, at[1]->slope, at[2]->slope));
  const auto chord = zero_chord(shape, face, slopes);
  if (!chord) return;
  const Vec3f direction =
      at[0]->direction + signs[1] * at[1]->direction + signs[2] * at[2]->direction;
  // On a tube the field is level, and its maxima are only rounding. A real one falls by at least
  // this share of its height within its own radius of curvature.
  constexpr float kLeastFall = 0.02F;
  const float fall = -scaled_gradient(shape, face, slopes).dot(direction.normalized());
  const float height = values.mean();
  const float area = area_vector(*shape.mesh, face, shape.surface->scale).norm();
  if (fall * feature_size * feature_size <= 2 * kLeastFall * height * height * height * area)
    return;
  keep_strong(shape, face, kind, *chord, values, Vec3f::Constant(bar), out);
}

}  // namespace

void find_suggestive_contours(const Shape& shape, const Curvature& curvature, float threshold,
                              Segments& out) {
  const SmoothSurface& surface = *shape.surface;
  const std::size_t count = surface.positions.size();
  const float area = curvature.feature_size * curvature.feature_size;
  Buffer<float> radial(count);
  Buffer<float> slopes(count);
  Buffer<float> cosines(count);
  parallel_for(count, kGrain, [&](std::size_t node) {
    const RadialCurvature here(curvature.points[node], surface.normals[node],
                               surface.view(node, shape.surface_eye).normalized());
    radial[node] = here.value;
    slopes[node] = area * here.derivative_times_sine;
    cosines[node] = here.cosine;
  });
  const bool open = !shape.topology->borders.empty();
  search_faces(shape, out, [&](std::uint32_t face, const Face& nodes, Segments& found) {
    const auto chord = zero_chord(shape, face, at_corners(radial, nodes));
    if (!chord) return;
    // The back of an open surface is a front too, on which curvature changes sign.
    const Vec3f cosine = at_corners(cosines, nodes);
    const float side = ((*chord)[0].weights + (*chord)[1].weights).dot(cosine) > 0 ? 1 : -1;
    if (side < 0 && !open) return;
    keep_strong(shape, face, LineKind::Suggestive, *chord, side * at_corners(slopes, nodes),
                side * threshold * cosine, found);
  });
}

void find_ridges(const Shape& shape, const Curvature& curvature, LineKind kind, float threshold,
                 Segments& out) {
  const float factor = (kind == LineKind::Ridge ? 1.0F : -1.0F) * curvature.feature_size;
  Buffer<Crest> field(curvature.points.size());
  parallel_for(field.size(), 4 * kGrain, [&](std::size_t node) {
    const CurvaturePoint& point = curvature.points[node];
    field[node] = {factor * point.k1, factor * point.derivative[0], point.e1};
  });
  search_faces(shape, out, [&](std::uint32_t face, const Face& /*nodes*/, Segments& found) {
    trace_crest(shape, face, kind, field, threshold, curvature.feature_size, found);
  });
}

void find_apparent_ridges(const Shape& shape, const Curvature& curvature, float threshold,
                          Segments& out) {
  const SmoothSurface& surface = *shape.surface;
  const auto& corners = shape.mesh->derived<NodeCorners>();
  const float bar = std::sqrt(threshold);
  Buffer<Crest> field(surface.positions.size());
  // The field has a pole at each contour. Slopes are taken of its reciprocal, which has the sign of
  // N.V and passes smoothly through zero there.
  constexpr float kFloor = 0.1F;
  Buffer<float> reciprocals(field.size());
  parallel_for(field.size(), kGrain, [&](std::size_t node) {
    const Vec3f view = surface.view(node, shape.surface_eye).normalized();
    const ViewCurvature here(curvature.points[node], surface.normals[node], view);
    field[node] = {curvature.feature_size * here.value, 0, here.direction};
    reciprocals[node] =
        std::copysign(1 / (field[node].value + kFloor), surface.normals[node].dot(view));
  });
  Buffer<Vec4f> gradients(surface.triangles.size());
  parallel_for(gradients.size(), kGrain, [&](std::size_t face) {
    const Vec3f gradient =
        scaled_gradient(shape, face, at_corners(reciprocals, surface.triangles[face]));
    gradients[face] = {gradient.x(), gradient.y(), gradient.z(),
                       area_vector(*shape.mesh, face, surface.scale).norm()};
  });
  parallel_for(field.size(), kGrain, [&](std::size_t node) {
    Vec4f sum = Vec4f::Zero();
    for (const HalfEdge corner : corners.at(node)) sum += gradients[corner / 3];
    const float stretch = -sum.w() * reciprocals[node] * std::abs(reciprocals[node]);
    if (stretch != 0) field[node].slope = sum.head<3>().dot(field[node].direction) / stretch;
  });

  const bool open = !shape.topology->borders.empty();
  search_faces(shape, out, [&](std::uint32_t face, const Face& nodes, Segments& found) {
    const Vec3f sides = at_corners(reciprocals, nodes);
    if (sides.minCoeff() > 0 || (open && sides.maxCoeff() < 0)) {
      trace_crest(shape, face, LineKind::ApparentRidge, field, bar, curvature.feature_size, found);
    }
  });
}

}  // namespace inkcast
