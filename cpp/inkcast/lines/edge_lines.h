#pragma once

#include <span>

#include "inkcast/lines/shape.h"

namespace inkcast {

/// The segment between two places on the edge of a half-edge.
Segment edge_segment(const Shape& shape, HalfEdge edge, LineKind kind, const Vec3f& from,
                     const Vec3f& to);
/// The segment that is the whole edge.
Segment edge_segment(const Shape& shape, HalfEdge edge, LineKind kind);

/// Whether any face on the edge is drawn from this side.
bool edge_shows(const Shape& shape, HalfEdge edge);

/// One half-edge of each edge that bends by more than `degrees`, or where over two faces meet.
std::vector<HalfEdge> find_creases(const Mesh& mesh, float degrees);

/// The edges between faces of different materials. Get them from `mesh.derived`.
struct MaterialEdges {
  explicit MaterialEdges(const Mesh& mesh);
  std::vector<HalfEdge> edges;
};

}  // namespace inkcast
