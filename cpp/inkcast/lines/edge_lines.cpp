#include "inkcast/lines/edge_lines.h"

#include "inkcast/scene/collect.h"
#include "inkcast/scene/disjoint_sets.h"
#include "inkcast/scene/recent.h"
#include "inkcast/scene/sharp_edges.h"

namespace inkcast {
namespace {

std::vector<Crease> find_creases(const Mesh& mesh, float degrees) {
  const auto& topology = mesh.derived<Topology>();
  std::vector<Crease> creases;
  for (const Bend& bend : find_bends(mesh, degrees)) creases.push_back({bend.edge, 0});
  for (const HalfEdge edge : topology.irregular) {
    const float cosine = topology.normals[edge / 3].dot(topology.normals[topology.ring[edge] / 3]);
    // Two faces meet here only where a one-sided surface closes, with their normals opposed.
    if (!topology.manifold(edge) || -cosine < bend_cosine(degrees)) creases.push_back({edge, 0});
  }
  DisjointSets networks(mesh.positions.size());
  for (const Crease& crease : creases)
    networks.join(topology.tail(crease.edge), topology.head(crease.edge));
  std::vector<float> lengths(mesh.positions.size());
  for (const auto& [edge, network] : creases) {
    lengths[networks.find(topology.tail(edge))] +=
        (tail_position(mesh, next_in_face(edge)) - tail_position(mesh, edge)).stableNorm();
  }
  for (auto& [edge, network] : creases) network = lengths[networks.find(topology.tail(edge))];
  return creases;
}

}  // namespace

Segment edge_segment(const Shape& shape, HalfEdge edge, LineKind kind, const Vec3f& from,
                     const Vec3f& to) {
  const Topology& topology = *shape.topology;
  const std::uint32_t face = edge / 3;
  const std::uint32_t other = topology.ring[edge] / 3;
  const bool front = shape.facing(face);
  Vec3f normal = topology.normals[face];
  bool turn = !front;
  std::uint8_t stance = stance_of(front, front);
  if (topology.manifold(edge) && topology.agree(edge, topology.ring[edge])) {
    const Vec3f between = normal + topology.normals[other];
    const bool silhouette = front != shape.facing(other);
    const Vec3f along =
        (tail_position(*shape.mesh, next_in_face(edge)) - tail_position(*shape.mesh, edge)) *
        (topology.flipped(face) ? -1.0F : 1.0F);
    const bool concave = normal.cross(topology.normals[other]).dot(along) < 0;
    stance = stance_of(front, front != silhouette, silhouette && concave);
    if (between.squaredNorm() > 1e-8F) {
      // A silhouette's faces lie to one side in the picture, and it is seen from the other.
      if (silhouette) turn = concave;
      normal = between.normalized();
    } else {
      normal = along.cross(normal).stableNormalized();  // Folded flat: straight out from the fold.
      turn = false;
    }
  }
  Segment segment{
      {from, to}, shape.rotation * (turn ? Vec3f(-normal) : normal), shape.id, face, kind};
  segment.corner = static_cast<std::int8_t>(edge % 3);
  segment.stance = stance;
  return segment;
}

Segment edge_segment(const Shape& shape, HalfEdge edge, LineKind kind) {
  return edge_segment(shape, edge, kind, shape.unit(shape.topology->tail(edge)),
                      shape.unit(shape.topology->head(edge)));
}

bool edge_shows(const Shape& shape, HalfEdge edge) {
  HalfEdge each = edge;
  do {
    if (!shape.culled(each / 3)) return true;
    each = shape.topology->ring[each];
  } while (each != edge);
  return false;
}

std::shared_ptr<const std::vector<Crease>> creases_of(const Mesh& mesh, float degrees) {
  return mesh.derived<Recent<float, std::vector<Crease>>>().get(
      degrees, [&] { return find_creases(mesh, degrees); });
}

MaterialEdges::MaterialEdges(const Mesh& mesh) {
  if (mesh.face_materials.empty()) return;
  const auto& topology = mesh.derived<Topology>();
  collect(mesh.faces.size(), 8192, edges, [&](auto begin, auto end, auto& found) {
    for_regular_edges(topology, begin, end, [&](HalfEdge edge, HalfEdge other) {
      if (mesh.material_of(edge / 3) != mesh.material_of(other / 3)) found.push_back(edge);
    });
  });
  for (const HalfEdge edge : topology.irregular) {
    HalfEdge other = topology.ring[edge];
    while (other != edge && mesh.material_of(other / 3) == mesh.material_of(edge / 3)) {
      other = topology.ring[other];
    }
    if (other != edge) edges.push_back(edge);
  }
}

}  // namespace inkcast
