#pragma once

#include <cstdint>
#include <vector>

#include "inkcast/scene/mesh.h"

namespace inkcast {

inline HalfEdge next_in_face(HalfEdge edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
inline HalfEdge previous_in_face(HalfEdge edge) { return edge % 3 == 0 ? edge + 2 : edge - 1; }
/// The vertex where a half-edge starts. A half-edge also names that corner of its face.
inline std::uint32_t tail_of(const Mesh& mesh, HalfEdge edge) {
  return reinterpret_cast<const std::uint32_t*>(mesh.faces.data())[edge];
}
inline const Vec3f& tail_position(const Mesh& mesh, HalfEdge edge) {
  return mesh.positions[tail_of(mesh, edge)];
}
/// A power of two that brings the mesh's size near 1, so that areas neither overflow nor vanish.
float unit_scale(const Mesh& mesh);
/// The normal that a face's winding gives, twice as long as its area once scaled by `scale`.
inline Vec3f area_vector(const Mesh& mesh, std::uint32_t face, float scale) {
  const Vec3f& first = mesh.corner(face, 0);
  return ((mesh.corner(face, 1) - first) * scale).cross((mesh.corner(face, 2) - first) * scale);
}

/// Which faces meet where, judged by position and not by index. Get it from `mesh.derived`.
struct Topology {
  enum Flag : std::uint8_t {
    kCollapsed = 1,  ///< Two corners are one vertex. The face has no neighbours.
    kDuplicate = 2,  ///< An earlier face has the same corners, in either order.
    kFlipped = 4,    ///< Wound against the rest of its surface.
    kSliver = 8,     ///< No area. It borrows a neighbour's normal.
  };

  explicit Topology(const Mesh& mesh);

  /// Whether a face is part of the surface: neither collapsed nor a duplicate.
  bool live(std::uint32_t face) const { return (flags[face] & (kCollapsed | kDuplicate)) == 0; }
  /// Whether it is live and has an area.
  bool sound(std::uint32_t face) const { return (flags[face] & ~kFlipped) == 0; }
  bool flipped(std::uint32_t face) const { return (flags[face] & kFlipped) != 0; }
  /// The welded vertex where a half-edge starts.
  std::uint32_t tail(HalfEdge edge) const { return weld[corners[edge]]; }
  std::uint32_t head(HalfEdge edge) const { return tail(next_in_face(edge)); }
  /// Whether exactly two live faces meet there.
  bool manifold(HalfEdge edge) const { return ring[edge] != edge && ring[ring[edge]] == edge; }
  /// Whether the faces of two half-edges of one edge have their `normals` on the same side.
  bool agree(HalfEdge a, HalfEdge b) const {
    return (tail(a) != tail(b)) == (flipped(a / 3) == flipped(b / 3));
  }
  /// The corner of `other`'s face at the welded `vertex`, which is an end of `other`.
  HalfEdge corner_at(HalfEdge other, std::uint32_t vertex) const {
    return tail(other) == vertex ? other : next_in_face(other);
  }

  const std::uint32_t* corners;  ///< The mesh's faces, end to end.
  /// For each vertex, the lowest one at the same place: its welded vertex.
  Buffer<std::uint32_t> weld;
  /// For each half-edge, the next one on the same edge, in a cycle: itself on a border. That of a
  /// duplicate face leads to its original's, and nothing leads back.
  Buffer<HalfEdge> ring;
  /// Where two faces meet and agree, the lower half-edge has its corner's bit set here, by face.
  Buffer<std::uint8_t> regular;
  Buffer<std::uint8_t> flags;  ///< By face.
  Buffer<Vec3f> normals;       ///< By face: unit, and turned round where the face is flipped.
  std::vector<HalfEdge> borders;
  /// One half-edge of each other edge: where over two faces meet, or two that cannot agree.
  std::vector<HalfEdge> irregular;
};

/// Calls `visit(half_edge, opposite)` once for each regular edge of faces [begin, end).
template <class Visit>
void for_regular_edges(const Topology& topology, std::size_t begin, std::size_t end,
                       const Visit& visit) {
  // Listing a batch first costs less than a branch that cannot be predicted.
  constexpr std::size_t kBatch = 128;
  std::array<HalfEdge, 3 * kBatch> edges;  // NOLINT(*-member-init)
  for (std::size_t first = begin; first < end; first += kBatch) {
    std::size_t count = 0;
    for (std::size_t face = first; face < std::min(end, first + kBatch); ++face) {
      for (unsigned corner = 0; corner < 3; ++corner) {
        edges[count] = static_cast<HalfEdge>(3 * face + corner);
        count += (topology.regular[face] >> corner) & 1U;
      }
    }
    for (std::size_t i = 0; i < count; ++i) visit(edges[i], topology.ring[edges[i]]);
  }
}

}  // namespace inkcast
