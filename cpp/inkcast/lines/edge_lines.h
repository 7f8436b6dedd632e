#pragma once

#include <memory>
#include <vector>

#include "inkcast/lines/shape.h"

namespace inkcast {

/// The segment between two places on the edge of a half-edge.
Segment edge_segment(const Shape& shape, HalfEdge edge, LineKind kind, const Vec3f& from,
                     const Vec3f& to);
/// The segment that is the whole edge.
Segment edge_segment(const Shape& shape, HalfEdge edge, LineKind kind);

/// Whether any face on the edge is drawn from this side.
bool edge_shows(const Shape& shape, HalfEdge edge);

struct Crease {
  HalfEdge edge;
  float network;  ///< The length of all the creases that it is connected to.
};

/// The edges that bend by more than `degrees`, or where over two faces meet.
std::shared_ptr<const std::vector<Crease>> creases_of(const Mesh& mesh, float degrees);

/// The edges between faces of different materials. Get them from `mesh.derived`.
struct MaterialEdges {
  explicit MaterialEdges(const Mesh& mesh);
  std::vector<HalfEdge> edges;
};

}  // namespace inkcast
