#include "inkcast/lines/contours.h"

#include <algorithm>

#include "inkcast/lines/edge_lines.h"
#include "inkcast/lines/face_lines.h"
#include "inkcast/scene/normals.h"

namespace inkcast {
namespace {

/// Whether a step towards the eye, within the face, leads to the back of the smooth surface.
bool hollow(const Shape& shape, std::uint32_t face, const Vec3f& frontness, const Chord& chord) {
  const SmoothSurface& surface = *shape.surface;
  const Face& nodes = surface.triangles[face];
  const Vec3f normal = shape.topology->normals[face] * (shape.topology->flipped(face) ? -1 : 1);
  Vec3f gradient = Vec3f::Zero();
  Vec3f view = Vec3f::Zero();
  for (int i = 0; i < 3; ++i) {
    const Vec3f opposite =
        surface.positions[nodes[(i + 2) % 3]] - surface.positions[nodes[(i + 1) % 3]];
    gradient += frontness[i] * normal.cross(opposite);
    view += chord[0].weights[i] * surface.view(nodes[i], shape.surface_eye);
  }
  return gradient.dot(view) < 0;
}

/// How far a face's corners stand from the tangent plane at a chord, in the SmoothSurface's units.
/// The mesh's silhouette lies about that far out at most.
float sag(const SmoothSurface& surface, const Face& nodes, const Chord& chord) {
  Vec3f middle = Vec3f::Zero();
  Vec3f normal = Vec3f::Zero();
  for (int i = 0; i < 3; ++i) {
    const float weight = (chord[0].weights[i] + chord[1].weights[i]) / 2;
    middle += weight * surface.positions[nodes[i]];
    normal += weight * surface.normals[nodes[i]];
  }
  float most = 0;
  for (const std::uint32_t node : nodes) {
    const Vec3f offset = surface.positions[node] - middle;
    most =
        std::max({most, std::abs(offset.dot(normal)), std::abs(offset.dot(surface.normals[node]))});
  }
  return most;
}

}  // namespace

void find_contours(const Shape& shape, Segments& out) {
  Buffer<float> frontness(shape.surface->positions.size());
  parallel_for(frontness.size(), 16384,
               [&](std::size_t node) { frontness[node] = shape.frontness(node); });
  search_faces(shape, out, [&](std::uint32_t face, const Face& nodes, Segments& found) {
    const Vec3f values = at_corners(frontness, nodes);
    const auto chord = zero_chord(shape, face, values);
    if (!chord) return;
    Segment segment{{(*chord)[0].unit, (*chord)[1].unit},
                    shape.normal_to_eye(face),
                    shape.id,
                    face,
                    LineKind::Contour};
    segment.hollow = hollow(shape, face, values, *chord);
    segment.stance = stance_of(true, false, segment.hollow);
    // Of the two sheets that meet at a contour, the back one is the far one, unless it is hollow.
    const bool front = shape.facing(face) == (shape.surface->outward > 0);
    const bool near_sheet_shows =
        shape.material(face).double_sided || segment.hollow == (shape.surface->outward < 0);
    segment.tucked = front == segment.hollow && near_sheet_shows;
    segment.clearance = (front == segment.hollow ? -1.0F : 1.0F) *
                        sag(*shape.surface, nodes, *chord) * shape.size / shape.surface->scale;
    found.push_back(segment);
  });
}

std::vector<EdgeStretch> contour_stretches(const Shape& shape, HalfEdge edge) {
  const Topology& topology = *shape.topology;
  const std::uint32_t low = std::min(topology.tail(edge), topology.head(edge));
  const std::uint32_t high = std::max(topology.tail(edge), topology.head(edge));
  std::vector<float> shares{0, 1};
  std::array<std::array<float, 2>, 2> values{};
  for (int side = 0; side < 2; ++side) {
    const HalfEdge half = side == 0 ? edge : topology.ring[edge];
    auto& [at_low, at_high] = values[side];
    at_low = shape.frontness(shape.surface->node_at(topology.corner_at(half, low)));
    at_high = shape.frontness(shape.surface->node_at(topology.corner_at(half, high)));
    if ((at_low < 0) != (at_high < 0)) shares.push_back(at_low / (at_low - at_high));
  }
  std::ranges::sort(shares);

  const bool front = shape.surface->outward > 0;
  const bool both_back =
      shape.facing(edge / 3) != front && shape.facing(topology.ring[edge] / 3) != front;
  std::vector<EdgeStretch> stretches;
  for (std::size_t i = 1; i < shares.size(); ++i) {
    const float middle = (shares[i - 1] + shares[i]) / 2;
    const bool first = std::lerp(values[0][0], values[0][1], middle) >= 0;
    const bool second = std::lerp(values[1][0], values[1][1], middle) >= 0;
    Segment segment =
        edge_segment(shape, edge, LineKind::Contour, shape.unit({low, high, shares[i - 1]}),
                     shape.unit({low, high, shares[i]}));
    segment.tucked = both_back && (first || second);
    stretches.push_back({segment, first != second});
  }
  return stretches;
}

std::vector<EdgeStretch> border_stretches(const Shape& shape, HalfEdge edge) {
  const float at_tail = shape.frontness(shape.surface->node_at(edge));
  const float at_head = shape.frontness(shape.surface->node_at(next_in_face(edge)));
  const Segment whole = edge_segment(shape, edge, LineKind::Border);
  const auto stretch = [&](const Vec3f& from, const Vec3f& to, float frontness) {
    Segment segment = whole;
    segment.ends = {from, to};
    return EdgeStretch{segment, (frontness >= 0) != shape.topology->flipped(edge / 3)};
  };
  if ((at_tail < 0) == (at_head < 0)) return {stretch(whole.ends[0], whole.ends[1], at_tail)};
  const Vec3f zero = shape.unit(zero_on(*shape.topology, edge, at_tail, at_head));
  return {stretch(whole.ends[0], zero, at_tail), stretch(zero, whole.ends[1], at_head)};
}

void find_isophotes(const Shape& shape, const Vec3f& light, std::span<const float> levels,
                    Segments& out) {
  const Mesh& mesh = *shape.object->mesh;
  const auto& shading = mesh.derived<ShadingNormals>();
  Mat3f to_unit = shape.object->from_unit.linear().transpose();
  to_unit /= to_unit.cwiseAbs().maxCoeff();
  search_faces(shape, out, [&](std::uint32_t face, const Face& /*nodes*/, Segments& found) {
    Vec3f cosines;
    for (int i = 0; i < 3; ++i) {
      cosines[i] = (to_unit * Vec3f(mesh.at(*shading.normals, face, i))).normalized().dot(light);
    }
    // The inside of a closed mesh is never lit. Any other back is lit as a front is.
    const bool reversed = !shading.reversed.empty() && shading.reversed[face] != 0;
    const bool seen =
        shape.topology->borders.empty() ? shape.surface->outward > 0 : shape.facing(face);
    if (seen == (shape.topology->flipped(face) != reversed)) cosines = -cosines;
    for (const float level : levels) {
      if (const auto chord = zero_chord(shape, face, cosines.array() - level);
          chord && !shape.culled(face)) {
        found.push_back(chord_segment(shape, face, LineKind::Isophote, *chord));
      }
    }
  });
}

}  // namespace inkcast
