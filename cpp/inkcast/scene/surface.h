#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/scene/mesh.h"

namespace inkcast {

/// The smooth surface that a mesh stands for: welded, then cut open along its SharpEdges. It
/// depends on positions alone, never on stored normals. Get it from `mesh.derived`.
struct SmoothSurface {
  explicit SmoothSurface(const Mesh& mesh);

  std::uint32_t node_at(HalfEdge corner) const { return triangles[corner / 3][corner % 3]; }
  /// A homogeneous point of the mesh's space, in that of `positions`.
  Vec4f to_local(const Vec4f& point) const;
  /// From a node to an eye given by `to_local`. It is not unit.
  Vec3f view(std::uint32_t node, const Vec4f& eye) const {
    return eye.head<3>() - eye.w() * positions[node];
  }

  Vec3f centre;
  float scale;
  Buffer<Face> triangles;   ///< The nodes of each face of the mesh.
  Buffer<Vec3f> positions;  ///< By node: less `centre`, times `scale`, so that all sizes are alike.
  Buffer<Vec3f> normals;    ///< By node.
  Buffer<std::uint32_t> shells;  ///< By face: a number that connected faces share.
  /// Times Topology::normals gives the side of `normals`: -1 for a closed mesh wound inside out.
  float outward = 1;
  std::vector<HalfEdge> cuts;  ///< Regular edges whose faces do not share both nodes.
};

/// The corners of sound faces at each node of a SmoothSurface. Get them from `mesh.derived`.
struct NodeCorners {
  explicit NodeCorners(const Mesh& mesh);
  std::span<const HalfEdge> at(std::size_t node) const {
    return std::span(corners_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
  }

 private:
  Buffer<std::uint32_t> starts_;
  Buffer<HalfEdge> corners_;
};

}  // namespace inkcast
